"""Keeping a database: doctor, reembed, backup and copy."""

import signal
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from wellkept import Settings
from wellkept._cli.coding import check_hooks
from wellkept._cli.commands import Commands
from wellkept._cli.invocation import Invocation, Model, embed_pending
from wellkept._cli.output import console, progress, safe, say
from wellkept._core.records import Audience
from wellkept._doctor.database import require_lasting
from wellkept._doctor.findings import Finding
from wellkept._embedders import embedder_named, unit_vectors
from wellkept._embedders.sentence_transformers import MULTILINGUAL
from wellkept._memory import runtime_of
from wellkept._storage.contract import Backend
from wellkept._storage.copying import copy_database
from wellkept._storage.opening import file_named, open_backend
from wellkept._storage.sqlite.drafts import new_database
from wellkept.errors import InvalidInput

commands = Commands()

_STYLES = {"ok": "green", "repaired": "cyan", "warning": "yellow", "problem": "bold red"}


@commands.add(shared=("db", "user", "tenant", "embedder", "json"))
def doctor(
    call: Invocation,
    dry_run: Annotated[bool, "Check, and repair nothing."] = False,
    retry_jobs: Annotated[bool, "Queue the jobs that were given up again."] = False,
    salvage: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Copy what can be read of a damaged database to FILE."),
    ] = None,
    model: Model = None,
    redis: Annotated[
        str | None, typer.Option(help="Check this Redis.", envvar="WELLKEPT_REDIS")
    ] = None,
) -> None:
    """Check the database, index, embedder, jobs, extras and hooks, and repair what it can."""
    from wellkept._doctor.examination import Examination, has_problem  # pydantic is slow to import

    if dry_run + retry_jobs + (salvage is not None) > 1:
        raise InvalidInput("Give only one of --dry-run, --retry-jobs and --salvage.")
    hooks = check_hooks(call)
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
    findings += hooks
    call.report({"ok": not has_problem(findings), "findings": findings}, lambda: _show(findings))
    if has_problem(findings):
        raise typer.Exit(1)


@commands.add(shared=("db", "json"))
def reembed(
    call: Invocation,
    embedder: Annotated[
        str, typer.Argument(metavar="EMBEDDER", help="local, or a name such as openai:NAME.")
    ],
) -> None:
    """Change the database's embedder, and embed everything again."""
    if (chosen := embedder_named(embedder)) is None:
        raise InvalidInput(f"Name an embedder, such as local or {MULTILINGUAL}.")
    unit_vectors(chosen, ["A trial."], query=False)  # a misspelt name must not cost the old vectors
    call.embedder = embedder
    vectors = runtime_of(call.open(reembed=True)).vectors
    waiting = vectors.pending()
    embed_pending(call.memory)
    left = vectors.pending()
    result = {"embedder": vectors.name, "embedded": waiting - left, "waiting": left}
    call.report(result, f"Embedded by {vectors.name}: {waiting - left:,}. Waiting: {left:,}.")
    if left:
        raise typer.Exit(1)


@commands.add(shared=("db", "json"))
def backup(
    call: Invocation,
    file: Annotated[str, typer.Argument(metavar="FILE", help="The SQLite file to make.")],
    force: Annotated[bool, "Replace FILE if it exists."] = False,
) -> None:
    """Save one verified snapshot of the whole database. Writers may go on meanwhile."""
    path, own = _new_file(file), file_named(call.db)
    if own and own.resolve() == path.resolve():
        raise InvalidInput("That is the database itself. Name another file.")
    with (
        closing(open_backend(call.db, Settings(), existing=True)) as source,
        new_database(path, replace=force) as target,
    ):
        counts = _copy(source, target)
    result = {"file": str(path), "bytes": path.stat().st_size, "rows": counts}
    call.report(result, f"Saved and verified {path}. Records: {counts['records']:,}.")


@commands.add(shared=("json",))
def copy(
    call: Invocation,
    source: Annotated[str, typer.Argument(metavar="FROM", help="A file or a database URL.")],
    target: Annotated[str, typer.Argument(metavar="TO", help="A new file, or an empty database.")],
) -> None:
    """Copy a whole database to another backend, and verify the copy."""
    require_lasting(source, target)
    with (
        closing(open_backend(source, Settings(), existing=True)) as old,
        closing(open_backend(target, Settings())) as new,
    ):
        counts = _copy(old, new)
    call.report_table(counts, ("Table", "Rows"), [*counts.items()], "rows")
    if not call.json:
        say("Copied and verified.")


def _copy(source: Backend, target: Backend) -> dict[str, int]:
    with progress("Copying and verifying", 1) as advance:
        return copy_database(source, target, lambda done, total: advance(done / total))


def _new_file(name: str) -> Path:
    if (path := file_named(name)) is None:
        raise InvalidInput("FILE must be a file's path.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that its draft is removed
    return path


def _salvage(call: Invocation, path: Path) -> None:
    from wellkept._doctor.salvage import salvage

    with progress("Salvaging", None):
        saved = salvage(call.db, path)
    lines = [f"Records saved to {path}: {saved.records:,}. Lost: at least {saved.lost:,}."]
    if saved.left_out:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in saved.left_out.items())
        lines.append(f"Left out, since they belong to a record that is lost: {kinds}.")
    lines.append("Run `wellkept doctor` on the new file to embed it, and keep the old one for now.")
    call.report(saved, "\n".join(lines))


def _show(findings: list[Finding]) -> None:
    for finding in findings:
        status = safe(f"{finding.status:<10}", _STYLES[finding.status])
        console().print(status + safe(f"{finding.check:<10}{finding.message}"), soft_wrap=True)
        if finding.advice:
            say(f"{'':<20}{finding.advice}")
