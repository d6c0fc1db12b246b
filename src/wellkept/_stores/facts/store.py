"""Facts: what holds now, what held then, and what was known when."""

import builtins
import dataclasses
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from wellkept._core import labels
from wellkept._core.advice import advice
from wellkept._core.payloads import replace
from wellkept._core.records import Record, Visibility
from wellkept._language.text import normalised
from wellkept._runtime.access import Access, paging
from wellkept._stores.base import Store, require_enabled, source_message
from wellkept._stores.facts.fact import FACT, Fact, fact_fields, to_fact
from wellkept._stores.facts.writing import (
    NewFact,
    checked_fact,
    checked_filing,
    new_fields,
    write_fact,
)
from wellkept._stores.paging import newest_first, oldest_first
from wellkept._stores.timeline import as_known_at, require_holding, retract
from wellkept.errors import InvalidInput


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
        access, filters = self._access, paging(limit, offset)
        known = access.time(known_at, "known_at")
        moment = access.time(as_of, "as_of") or known or access.runtime.now()
        filters["order"] = "recorded_at"
        if category is not None:
            filters["label"] = labels.category(self._check.id(category, "category"))
        if topic is not None:
            filters["parent"] = normalised(self._check.id(topic, "topic"))
        if known is None:
            return self._results(access.find("fact", visibility, **filters | {"valid_at": moment}))
        stored = access.find("fact", visibility, **filters | paging(None, 0))
        then = (as_known_at(record, FACT.read(record), known) for record in stored)
        held = [record for record in then if record and record.holds_at(moment)]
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
        return self._results(self._access.find("fact", visibility, key=key, **page))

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
        """Replace a fact with a new one, whether or not it has a key. The old one is closed."""
        at = self._access.time(valid_from, "valid_from")
        with self._access.edit("fact", id) as (writer, old):
            at = at or writer.now
            require_holding(old, at)
            payload = FACT.read(old)
            if payload.is_profile_field:
                remedy = advice("profile.update()", http="PATCH /v1/profile")
                raise InvalidInput(f"This fact is part of the profile. Use {remedy}.")
            fact = NewFact(
                text=text,
                category=payload.category,
                topic=payload.topic,
                pinned=payload.pinned,
                importance=old.importance,
                metadata=payload.metadata,
                valid_from=at,
                expires_at=old.expires_at,
            )
            return to_fact(self._access, write_fact(self._access, writer, fact, replaces=old))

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
        if source:
            message = source_message(access, writer, source)
            start = fact.valid_from or min(message.valid_from, writer.now)
            fact = dataclasses.replace(fact, sources={source: quote}, valid_from=start)
        record = write_fact(access, writer, fact)
        if not access.reads(record):  # answer as if nothing had been stored before
            fact = checked_fact(access, writer.audience, fact)
            draft = writer.draft("fact", **new_fields(fact, fact.valid_from or writer.now))
            record = dataclasses.replace(draft, id=record.id)
        return to_fact(access, record)
