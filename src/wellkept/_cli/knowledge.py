"""Commands on entities, the graph, learnings, corrections and decisions, and `consolidate`."""

import json
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

import typer

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import DryRun, Invocation, Limit, embed_pending
from wellkept._cli.output import say, show_table
from wellkept._core import checks
from wellkept._core.plain import to_plain
from wellkept._stores.graph.edge import Edge
from wellkept._stores.wording import listed, shown

commands = Commands()

Offset = Annotated[int, "How many to skip."]
AsOf = Annotated[datetime | None, "What held then, in ISO 8601."]
History = Annotated[bool, "Also what no longer holds."]
Relation = Annotated[str | None, "Only edges of this relation."]
OfField = Annotated[str | None, "Only this field's."]
OfEntity = Annotated[str | None, "Only this entity key's."]


_entities = commands.group("entities", "People, companies and other things, with their facts.")
_graph = commands.group("graph", "Relationships between entities.")
_learnings = commands.group("learnings", "Reusable insights.")
_corrections = commands.group("corrections", "People's fixes to an agent's output.")
_decisions = commands.group("decisions", "The log of decisions and their outcomes.")


@_entities.add("list")
def list_entities(
    call: Invocation,
    type: Annotated[str | None, "Only this type."] = None,
    limit: Limit = None,
    offset: Offset = 0,
) -> None:
    """List the entities."""
    found = call.scope.entities.list(type=type, limit=limit, offset=offset)
    rows = [(e.id, e.name, e.type, ", ".join(e.aliases), listed(e.properties)) for e in found]
    call.report_table(found, ("Id", "Name", "Type", "Aliases", "Properties"), rows, "entities")


@_entities.add("show")
def show_entity(
    call: Invocation, entity: str, as_of: AsOf = None, history: History = False
) -> None:
    """Show an entity with its facts."""
    found = call.scope.entities.get(entity)
    facts = call.scope.entities.facts(found.id, as_of=as_of, history=history)
    if not call.json:
        _show_fields(found)
    rows = [(f.id, f.valid_from, f.invalidated_at, f.key, f.text) for f in facts]
    result = {**to_plain(found), "facts": facts}
    call.report_table(result, ("Id", "Date", "Until", "Key", "Fact"), rows, "facts")


@_entities.add("merge")
def merge_entities(
    call: Invocation, entity: str, into: Annotated[str, "The entity that stays."]
) -> None:
    """Merge an entity into another, with its names, facts and edges. It cannot be undone."""
    merged = call.scope.entities.merge(entity, into)
    call.report(merged, lambda: _show_fields(merged))
    embed_pending(call.memory)


@_graph.add("list")
def list_edges(
    call: Invocation,
    source: Annotated[str | None, "Only edges from this entity."] = None,
    relation: Relation = None,
    target: Annotated[str | None, "Only edges to this entity."] = None,
    as_of: AsOf = None,
    history: History = False,
    limit: Limit = None,
    offset: Offset = 0,
) -> None:
    """List the edges."""
    found = call.scope.graph.query(
        source=source,
        relation=relation,
        target=target,
        as_of=as_of,
        history=history,
        limit=limit,
        offset=offset,
    )
    _report_edges(call, found, found, "edges")


@_graph.add("show")
def show_neighbourhood(
    call: Invocation,
    entity: str,
    depth: Annotated[int | None, "Steps to follow."] = None,
    relation: Relation = None,
    as_of: AsOf = None,
) -> None:
    """Show the edges around an entity, nearest first."""
    found = call.scope.graph.traverse(entity, depth=depth, relation=relation, as_of=as_of)
    _report_edges(call, found, found.edges, "edges")
    if found.truncated and not call.json:
        say("There is more. Name a --relation or a smaller --depth.")


@_graph.add("path")
def show_path(call: Invocation, source: str, target: str, as_of: AsOf = None) -> None:
    """Show a shortest path between two entities."""
    found = call.scope.graph.path(source, target, as_of=as_of)
    _report_edges(call, found, found or (), "path")


@_learnings.add("list")
def list_learnings(
    call: Invocation, history: History = False, limit: Limit = None, offset: Offset = 0
) -> None:
    """List the learnings, latest first."""
    found = call.scope.learnings.list(include_retired=history, limit=limit, offset=offset)
    rows = [(x.id, x.recorded_at, x.retired_at, x.visibility, x.origin, x.text) for x in found]
    columns = ("Id", "Date", "Until", "Visibility", "Origin", "Text")
    call.report_table(found, columns, rows, "learnings")


@_learnings.add("show")
def show_learning(call: Invocation, id: str) -> None:
    """Show one learning."""
    found = call.scope.learnings.get(id)
    call.report(found, lambda: _show_fields(found))


