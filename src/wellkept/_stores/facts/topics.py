"""Topics: named groups of facts."""

import builtins
from dataclasses import dataclass

from wellkept._core import checks
from wellkept._core.advice import see
from wellkept._language.text import normalised
from wellkept._runtime.access import nothing_here
from wellkept._stores.base import Store
from wellkept._stores.facts.fact import FACT, Fact, to_fact
from wellkept._stores.paging import newest_first, page
from wellkept.errors import NotFound


@dataclass(frozen=True, slots=True, kw_only=True)
class Topic:
    name: str
    count: int  # of the facts that hold now
    entries: tuple[Fact, ...]  # latest first


class Topics(Store):
    _store = "facts"

    def list(
        self, *, entries: int | None = None, limit: int | None = None, offset: int = 0
    ) -> builtins.list[Topic]:
        """The topics by name, each with all its current facts or its latest `entries`."""
        most = checks.optional_count(entries, "entries")
        with self._access.snapshot():
            counts = self._access.tally("fact", "parent", valid_at=self._access.runtime.now())
            names = page(sorted(filter(None, counts)), limit, offset)
            found = (self._topic(name, counts[name], most) for name in names)
            return [topic for topic in found if topic]

    def get(self, name: str) -> Topic:
        """One topic. Case and spacing do not matter."""
        topic = self._topic(normalised(self._check.id(name, "name")), None, None)
        if topic is None:
            listing = see("topics.list()", http="GET /v1/topics")
            raise NotFound(f"{nothing_here()} topic of that name.{listing}")
        return topic

    def _topic(self, name: str, count: int | None, most: int | None) -> Topic | None:
        now = self._access.runtime.now()
        latest = newest_first("valid_from", None if most is None else max(most, 1))
        records = self._access.find("fact", parent=name, valid_at=now, **latest)
        if not records:
            return None
        facts = tuple(to_fact(self._access, record) for record in records[:most])
        spelling = str(FACT.read(records[0]).topic)
        return Topic(name=spelling, count=count or len(records), entries=facts)
