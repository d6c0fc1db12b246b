"""Stating a fact: it is new, it repeats a stored one, or it takes its place in a key's history."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from wellkept._core import labels
from wellkept._core.clock import from_micros, to_micros
from wellkept._core.records import DEFAULT_IMPORTANCE, Record
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores.facts.validity import revised
from wellkept._stores.wording import fingerprint, normalised

DEFAULT_CATEGORY = "general"
PROFILE, PINNED, IDENTITY = "core:profile", "core:pinned", "core:identity"

_MENTIONS_ZONE = re.compile(r"\btime[ _-]?zone\b", flags=re.IGNORECASE)
_RESTATEMENTS_KEPT = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    """Checked arguments. `details` may hold category, topic, pinned, metadata and value."""

    text: str
    key: str | None = None
    details: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, str | None] = field(default_factory=dict)  # message id -> quote
    importance: float | None = None
    valid_from: datetime | None = None
    expires_at: datetime | None = None


def hint(name: str) -> str:
    """A label that intents look up as if it were a category."""
    return f"hint:{name}"


def state_fact(writer: Writer, statement: Statement) -> Record:
    at = statement.valid_from or writer.now
    if statement.key is None:
        same = writer.find("fact", label=text_label(statement.text))
        if holding := [one for one in same if one.holds_at(at)]:
            return _restate(writer, holding[0], statement)
        if later := [one for one in same if one.key is None and one.valid_from > at]:
            return _restate(writer, later[0], statement, **revised(writer, later[0], valid_from=at))
        return writer.create("fact", **_new(statement, at))
    return _state_keyed(writer, statement, at)


def as_stated(writer: Writer, statement: Statement) -> Record:
    """The record that it would make if nothing were stored."""
    return writer.draft("fact", **_new(statement, statement.valid_from or writer.now))


def fact_fields(text: str, key: str | None, data: dict[str, Any]) -> Fields:
    """The fields that follow from a fact's text, key and data."""
    category, topic = data["category"], data.get("topic")
    found = [text_label(text), labels.category(category)]
    found += labels.metadata(data.get("metadata", {}))
    found += map(labels.derived_from, (*data.get("sources", ()), *data.get("continues", ())))
    if "value" in data:
        found.append(PROFILE)
    elif data.get("pinned") or category.casefold() == "identity":
        found.append(PINNED if data.get("pinned") else IDENTITY)
    if _MENTIONS_ZONE.search(f"{key} {text}"):
        found.append(hint("timezone"))
    return {
        "text": text,
        "key": key,
        "data": data,
        "labels": tuple(found),
        "parent": normalised(topic) if topic else None,
        "hidden_text": topic or "",
        "searchable": True,
    }


def _state_keyed(writer: Writer, statement: Statement, at: datetime) -> Record:
    # In this order it is found without reading the key's whole history.
    holder = writer.first(
        "fact", key=statement.key, valid_at=at, order="valid_from", descending=True
    )
    if holder and _says_the_same(holder, statement):
        return _restate(writer, holder, statement, data=_restated(holder.data, at))
    if holder and (again := [t for t in holder.data.get("restated", ()) if t > to_micros(at)]):
        holder = _split(writer, holder, from_micros(min(again)))

    following = _following(writer, statement.key, at)
    until = following.valid_from if following else None
    links = {"replaces": holder and holder.id, "replaced_by": following and following.id}

    same = writer.find("fact", label=text_label(statement.text), valid_at=at)
    keyless = None if until else next((one for one in same if one.key is None), None)
    if keyless and not holder and not _held_since(writer, statement.key, keyless.valid_from):
        fields: Fields = {"key": statement.key, "data": _restated(keyless.data, at)}
        return _restate(writer, keyless, statement, **fields)
    if following and _says_the_same(following, statement):
        data = {**_restated(following.data, following.valid_from), "replaces": links["replaces"]}
        record = _restate(writer, following, statement, **revised(writer, following, data, at))
    else:
        fields = _new(statement, at)
        fields["data"] |= links
        fields["valid_to"] = until
        record = writer.create("fact", **fields)
        if following:
            writer.update(following, data={**following.data, "replaces": record.id})
    for closed in filter(None, (holder, keyless)):
        data = {**closed.data, "replaced_by": record.id}
        writer.update(closed, **revised(writer, closed, data, valid_to=at))
    return record


