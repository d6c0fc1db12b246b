"""Which records an export holds, and which parts of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from heapq import merge
from operator import attrgetter

from msgspec import UNSET

from wellkept._core import labels
from wellkept._core.kinds import RECORD_KINDS
from wellkept._core.records import GLOBAL, VISIBILITIES, Audience, Author, Record
from wellkept._runtime.runtime import Runtime
from wellkept._storage.contract import Tables
from wellkept._storage.query import Filters, Query
from wellkept._stores.sources import without_private_parts
from wellkept._stores.values.value import SESSION_VALUE
from wellkept._transfer.lines import without_signatures

_PAGE = 200


@dataclass(frozen=True, slots=True)
class Selection:
    """All of a tenant, or what one user wrote. Read it inside one snapshot."""

    runtime: Runtime
    tenant: str
    user: str | None = None
    may_read: Callable[[Audience], bool] = lambda _: True

    def audiences(self, tables: Tables) -> list[Audience]:
        if self.user is None:
            found = {*tables.audiences.list(self.tenant), GLOBAL}
        else:
            signed = [labels.written_by(Author(self.tenant, self.user))]
            found = {Audience(self.tenant, "user", self.user)}
            found.update(tables.audiences.in_projects(self.tenant, self.user))
            for tenant in (self.tenant, GLOBAL.tenant):
                found |= tables.records.audiences_with(tenant, signed)
        readable = filter(self.may_read, found)
        return sorted(
            readable, key=lambda place: (VISIBILITIES.index(place.visibility), *place[2:])
        )

    def kinds(self, tables: Tables, audience: Audience) -> dict[str, int]:
        query = Query([audience], self._filters(audience), self.runtime.now())
        counts = tables.records.tally(query, "kind")
        withheld = {name for name, kind in RECORD_KINDS.items() if kind.restore is None}
        return {kind: count for kind, count in counts.items() if kind not in withheld}

    def records(self, tables: Tables, audience: Audience) -> Iterator[Record]:
        """In the order of their creation. An index gives that only for one kind at a time."""
        by_kind = [self.of_kind(tables, audience, kind) for kind in self.kinds(tables, audience)]
        return merge(*by_kind, key=attrgetter("serial"))

    def of_kind(self, tables: Tables, audience: Audience, kind: str) -> Iterator[Record]:
        filters, now = self._filters(audience), self.runtime.now()
        filters |= {"kind": kind, "limit": _PAGE}
        while page := tables.records.find(Query([audience], filters, now)):
            yield from filter(None, map(self._part_of, page))
            filters["after_serial"] = page[-1].serial

    def _filters(self, audience: Audience) -> Filters:
        if self.user is None or audience.visibility == "user":
            return {}
        return {"label": labels.written_by(Author(self.tenant, self.user))}

    def _covers(self, author: Author) -> bool:
        return author.tenant == self.tenant and self.user in (None, author.user)

    def _part_of(self, record: Record) -> Record | None:
        """Without the names of others, and without what only they may see."""
        if record.kind == SESSION_VALUE.name and SESSION_VALUE.read(record).value is UNSET:
            return None  # its content is in Redis, and lasts an hour
        if record.kind == "file":  # a long one is searched by its passages, which are not exported
            record = replace(record, searchable=True)
        if record.audience.visibility == "user":
            return record
        writers = list(filter(self._covers, labels.writers(record.labels)))
        if record.audience == GLOBAL and not writers:
            return None
        if record.author and not self._covers(record.author):
            record = replace(without_private_parts(record), author=next(iter(writers), None))
        signed = (*without_signatures(record.labels), *map(labels.written_by, writers))
        return replace(record, labels=signed)
