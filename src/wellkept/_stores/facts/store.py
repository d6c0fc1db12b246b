"""Facts: what holds now, what held then, and what was known when."""

import builtins
import dataclasses
from collections.abc import Mapping
from datetime import datetime, time
from typing import Any

from wellkept._core import labels
from wellkept._core.payloads import replace
from wellkept._core.records import Record, Visibility
from wellkept._language.text import normalised, spellings
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.base import Store, require_enabled, source_message
from wellkept._stores.facts.fact import FACT, Fact, fact_fields, to_fact
from wellkept._stores.facts.writing import (
    NewFact,
    checked_fact,
    checked_filing,
    correct_fact,
    new_fields,
    write_fact,
)
from wellkept._stores.paging import newest_first, oldest_first
from wellkept._stores.timeline import as_known_at, as_of_now, require_holding, retract


class Facts(Store):
    _store = "facts"

    def list(
        self,
        *,
        as_of: datetime | None = None,
        category: str | None = None,
        topic: str | None = None,
        known_at: datetime | None = None,
        visibility: Visibility | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[Fact]:
        """The facts that hold now, or held at `as_of`, in the order in which they were recorded.

        With `known_at`, the answer is the one that would have been given at that time.
        """
        access, page = self._access, oldest_first("recorded_at", limit, offset)
        known = access.time(known_at, "known_at")
        at = access.time(as_of, "as_of") or known or access.runtime.now()
        label = None if category is None else labels.category(self._check.id(category, "category"))
        parent = None if topic is None else normalised(self._check.id(topic, "topic"))
        if known is None:
            found = access.find("fact", visibility, label=label, parent=parent, valid_at=at, **page)
            return self._results(found)
        stored = access.find("fact", visibility, label=label, parent=parent, order="recorded_at")
        then = (as_known_at(record, known) for record in stored)
        held = [record for record in then if record and record.holds_at(at)]
        return self._results(held[offset:][:limit])

    def recent(self, *, limit: int = 10, offset: int = 0) -> builtins.list[Fact]:
        """The facts that hold now, the last recorded first."""
        page = newest_first("recorded_at", limit, offset)
        return self._results(self._access.find("fact", valid_at=self._access.runtime.now(), **page))

    def get(self, id: str) -> Fact:
        return to_fact(self._access, self._access.get("fact", id))

    def history(
        self,
        key: str,
        *,
        visibility: Visibility | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[Fact]:
        """Every value that a key has had, in the order in which they held."""
        page, key = oldest_first("valid_from", limit, offset), self._check.id(key, "key")
        return self._results(self._access.find("fact", visibility, key=_stored_forms(key), **page))

    def update(
        self,
        id: str,
        *,
        pinned: bool | None = None,
        importance: float | None = None,
        category: str | None = None,
        topic: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Fact:
        """Change how a fact is filed. Its text never changes: see `correct`.

        `metadata` replaces all that it had.
        """
        filing = checked_filing(self._check, category, topic, pinned, importance)
        if metadata is not None:
            filing["metadata"] = self._check.json_object(metadata, "metadata")
        with self._access.edit("fact", id) as (writer, record):
            new_importance = filing.pop("importance", record.importance)
            fields = fact_fields(record.text, record.key, replace(FACT.read(record), **filing))
            fields["importance"] = new_importance
            return to_fact(self._access, writer.update(record, **fields))

    def correct(self, id: str, text: str, *, valid_from: datetime | None = None) -> Fact:
        """Replace a fact with a new one, whether or not it has a key. The old one is closed.

        One that has yet to begin is replaced from its start. A field of the profile keeps its type.
        """
        at = self._access.time(valid_from, "valid_from")
        with self._access.edit("fact", id) as (writer, old):
            old = old if at else as_of_now(writer, old)
            at = at or max(writer.now, old.valid_from)
            require_holding(old, at)
            return to_fact(self._access, correct_fact(self._access, writer, old, text, at))

    def retract(self, id: str, *, at: datetime | None = None) -> Fact:
        """Say that a fact stopped holding, with nothing in its place. It stays in the history."""
        return to_fact(self._access, retract(self._access, "fact", id, at))

    def _results(self, records: builtins.list[Record]) -> builtins.list[Fact]:
        return [to_fact(self._access, record) for record in records]


def remember(
    access: Access,
    fact: NewFact,
    visibility: Visibility,
    source: str | None = None,
    quote: str | None = None,
) -> Fact:
    """Write one fact in a transaction of its own. `source` is the id of a message."""
    require_enabled(access, "facts")
    source = access.check.optional_id(source, "source")
    with access.write(visibility, also=access.private if source else ()) as writer:
        start = fact.valid_from
        if fact.key and start and _is_behind_today(access, writer, fact.key, start):
            start = writer.now
        if source:
            said = source_message(access, writer, source).valid_from
            if start is None and said < writer.now:  # one from the future counts as stated now
                start = said
        sources = {source: quote} if source else fact.sources
        fact = dataclasses.replace(fact, sources=sources, valid_from=start)
        record = write_fact(access, writer, fact)
        if not access.reads(record):  # answer as if nothing had been stored before
            fact = checked_fact(access, writer.audience, fact)
            draft = writer.draft("fact", **new_fields(fact, fact.valid_from or writer.now))
            record = dataclasses.replace(draft, id=record.id)
        return to_fact(access, record)


def _is_behind_today(access: Access, writer: Writer, key: str, start: datetime) -> bool:
    """Today's date names no hour, so it must not put a value before one from this morning."""
    zone = access.zone()
    if start != datetime.combine(writer.now.astimezone(zone).date(), time(), zone):
        return False
    key = access.check.id(key, "key")
    held = writer.first("fact", key=_stored_forms(key), valid_at=writer.now)
    return held is not None and held.valid_from > start


def _stored_forms(key: str) -> list[str]:
    return sorted({*spellings(key), *spellings(key.strip())})
