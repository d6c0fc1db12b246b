"""The list of commands, and how errors leave the program."""

import sys
import warnings
from typing import Annotated, Any

import typer

from wellkept import __version__
from wellkept._cli import (
    chat,
    demo,
    deployment,
    experience,
    files,
    inspecting,
    knowledge,
    memories,
    serving,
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
    memories,
    inspecting,
    serving,
    transfer,
    chat,
    knowledge,
    experience,
    values,
    files,
    deployment,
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


def main() -> None:
    warnings.showwarning = _show_warning
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a terminal may not have every character
            stream.reconfigure(errors="replace")
    try:
        app(prog_name="wellkept")
    except WellkeptError as error:
        notify(f"error: {error}")
        sys.exit(1)
