"""Data in and out: import and export."""

import glob
import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import DryRun, Invocation, embed_pending
from wellkept._cli.output import notify, progress, say
from wellkept._cli.plain_arguments import flag
from wellkept._core.plain import to_plain
from wellkept._memory import runtime_of
from wellkept._runtime.access import access_of
from wellkept._transfer.options import MAX_BYTES, ExportFormat
from wellkept._transfer.report import ImportReport
from wellkept.errors import InvalidInput

if TYPE_CHECKING:
    from wellkept._learning.extraction.store import ExtractionStatus

commands = Commands()

PARTLY_DONE = 3  # 1 is a refusal, and 2 a wrong option
INTERRUPTED = 130

_PROBLEMS_SHOWN = 20
_ERRORS_SHOWN = 3
_SPEAKERS_SHOWN = 10
_RESUME = "Run the same command again to go on."
_NOUNS = {"forgotten": "forgotten-message mark"}

WholeTenant = Annotated[bool, "Every user of --tenant."]


@commands.add("import", creates=True)
def import_(
    call: Invocation,
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Files, folders or zips; - for input.")
    ],
    account: Annotated[
        str | None, "Whose data to take from a file that holds several people's."
    ] = None,
    me: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Which speaker you are in chats between people."),
    ] = None,
    session: Annotated[str | None, "For messages that name none; else the file's name."] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="dmy|mdy|ymd", help="How to read a date like 01/02/2024.")
    ] = None,
    encoding: Annotated[str | None, "Such as cp1250; else detected."] = None,
    max_bytes: Annotated[int, "The most to read, unpacked."] = MAX_BYTES,
    all_shared: Annotated[bool, "Restore an export into every project and agent."] = False,
    whole_tenant: WholeTenant = False,
    prune: Annotated[bool, "Delete the notes that are gone from the folder."] = False,
    restore_forgotten: Annotated[bool, "Bring back the messages that were forgotten."] = False,
    dry_run: DryRun = False,
    extract: Annotated[bool, "Learn facts from the conversations, with --model."] = False,
    model: Annotated[str | None, "anthropic:NAME or openai:NAME."] = None,
) -> None:
    """Import conversations, facts or documents. Importing again adds only what is new."""
    from wellkept._transfer.import_options import ImportOptions
    from wellkept._transfer.importing import import_files, import_tenant

    source = sys.stdin.buffer if files == ["-"] else _expanded(files)
    if extract != (model is not None):
        raise InvalidInput("--extract and --model NAME go together.")
    if whole_tenant:
        _require_none(user=call.user, agent=call.agent, project=call.project, account=account)
        _require_none(session=session, model=model, date_order=date_order, encoding=encoding)
        _require_none(me=me, prune=prune, restore_forgotten=restore_forgotten)
    if dry_run and call.lacks_file():
        call.db = ":memory:"  # a dry run creates no database
    call.open(model=model)
    with _resumable("What was imported is kept."), progress("Importing", 1) as advance:
        options = ImportOptions(
            name="stdin",
            account=account,
            me=me,
            session=session,
            date_order=cast(Any, date_order),
            encoding=encoding,
            max_bytes=max_bytes,
            dry_run=dry_run,
            progress=advance,
            prune=prune,
            restore_forgotten=restore_forgotten,
            all_shared=all_shared,
        )
        if whole_tenant:
            report = import_tenant(runtime_of(call.memory), call.tenant, source, options)
        else:
            report = import_files(access_of(call.scope), source, options)
    if not call.json:
        _show_report(report, _whom(call, whole_tenant))
        if report.speakers and not me:
            _show_speakers(report.speakers)
        _show_gone(report, prune)
    _warn_of_problems(report)
    result, is_done = to_plain(report), not report.broken
    if not dry_run:
        embed_pending(call.memory, in_little_memory=True)
    if extract and not dry_run:
        result["extraction"] = status = _extract(call, report)
        is_done = is_done and not status.waiting and not status.failed
        embed_pending(call.memory, in_little_memory=True)
    call.report(result, lambda: None)
    if not is_done:
        raise typer.Exit(PARTLY_DONE)


def _expanded(names: list[str]) -> list[str]:
    """Windows's shells leave `*.json` to the program."""
    paths = []
    for name in names:
        matches = [] if os.path.lexists(name) else glob.glob(name)  # noqa: PTH207
        paths += sorted(matches) or [name]
    return paths


