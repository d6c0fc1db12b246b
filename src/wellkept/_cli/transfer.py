"""Data in and out: import and export."""

import sys
from collections.abc import Mapping
from typing import Annotated, Any, cast

import typer

from wellkept._cli.invocation import Invocation, command
from wellkept._cli.output import notify, progress, say
from wellkept._transfer.report import ImportReport
from wellkept._transfer.sources import MAX_BYTES

commands = typer.Typer()

PARTLY_IMPORTED = 3  # 1 is a refusal, and 2 a wrong option

_PROBLEMS_SHOWN = 20


@command(commands, "import", creates=True)
def import_(
    call: Invocation,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Files, folders or zips; - for input.")
    ],
    account: Annotated[
        str | None, typer.Option(help="Whose data to take from a file that holds several people's.")
    ] = None,
    session: Annotated[
        str | None, typer.Option(help="For messages that name none; else the file's name.")
    ] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="dmy|mdy", help="How to read a date like 01/02/2024.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of files that are not Unicode.")] = None,
    max_bytes: Annotated[int, typer.Option(help="The most to read, unpacked.")] = MAX_BYTES,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would happen.")] = False,
) -> None:
    """Import conversations, facts or notes. Importing again adds only what is new."""
    from wellkept._transfer.importing import import_files

    with progress("Importing", 1) as advance:
        report = import_files(
            call.scope._access,
            sys.stdin.buffer if files == ["-"] else files,
            name="stdin",
            account=account,
            session=session,
            date_order=cast(Any, date_order),
            encoding=encoding,
            max_bytes=max_bytes,
            dry_run=dry_run,
            progress=advance,
        )
    call.report(report, lambda: _show_report(report))
    _warn_of_problems(report)
    if not dry_run:
        call.finish_embedding()
    if report.broken:
        raise typer.Exit(PARTLY_IMPORTED)


def _show_report(report: ImportReport) -> None:
    files = ", ".join(f"{_counted(n, 'file')} ({name})" for name, n in report.formats.items())
    within = f", with {_counted(len(report.sessions), 'conversation')}" if report.sessions else ""
    say(f"Read {files}{within}.")
    say(f"{'Would add' if report.dry_run else 'Added'} {_kinds(report.added) or 'nothing'}.")
    if report.updated:
        say(f"{'Would update' if report.dry_run else 'Updated'} {_kinds(report.updated)}.")
    if report.unchanged:
        say(f"Already known: {_kinds(report.unchanged)}.")
    for title, counts in (("Skipped", report.skipped), ("Repaired", report.repaired)):
        if counts:
            say(f"{title}:")
        for reason, count in counts.items():
            say(f"{count:>9,}  {reason}")


def _warn_of_problems(report: ImportReport) -> None:
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        notify(f"warning: not imported: {problem}")
    if report.broken > _PROBLEMS_SHOWN:
        notify(f"warning: and {report.broken - _PROBLEMS_SHOWN:,} more that were not imported.")


def _kinds(counts: Mapping[str, int]) -> str:
    return ", ".join(_counted(count, kind.replace("_", " ")) for kind, count in counts.items())


def _counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"
