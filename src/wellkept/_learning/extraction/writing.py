"""Checking each item of a model's reply, and storing those that pass."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from wellkept._core import blocks
from wellkept._core.clock import from_micros
from wellkept._core.payloads import CommonPayload, decode
from wellkept._core.records import Record
from wellkept._core.secrets import REDACTED, find_secrets
from wellkept._language import changes, cues
from wellkept._language.meaning import meaning
from wellkept._language.sameness import same_statement
from wellkept._language.support import Evidence, UserStatements
from wellkept._language.text import fold, words
from wellkept._learning.extraction.batch import Batch
from wellkept._learning.extraction.prompt import CATEGORIES, MOST_ITEMS
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.entities.writing import add_entity_fact, upsert_entity
from wellkept._stores.facts.fact import FACT, text_label
from wellkept._stores.facts.profile_fields import PROFILE_PREFIX, STANDARD_FIELDS
from wellkept._stores.facts.writing import NewFact, checked_fact, write_fact
from wellkept._stores.graph.edge import add_edge
from wellkept._stores.learnings.learning import save_learning
from wellkept._stores.timeline import TimedPayload, close
from wellkept.errors import InvalidInput

KEPT = "kept"
USER_ENTITY = "User"

_Item = Mapping[str, Any]
_TEXT_CHARS, _NAME_CHARS = 500, 100


class _Dropped(Exception):
    """Its argument is the reason, under which it is counted."""


@dataclass
class ExtractionWriter:
    """Works inside one transaction on the user's own audience."""

    _access: Access
    _writer: Writer
    _batch: Batch
    _statements: UserStatements
    _known: Sequence[Record]

    def __post_init__(self) -> None:
        self._stated: list[Record] = []  # by this reply

    def keep(self, reply: Mapping[str, Any]) -> Counter[str]:
        """Returns how many items were kept, and how many were dropped for each reason."""
        outcomes: Counter[str] = Counter()
        kinds: list[tuple[str, str, Callable[[_Item], None]]] = [
            ("profile", "facts", self._profile),
            ("facts", "facts", self._fact),
            ("ended", "sessions", self._ended),
            ("entities", "entities", self._entity),
            ("edges", "graph", self._edge),
            ("learnings", "learnings", self._learning),
        ]
        for name, store, keep_one in kinds:
            items = reply.get(name) or []
            items = items if isinstance(items, list) else [items]
            outcomes["malformed"] += len(items[MOST_ITEMS:])
            for item in sorted(items[:MOST_ITEMS], key=self._place):
                try:
                    if not isinstance(item, dict):
                        raise _Dropped("malformed")
                    if not self._access.runtime.enabled(store):
                        raise _Dropped("disabled")
                    keep_one(item)
                    outcomes[KEPT] += 1
                except _Dropped as dropped:
                    outcomes[str(dropped)] += 1
                except InvalidInput:  # the stores check before they write
                    outcomes["malformed"] += 1
        return +outcomes

    def _place(self, item: object) -> tuple[int, int]:
        """What was said later wins, in whatever order the model lists it."""
        if isinstance(item, dict) and (text := self._optional(item, "text", _TEXT_CHARS)):
            evidence = self._statements.supporting(text, item.get("message"))
            return evidence.place if evidence else (0, 0)
        return (0, 0)

    def _profile(self, item: _Item) -> None:
        field, value = self._text(item, "field").lower(), self._text(item, "value", _NAME_CHARS)
        if field not in STANDARD_FIELDS:
            raise _Dropped("malformed")
        evidence = self._statements.stating_profile(field, value, item.get("message"))
        evidence = _required(None if self._batch.is_group else evidence)
        fact = NewFact(key=PROFILE_PREFIX + field, value=value, sources=evidence.sources)
        fact = checked_fact(self._access, self._writer.audience, fact)
        at = self._start(evidence, None)
        old = self._writer.first("fact", key=fact.key, valid_at=self._said_at(evidence))
        at = _outranking(old, at, evidence) if old else at
        same = old if old and old.text == fact.text else None
        self._state(replace(fact, valid_from=at), same)

    def _fact(self, item: _Item) -> None:
        text, evidence = self._supported(item)
        text = changes.with_absolute_dates(text, evidence.said.at.date())
        current = self._current(evidence)
        key = changes.usable_key(self._optional(item, "key"))
        said_at = self._said_at(evidence)
        holder = self._writer.first("fact", key=key, valid_at=said_at) if key else None
        same = next((stored for stored in current if same_statement(stored.text, text)), None)
        old = None if same else self._replaced(item, text, evidence, holder, current)
        at = self._start(evidence, self._optional(item, "since"), is_change=old is not None)
        if same:
            text, key = same.text, same.key
        elif old:
            at = _outranking(old, at, evidence)
            key = None if holder else key
        elif holder and not same_statement(holder.text, text):
            key = None
        category = (self._optional(item, "category") or "").lower()
        fact = NewFact(
            text=text,
            key=key,
            category=category if category in CATEGORIES else None,
            topic=self._optional(item, "topic"),
            sources=evidence.sources,
            valid_from=at,
        )
        self._state(fact, same or self._same_text(text, at), old)

    def _replaced(
        self,
        item: _Item,
        text: str,
        evidence: Evidence,
        holder: Record | None,
        current: Sequence[Record],
    ) -> Record | None:
        named = self._numbered(item.get("replaces"))
        for old in [*filter(None, [holder]), *current]:
            # Two facts from one sentence are a list, and not a change of mind.
            payload = FACT.read(old)
            if payload.is_profile_field or evidence.sources.items() <= payload.sources.items():
                continue
            same_key = holder is not None and old.id == holder.id
            if same_key or (named and old.id == named.id):
                if changes.may_replace(text, old.text, evidence, same_key=same_key):
                    return old
            elif changes.contradicts(text, old.text) or changes.updates(text, old.text, evidence):
                return old
        return None

    def _ended(self, item: _Item) -> None:
        named = self._numbered(item.get("known"))
        if named is None:
            raise _Dropped("malformed")
        old = self._writer.first(named.kind, ids=[named.id]) or named
        if old.valid_to != named.valid_to:
            return  # another item of this reply closed it
        value = FACT.read(old).value if old.kind == "fact" else None
        ends_it = partial(changes.ends, old=old.text, value=value)
        evidence = _required(self._statements.first(item.get("message"), ends_it))
        at = _outranking(old, self._start(evidence, None, is_change=True), evidence)
        later = {said.id for said in self._batch.said if said.position > evidence.said.position}
        if not old.holds_at(at) or later & decode(old, CommonPayload).sources.keys():
            raise _Dropped("unsupported")
        close(self._writer, old, at)

    def _entity(self, item: _Item) -> None:
        name, cited = self._text(item, "name", _NAME_CHARS), item.get("message")
        named = _required(self._statements.naming(name, cited))
        kind = self._optional(item, "type")
        since = self._said_at(named)
        upsert_entity(self._writer, name, type=kind, sources=named.sources, since=since)
        fact = self._optional(item, "fact", _TEXT_CHARS)
        if fact and set(meaning(fact)) - set(meaning(f"{name} {kind}")):
            fact = fact.removeprefix(f"{name} ")
            evidence = _required(self._statements.about(name, fact, cited))
            fact = changes.with_absolute_dates(fact, evidence.said.at.date())
            at = self._start(evidence, None)
            add_entity_fact(self._writer, name, fact, valid_from=at, sources=evidence.sources)

    def _edge(self, item: _Item) -> None:
        if not self._access.runtime.enabled("entities"):
            raise _Dropped("disabled")
        cited, relation = item.get("message"), self._text(item, "relation", _NAME_CHARS)
        ends = [self._text(item, end, _NAME_CHARS) for end in ("source", "target")]
        source, target = (
            USER_ENTITY if cues.MEANS_THE_USER.fullmatch(end) else end for end in ends
        )
        verb = relation.replace("_", " ")
        names = {source, target} - {USER_ENTITY}
        if fold(source) == fold(target) or not set(meaning(verb)) - set(meaning(" ".join(names))):
            raise _Dropped("malformed")
        for name in names:
            _required(self._statements.naming(name, cited))
        if source == USER_ENTITY:
            evidence = _required(self._statements.supporting(f"{source} {verb} {target}", cited))
        else:
            evidence = _required(self._statements.about(source, f"{verb} {target}", cited))
        if target == USER_ENTITY and not evidence.points_at_user(verb):
            raise _Dropped("unsupported")
        at, sources = self._start(evidence, None), evidence.sources
        settings = self._access.settings
        add_edge(self._writer, settings, source, relation, target, valid_from=at, sources=sources)

    def _learning(self, item: _Item) -> None:
        text, evidence = self._supported(item, rule=True)
        is_lesson = not evidence.english or cues.STATES_A_LESSON.search(fold(evidence.quote))
        if not is_lesson or any(same_statement(stored.text, text) for stored in self._stated):
            raise _Dropped("trivial")
        save_learning(self._writer, text, origin="extraction", sources=evidence.sources)

    def _supported(self, item: _Item, *, rule: bool = False) -> tuple[str, Evidence]:
        text = cues.STARTS_WITH_THE_USER.sub("", self._text(item, "text"))
        every = words(text)
        is_one_word = len(every) == 1 and every[0].isascii()
        if is_one_word or cues.has_no_content(text):
            raise _Dropped("trivial")
        evidence = _required(self._statements.supporting(text, item.get("message"), rule=rule))
        return text[0].upper() + text[1:] if every[0] == text.split()[0] else text, evidence

    def _state(self, fact: NewFact, same: Record | None, old: Record | None = None) -> None:
        if same and not FACT.read(same).sources:
            return  # stored by a person or by code, so it must not come to depend on a message
        if same:
            category = FACT.read(same).category
            fact = replace(fact, category=category, topic=None, expires_at=same.expires_at)
        self._stated.append(write_fact(self._access, self._writer, fact, replaces=old))

    def _current(self, evidence: Evidence) -> list[Record]:
        """The known and the newly stated facts that held when this was said, as they are now."""
        ids = [record.id for record in (*self._known, *self._stated)]
        return self._writer.find("fact", ids=ids, valid_at=self._said_at(evidence))

    def _same_text(self, text: str, at: datetime) -> Record | None:
        alike = self._writer.find("fact", label=text_label(text))
        return next(
            (stored for stored in alike if not stored.valid_to or stored.valid_to > at), None
        )

    def _numbered(self, number: object) -> Record | None:
        return dict(enumerate(self._known, start=1)).get(number) if type(number) is int else None

    def _said_at(self, evidence: Evidence) -> datetime:
        return min(evidence.said.at, self._writer.now)

    def _start(self, evidence: Evidence, since: str | None, *, is_change: bool = False) -> datetime:
        return min(changes.valid_from(evidence, since, is_change=is_change), self._writer.now)

    def _text(self, item: _Item, name: str, most: int = _TEXT_CHARS) -> str:
        text = blocks.one_line(self._access.check.text(item.get(name), name))
        if REDACTED in text or find_secrets(text):
            raise _Dropped("secret")
        if not text or len(text) > most:
            raise _Dropped("malformed")
        return text

    def _optional(self, item: _Item, name: str, most: int = _NAME_CHARS) -> str | None:
        """A bad detail is left out, and does not cost the item."""
        try:
            text = self._text(item, name, most)
        except (_Dropped, InvalidInput):
            return None
        return None if text.lower() in ("null", "none") else text


def _outranking(old: Record, start: datetime, evidence: Evidence) -> datetime:
    """News of a change outranks what was said before it, even if it is dated earlier."""
    said_at = evidence.said.at.astimezone(UTC)
    stated = [old.valid_from, *map(from_micros, decode(old, TimedPayload).restated)]
    return said_at if any(start <= moment <= said_at for moment in stated) else start


def _required(evidence: Evidence | None) -> Evidence:
    if evidence is None:
        raise _Dropped("unsupported")
    return evidence