@_corrections.add("list")
def list_corrections(
    call: Invocation,
    field: OfField = None,
    entity: OfEntity = None,
    limit: Limit = None,
    offset: Offset = 0,
) -> None:
    """List the corrections, latest first."""
    found = call.scope.corrections.list(field=field, entity_key=entity, limit=limit, offset=offset)
    rows = [(c.id, c.recorded_at, c.author, c.origin, c.text) for c in found]
    call.report_table(found, ("Id", "Date", "Author", "Origin", "Text"), rows, "corrections")


@_corrections.add("show")
def show_correction(call: Invocation, id: str) -> None:
    """Show one correction. Only its author sees its input."""
    found = call.scope.corrections.get(id)
    call.report(found, lambda: _show_fields(found))


@_corrections.add("counts")
def count_corrections(call: Invocation, by: Annotated[str, "field or entity."] = "field") -> None:
    """Count the corrections of each field or entity."""
    by_field = checks.choice(by, "--by", ("field", "entity")) == "field"
    counts = call.scope.corrections.counts(by="field" if by_field else "entity")
    call.report_table(counts, (by.title(), "Corrections"), [*counts.items()], "corrections")


@_corrections.add("cases")
def export_cases(call: Invocation, field: OfField = None, entity: OfEntity = None) -> None:
    """Print your own corrections as regression cases, one JSON object a line."""
    cases = call.scope.corrections.regression_cases(field=field, entity_key=entity)
    lines = (json.dumps(to_plain(case)) + "\n" for case in cases)
    call.report(cases, lambda: print(*lines, sep="", end=""))


@_decisions.add("list")
def list_decisions(call: Invocation, limit: Limit = None, offset: Offset = 0) -> None:
    """List the decisions, latest first."""
    found = call.scope.decisions.list(limit=limit, offset=offset)
    rows = [(d.id, d.recorded_at, d.confidence, len(d.outcomes), d.decision) for d in found]
    columns = ("Id", "Date", "Confidence", "Outcomes", "Decision")
    call.report_table(found, columns, rows, "decisions")


@_decisions.add("show")
def show_decision(call: Invocation, id: str) -> None:
    """Show one decision with its outcomes."""
    found = call.scope.decisions.get(id)
    if not call.json:
        _show_fields(found, without="outcomes")
    rows = [
        (outcome.id, outcome.recorded_at, outcome.author, outcome.result, outcome.text)
        for outcome in found.outcomes
    ]
    call.report_table(found, ("Id", "Date", "Author", "Result", "Outcome"), rows, "outcomes")


@commands.add()
def related(call: Invocation, id: str) -> None:
    """List the records that consolidation linked to this one."""
    found = call.scope.related(id)
    rows = [(record.id, record.similarity, record.kind, record.text) for record in found]
    call.report_table(found, ("Id", "Score", "Kind", "Text"), rows, "related records")


@commands.add(shared=("db", "embedder", "json"))
def consolidate(
    call: Invocation,
    tenant: Annotated[str | None, "Only this tenant."] = None,
    user: Annotated[str | None, "Only this user's own records."] = None,
    dry_run: DryRun = False,
    model: Annotated[
        str | None, "Ask it about near-duplicates: anthropic:NAME, openai:NAME."
    ] = None,
) -> None:
    """Merge duplicates, link related records, decay stale patterns and prune what expired."""
    report = call.open(model=model).consolidate(
        tenant=tenant, user=user, dry_run=dry_run, use_model=model is not None
    )

    def for_people() -> None:
        done = f"{report.merged} merged, {report.linked} linked, {report.decayed} decayed"
        say(f"{'Dry run, nothing changed: ' if dry_run else ''}{done}, {report.pruned} pruned.")
        rows = [(merge.kind, merge.kept, merge.duplicate, merge.by) for merge in report.merges]
        if rows:
            show_table(("Kind", "Kept", "Duplicate", "By"), rows)

    call.report(report, for_people)
    if not dry_run:
        embed_pending(call.memory)
    if report.model_error:
        raise typer.Exit(1)


def _report_edges(call: Invocation, result: object, edges: Sequence[Edge], what: str) -> None:
    rows = [
        (e.id, e.valid_from, e.invalidated_at, e.source, e.relation, e.target, listed(e.properties))
        for e in edges
    ]
    columns = ("Id", "Date", "Until", "Source", "Relation", "Target", "Properties")
    call.report_table(result, columns, rows, what)


def _show_fields(result: object, without: str = "") -> None:
    for name, value in to_plain(result).items():
        if name != without and value not in (None, [], {}):
            say(f"{name.replace('_', ' ').capitalize()}: {shown(value)}")