@contextmanager
def _resumable(kept: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        notify(f"Interrupted. {kept} {_RESUME}")
        raise typer.Exit(INTERRUPTED) from None


def _extract(call: Invocation, report: ImportReport) -> "ExtractionStatus":
    from wellkept._transfer import extracting

    access = access_of(call.scope)
    with _resumable("What was learned is kept."), progress("Learning", 1) as advance:
        status = extracting.extract(access, report.sessions, advance)
    if not call.json:
        say(f"Learned {_counted(status.kept, 'item')} from {_counted(status.done, 'message')}.")
        _show_counts("Dropped", status.dropped)
    if left := status.waiting + status.failed:
        for error in extracting.errors(access)[:_ERRORS_SHOWN]:
            notify(f"warning: {error}")
        notify(f"warning: Not yet learned from: {_counted(left, 'message')}. {_RESUME}")
    return status


@commands.add()
def export(
    call: Invocation,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="Standard output if none.")
    ] = None,
    output: Annotated[str | None, typer.Option("--output", "-o", help="The same as FILE.")] = None,
    format: Annotated[
        str | None, typer.Option(metavar="jsonl|markdown", help="jsonl, unless FILE ends in .md.")
    ] = None,
    all_shared: Annotated[bool, "Changes nothing: every project and agent is included."] = False,
    whole_tenant: WholeTenant = False,
) -> None:
    """Write everything of a user or a tenant, for `import` to restore or for people to read."""
    if file and output:
        raise InvalidInput("Name the file once.")
    path = None if (file or output) == "-" else file or output
    format = format or ("markdown" if (path or "").lower().endswith(".md") else "jsonl")
    destination, chosen = path or sys.stdout.buffer, cast(ExportFormat, format)
    if whole_tenant:
        _require_none(user=call.user, agent=call.agent, project=call.project)
        counts = call.memory.export_tenant(call.tenant, destination, format=chosen)
    else:
        counts = call.scope.export_to(destination, format=chosen)
    if path:
        call.report(counts, f"Exported {_kinds(counts) or 'nothing'} to {path}.")
    if not counts:
        notify(f"warning: Nothing is stored for {_whom(call, whole_tenant)}.")


def _require_none(**options: object) -> None:
    for name, value in options.items():
        if value not in (None, False):
            raise InvalidInput(f"--whole-tenant does not go with {flag(name)}.")


def _whom(call: Invocation, whole_tenant: bool) -> str:
    return f"the tenant {call.tenant!r}" if whole_tenant else f"the user {call.scope.user!r}"


def _show_report(report: ImportReport, whom: str) -> None:
    files = ", ".join(f"{_counted(n, 'file')} ({name})" for name, n in report.formats.items())
    within = f", with {_counted(len(report.sessions), 'conversation')}" if report.sessions else ""
    say(f"Read {files}{within}.")
    added = _kinds(report.added) or "nothing"
    say(f"{'Would add' if report.dry_run else 'Added'} {added} for {whom}.")
    if report.updated:
        say(f"{'Would update' if report.dry_run else 'Updated'} {_kinds(report.updated)}.")
    if report.deleted:
        say(f"{'Would delete' if report.dry_run else 'Deleted'} {_kinds(report.deleted)}.")
    if known := Counter(report.unchanged) - Counter(message=report.forgotten):
        say(f"Already known: {_kinds(known)}.")
    if report.forgotten:
        forgotten = _counted(report.forgotten, "message")
        say(f"Forgotten since an earlier import: {forgotten}. Undo that with --restore-forgotten.")
    _show_counts("Skipped", report.skipped)
    _show_counts("Repaired", report.repaired)


def _show_speakers(speakers: Mapping[str, int]) -> None:
    shown = dict(Counter(speakers).most_common(_SPEAKERS_SHOWN))
    _show_counts("Speakers" if len(shown) == len(speakers) else "Most frequent speakers", shown)
    say("If one of them is you, import again with --me NAME, so that those words count as yours.")


def _show_gone(report: ImportReport, prune: bool) -> None:
    if report.gone:
        advice = "" if prune else " (--prune deletes them)"
        say(f"Gone from the folder{advice}: {_counted(len(report.gone), 'file')}")
    shown = report.gone if report.dry_run else report.gone[:_PROBLEMS_SHOWN]
    for path in shown:
        say(f"  {path}")
    if len(shown) < len(report.gone):
        say(f"  and {len(report.gone) - len(shown):,} more")


def _show_counts(title: str, counts: Mapping[str, int]) -> None:
    if counts:
        say(f"{title}:")
    for reason, count in counts.items():
        say(f"{count:>9,}  {reason}")


def _warn_of_problems(report: ImportReport) -> None:
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        notify(f"warning: not imported: {problem}")
    if len(report.problems) > _PROBLEMS_SHOWN:
        notify(f"warning: In all, {_counted(report.broken, 'record')} were not imported.")


def _kinds(counts: Mapping[str, int]) -> str:
    return ", ".join(
        _counted(count, _NOUNS.get(kind, kind.replace("_", " "))) for kind, count in counts.items()
    )


def _counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun.removesuffix('s')}s"
    return f"{count:,} {noun if count == 1 else plural}"
