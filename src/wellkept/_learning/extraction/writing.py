"""Checking each item of a model's reply, and storing those that pass."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from wellkept._core import blocks
from wellkept._core.clock import from_micros
from wellkept._core.payloads import CommonPayload, decode
from wellkept._core.records import Record
from wellkept._core.secrets import REDACTED, find_secrets, redact
from wellkept._language import changes, cues
from wellkept._language.clauses import Utterance
from wellkept._language.meaning import meaning
from wellkept._language.sameness import same_statement
from wellkept._language.support import Evidence
from wellkept._language.text import fold, starts_with_name, words
from wellkept._learning.extraction.asking import Answer
from wellkept._learning.extraction.items import KEPT, USER_ENTITY, Dropped, Item, Proposal, items_in
from wellkept._learning.extraction.policy import category_for, refuse_excluded
from wellkept._learning.extraction.prompt import MOST_ITEMS
from wellkept._learning.extraction.repeats import close_twins, tie_repeated_words
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.entities.writing import add_entity_fact, upsert_entity
from wellkept._stores.facts.fact import FACT, text_label
from wellkept._stores.facts.profile_fields import PROFILE_PREFIX, STANDARD_FIELDS
from wellkept._stores.facts.writing import NewFact, checked_fact, write_fact
from wellkept._stores.graph.edge import add_edge
from wellkept._stores.learnings.learning import save_learning
from wellkept._stores.sessions.stored import MESSAGE
from wellkept._stores.sources import sources_of
from wellkept._stores.timeline import TimedPayload, close
from wellkept.errors import InvalidInput

_TEXT_CHARS, _NAME_CHARS = 500, 100


class _List(NamedTuple):
    name: str  # in a reply
    kind: str  # of a `Proposal`
    store: str
    fields: tuple[str, ...]  # those that make up an item's text
    keep: Callable[[Item], str | None]  # returns the stored text, if that may differ


class ExtractionWriter:
    """Works inside one transaction on the user's own audience."""

    def __init__(self, access: Access, writer: Writer, answer: Answer) -> None:
        self._access = access
        self._writer = writer
        self._answer = answer
        self._checks = answer.checks
        self._stated: list[Record] = []  # by this reply
        self._closed: list[Record] = []  # by the item at hand

    def keep(self) -> list[Proposal]:
        """Store the items that pass, and say what became of each."""
        lists = [
            _List("profile", "profile", "facts", ("field", "value"), self._profile),
            _List("facts", "fact", "facts", ("text",), self._fact),
            _List("ended", "ended", "sessions", (), self._ended),
            _List("entities", "entity", "entities", ("name", "fact"), self._entity),
            _List("edges", "edge", "graph", ("source", "relation", "target"), self._edge),
            _List("learnings", "learning", "learnings", ("text",), self._learning),
            _List("actions", "action", "facts", ("text",), self._action),
        ]
        proposals = []
        for listed in lists:
            items = items_in(self._answer.reply, listed.name)
            ordered = [*sorted(items[:MOST_ITEMS], key=self._place), *items[MOST_ITEMS:]]
            for count, item in enumerate(ordered):
                proposals.append(self._judge(listed, item, is_surplus=count >= MOST_ITEMS))
        facts = [record.id for record in (*self._answer.known, *self._stated)]
        tie_repeated_words(self._writer, self._answer.messages, facts)
        return proposals

    def _close_twins(self) -> None:
        ids = [record.id for record in self._closed]
        for record in self._writer.find(None, ids=ids) if ids else ():
            self._closed += close_twins(self._writer, record, self._stated)

    def _judge(self, listed: _List, item: Any, *, is_surplus: bool) -> Proposal:
        stored, outcome, why, self._closed = None, KEPT, None, []
        try:
            if is_surplus or not isinstance(item, dict):
                raise Dropped("malformed", f"It is not one of the first {MOST_ITEMS} objects.")
            if not self._access.runtime.enabled(listed.store):
                raise Dropped("disabled", f"The store '{listed.store}' is switched off.")
            if listed.kind != "ended":
                refuse_excluded(self._access.settings, item)
            stored = listed.keep(item)
            self._close_twins()
        except Dropped as dropped:
            outcome, why = dropped.reason, dropped.why
        except InvalidInput as error:  # the stores check before they write
            outcome, why = "malformed", str(error)
        quote = item.get("quote") if isinstance(item, dict) else None
        return Proposal(
            kind=listed.kind,
            text=_shown(stored or self._as_proposed(listed, item)),
            quote=_shown(quote) if isinstance(quote, str) else None,
            outcome=outcome,
            why=why,
            closes=tuple(_shown(record.text) for record in self._closed),
        )

    def _as_proposed(self, listed: _List, item: Any) -> str:
        if not isinstance(item, dict):
            return str(item)
        if listed.kind == "ended":
            named = self._numbered(item.get("known"))
            return named.text if named else ""
        return " ".join(str(item[name]) for name in listed.fields if item.get(name))

    def _place(self, item: object) -> tuple[int, int]:
        """What was said later wins, in whatever order the model lists it."""
        if not isinstance(item, dict):
            return (0, 0)
        return self._checks.place(item, self._optional(item, "text", _TEXT_CHARS))

    def _profile(self, item: Item) -> str:
        field, value = self._text(item, "field").lower(), self._text(item, "value", _NAME_CHARS)
        if field not in STANDARD_FIELDS:
            raise Dropped("malformed", "The profile has no such field.")
        evidence = self._checks.profile(item, field, value)
        _require_user(evidence, "change the profile")
        fact = NewFact(key=PROFILE_PREFIX + field, value=value, sources=evidence.sources)
        fact = checked_fact(self._access, self._writer.audience, fact)
        at = self._start(evidence, None)
        personal = self._writer.on(self._access.personal)
        old = personal.first("fact", key=fact.key, valid_at=self._said_at(evidence))
        at = _outranking(old, at, evidence) if old else at
        same = old if old and old.text == fact.text else None
        self._state(replace(fact, valid_from=at), same)
        self._closed += [old] if old and not same else []
        return fact.text

    def _fact(self, item: Item) -> str:
        text = self._statement(item)
        evidence = self._checks.fact(item, text)
        category = category_for(self._access.settings, self._optional(item, "category"))
        text = changes.with_absolute_dates(text, evidence.said.at.date())
        key = changes.usable_key(self._optional(item, "key"))
        if evidence.said.role == "other":
            _require_own_name(text, evidence)
            # Keys and the identity that every context shows are the user's.
            key, category = None, None if fold(category or "") == "identity" else category
        current = self._current(evidence)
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
        fact = NewFact(
            text=text,
            key=key,
            category=category,
            topic=self._optional(item, "topic"),
            sources=evidence.sources,
            valid_from=at,
        )
        same = same or self._same_text(text, at)
        if same and not self._may_change(evidence.said, same):
            return text
        self._state(fact, same, old)
        self._closed += [old] if old else []
        self._end_replaced(item, evidence, same)
        return text

    def _replaced(
        self,
        item: Item,
        text: str,
        evidence: Evidence,
        holder: Record | None,
        current: Sequence[Record],
    ) -> Record | None:
        named = self._numbered(item.get("replaces"))
        candidates = [*filter(None, [holder]), *current]
        if named and self._checks.follows_the_model:
            candidates.sort(key=lambda old: old.id != named.id)
        for old in candidates:
            # Two facts from one sentence are a list, and not a change of mind.
            payload = FACT.read(old)
            if payload.is_profile_field or evidence.sources.items() <= payload.sources.items():
                continue
            is_named = named is not None and old.id == named.id
            same_key = holder is not None and old.id == holder.id
            if self._checks.replaces(text, old.text, evidence, named=is_named, same_key=same_key):
                return old
        return None

    def _end_replaced(self, item: Item, evidence: Evidence, same: Record | None) -> None:
        """Close what a fact replaces but cannot follow in a history, such as an edge."""
        named = self._numbered(item.get("replaces"))
        restated = {record.id for record in (*self._stated, same) if record}
        if named and self._checks.follows_the_model and named.id not in restated:
            old = self._still_open(named)
            if old and self._may_change(evidence.said, old):
                self._close(old, evidence)

    def _ended(self, item: Item) -> None:
        named = self._numbered(item.get("known"))
        if named is None:
            raise Dropped("malformed", "No known fact has that number.")
        if old := self._still_open(named):
            evidence = self._checks.ending(item, old)
            if not self._may_change(evidence.said, old):
                raise _not_the_user(evidence, "close what others said")
            if not self._close(old, evidence):
                raise Dropped("unsupported", "It did not hold then, or was stated again later.")

    def _still_open(self, known: Record) -> Record | None:
        """None if another item of this reply closed it."""
        now = self._writer.first(known.kind, ids=[known.id])
        return now if now and now.valid_to == known.valid_to else None

    def _close(self, old: Record, evidence: Evidence) -> bool:
        at = _outranking(old, self._start(evidence, None, is_change=True), evidence)
        position = evidence.said.position
        later = {said.id for said in self._answer.messages if said.position > position}
        if not old.holds_at(at) or later & sources_of(old).keys():
            return False
        close(self._writer, old, at)
        self._closed.append(old)
        return True

    def _entity(self, item: Item) -> None:
        name = self._text(item, "name", _NAME_CHARS)
        named = self._checks.entity(item, name)
        if cues.MEANS_THE_USER.fullmatch(name):
            _require_user(named, "describe the user")
        kind = self._optional(item, "type")
        since = self._said_at(named)
        upsert_entity(self._writer, name, type=kind, sources=named.sources, since=since)
        fact = self._optional(item, "fact", _TEXT_CHARS)
        if fact and set(meaning(fact)) - set(meaning(f"{name} {kind}")):
            fact = fact.removeprefix(f"{name} ")
            try:
                evidence = self._checks.entity_fact(item, name, fact)
                _require_own_name(name, evidence)
            except Dropped as dropped:
                why = f"The entity is kept, but not its fact. {dropped.why}"
                raise Dropped(dropped.reason, why) from None
            fact = changes.with_absolute_dates(fact, evidence.said.at.date())
            at = self._start(evidence, None)
            add_entity_fact(self._writer, name, fact, valid_from=at, sources=evidence.sources)

    def _edge(self, item: Item) -> None:
        if not self._access.runtime.enabled("entities"):
            raise Dropped("disabled", "The store 'entities' is switched off.")
        relation = self._text(item, "relation", _NAME_CHARS)
        ends = [self._text(item, end, _NAME_CHARS) for end in ("source", "target")]
        source, target = (
            USER_ENTITY if cues.MEANS_THE_USER.fullmatch(end) else end for end in ends
        )
        verb = relation.replace("_", " ")
        names = {source, target} - {USER_ENTITY}
        # "Uses" and "owns" are relations, but give the strict checks no word to compare.
        read = words if self._checks.follows_the_model else meaning
        if fold(source) == fold(target) or not set(read(verb)) - set(read(" ".join(names))):
            raise Dropped("malformed", "It needs two different ends, and a relation between them.")
        evidence = self._checks.edge(item, source, verb, target)
        _require_own_name(source, evidence)
        if target == USER_ENTITY:
            _require_user(evidence, "describe the user")
        rivals = [record for record in self._answer.known if record.kind == "edge"]
        rivals = [*filter(None, map(self._still_open, rivals))]
        add_edge(
            self._writer,
            self._access.settings,
            source,
            relation,
            target,
            valid_from=self._start(evidence, None),
            single_valued=None if evidence.said.role == "user" else False,  # or it could close one
            sources=evidence.sources,
        )
        self._closed += [edge for edge in rivals if not self._still_open(edge)]

    def _learning(self, item: Item) -> str:
        text = self._statement(item)
        evidence = self._checks.learning(item, text)
        _require_user(evidence, "teach the user's agent")
        if any(same_statement(stored.text, text) for stored in self._stated):
            raise Dropped("trivial", "It repeats a fact of the same reply.")
        save_learning(self._writer, text, origin="extraction", sources=evidence.sources)
        return text

    def _action(self, item: Item) -> str:
        if not self._access.settings.extraction_actions:
            raise Dropped("disabled", "The setting extraction_actions is off.")
        text = self._statement(item)
        evidence = self._checks.action(item, text)
        # The mark is in the text, so that no reader of it takes the deed for the user's.
        text = f"Assistant: {changes.with_absolute_dates(text, evidence.said.at.date())}"
        at = self._said_at(evidence)
        fact = NewFact(
            text=text,
            category="action",
            metadata={"said_by": "assistant"},
            sources=evidence.sources,
            valid_from=at,
        )
        self._state(fact, self._same_text(text, at))
        return text

    def _statement(self, item: Item) -> str:
        text = cues.STARTS_WITH_THE_USER.sub("", self._text(item, "text"))
        return text[0].upper() + text[1:] if words(text)[:1] == text.split()[:1] else text

    def _may_change(self, said: Utterance, record: Record) -> bool:
        """The user may close or repeat any record. Another speaker, only one from their words."""
        if said.role == "user":
            return True
        ids = sources_of(record).keys()
        names = {other.id: other.speaker for other in self._answer.messages}
        for message in self._writer.find("message", ids=[*(ids - names.keys())]):
            names[message.id] = MESSAGE.read(message).name or ""
        is_stated = decode(record, CommonPayload).stated
        return not is_stated and {fold(names.get(id, "")) for id in ids} == {fold(said.speaker)}

    def _state(self, fact: NewFact, same: Record | None, old: Record | None = None) -> None:
        if same and not FACT.read(same).sources:
            return  # stored by a person or by code, so it must not come to depend on a message
        if same:
            category = FACT.read(same).category
            fact = replace(fact, category=category, topic=None, expires_at=same.expires_at)
        self._stated.append(write_fact(self._access, self._writer, fact, replaces=old))

    def _current(self, evidence: Evidence) -> list[Record]:
        """The known and the newly stated facts that held when this was said, as they are now."""
        ids = [record.id for record in (*self._answer.known, *self._stated)]
        found = self._writer.find("fact", ids=ids, valid_at=self._said_at(evidence))
        return [record for record in found if self._may_change(evidence.said, record)]

    def _same_text(self, text: str, at: datetime) -> Record | None:
        alike = self._writer.find("fact", label=text_label(text))
        return next(
            (stored for stored in alike if not stored.valid_to or stored.valid_to > at), None
        )

    def _numbered(self, number: object) -> Record | None:
        known = dict(enumerate(self._answer.known, start=1))
        return known.get(number) if type(number) is int else None

    def _said_at(self, evidence: Evidence) -> datetime:
        return min(evidence.said.at, self._writer.now)

    def _start(self, evidence: Evidence, since: str | None, *, is_change: bool = False) -> datetime:
        return min(changes.valid_from(evidence, since, is_change=is_change), self._writer.now)

    def _text(self, item: Item, name: str, most: int = _TEXT_CHARS) -> str:
        text = blocks.one_line(self._access.check.text(item.get(name), name))
        if REDACTED in text or find_secrets(text):
            raise Dropped("secret", f"Its {name} holds a secret.")
        if not text or len(text) > most:
            raise Dropped("malformed", f"Its {name} must have 1 to {most} characters.")
        return text

    def _optional(self, item: Item, name: str, most: int = _NAME_CHARS) -> str | None:
        """A bad detail is left out, and does not cost the item."""
        try:
            text = self._text(item, name, most)
        except (Dropped, InvalidInput):
            return None
        return None if text.lower() in ("null", "none") else text


def _outranking(old: Record, start: datetime, evidence: Evidence) -> datetime:
    """News of a change outranks what was said before it, even if it is dated earlier."""
    said_at = evidence.said.at.astimezone(UTC)
    stated = [old.valid_from, *map(from_micros, decode(old, TimedPayload).restated)]
    return said_at if any(start <= moment <= said_at for moment in stated) else start


def _require_user(evidence: Evidence, deed: str) -> None:
    if evidence.said.role != "user":
        raise _not_the_user(evidence, deed)


def _require_own_name(text: str, evidence: Evidence) -> None:
    """Without their name in front, what another speaker says would read as the user's."""
    if evidence.said.role == "other" and not starts_with_name(text, evidence.said.speaker):
        raise _not_the_user(evidence, "state what does not start with their name")


def _not_the_user(evidence: Evidence, deed: str) -> Dropped:
    speaker = blocks.one_line(evidence.said.speaker)
    return Dropped("other_speaker", f"{speaker} is not the user, and cannot {deed}.")


def _shown(text: str) -> str:
    return blocks.one_line(redact(text.encode(errors="replace").decode()))[:_TEXT_CHARS]
