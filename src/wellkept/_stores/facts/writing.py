"""The one way in which a fact is written: `write_fact` checks it, normalises it and stores it.

It is then a new record, a repeat of a stored one, or the next value in its key's history.
"""

import dataclasses
from collections.abc import Mapping
from datetime import datetime
from itertools import pairwise
from typing import Any

from msgspec import UNSET

from wellkept._core import blocks, checks, labels
from wellkept._core.checks import Checks
from wellkept._core.payloads import replace
from wellkept._core.records import DEFAULT_IMPORTANCE, Audience, Record
from wellkept._language.text import composed, normalised, spellings
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Filters
from wellkept._stores.facts.fact import DEFAULT_CATEGORY, FACT, FactPayload, fact_fields, text_label
from wellkept._stores.facts.profile_fields import (
    field_name,
    field_text,
    field_value,
    require_same_type,
    typed_like,
    value_in,
)
from wellkept._stores.timeline import close, correct_for_clock, resume_if_restated, revised
from wellkept._stores.wording import own_json, own_words
from wellkept.errors import InvalidInput

_MADE_KEY = "fact."  # how the key starts that a correction gives to a fact without one
_VISIBLE_START = 10_000  # a text that begins with so many invisible characters counts as blank


@dataclasses.dataclass(frozen=True, slots=True, kw_only=True)
class NewFact:
    """A fact as a caller gives it. Its times are already in UTC."""

    text: str = ""
    key: str | None = None
    value: Any = UNSET  # for a field of the profile, in place of the text
    # How it is filed. None keeps what the fact that it repeats or replaces has.
    category: str | None = None
    topic: str | None = None
    pinned: bool | None = None
    importance: float | None = None

    metadata: Mapping[str, Any] | None = None
    sources: Mapping[str, str | None] = dataclasses.field(default_factory=dict)  # id -> quote
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    expires_at: datetime | None = None
    closes_keyless: bool = True  # whether it also takes the place of its text without a key


def write_fact(
    access: Access, writer: Writer, fact: NewFact, *, replaces: Record | None = None
) -> Record:
    """Store a fact in the writer's audience. Nothing is written if it is invalid.

    It closes the fact that has its key at that time, or `replaces`, which needs no key.
    """
    if writer.audience.project and not replaces and _is_profile_key(fact.key):
        writer = writer.on(access.personal)  # the profile is the person's, wherever it is set
    key = _meant_key(writer, access.check.optional_id(fact.key, "key"))
    if replaces:  # a key ties the two together, and gives them a history
        key = replaces.key or key or _MADE_KEY + replaces.id
    fact = checked_fact(access, writer.audience, dataclasses.replace(fact, key=key))
    if replaces and not replaces.key:
        writer.update(replaces, **fact_fields(replaces.text, fact.key, FACT.read(replaces)))
    if key:
        _join_spellings(writer, key)
    if fact.valid_from is None:
        history = Filters(key=fact.key) if fact.key else Filters(label=text_label(fact.text))
        correct_for_clock(writer, "fact", history)
    at = fact.valid_from or writer.now
    if fact.key is None:
        return _write_keyless(writer, fact, at)
    # In a correction or a profile, "alice" to "Alice" is a change.
    return _write_keyed(writer, fact, at, exact=bool(replaces) or fact.value is not UNSET)


def correct_fact(access: Access, writer: Writer, old: Record, text: str, at: datetime) -> Record:
    """Close `old`, and no other fact. A stored one that already says `text` is its successor."""
    payload = FACT.read(old)
    fact = NewFact(
        text=text,
        key=old.key,
        category=payload.category,
        topic=payload.topic,
        pinned=payload.pinned,
        importance=old.importance,
        metadata=payload.metadata,
        valid_from=at,
        valid_to=old.valid_to,
        expires_at=old.expires_at,
        closes_keyless=False,
    )
    fact = checked_fact(access, writer.audience, fact)
    if payload.is_profile_field:
        require_same_type(payload.value, fact.value)
    if old.key is None or old.key.startswith(_MADE_KEY):  # a named key needs a value of its own
        same_text = writer.find("fact", label=text_label(fact.text), valid_at=at)
        for stored in same_text:
            if stored.id != old.id and stored.valid_to is None:
                close(writer, old, at, replace(payload, replaced_by=stored.id))
                kept = NewFact(pinned=payload.pinned or None, expires_at=old.expires_at)
                return _repeat(writer, stored, kept)
    return write_fact(access, writer, fact, replaces=old)


