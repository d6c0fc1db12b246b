"""Commands on a user's memory as a whole: remember, facts, search, context, forget and erase."""

import sys
from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, cast

import typer

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import Invocation, embed_pending, read_statements
from wellkept._cli.output import notify, say, show_table
from wellkept._context.result import Context
from wellkept._core.records import Visibility
from wellkept._recall.excerpt import excerpt
from wellkept._statements.index import SHORT_BACKLOG
from wellkept._stores.searching import Hit
from wellkept.errors import InvalidInput

commands = Commands()

_SHOWN_CHARS = 300
_SHOWN_SIGNALS = 3

Time = Annotated[datetime | None, "A date or time in ISO 8601."]
Category = Annotated[str | None, "Only facts of this category."]
Explain = Annotated[bool, "Show the reasons."]


@commands.add(creates=True)
def remember(
    call: Invocation,
    text: str,
    key: Annotated[str | None, "Closes the last fact with this key."] = None,
    category: Annotated[str, "identity, preference, schedule..."] = "general",
    topic: Annotated[str | None, "A group to file it in."] = None,
    valid_from: Time = None,
    visibility: Annotated[str, "user, project, agent, tenant or global."] = "user",
    pin: Annotated[bool, "Offer it to every context, whatever the message."] = False,
) -> None:
    """Store a fact."""
    pinning: dict[str, Any] = {"pinned": True} if pin else {}  # or else the key's pin stays
    fact = call.scope.remember(
        text,
        key=key,
        category=category,
        topic=topic,
        valid_from=valid_from,
        visibility=cast(Visibility, visibility),
        **pinning,
    )
    replaced = f" It replaces {fact.replaces}." if fact.replaces else ""
    call.report(fact, f"Remembered as {fact.id}.{replaced}")
    embed_pending(call.memory)


@commands.add()
def facts(
    call: Invocation,
    category: Category = None,
    as_of: Time = None,
    key: Annotated[str | None, "Show this key's whole history."] = None,
) -> None:
    """List the facts that hold now, or held at a time."""
    if key is None:
        found = call.scope.facts.list(category=category, as_of=as_of)
    elif category is None and as_of is None:
        found = call.scope.facts.history(key)
    else:
        raise InvalidInput("--key shows a whole history, so leave out --category and --as-of.")
    rows = [(f.id, f.valid_from, f.invalidated_at, f.category, f.key, f.text) for f in found]
    call.report_table(found, ("Id", "Date", "Until", "Category", "Key", "Text"), rows, "facts")


@commands.add()
def search(
    call: Invocation,
    query: str,
    limit: Annotated[int, "The most hits to show."] = 10,
    kind: Annotated[list[str] | None, "message, fact...; repeatable."] = None,
    session: Annotated[str | None, "Only this conversation."] = None,
    category: Category = None,
    since: Time = None,
    until: Time = None,
    as_of: Time = None,
    explain: Explain = False,
) -> None:
    """Find memories by keywords and by meaning."""
    hits = call.scope.search(
        query,
        limit=limit,
        kinds=kind,
        session=session,
        category=category,
        since=since,
        until=until,
        as_of=as_of,
    )
    call.report(hits, lambda: _show_hits(hits, query, explain))


@commands.add()
def context(
    call: Invocation,
    message: str,
    budget: Annotated[int, "The most tokens to use."] = 1200,
    session: Annotated[str | None, "The conversation under way."] = None,
    kind: Annotated[list[str] | None, "message, fact...; repeatable."] = None,
    category: Category = None,
    since: Time = None,
    until: Time = None,
    as_of: Time = None,
    explain: Explain = False,
) -> None:
    """Print what a model would be given along with a message."""
    read_statements(call.memory, if_more_than=SHORT_BACKLOG)  # as after an upgrade
    result = call.scope.context(
        message,
        budget=budget,
        session=session,
        kinds=kind,
        category=category,
        since=since,
        until=until,
        as_of=as_of,
    )
    call.report(result, lambda: _show_context(result, explain))


