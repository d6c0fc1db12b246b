"""The list of commands, and how errors leave the program."""

import io
import os
import sys
import warnings
from typing import Annotated, Any

import typer

from wellkept import __version__
from wellkept._cli import (
    chat,
    coding,
    demo,
    evaluation,
    experience,
    extraction,
    files,
    inspecting,
    keys,
    knowledge,
    memories,
    retention,
    serving,
    statements,
    transfer,
    upkeep,
    values,
)
from wellkept._cli.output import notify
from wellkept.errors import WellkeptError

app = typer.Typer(
    help="Memory for LLM agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

for group in (
    demo,
    coding,
    memories,
    statements,
    evaluation,
    inspecting,
    serving,
    keys,
    retention,
    transfer,
    chat,
    extraction,
    knowledge,
    experience,
    values,
    files,
    upkeep,
):
    app.add_typer(group.commands)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"wellkept {__version__}")
        raise typer.Exit


@app.callback()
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


def main() -> None:
    warnings.showwarning = _show_warning
    _set_up_streams()
    try:
        # On Windows it would put variables and file names into the user's text.
        app(prog_name="wellkept", windows_expand_args=False)
    except WellkeptError as error:
        notify(f"error: {error}")
        sys.exit(1)