def checked_fact(access: Access, audience: Audience, fact: NewFact) -> NewFact:
    """The fact as `write_fact` would store it. Call it to refuse a bad one ahead of a batch."""
    check = access.check
    key = check.optional_id(fact.key, "key")
    fact = dataclasses.replace(
        fact,
        key=key and composed(key),
        metadata=check.json_object(fact.metadata, "metadata"),
        valid_from=fact.valid_from or (fact.valid_to and min(fact.valid_to, access.runtime.now())),
        **checked_filing(check, fact.category, fact.topic, fact.pinned, fact.importance),
    )
    if fact.valid_from and fact.valid_to and fact.valid_to < fact.valid_from:
        raise InvalidInput("It stops holding before it starts.")
    name = field_name(fact.key) if audience in access.private else None
    if name is None:
        # Naming the default is like naming none, so that it does not undo how a fact was filed.
        category = None if fact.category == DEFAULT_CATEGORY else fact.category
        text = _checked_text(check, fact.text, "A fact's text")
        return dataclasses.replace(fact, text=text, category=category)
    value = fact.value
    if value is UNSET:
        value = value_in(name, _checked_text(check, fact.text, "A fact's text"))
        held = access.first("fact", audience, key=fact.key, valid_at=access.runtime.now())
        value = typed_like(FACT.read(held).value, value) if held else value
    value = field_value(check, name, own_json(check, value, name))
    text = _checked_text(check, field_text(name, value), name)
    return dataclasses.replace(fact, text=text, value=value, category="identity")


def checked_filing(
    check: Checks, category: object, topic: object, pinned: object, importance: object
) -> dict[str, Any]:
    """Those of the four that are given, by name."""
    filing = {
        "category": check.optional_id(category, "category"),
        "topic": None if topic is None else check.text(check.id(topic, "topic"), "topic"),
        "pinned": None if pinned is None else checks.flag(pinned, "pinned"),
        "importance": None if importance is None else checks.fraction(importance, "importance"),
    }
    return {name: value for name, value in filing.items() if value is not None}


def new_fields(
    fact: NewFact,
    at: datetime,
    filed_like: Record | None = None,
    replaced_id: str | None = None,
    following: Record | None = None,
) -> Fields:
    """The fields of a new record for a checked fact, between those before and after it."""
    payload = FactPayload(category=DEFAULT_CATEGORY, replaces=replaced_id)
    importance, valid_to = DEFAULT_IMPORTANCE, fact.valid_to
    if filed_like:
        old, importance = FACT.read(filed_like), filed_like.importance
        payload = replace(payload, category=old.category, topic=old.topic, pinned=old.pinned)
    if following:
        payload = replace(payload, replaced_by=following.id)
        valid_to = following.valid_from if _lasts_until(fact, following) else valid_to
    fields = fact_fields(fact.text, fact.key, _updated(payload, fact))
    fields["importance"] = importance if fact.importance is None else fact.importance
    return fields | {"valid_from": at, "valid_to": valid_to, "expires_at": fact.expires_at}


def _meant_key(writer: Writer, key: str | None) -> str | None:
    """Spaces around a key are a slip, unless it already has a history with them."""
    if key is None or key == key.strip() or writer.first("fact", key=key):
        return key
    return key.strip() or key


def _join_spellings(writer: Writer, key: str) -> None:
    """Make one history of those that an earlier release kept for each spelling of a key."""
    kept, *others = spellings(key)
    if not others or not (strays := writer.find("fact", key=others)):
        return
    for record in strays:
        writer.update(record, key=kept)
    history = writer.find("fact", key=kept, order="valid_from")
    held = [record for record in history if record.valid_from != record.valid_to]
    for earlier, later in pairwise(held):
        if earlier.holds_at(later.valid_from):
            payload = replace(FACT.read(earlier), replaced_by=later.id)
            close(writer, earlier, later.valid_from, payload.restated_before(later.valid_from))


def _is_profile_key(key: object) -> bool:
    return isinstance(key, str) and field_name(key) is not None


def _checked_text(check: Checks, value: object, name: str) -> str:
    text = own_words(check, value, name)
    check.text(blocks.one_line(text[:_VISIBLE_START]), name)
    return text


def _write_keyless(writer: Writer, fact: NewFact, at: datetime) -> Record:
    same_text = writer.find("fact", label=text_label(fact.text))
    for stored in same_text:
        if stored.holds_at(at):
            return _repeat(writer, stored, fact)
    for stored in same_text:
        if stored.key is None and stored.valid_from > at and _lasts_until(fact, stored):
            return _repeat(writer, stored, fact, valid_from=at)
    return writer.create("fact", **new_fields(fact, at))


