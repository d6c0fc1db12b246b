"""Changes to records inside one transaction, with their index entries and events."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from datetime import datetime
from time import time
from typing import Any, TypedDict, Unpack

import msgspec

from wellkept._core import labels
from wellkept._core.events import Event, EventName
from wellkept._core.frozen import freeze
from wellkept._core.kinds import RECORD_KINDS, SILENT_KINDS
from wellkept._core.payloads import Payload, wrong_field
from wellkept._core.records import Audience, Author, Record, new_id
from wellkept._core.tokens import estimate_tokens
from wellkept._recall.analysis import analyze, searched_text
from wellkept._storage.contract import Tables
from wellkept._storage.query import Filters, Kinds, Query
from wellkept.errors import InvalidInput


class Fields(TypedDict, total=False):
    """What a store sets on a record."""

    author: Author | None
    text: str
    hidden_text: str
    searchable: bool
    payload: Payload  # stored as the record's `data`
    data: dict[str, Any]
    key: str | None
    parent: str | None
    position: int
    state: str
    labels: tuple[str, ...]
    importance: float
    valid_from: datetime
    valid_to: datetime | None
    expires_at: datetime | None
    updated_at: datetime  # an update that is only upkeep keeps this, since retention counts from it


class NotLocked(RuntimeError):
    """`Restartable` starts over with these locks. Anywhere else it is a bug of ours."""

    def __init__(self, audiences: set[Audience]) -> None:
        super().__init__("A transaction tried to write to an audience that it has not locked.")
        self.audiences = audiences


class Writer:
    """Reads and creates in `audience`. Updates and deletes go to the record's own audience.

    It reads any audience, but changes only those that are `locked`.
    """

    def __init__(
        self,
        tables: Tables,
        audience: Audience,
        author: Author | None,
        now: datetime,
        locked: Iterable[Audience] = (),
    ) -> None:
        self.tables = tables
        self.audience = audience
        self.author = author
        self.now = now
        self._locked = frozenset(locked)
        self.events: list[Event] = []
        self.work_left: set[str] = set()  # for the background: kinds of job, or "embed"

    def on(self, audience: Audience) -> "Writer":
        """The same transaction, for another audience."""
        other = copy(self)
        other.audience = audience
        return other

    def require_locks(self, *audiences: Audience) -> None:
        if not self._locked.issuperset(audiences):
            raise NotLocked(set(audiences) - self._locked)

    def find(self, kind: Kinds, /, **filters: Unpack[Filters]) -> list[Record]:
        query = Query([self.audience], {**filters, "kind": kind}, self.now)
        return self.tables.records.find(query)

    def find_even_expired(self, kind: Kinds, /, **filters: Unpack[Filters]) -> list[Record]:
        return self.tables.records.find(Query([self.audience], {**filters, "kind": kind}))

    def first(self, kind: Kinds, /, **filters: Unpack[Filters]) -> Record | None:
        filters["limit"] = 1
        return next(iter(self.find(kind, **filters)), None)

    def draft(self, kind: str, /, **fields: Unpack[Fields]) -> Record:
        """A new record with its id, to be stored by `insert`."""
        values: dict[str, Any] = {
            "author": self.author,
            "valid_from": self.now,
            **_record_values(fields),
        }
        if self.audience.visibility != "user" and values["author"]:
            values["labels"] = (*values.get("labels", ()), labels.written_by(values["author"]))
        stamps: dict[str, Any] = {"recorded_at": self.now, "updated_at": self.now}
        return Record(id=new_id(), audience=self.audience, kind=kind, **stamps, **values)

    def insert(self, drafts: Sequence[Record]) -> list[Record]:
        if not drafts:
            return []
        self.require_locks(self.audience)
        for draft in drafts:
            if refusal := _unreadable_data(draft):
                raise refusal
        tokens = sum(map(searched_tokens, drafts))
        last = self.tables.audiences.advance(self.audience, len(drafts), tokens)
        records = [
            replace(draft, serial=serial)
            for serial, draft in enumerate(drafts, start=last - len(drafts) + 1)
        ]
        self.tables.records.insert(records)
        for record in records:
            if record.searchable:
                self._index(record, record.serial)
            self.emit("memory_created", record)
        return records

    def create(self, kind: str, /, **fields: Unpack[Fields]) -> Record:
        return self.insert([self.draft(kind, **fields)])[0]

    def update(self, record: Record, /, **fields: Unpack[Fields]) -> Record:
        """Change a record that was read in this transaction. A repeated label is kept once."""
        self.require_locks(record.audience)
        values = _record_values(fields)
        if "labels" in values and "author" not in values:
            kept = [*map(labels.written_by, labels.writers(record.labels))]
            kept += map(labels.formerly, labels.former_ids(record.labels))
            values["labels"] = tuple(dict.fromkeys([*values["labels"], *kept]))
        new = replace(record, **{"updated_at": self.now, **values})
        refusal = _unreadable_data(new) if "data" in values else None
        if refusal and not _unreadable_data(record):  # an erase must get past a damaged record
            raise refusal
        self.tables.records.update(record, new)
        if record.searchable or new.searchable:
            growth = searched_tokens(new) - searched_tokens(record)
            seq = self.tables.audiences.advance(record.audience, 1, growth)
            if not new.searchable:
                self.tables.entries.remove(record, seq)
            elif _indexed(new) == _indexed(record):
                self.tables.entries.refresh(new, seq)
            else:
                self._index(new, seq)
        self.emit("memory_updated", new)
        return new

    def save(self, kind: str, old: Record | None, /, **fields: Unpack[Fields]) -> Record:
        """Update `old`, or create a record if there is none."""
        return self.update(old, **fields) if old else self.create(kind, **fields)

    def move_to_end(self, record: Record) -> Record:
        """Give a record of this audience the next serial. Its id and all else stay."""
        unseen = copy(self)
        unseen.events = []
        unseen.delete(record)
        return unseen.insert([record])[0]

    def co_sign(self, record: Record) -> Record:
        """Note that this user stated a shared record too, so it outlives its author's erase."""
        if record.audience.visibility == "user" or self.author is None:
            return record
        label = labels.written_by(self.author)
        if label in record.labels:
            return record
        return self.update(record, labels=(*record.labels, label))

    def delete(self, record: Record) -> None:
        """Delete this record alone. `_stores.forgetting` also takes what derives from it."""
        self.require_locks(record.audience)
        self.tables.records.delete(record)
        if record.searchable:
            seq = self.tables.audiences.advance(record.audience, 1, -searched_tokens(record))
            self.tables.entries.remove(record, seq)
        self.emit("memory_deleted", record)

    def enqueue(
        self, kind: str, key: str, payload: dict[str, Any] | None = None, *, delay: float = 0
    ) -> None:
        self.require_locks(self.audience)
        self.tables.jobs.enqueue(self.audience, kind, key, payload or {}, time() + delay)
        self.work_left.add(kind)

    def emit(self, name: EventName, record: Record, **numbers: float) -> None:
        if record.kind not in SILENT_KINDS:
            self.emit_about(name, record.audience, record.kind, record.id, **numbers)

    def emit_about(
        self, name: EventName, audience: Audience, kind: str, id: str | None, **numbers: float
    ) -> None:
        self.events.append(event(name, self.now, audience, self.author, kind, id, numbers))

    def _index(self, record: Record, seq: int) -> None:
        self.tables.entries.put(record, seq, analyze(record))
        self.work_left.add("embed")


