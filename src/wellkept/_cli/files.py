"""Commands on files: list and show."""

from typing import Annotated

import typer

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import Invocation
from wellkept._stores.files.paths import ROOT

commands = Commands()
_files = commands.group("files", "The files that a model keeps as notes.")


@_files.add("list")
def list_files(call: Invocation, folder: Annotated[str, typer.Argument()] = ROOT) -> None:
    """List the files in a folder, at any depth."""
    found = call.scope.files.list(folder)
    rows = [(f.id, f.written_at, f.version, f.size, f.path) for f in found]
    call.report_table(found, ("Id", "Date", "Version", "Bytes", "Path"), rows, "files")


@_files.add("show")
def show_file(
    call: Invocation,
    path: str,
    version: Annotated[int | None, "An earlier version's number."] = None,
) -> None:
    """Print a file."""
    file = call.scope.files.read(path, version=version)
    call.report(file, file.text.removesuffix("\n"))
