"""Commands on files: list and show."""

from typing import Annotated

import typer

from wellkept._cli.invocation import Invocation, command, subcommands
from wellkept._cli.output import say
from wellkept._stores.files.paths import ROOT

commands = typer.Typer()
_files = subcommands(commands, "files", "The files that a model keeps as notes.")


@command(_files, "list")
def list_files(call: Invocation, folder: Annotated[str, typer.Argument()] = ROOT) -> None:
    """List the files in a folder, at any depth."""
    found = call.scope.files.list(folder)
    rows = [(f.id, f.written_at, f.version, f.size, f.path) for f in found]
    call.report_table(found, ("Id", "Date", "Version", "Bytes", "Path"), rows, "files")


@command(_files, "show")
def show_file(
    call: Invocation,
    path: str,
    version: Annotated[int | None, typer.Option(help="An earlier version's number.")] = None,
) -> None:
    """Print a file."""
    file = call.scope.files.read(path, version=version)
    call.report(file, lambda: say(file.text.removesuffix("\n")))
