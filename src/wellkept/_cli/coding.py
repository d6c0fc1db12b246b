"""Coding agents: install, uninstall, and the name of a repository's project."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import DEFAULT_USER, DryRun, Invocation, embed_pending
from wellkept._cli.output import notify, progress, say
from wellkept._core.paths import user_path
from wellkept._doctor.findings import Finding
from wellkept._hooks.repository import find_repository
from wellkept._memory import runtime_of
from wellkept._storage.opening import default_url
from wellkept.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from wellkept._install.installation import Change, Installation, InstallPlan

commands = Commands()

ClientName = Annotated[
    str, typer.Argument(metavar="CLIENT", help="claude-code, codex, gemini or cursor.")
]

_PROBLEMS_SHOWN = 10


@commands.add(creates=True, shared=("db", "user", "tenant", "embedder"))
def install(
    call: Invocation,
    client: ClientName,
    import_past: Annotated[
        bool | None,
        typer.Option("--import/--no-import", help="Import its past conversations; else it asks."),
    ] = None,
    dry_run: DryRun = False,
) -> None:
    """Give a coding agent a memory: add our hooks and MCP tools to its settings."""
    _require_unix()
    from wellkept._install import installation
    from wellkept._install.clients import client_named

    chosen = client_named(client)
    if earlier := installation.installation_of(chosen):
        _default_to(call, earlier)
        call.user = earlier.options.user if call.user is None else call.user
        call.tenant = earlier.options.tenant if call.tenant == "default" else call.tenant
    user = DEFAULT_USER if call.user is None else call.user
    url = default_url() if call.db is None else call.db
    plan = installation.plan_install(chosen, url, user, call.tenant, call.embedder)
    if dry_run:
        _show_changes(plan.changes, dry_run=True)
        return
    call.db = plan.url
    call.memory.user(user, call.tenant)  # a bad database or name is refused now, not by each hook
    runtime_of(call.memory).vectors.embed(["warm"], patient=True)  # no hook waits for a download
    installation.install(plan)
    _show_changes(plan.changes, dry_run=False)
    say(f"{chosen.title} remembers as {user!r}, in {plan.options.db or 'that database'}.")
    _offer_import(call, plan, import_past)
    if plan.server is None:
        say("For the memory tools, run `pip install 'wellkept[mcp]'` and then this command again.")
    elif plan.server != "wellkept":
        say(f"You have an MCP server named wellkept already, so this one is {plan.server}.")
    say(f"Left to do: {chosen.left_to_do}", "bold")


@commands.add(shared=())
def uninstall(call: Invocation, client: ClientName, dry_run: DryRun = False) -> None:
    """Take our hooks and MCP tools out of a coding agent's settings. The memory stays."""
    _require_unix()
    from wellkept._install import installation
    from wellkept._install.clients import client_named

    chosen = client_named(client)
    earlier, changes = installation.installation_of(chosen), installation.plan_uninstall(chosen)
    if not dry_run:
        installation.uninstall(chosen, changes)
    _show_changes(changes, dry_run=dry_run)
    if earlier and not dry_run:
        say(f"The memory stays, in {earlier.options.db or 'its database'}.")


@commands.add(shared=())
def project(
    call: Invocation,
    folder: Annotated[str, typer.Argument(metavar="[FOLDER]", help="Else this one.")] = ".",
) -> None:
    """Print the project that a coding agent's hooks use in a folder, for --project."""
    if not user_path(folder).is_dir():
        raise NotFound(f"There is no folder {folder}.")
    print(find_repository(user_path(folder)).project)


def check_hooks(call: Invocation) -> list[Finding]:
    """For `doctor`. Without --db, it goes on to check the database that the hooks use."""
    if not _is_unix():
        return []
    from wellkept._install.checks import check_installations, installations

    if installed := installations():
        _default_to(call, installed[0][1])
    return list(check_installations(installed))


def _default_to(call: Invocation, earlier: "Installation") -> None:
    if call.db is None and earlier.url:
        call.db = earlier.url
        call.embedder = earlier.options.embedder if call.embedder == "auto" else call.embedder


def _is_unix() -> bool:
    return hasattr(os, "fork")


def _require_unix() -> None:
    if not _is_unix():
        raise InvalidInput("The hooks need Linux or macOS. On Windows, run the client under WSL.")


def _show_changes(changes: "list[Change]", *, dry_run: bool) -> None:
    if not changes:
        say("The settings need no change.")
    for change in changes:
        before, path = change.file.original, change.file.path
        if not dry_run:
            verb = "Removed" if change.text is None else "Made" if before is None else "Changed"
            say(f"{verb} {path}.")
            continue
        say(f"Would {'remove' if change.text is None else 'write'} {path}:", "bold")
        for line in change.file.differing_lines(change.text):
            say(line)


def _offer_import(call: Invocation, plan: "InstallPlan", wanted: bool | None) -> None:
    client, files = plan.client, plan.client.transcripts()
    if not files:
        if wanted:
            has_reader = client.transcript_patterns
            say("It has no past conversations." if has_reader else "Its past cannot be imported.")
        return
    found = f"Transcripts of past conversations in {client.title}: {len(files):,}."
    if wanted is None and sys.stdin.isatty() and sys.stdout.isatty():
        wanted = typer.confirm(f"{found} Import them, each into its repository?", default=True)
    elif wanted is None:
        say(f"{found} To import them, run `wellkept install {client.name} --import`.")
    if wanted:
        _import(call, plan, files)


def _import(call: Invocation, plan: "InstallPlan", files: list[Path]) -> None:
    from wellkept._install.past import import_past

    with progress("Importing", len(files)) as advance:
        report = import_past(call.memory, plan.options, files, advance)
    say(
        f"Imported turns: {report.turns:,}. Conversations: {report.conversations:,}. "
        f"Repositories: {len(report.projects):,}."
    )
    for what, count in report.skipped.items():
        say(f"Skipped {what}: {count:,}.")
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        notify(f"warning: not imported: {problem}")
    if len(report.problems) > _PROBLEMS_SHOWN:
        notify(f"warning: In all, {len(report.problems):,} parts were not imported.")
    embed_pending(call.memory)
