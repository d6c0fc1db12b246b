"""Facts: what holds now, what held then, and what was known when."""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from wellkept._core import blocks, checks, labels
from wellkept._core.records import Record, Visibility
from wellkept._runtime.access import not_found, paging
from wellkept._stores.base import Store
from wellkept._stores.facts.fact import Fact, to_fact
from wellkept._stores.facts.profile import as_profile_field
from wellkept._stores.facts.statement import (
    DEFAULT_CATEGORY,
    Statement,
    as_stated,
    fact_fields,
    state_fact,
)
from wellkept._stores.facts.validity import as_known_at, revised
from wellkept._stores.wording import normalised
from wellkept.errors import Conflict, InvalidInput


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
        access, page = self._access, paging(limit, offset)
        known = access.time(known_at, "known_at")
        moment = access.time(as_of, "as_of") or known or access.runtime.now()
        filters = page.copy() if known is None else {}
        filters |= {"order": "recorded_at", "valid_at": moment if known is None else None}
        if category is not None:
            filters["label"] = labels.category(self._check.id(category, "category"))
        if topic is not None:
            filters["parent"] = normalised(self._check.id(topic, "topic"))
        records = access.find("fact", visibility, **filters)
        if known is not None:
            then = (as_known_at(record, known) for record in records)
            records = [one for one in then if one and one.holds_at(moment)]
            records = records[page["offset"] :][: page["limit"]]
        return self._results(records)

    def recent(self, *, limit: int = 10, offset: int = 0) -> builtins.list[Fact]:
        """The facts that hold now, the last recorded first."""
        page = paging(limit, offset)
        page |= {"order": "recorded_at", "descending": True, "valid_at": self._access.runtime.now()}
        return self._results(self._access.find("fact", **page))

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
        page = paging(limit, offset)
        page |= {"key": self._check.id(key, "key"), "order": "valid_from"}
        return self._results(self._access.find("fact", visibility, **page))

    def update(
        self,
        id: str,
        *,
        pinned: bool | None = None,
        importance: float | None = None,
        category: str | None = None,
        topic: str | None = None,
    ) -> Fact:
        """Change how a fact is filed. Its text never changes: see `correct`."""
        details = self._details(category, topic, pinned, None)
        weight = None if importance is None else checks.fraction(importance, "importance")
        with self._access.edit("fact", id) as (writer, record):
            fields = fact_fields(record.text, record.key, {**record.data, **details})
            fields["importance"] = record.importance if weight is None else weight
            return to_fact(self._access, writer.update(record, **fields))

    def correct(self, id: str, text: str, *, valid_from: datetime | None = None) -> Fact:
        """Replace a fact with a new one, whether or not it has a key. The old one is closed."""
        text, at = self._text(text), self._access.time(valid_from, "valid_from")
        with self._access.edit("fact", id) as (writer, old):
            at = at or writer.now
            _require_holding(old, at)
            if "value" in old.data:
                raise InvalidInput("This fact is part of the profile. Use profile.update().")
            kept = {name: old.data[name] for name in _FILING if name in old.data}
            if old.key is None:  # a key ties the two together, and gives them a history
                old = writer.update(old, key=f"fact.{old.id}")
            statement = Statement(
                text=text,
                key=old.key,
                details=kept,
                importance=old.importance,
                valid_from=at,
                expires_at=old.expires_at,
            )
            return to_fact(self._access, state_fact(writer, statement))

    def retract(self, id: str, *, at: datetime | None = None) -> Fact:
        """Say that a fact stopped holding, with nothing in its place. It stays in the history."""
        moment = self._access.time(at, "at")
        with self._access.edit("fact", id) as (writer, record):
            moment = moment or writer.now
            _require_holding(record, moment)
            closed = writer.update(record, **revised(writer, record, valid_to=moment))
            return to_fact(self._access, closed)

    def _remember(
        self,
        text: str,
        *,
        key: str | None = None,
        category: str = DEFAULT_CATEGORY,
        topic: str | None = None,
        valid_from: datetime | None = None,
        visibility: Visibility = "user",
        importance: float | None = None,
        pinned: bool = False,
        ttl: timedelta | float | None = None,
        source: str | None = None,
        quote: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Fact:
        access = self._access
        text, key = self._text(text), self._check.optional_id(key, "key")
        # Defaults are left out, so that stating a fact again does not undo how it was filed.
        filed_as = None if self._check.id(category, "category") == DEFAULT_CATEGORY else category
        details = self._details(filed_as, topic, checks.flag(pinned, "pinned") or None, metadata)
        weight = None if importance is None else checks.fraction(importance, "importance")
        at, expires_at = access.time(valid_from, "valid_from"), access.expiry(ttl)
        source = self._check.optional_id(source, "source")
        with access.write(visibility, also=[access.own] if source else ()) as writer:
            origin = writer.on(access.own).first("message", ids=[source]) if source else None
            if source and origin is None:
                raise not_found("message")
            statement = Statement(
                text=text,
                key=key,
                details=details,
                sources={origin.id: quote} if origin else {},
                importance=weight,
                valid_from=at or (min(origin.valid_from, writer.now) if origin else None),
                expires_at=expires_at,
            )
            if writer.audience == access.own:
                statement = as_profile_field(self._check, statement)
            record = state_fact(writer, statement)
            if not access.reads(record):
                record = replace(as_stated(writer, statement), id=record.id)
            return to_fact(access, record)

    def _text(self, text: object) -> str:
        own_words = blocks.strip(self._check.text(text, "A fact's text"))
        if not own_words:
            raise InvalidInput("That text is recalled memory, so it is stored already.")
        self._check.text(blocks.one_line(own_words[:_VISIBLE_START]), "A fact's text")
        return own_words

    def _details(
        self, category: object, topic: object, pinned: object, metadata: object
    ) -> dict[str, Any]:
        details = {
            "category": self._check.optional_id(category, "category"),
            "topic": self._check.optional_id(topic, "topic"),
            "pinned": None if pinned is None else checks.flag(pinned, "pinned"),
            "metadata": self._access.metadata(metadata)[0] or None,
        }
        if topic is not None:
            self._check.text(topic, "topic")
        return {name: value for name, value in details.items() if value is not None}

    def _results(self, records: builtins.list[Record]) -> builtins.list[Fact]:
        return [to_fact(self._access, record) for record in records]


_VISIBLE_START = 10_000  # a text of invisible characters is blank too
_FILING = ("category", "topic", "pinned", "metadata")


def _require_holding(record: Record, moment: datetime) -> None:
    if not record.holds_at(moment):
        raise Conflict("That fact does not hold at that time. See facts.history() for its key.")