@commands.add()
def forget(call: Invocation, id: str) -> None:
    """Delete one memory, and whatever repeats it."""
    call.scope.forget(id)
    call.report({"forgotten": id}, "Forgotten.")
    embed_pending(call.memory)


@commands.add()
def erase(
    call: Invocation,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    keep_shared: Annotated[bool, "Keep shared records, without their author."] = False,
    whole_tenant: Annotated[bool, "Erase every user of --tenant."] = False,
    project_only: Annotated[bool, "Erase only what is of --project."] = False,
) -> None:
    """Erase everything of a user, or of one project. It cannot be undone."""
    if (call.user is None) != whole_tenant:
        raise InvalidInput("Say whom to erase: either --user NAME or --whole-tenant.")
    if project_only and call.project is None:
        raise InvalidInput("--project-only needs --project NAME.")
    if call.private_to_project and not project_only:
        raise InvalidInput(
            "Erasing reaches every project. Add --project-only, or leave out --private-to-project."
        )
    if project_only and whole_tenant and keep_shared:
        raise InvalidInput("--keep-shared does not go with erasing a project for every user.")
    who = f"the tenant {call.tenant!r}" if whole_tenant else f"the user {call.user!r}"
    who += f" in the project {call.project!r}" * project_only
    if whole_tenant and not yes and not sys.stdin.isatty():
        raise InvalidInput("Add --yes to erase a whole tenant from a script.")
    if not yes and sys.stdin.isatty():
        typer.confirm(f"Erase everything of {who}?", abort=True, err=True)
    if project_only and whole_tenant:
        counts = call.memory.erase_project(str(call.project), tenant=call.tenant)
    elif project_only:
        counts = call.scope.erase_project(keep_shared=keep_shared)
    elif whole_tenant:
        counts = call.memory.erase_tenant(call.tenant, keep_shared=keep_shared)
    else:
        counts = call.scope.erase(keep_shared=keep_shared)
    empty = f"Nothing was stored for {who}."
    call.report(counts, lambda: show_table(("Kind", "Erased"), [*counts.items()], empty=empty))


def _show_hits(hits: list[Hit], query: str, explain: bool) -> None:
    columns, rows = ("Score", "Date", "Kind", "Text", "Id"), []
    for hit in hits:
        text = " ".join(excerpt(hit.passage or hit.text, query, _SHOWN_CHARS).split())
        row = (hit.score, hit.at, hit.name or hit.role or hit.kind, text, hit.id)
        rows.append((*row, _strongest(hit.signals)) if explain else row)
    show_table((*columns, "Why") if explain else columns, rows, empty="Nothing found.")


def _show_context(result: Context, explain: bool) -> None:
    if result.text:
        say(result.text)
    else:
        notify("Nothing relevant is stored.")
    if not explain:
        return
    rows = []
    for is_shown, items in (("yes", result.items), ("no", result.omitted)):
        for item in items:
            tokens, signals = item.tokens or item.tokens_needed, _strongest(item.signals)
            reason = f"{item.reason}. {item.detail}" if item.detail else item.reason
            rows.append((is_shown, item.id, item.kind, item.score, tokens, reason, signals))
    say()
    if rows:
        show_table(("Shown", "Id", "Kind", "Score", "Tokens", "Reason", "Signals"), rows)
    stats = result.stats
    say(f"Intents: {', '.join(stats.intents) or 'none'}")
    say(f"Keywords: {', '.join(stats.keywords) or 'none'}")
    say(f"Tokens: {result.tokens:,} of {stats.budget:,}, from {stats.stored_tokens:,} stored")


def _strongest(signals: Mapping[str, float]) -> str:
    ranked = sorted(signals.items(), key=lambda signal: -abs(signal[1]))[:_SHOWN_SIGNALS]
    return ", ".join(f"{name} {part:+.1f}" for name, part in ranked)
