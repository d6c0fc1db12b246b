"""Reading and writing the mem0 memories of one tenant."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import partial
from heapq import merge
from itertools import islice

from wellkept._core import labels
from wellkept._core.batches import batches
from wellkept._core.payloads import replace
from wellkept._core.records import Audience, Author, Record
from wellkept._integrations.mem0.filters import Filter
from wellkept._messages.parts import Json
from wellkept._recall.post_filter import search_until_enough
from wellkept._recall.request import Ranked, Request
from wellkept._runtime.access import transaction
from wellkept._runtime.restarting import Restartable, RestartableWriter
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Filters, Query
from wellkept._stores.adapted import mem0 as stored
from wellkept._stores.adapted.mem0 import (
    DELETED,
    KIND,
    LIVE,
    MEM0,
    Change,
    ChangeEvent,
    Mem0Payload,
)
from wellkept._stores.forgetting import RemovalPlan
from wellkept.errors import NotFound

_PAGE = 200
_SEARCHED_AT_ONCE = 50  # audiences
_UNKNOWN = "Memory not found: this tenant has none with that id."


class UnknownMemory(NotFound, ValueError):
    """Programs written for mem0 catch `ValueError`."""


class TenantMemories:
    def __init__(self, runtime: Runtime, tenant: str) -> None:
        self._runtime = runtime
        self._tenant = tenant

    def add(
        self,
        ids: Mapping[str, str],
        memories: Sequence[tuple[str, Json]],
        expiration_date: str | None,
        *,
        only_new: bool,
    ) -> list[Record]:
        """Store texts, each with its metadata, all or none."""
        others = {name: value for name, value in ids.items() if name != "user_id"}
        records = []
        with self._write(self._home(ids.get("user_id", stored.NO_USER))) as writer:
            for text, metadata in memories:
                key = stored.text_key(text)
                same_text = writer.find(KIND, key=key) if only_new else []
                current = filter(self._is_current, same_text)
                if any(MEM0.read(record).ids == others for record in current):
                    continue
                added = [_change(writer, "ADD", text)]
                payload = Mem0Payload(
                    ids=others, metadata=metadata, expiration_date=expiration_date, changes=added
                )
                draft = writer.draft(
                    KIND, text=text, searchable=True, key=key, state=LIVE, payload=payload
                )
                found_by = stored.labels_of(draft.id, payload)
                records += writer.insert([dataclasses.replace(draft, labels=found_by)])
        return records

    def get(self, memory_id: str) -> Record | None:
        """Deleted or not."""
        with self._runtime.backend.read() as tables:
            homes = tables.records.audiences_with(self._tenant, [stored.label(memory_id)])
            found = tables.records.find(Query(sorted(homes), {"kind": KIND, "ids": [memory_id]}))
        return found[0] if found else None

    def oldest(self, wanted: Filter, limit: int, *, expired: bool) -> list[Record]:
        passes = partial(self._passes, wanted, expired)
        each = [filter(passes, self._live(home, wanted)) for home in self._homes(wanted)]
        return list(islice(merge(*each, key=lambda record: record.recorded_at), limit))

    def search(self, query: str, wanted: Filter, limit: int, *, expired: bool) -> list[Ranked]:
        passes, hits = partial(self._passes, wanted, expired), []
        request = Request(
            query=query, now=self._runtime.now(), kinds=frozenset([KIND]), labels=_labels(wanted)
        )

        def search(among: Sequence[Audience], count: int) -> list[Ranked]:
            return self._runtime.index.search(among, dataclasses.replace(request, limit=count))

        for some in batches(self._homes(wanted), _SEARCHED_AT_ONCE):
            hits += search_until_enough(partial(search, some), passes, limit)
        return sorted(hits, key=lambda hit: -hit.score)[:limit]

    def update(
        self, memory_id: str, text: str | None, change: Callable[[Record], Mem0Payload]
    ) -> None:
        """`change` gives the record's new payload."""
        with self._write(self._home_of(memory_id)) as writer:
            record = _live_record(writer, memory_id)
            text = record.text if text is None else text
            payload = change(record)
            payload = replace(payload, changes=[*payload.changes, _change(writer, "UPDATE", text)])
            key, found_by = stored.text_key(text), stored.labels_of(record.id, payload)
            writer.update(record, text=text, key=key, payload=payload, labels=found_by)

    def delete(self, memory_id: str) -> None:
        writing = Restartable(partial(self._write, self._home_of(memory_id)))
        writing.run(lambda writer: self._close(writer, [_live_record(writer, memory_id)]))

    def delete_all(self, wanted: Filter) -> None:
        def close_all(writer: RestartableWriter) -> None:
            found = writer.find(KIND, state=LIVE, label=_labels(wanted) or None)
            self._close(writer, [*filter(partial(self._passes, wanted, True), found)])

        for home in self._homes(wanted):
            Restartable(partial(self._write, home)).run(close_all)

    def _close(self, writer: RestartableWriter, records: Sequence[Record]) -> None:
        for record in records:
            payload = MEM0.read(record)
            changes = [*payload.changes, _change(writer, "DELETE", None)]
            writer.update(
                record,
                payload=replace(payload, changes=changes),
                state=DELETED,
                searchable=False,
                valid_to=max(writer.now, record.valid_from),
            )
        RemovalPlan(writer, [], withdrawn=records).apply(self._runtime)

    def _write(self, home: Audience, *others: Audience) -> AbstractContextManager[Writer]:
        return transaction(self._runtime, Author(self._tenant, home.name), home, *others)

    def _home_of(self, memory_id: str) -> Audience:
        if found := self.get(memory_id):
            return found.audience
        raise UnknownMemory(_UNKNOWN)

    def _home(self, user: str) -> Audience:
        return Audience(self._tenant, "user", user)

    def _homes(self, wanted: Filter) -> list[Audience]:
        if "user_id" in wanted.ids:
            return [self._home(user) for user in sorted(wanted.ids["user_id"])]
        with self._runtime.backend.read() as tables:
            label = _labels(wanted)[-1:] or [stored.ANY]
            return sorted(tables.records.audiences_with(self._tenant, label))

    def _live(self, home: Audience, wanted: Filter) -> Iterator[Record]:
        filters: Filters = {"kind": KIND, "state": LIVE, "label": _labels(wanted)[-1:] or None}
        filters["limit"] = _PAGE
        while True:
            with self._runtime.backend.read() as tables:
                page = tables.records.find(Query([home], filters))
            yield from page
            if len(page) < _PAGE:
                return
            filters["after_serial"] = page[-1].serial

    def _passes(self, wanted: Filter, expired: bool, record: Record) -> bool:
        return (expired or self._is_current(record)) and wanted.passes(stored.fields_of(record))

    def _is_current(self, record: Record) -> bool:
        day = MEM0.read(record).expiration_date
        return record.state == LIVE and (not day or day >= self._runtime.now().date().isoformat())


def _live_record(writer: Writer, memory_id: str) -> Record:
    if record := writer.first(KIND, ids=[memory_id], state=LIVE):
        return record
    raise UnknownMemory(_UNKNOWN)


def _labels(wanted: Filter) -> tuple[str, ...]:
    """Those that whatever passes has, the most telling last."""
    only = {name: wanted.ids.get(name, frozenset()) for name in ("agent_id", "run_id")}
    return labels.metadata({name: min(ids) for name, ids in only.items() if len(ids) == 1})


def _change(writer: Writer, event: ChangeEvent, text: str | None) -> Change:
    return Change(event=event, text=text, at=writer.now.isoformat())