def _write_keyed(writer: Writer, fact: NewFact, at: datetime, *, exact: bool) -> Record:
    # In this order it is found without reading the key's whole history.
    current = writer.first("fact", key=fact.key, valid_at=at, order="valid_from", descending=True)
    if current and _has_same_text(current, fact, exact):
        return _repeat(writer, current, fact, FACT.read(current).restated_at(at))
    current = current and _split_if_restated(writer, current, at)
    following = _next_value(writer, fact.key, at)

    keyless = None  # a fact with this text and no key, which must not hold beside it
    if fact.closes_keyless and not following and not fact.valid_to:
        same_text = writer.find("fact", label=text_label(fact.text), valid_at=at)
        keyless = next((stored for stored in same_text if stored.key is None), None)
    if keyless and not current and _can_take_key(writer, keyless, fact, exact):
        return _repeat(writer, keyless, fact, FACT.read(keyless).restated_at(at), key=fact.key)

    closing = [stored for stored in (keyless, current) if stored]
    replaced_id = current.id if current else None
    if following and _has_same_text(following, fact, exact) and _lasts_until(fact, following):
        payload = FACT.read(following).restated_at(following.valid_from)
        payload = replace(payload, replaces=replaced_id)
        record = _repeat(writer, following, fact, payload, valid_from=at)
    else:
        # One person's filing does not pass to another's fact. A pinned one's is preferred.
        own = [stored for stored in closing if _is_own(writer, stored)]
        filed_like = max(own, key=lambda stored: FACT.read(stored).pinned, default=None)
        fields = new_fields(fact, at, filed_like, replaced_id, following)
        record = writer.create("fact", **fields)
        if following:
            writer.update(following, payload=replace(FACT.read(following), replaces=record.id))
    for stored in closing:
        close(writer, stored, at, replace(FACT.read(stored), replaced_by=record.id))
    return record


def _repeat(
    writer: Writer,
    stored: Record,
    fact: NewFact,
    payload: FactPayload | None = None,
    *,
    key: str | None = None,
    valid_from: datetime | None = None,
) -> Record:
    """Keep the one record, with whatever the new fact adds to it."""
    payload = payload or FACT.read(stored)
    changes: Fields = {"key": key or stored.key}
    if _is_own(writer, stored):
        if bool(fact.sources) != bool(payload.sources):
            payload = replace(payload, stated=True)  # it does not rest on its messages alone
        payload = _updated(payload, fact)
        if fact.importance is not None:
            changes["importance"] = fact.importance
    if stored.expires_at:  # stating it again can make it last longer, but not shorter
        changes["expires_at"] = fact.expires_at and max(fact.expires_at, stored.expires_at)
    differs = any(getattr(stored, name) != value for name, value in changes.items())
    if differs or valid_from or payload != FACT.read(stored):
        changes |= fact_fields(stored.text, changes["key"], payload)
        if valid_from:
            changes |= revised(writer, stored, payload, valid_from=valid_from)
        stored = writer.update(stored, **changes)
    return writer.co_sign(stored)


def _updated(payload: FactPayload, fact: NewFact) -> FactPayload:
    return replace(
        payload,
        category=fact.category or payload.category,
        topic=fact.topic or payload.topic,
        pinned=payload.pinned if fact.pinned is None else fact.pinned,
        metadata=fact.metadata or payload.metadata,
        value=payload.value if fact.value is UNSET else fact.value,
        sources={**payload.sources, **fact.sources},
    )


def _split_if_restated(writer: Writer, stored: Record, at: datetime) -> Record:
    """A fact that was stated again after `at` goes on from then, as a second record."""
    payload = FACT.read(stored)
    second = replace(payload, continues=[stored.id])
    signatures = map(labels.written_by, labels.writers(stored.labels))
    found_by = (*fact_fields(stored.text, stored.key, second)["labels"], *signatures)
    resumed = resume_if_restated(writer, dataclasses.replace(stored, labels=found_by), second, at)
    if resumed is None:
        return stored
    return close(writer, stored, resumed.valid_from, payload.restated_before(resumed.valid_from))


def _next_value(writer: Writer, key: str | None, at: datetime) -> Record | None:
    latest = writer.first("fact", key=key, order="valid_from", descending=True)
    if latest is None or latest.valid_from <= at:
        return None
    return writer.first("fact", key=key, begins_after=at, order="valid_from") or latest


def _can_take_key(writer: Writer, keyless: Record, fact: NewFact, exact: bool) -> bool:
    """It cannot if the key has had a value since it began, as the key would then have two."""
    return (not exact or keyless.text == fact.text) and not (
        writer.first("fact", key=fact.key, valid_at=keyless.valid_from)
        or writer.first("fact", key=fact.key, begins_after=keyless.valid_from)
    )


def _has_same_text(stored: Record, fact: NewFact, exact: bool) -> bool:
    if exact:
        return stored.text == fact.text and FACT.read(stored).value == fact.value
    return normalised(stored.text) == normalised(fact.text)


def _lasts_until(fact: NewFact, later: Record) -> bool:
    return fact.valid_to is None or fact.valid_to >= later.valid_from


def _is_own(writer: Writer, stored: Record) -> bool:
    return stored.author == writer.author or stored.audience.visibility == "user"