def event(
    name: EventName,
    at: datetime,
    audience: Audience,
    author: Author | None,
    kind: str,
    id: str | None,
    numbers: dict[str, float],
) -> Event:
    # A user's name means nothing outside their tenant, and is not for others to see.
    user = author.user if author and author.tenant == audience.tenant else None
    return Event(
        name=name,
        at=at,
        tenant=audience.tenant,
        visibility=audience.visibility,
        audience=audience.name,
        project=audience.project or None,
        user=user,
        kind=kind,
        id=id,
        numbers=freeze(numbers),
    )


def _record_values(fields: Fields) -> dict[str, Any]:
    values: dict[str, Any] = dict(fields)
    if "payload" in values:
        values["data"] = values.pop("payload").to_data()
    return values


def _unreadable_data(record: Record) -> InvalidInput | None:
    """The error for data that its kind could neither read back nor restore."""
    try:
        if kind := RECORD_KINDS.get(record.kind):  # a newer release may have written other kinds
            msgspec.convert(record.data, kind.payload)
    except msgspec.ValidationError as error:
        path, reason = wrong_field(error)
        return InvalidInput(f"The {record.kind} cannot be stored: 'data{path}' is wrong. {reason}.")
    return None


def searched_tokens(record: Record) -> int:
    return estimate_tokens(record.text) if record.searchable and not record.valid_to else 0


def _indexed(record: Record) -> tuple[object, ...]:
    filters = {label for label in record.labels if label.startswith(labels.FILTER_PREFIXES)}
    speaker = record.data.get("name") if record.kind == "message" else None
    texts = record.text, searched_text(record)
    return record.searchable, texts, record.valid_from, filters, speaker
