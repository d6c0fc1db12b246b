"""Keeping a database: doctor and backup."""

import signal
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from wellkept import Settings
from wellkept._cli.invocation import Invocation, command
from wellkept._cli.output import console, progress, safe, say
from wellkept._core.records import Audience
from wellkept._doctor.findings import Finding
from wellkept._storage.copying import copy_database
from wellkept._storage.opening import file_named, open_backend
from wellkept._storage.sqlite.drafts import new_database
from wellkept.errors import InvalidInput

commands = typer.Typer()

_STYLES = {"ok": "green", "repaired": "cyan", "warning": "yellow", "problem": "bold red"}


@command(commands, shared=("db", "user", "tenant", "embedder", "json"))
def doctor(
    call: Invocation,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check, and repair nothing.")] = False,
    retry_jobs: Annotated[
        bool, typer.Option("--retry-jobs", help="Queue the jobs that were given up again.")
    ] = False,
    salvage: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Copy what can be read of a damaged database to FILE."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="Check this model's name and SDK.", envvar="WELLKEPT_MODEL")
    ] = None,
    redis: Annotated[
        str | None, typer.Option(help="Check this Redis.", envvar="WELLKEPT_REDIS")
    ] = None,
) -> None:
    """Check the database, index, embedder, jobs and extras, and repair what can be rebuilt."""
    from wellkept._doctor.examination import Examination, has_problem  # pydantic is slow to import

    if dry_run + retry_jobs + (salvage is not None) > 1:
        raise InvalidInput("Give only one of --dry-run, --retry-jobs and --salvage.")
    if salvage is not None:
        _salvage(call, _new_file(salvage))
        return
    with progress("Checking", 1) as advance:
        findings = Examination(
            url=call.db,
            embedder=call.chosen_embedder,
            model=model,
            redis=redis,
            whose=None if call.user is None else Audience(call.tenant, "user", call.user),
            repair=not dry_run,
            retry_jobs=retry_jobs,
            progress=advance,
        ).run()
    call.report({"ok": not has_problem(findings), "findings": findings}, lambda: _show(findings))
    if has_problem(findings):
        raise typer.Exit(1)


@command(commands, shared=("db", "json"))
def backup(
    call: Invocation,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The SQLite file to make.")],
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
) -> None:
    """Save one verified snapshot of the whole database. Writers may go on meanwhile."""
    path, own = _new_file(file), file_named(call.db)
    if own and own.resolve() == path.resolve():
        raise InvalidInput("That is the database itself. Name another file.")
    with (
        closing(open_backend(call.db, Settings(), existing=True)) as source,
        new_database(path, replace=force) as target,
        progress("Copying and verifying", 1) as advance,
    ):
        counts = copy_database(source, target, lambda done, total: advance(done / total))
    call.report(
        {"file": str(path), "bytes": path.stat().st_size, "rows": counts},
        lambda: say(f"Saved and verified {path}. Records: {counts['records']:,}."),
    )


def _new_file(name: str) -> Path:
    if (path := file_named(name)) is None:
        raise InvalidInput("FILE must be a file's path.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its draft is removed
    return path


def _salvage(call: Invocation, path: Path) -> None:
    from wellkept._doctor.salvage import salvage

    def for_people() -> None:
        say(f"Records saved to {path}: {saved.records:,}. Lost: at least {saved.lost:,}.")
        if saved.left_out:
            kinds = ", ".join(f"{count:,} {kind}" for kind, count in saved.left_out.items())
            say(f"Left out, since they belong to a record that is lost: {kinds}.")
        say("Run `wellkept doctor` on the new file to embed it, and keep the old one for now.")

    with progress("Salvaging", None):
        saved = salvage(call.db, path)
    call.report(saved, for_people)


def _show(findings: list[Finding]) -> None:
    for finding in findings:
        status = safe(f"{finding.status:<10}", _STYLES[finding.status])
        console().print(status + safe(f"{finding.check:<10}{finding.message}"), soft_wrap=True)
        if finding.advice:
            say(f"{'':<20}{finding.advice}")
