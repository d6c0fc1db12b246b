"""Writing a tool's entries, and reading them to advise a call. `choosing.py` holds the rules."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core.advice import mapping
from wellkept._core.clock import from_micros
from wellkept._core.payloads import replace
from wellkept._core.plain import digest, to_plain
from wellkept._core.records import Record, Visibility
from wellkept._core.secrets import looks_secret, redact
from wellkept._core.settings import Settings
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.outcome_groups import OutcomeRecords, own_record, source_labels
from wellkept._stores.outcomes import Outcome, OutcomesPayload, combined
from wellkept._stores.paging import newest_first
from wellkept._stores.results import as_result
from wellkept._stores.tool_memory import choosing
from wellkept._stores.tool_memory.context import QUERY_CHARS, ToolContext, query_terms, read_context
from wellkept._stores.tool_memory.payloads import (
    TOOL_ENTRY,
    TOOL_TOTALS,
    EntryGroup,
    PrivateExamples,
    ToolEntryPayload,
)
from wellkept.errors import InvalidInput

_HISTORY = 100
_LONGEST_VALUE = 2000  # characters of JSON; more is content, not a setting
_LABELLED_TERMS = 32
_MOST_READ = 10  # times `tool_entries`, which limits one person, since many may share a tool
_ENTRIES_COMPARED = 30
_SIMILAR_QUERY = 0.4  # share of terms in common


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolAdvice:
    """A parameter set, and how it has done in one context."""

    id: str
    tool: str
    parameters: Mapping[str, Any]
    score: float  # the recent score
    mean: float
    uses: int
    context: ToolContext
    examples: tuple[str, ...]  # the reader's own latest queries
    visibility: Visibility
    private_to_project: bool = False
    last_used: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class ParameterSet:
    """A parameter set, and how it has done in all its contexts."""

    parameters: Mapping[str, Any]
    uses: int
    mean: float
    last_used: datetime
    entries: tuple[ToolAdvice, ...]  # one for each context, the most used first
    best_in: tuple[ToolContext, ...]  # those of its contexts in which it is the one advised


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolStats:
    tool: str
    uses: int
    mean: float
    recent: float
    best_context: ToolContext | None
    best_parameters: Mapping[str, Any] | None
    last_used: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolUse:
    at: datetime
    parameters: Mapping[str, Any]
    context: ToolContext
    outcome: Outcome
    duration: float | None  # in seconds


def learnable_part(
    access: Access, parameters: object, learnable: Collection[str] | None
) -> dict[str, Any]:
    if not isinstance(parameters, Mapping) or not all(isinstance(key, str) for key in parameters):
        raise InvalidInput(f"parameters must be {mapping()} with texts as keys.")
    names = parameters if learnable is None else access.check.ids(learnable, "learnable")
    named = {name: value for name, value in parameters.items() if name in names}
    return {
        name: value
        for name, value in access.check.json_object(named, "parameters").items()
        if len(json.dumps(value, ensure_ascii=False)) <= _LONGEST_VALUE
        and not looks_secret(name, value)
    }


def example_text(query: str) -> str:
    # Cut afterwards, since half of a secret is no longer known as one.
    return redact(query[: QUERY_CHARS * 8])[:QUERY_CHARS]


def write_call(writer: Writer, tool: str, call: ToolEntryPayload, settings: Settings) -> Record:
    """Add an entry that holds one call to this person's entry of the same parameters."""
    totals = own_record(writer, TOOL_TOTALS.name, tool)
    stats = TOOL_TOTALS.read(totals).stats.then(call.stats, settings) if totals else call.stats
    writer.save(TOOL_TOTALS.name, totals, key=tool, payload=OutcomesPayload(stats=stats))

    key = digest(tool, to_plain(call.context), call.parameters)
    entry, examples = call, call.private.examples
    if old := own_record(writer, TOOL_ENTRY.name, key):
        known = TOOL_ENTRY.read(old)
        history = [*known.history, *call.history][-_HISTORY:]
        entry = replace(known, stats=known.stats.then(call.stats, settings), history=history)
        examples = known.private.examples + examples
    examples = examples[max(len(examples) - settings.tool_examples, 0) :]
    entry = replace(entry, private=PrivateExamples(examples))
    labels = source_labels(example.source for example in examples)
    if is_private := writer.audience.visibility == "user":
        labels += _term_labels(entry)
    if old:
        return writer.update(old, payload=entry, labels=labels)
    parameters = json.dumps(call.parameters, ensure_ascii=False)
    text = f"{tool}, task type {call.context.task_type}: {parameters}"
    record = writer.create(
        TOOL_ENTRY.name, key=key, parent=tool, text=text, payload=entry, labels=labels
    )
    own = writer.find(TOOL_ENTRY.name, parent=tool, author=None if is_private else writer.author)
    for weak in choosing.entries_to_drop(own, writer.now, settings):
        writer.delete(weak)
    return record