def _held_since(writer: Writer, key: str | None, start: datetime) -> bool:
    """A fact from then could not take the key without giving it two values at once."""
    then = writer.first("fact", key=key, valid_at=start)
    return bool(then or writer.first("fact", key=key, begins_after=start))


def _following(writer: Writer, key: str | None, at: datetime) -> Record | None:
    latest = writer.first("fact", key=key, order="valid_from", descending=True)
    if latest is None or latest.valid_from <= at:
        return None
    return writer.first("fact", key=key, begins_after=at, order="valid_from") or latest


def _split(writer: Writer, fact: Record, at: datetime) -> Record:
    """The fact was stated again at `at`, so from then on it outlasts what is being put before."""
    restated = fact.data["restated"]
    data = {key: value for key, value in fact.data.items() if key != "revisions"}
    data["restated"] = [moment for moment in restated if moment > to_micros(at)]
    data["continues"] = [fact.id]
    fields = fact_fields(fact.text, fact.key, data)
    others = (one for one in labels.writers(fact.labels) if one != fact.author)
    fields["labels"] += tuple(map(labels.written_by, others))
    fields |= {"author": fact.author, "importance": fact.importance}
    fields |= {"valid_from": at, "valid_to": fact.valid_to, "expires_at": fact.expires_at}
    writer.create("fact", **fields)
    earlier = {**fact.data, "restated": [moment for moment in restated if moment < to_micros(at)]}
    return writer.update(fact, **revised(writer, fact, earlier, valid_to=at))


def _new(statement: Statement, at: datetime) -> Fields:
    data = {"category": DEFAULT_CATEGORY, **statement.details}
    if statement.sources:
        data["sources"] = statement.sources
    fields = fact_fields(statement.text, statement.key, data)
    importance = DEFAULT_IMPORTANCE if statement.importance is None else statement.importance
    fields |= {"valid_from": at, "expires_at": statement.expires_at, "importance": importance}
    return fields


def _restate(writer: Writer, fact: Record, statement: Statement, **changes: Any) -> Record:
    """Keep the one record, with whatever the new statement adds to it."""
    data = dict(changes.pop("data", fact.data))
    if fact.author == writer.author:
        data |= statement.details
        if bool(statement.sources) != bool(data.get("sources")):
            data["stated"] = True  # it does not rest on its messages alone
        if statement.sources:
            data["sources"] = {**data.get("sources", {}), **statement.sources}
        if statement.importance is not None:
            changes["importance"] = statement.importance
    if fact.expires_at:  # stating it again can make it last longer, but not shorter
        changes["expires_at"] = statement.expires_at and max(statement.expires_at, fact.expires_at)
    changes["data"] = data
    if any(getattr(fact, name) != value for name, value in changes.items()):
        changes |= fact_fields(fact.text, changes.get("key", fact.key), data)
        fact = writer.update(fact, **changes)
    return writer.co_sign(fact)


def _restated(data: dict[str, Any], at: datetime) -> dict[str, Any]:
    moments = sorted({*data.get("restated", ()), to_micros(at)})
    return {**data, "restated": moments[-_RESTATEMENTS_KEPT:]}


def _says_the_same(fact: Record, statement: Statement) -> bool:
    if "value" in statement.details:  # in a profile, "alice" to "Alice" is a change
        return fact.text == statement.text and fact.data.get("value") == statement.details["value"]
    return normalised(fact.text) == normalised(statement.text)


def text_label(text: str) -> str:
    return f"same:{fingerprint(text)}"
