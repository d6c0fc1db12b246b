"""Storing the facts, profile fields, endings, learnings and actions of a reply."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from wellkept._core.records import Record
from wellkept._language import changes
from wellkept._language.sameness import same_statement
from wellkept._language.support import Evidence
from wellkept._language.text import fold
from wellkept._learning.extraction.items import NAME_CHARS, Dropped, Item
from wellkept._learning.extraction.policy import category_for
from wellkept._learning.extraction.reply_writer import ReplyWriter, outranking
from wellkept._learning.extraction.speaker_rights import (
    not_the_user,
    require_own_name,
    require_user,
)
from wellkept._stores.facts.fact import FACT, text_label
from wellkept._stores.facts.profile_fields import PROFILE_PREFIX, STANDARD_FIELDS
from wellkept._stores.facts.writing import NewFact, checked_fact, write_fact
from wellkept._stores.learnings.learning import save_learning


def keep_profile(reply: ReplyWriter, item: Item) -> str:
    field, value = item.required("field").lower(), item.required("value", NAME_CHARS)
    if field not in STANDARD_FIELDS:
        raise Dropped("malformed", "The profile has no such field.")
    evidence = reply.checks.profile(item, field, value)
    require_user(evidence, "change the profile")
    fact = NewFact(key=PROFILE_PREFIX + field, value=value, sources=evidence.sources)
    fact = checked_fact(reply.access, reply.writer.audience, fact)
    at = reply.start(evidence)
    personal = reply.writer.on(reply.access.personal)
    old = personal.first("fact", key=fact.key, valid_at=reply.said_at(evidence))
    at = outranking(old, at, evidence) if old else at
    same = old if old and old.text == fact.text else None
    _state(reply, replace(fact, valid_from=at), same)
    reply.closed += [old] if old and not same else []
    return fact.text


def keep_fact(reply: ReplyWriter, item: Item) -> str:
    text = item.statement()
    evidence = reply.checks.fact(item, text)
    category = category_for(reply.access.settings, item.optional("category"))
    text = changes.with_absolute_dates(text, evidence.said.at.date())
    key = changes.usable_key(item.optional("key"))
    if evidence.said.role == "other":
        require_own_name(text, evidence)
        # Keys and the identity that every context shows are the user's.
        key, category = None, None if fold(category or "") == "identity" else category
    current = _current(reply, evidence)
    said_at = reply.said_at(evidence)
    holder = reply.writer.first("fact", key=key, valid_at=said_at) if key else None
    same = next((stored for stored in current if same_statement(stored.text, text)), None)
    named = reply.numbered(item.fields.get("replaces"))
    old = None if same else _replaced(reply, named, text, evidence, holder, current)
    at = reply.start(evidence, item.optional("since"), is_change=old is not None)
    if same:
        text, key = same.text, same.key
    elif old:
        at = outranking(old, at, evidence)
        key = None if holder else key
    elif holder and not same_statement(holder.text, text):
        key = None
    fact = NewFact(
        text=text,
        key=key,
        category=category,
        topic=item.optional("topic"),
        sources=evidence.sources,
        valid_from=at,
    )
    same = same or _same_text(reply, text, at)
    if same and not reply.may_change(evidence.said, same):
        return text
    _state(reply, fact, same, old)
    reply.closed += [old] if old else []
    if named and reply.checks.follows_the_model:
        _close_named(reply, named, evidence, same)
    return text


def keep_ended(reply: ReplyWriter, item: Item) -> None:
    named = reply.numbered(item.fields.get("known"))
    if named is None:
        raise Dropped("malformed", "No known fact has that number.")
    if old := reply.still_open(named):
        evidence = reply.checks.ending(item, old)
        if not reply.may_change(evidence.said, old):
            raise not_the_user(evidence, "close what others said")
        if not reply.close(old, evidence):
            raise Dropped("unsupported", "It did not hold then, or was stated again later.")


def keep_learning(reply: ReplyWriter, item: Item) -> str:
    text = item.statement()
    evidence = reply.checks.learning(item, text)
    require_user(evidence, "teach the user's agent")
    if any(same_statement(stored.text, text) for stored in reply.stated):
        raise Dropped("trivial", "It repeats a fact of the same reply.")
    save_learning(reply.writer, text, origin="extraction", sources=evidence.sources)
    return text


def keep_action(reply: ReplyWriter, item: Item) -> str:
    if not reply.access.settings.extraction_actions:
        raise Dropped("disabled", "The setting extraction_actions is off.")
    text = item.statement()
    evidence = reply.checks.action(item, text)
    # The mark is in the text, so that no reader of it takes the deed for the user's.
    text = f"Assistant: {changes.with_absolute_dates(text, evidence.said.at.date())}"
    at = reply.said_at(evidence)
    fact = NewFact(
        text=text,
        category="action",
        metadata={"said_by": "assistant"},
        sources=evidence.sources,
        valid_from=at,
    )
    _state(reply, fact, _same_text(reply, text, at))
    return text


def _replaced(
    reply: ReplyWriter,
    named: Record | None,
    text: str,
    evidence: Evidence,
    holder: Record | None,
    current: Sequence[Record],
) -> Record | None:
    candidates = [*filter(None, [holder]), *current]
    if named and reply.checks.follows_the_model:
        candidates.sort(key=lambda old: old.id != named.id)
    for old in candidates:
        # Two facts from one sentence are a list, and not a change of mind.
        payload = FACT.read(old)
        if payload.is_profile_field or evidence.sources.items() <= payload.sources.items():
            continue
        is_named = named is not None and old.id == named.id
        same_key = holder is not None and old.id == holder.id
        if reply.checks.replaces(text, old.text, evidence, named=is_named, same_key=same_key):
            return old
    return None


def _close_named(
    reply: ReplyWriter, named: Record, evidence: Evidence, same: Record | None
) -> None:
    """Close what a fact replaces but cannot follow in a history, such as an edge."""
    restated = {record.id for record in (*reply.stated, same) if record}
    old = None if named.id in restated else reply.still_open(named)
    if old and reply.may_change(evidence.said, old):
        reply.close(old, evidence)


def _state(
    reply: ReplyWriter, fact: NewFact, same: Record | None, old: Record | None = None
) -> None:
    if same and not FACT.read(same).sources:
        return  # stored by a person or by code, so it must not come to depend on a message
    if same:
        category = FACT.read(same).category
        fact = replace(fact, category=category, topic=None, expires_at=same.expires_at)
    reply.stated.append(write_fact(reply.access, reply.writer, fact, replaces=old))


def _current(reply: ReplyWriter, evidence: Evidence) -> list[Record]:
    """The known and the newly stated facts that held when this was said, as they are now."""
    ids = [record.id for record in (*reply.known, *reply.stated)]
    found = reply.writer.find("fact", ids=ids, valid_at=reply.said_at(evidence))
    return [record for record in found if reply.may_change(evidence.said, record)]


def _same_text(reply: ReplyWriter, text: str, at: datetime) -> Record | None:
    alike = reply.writer.find("fact", label=text_label(text))
    return next((stored for stored in alike if not stored.valid_to or stored.valid_to > at), None)