def entries_of(access: Access, tool: str, visibility: Visibility | None = None) -> list[EntryGroup]:
    latest = newest_first("updated_at", max(access.settings.tool_entries, 1) * _MOST_READ)
    parent = access.check.id(tool, "tool")
    return OutcomeRecords(access, TOOL_ENTRY).find(visibility, parent=parent, **latest)


def best_entry(
    access: Access,
    tool: str,
    query: str,
    context: ToolContext,
    given: Mapping[str, Any],
    visibility: Visibility | None = None,
) -> EntryGroup | None:
    """What has worked best in a context like this, and agrees with the `given` parameters."""
    matches = choosing.nearest(entries_of(access, tool, visibility), context)
    return choosing.advised(matches.values(), query, given, access.settings)


def entries_for_request(access: Access, message: str, limit: int) -> list[EntryGroup]:
    """The best entry of each tool that the user has called for a query like this message.

    Only the user's own are given, because an entry that is dropped to make room is not taken out
    of the context blocks that showed it.
    """
    if not (asked := query_terms(message)):
        return []
    labels = [_term_label(term) for term in asked]
    latest = newest_first("updated_at", _ENTRIES_COMPARED)
    candidates = access.find(TOOL_ENTRY.name, "user", label=labels, **latest)
    uses = dict.fromkeys(
        (str(record.parent), TOOL_ENTRY.read(record).context.task_type)
        for record in candidates
        if choosing.query_overlap(TOOL_ENTRY.read(record), asked) >= _SIMILAR_QUERY
    )
    best = [
        best_entry(access, tool, message, read_context(access, message, task_type), {}, "user")
        for tool, task_type in list(uses)[:limit]
    ]
    return [entry for entry in best if entry and entry.payload.parameters]


def parameter_sets(groups: list[EntryGroup], settings: Settings) -> list[ParameterSet]:
    by_context: dict[ToolContext, list[EntryGroup]] = {}
    by_parameters: dict[str, list[EntryGroup]] = {}
    for entry in groups:
        by_context.setdefault(entry.payload.context, []).append(entry)
    for entry in sorted(groups, key=lambda entry: -entry.score.count):
        by_parameters.setdefault(digest(entry.payload.parameters), []).append(entry)
    best = {
        context: choosing.advised(choosing.nearest(tried, context).values(), "", {}, settings)
        for context, tried in by_context.items()
    }

    def summed(own: list[EntryGroup]) -> ParameterSet:
        stats, advice = combined((entry.stats for entry in own), settings), [*map(to_advice, own)]
        return ParameterSet(
            parameters=advice[0].parameters,
            uses=stats.count,
            mean=stats.total / stats.count,
            last_used=from_micros(stats.last),
            entries=tuple(advice),
            best_in=tuple(
                entry.payload.context for entry in own if best[entry.payload.context] is entry
            ),
        )

    sets = map(summed, by_parameters.values())
    return sorted(sets, key=lambda found: (not found.best_in, -found.mean, -found.uses))


def _term_label(term: str) -> str:
    return f"tool-query:{digest(term)}"


def to_advice(entry: EntryGroup) -> ToolAdvice:
    examples = entry.payload.private.examples if entry.shows_private else ()
    return as_result(
        ToolAdvice,
        entry.record,
        entry.payload,
        tool=entry.record.parent,
        score=entry.score.recent,
        mean=entry.score.mean,
        uses=entry.score.count,
        examples=tuple(example.query for example in examples),
        last_used=from_micros(entry.stats.last),
    )


def _term_labels(entry: ToolEntryPayload) -> tuple[str, ...]:
    """Lets `context()` find the entries whose queries were like a message."""
    found = {term: 0 for query in entry.successful_queries() for term in sorted(query_terms(query))}
    return tuple(map(_term_label, list(found)[:_LABELLED_TERMS]))
