"""Making a program of some commands, and how errors leave it."""

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from typing import Annotated, Any

import typer

from wellkept import __version__
from wellkept._cli.output import notify
from wellkept.errors import WellkeptError


def new_app(groups: Iterable[typer.Typer]) -> typer.Typer:
    app = typer.Typer(
        help="Memory for LLM agents.",
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for group in groups:
        app.add_typer(group)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wellkept {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """`--version` acts in its callback."""


def _show_warning(message: Warning | str, *_where: Any, **_more: Any) -> None:
    notify(f"warning: {message}")


def _set_up_streams() -> None:
    """Pipes and files get UTF-8, where Windows would use a code page that lacks most scripts."""
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_chosen = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            # A terminal may not have every character.
            errors = stream.errors if stream is sys.stdin else "replace"
            stream.reconfigure(encoding=None if is_chosen else "utf-8", errors=errors)


def run(app: typer.Typer) -> None:
    # On Windows it would put variables and file names into the user's text.
    run_command(lambda: app(prog_name="wellkept", windows_expand_args=False))


def run_command(command: Callable[[], object]) -> None:
    warnings.showwarning = _show_warning
    _set_up_streams()
    try:
        command()
    except WellkeptError as error:
        notify(f"error: {error}")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # the reader has had enough; Python's last flush must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
