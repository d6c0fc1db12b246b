"""An entry is one parameter set in one context. This is how it lies in a record."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core.clock import to_micros
from wellkept._core.frozen import freeze
from wellkept._core.plain import to_plain
from wellkept._core.records import Record, Visibility
from wellkept._core.secrets import looks_secret, redact
from wellkept._core.settings import Settings
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.outcomes import Outcome, Tally, added
from wellkept._stores.pooling import Pool, digest, own_record, source_labels
from wellkept._stores.tool_memory import choosing
from wellkept._stores.tool_memory.context import (
    QUERY_CHARS,
    TaskType,
    ToolContext,
    query_terms,
    stored_context,
)
from wellkept.errors import InvalidInput

ENTRY = "tool_entry"
TOTALS = "tool_totals"  # outlives the entries that a full table drops

_HISTORY = 100
_LONGEST_VALUE = 2000  # characters of JSON; more is content, not a setting
_LABELLED_TERMS = 32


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
    last_used: datetime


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


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    tool: str
    parameters: dict[str, Any]
    context: ToolContext
    query: str
    outcome: Outcome
    duration: float | None
    source: str | None


def learnable_part(
    access: Access, parameters: object, learnable: Collection[str] | None
) -> dict[str, Any]:
    if not isinstance(parameters, Mapping) or not all(isinstance(key, str) for key in parameters):
        raise InvalidInput("parameters must be a dict with texts as keys.")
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


def write_call(writer: Writer, call: Call, settings: Settings) -> Record:
    new = Tally.of(call.outcome, writer.now)
    if totals := own_record(writer, TOTALS, call.tool):
        writer.update(totals, data=added(totals.data, new, settings))
    else:
        writer.create(TOTALS, key=call.tool, data=new.stored())

    context = to_plain(call.context)
    key = digest(call.tool, context, call.parameters)
    old = own_record(writer, ENTRY, key)
    data = old.data if old else {"parameters": call.parameters, "context": context, "history": []}
    example = {"query": call.query, "outcome": call.outcome, "source": call.source}
    examples = [*data.get("private", {}).get("examples", ()), example]
    examples = examples[max(len(examples) - settings.tool_examples, 0) :]
    history = [*data["history"], [to_micros(writer.now), call.outcome, call.duration]]
    data = added(data, new, settings)
    data |= {"history": history[-_HISTORY:], "private": {"examples": examples}}
    found_by = source_labels(examples)
    if writer.audience.visibility == "user":
        found_by += _term_labels(examples)
    if old:
        return writer.update(old, data=data, labels=found_by)
    text = describe(call.tool, call.context.task_type, call.parameters)
    record = writer.create(ENTRY, key=key, parent=call.tool, text=text, data=data, labels=found_by)
    _make_room(writer, call.tool, settings)
    return record


def describe(tool: str, task_type: TaskType, parameters: Mapping[str, Any]) -> str:
    return f"{tool}, task type {task_type}: {json.dumps(parameters, ensure_ascii=False)}"


def term_label(term: str) -> str:
    return f"tool-query:{digest(term)}"


def to_advice(access: Access, pool: Pool) -> ToolAdvice:
    record = pool.record
    is_shown = access.wrote(record) and access.reads(record)
    private = record.data.get("private", {}) if is_shown else {}
    return ToolAdvice(
        id=record.id,
        tool=str(record.parent),
        parameters=freeze(record.data["parameters"]),
        score=pool.score.recent,
        mean=pool.score.mean,
        uses=pool.score.count,
        context=stored_context(record.data),
        examples=tuple(one["query"] for one in private.get("examples", ())),
        visibility=record.audience.visibility,
        last_used=pool.tally.last_seen,
    )


def _term_labels(examples: list[dict[str, Any]]) -> tuple[str, ...]:
    """Lets `context()` find the entries whose queries were like a message."""
    worked = {one["query"]: 0 for one in reversed(examples) if one["outcome"] == "success"}
    found = {term: 0 for query in worked for term in sorted(query_terms(query))}
    return tuple(map(term_label, list(found)[:_LABELLED_TERMS]))


def _make_room(writer: Writer, tool: str, settings: Settings) -> None:
    author = None if writer.audience.visibility == "user" else writer.author
    entries = writer.find(ENTRY, parent=tool, author=author)
    scored = [(one, Tally.read(one.data).score(writer.now, settings)) for one in entries]
    for record in choosing.surplus(scored, settings.tool_entries):
        writer.delete(record)
