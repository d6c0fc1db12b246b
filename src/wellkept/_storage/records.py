"""The records table, and the table that finds records by label."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cache
from itertools import starmap
from operator import attrgetter
from typing import Any, Literal, cast

import msgspec

from wellkept._core.batches import batches
from wellkept._core.clock import from_micros, to_micros
from wellkept._core.records import Audience, Author, Record
from wellkept._storage.connection import Row, Sql, Table, audience_from, audience_key, placeholders
from wellkept._storage.damage import UNDECODABLE, damaged
from wellkept._storage.media import MediaTable, holds_media, split_media, with_media
from wellkept._storage.query import Filters, Query

_FIXED = ("tenant", "audience", "id", "serial", "kind")
_MUTABLE = (
    *("author_tenant", "author", "text", "hidden_text", "searchable", "data"),
    *("key", "parent", "position", "state", "labels", "importance"),
    *("valid_from", "valid_to", "recorded_at", "updated_at", "expires_at"),
)
COLUMNS = ", ".join(_FIXED + _MUTABLE)
DATA_COLUMN = (_FIXED + _MUTABLE).index("data")
_INSERT = f"INSERT INTO records ({COLUMNS}) VALUES ({placeholders(_FIXED + _MUTABLE)})"
_PLACE = "tenant = ? AND audience = ?"
_UNEXPIRED = "(expires_at IS NULL OR expires_at > ?)"
_BY_ID = f"{_PLACE} AND id = ?"
_UPDATE = f"UPDATE records SET {', '.join(f'{name} = ?' for name in _MUTABLE)} WHERE {_BY_ID}"

_from_json = msgspec.json.Decoder().decode

# Drivers limit the values in one statement, so longer lists are asked for in parts.
_LONGEST_LIST = 1000

# The filters that compare a number or a time. Each placeholder takes the filter's value.
_BOUNDS = {
    "min_position": "position >= ?",
    "max_position": "position <= ?",
    "after_serial": "serial > ?",
    "before_serial": "serial < ?",
    "valid_at": "valid_from <= ? AND (valid_to IS NULL OR valid_to > ?)",
    "begins_after": "valid_from > ? AND (valid_to IS NULL OR valid_to <> valid_from)",
    "ended_by": "valid_to <= ?",
    "began_before": "valid_from < ?",
    "dated_after": "valid_from > ?",
    "updated_before": "updated_at < ?",
    "expired_by": "expires_at <= ?",
}

Choices = list[Any] | Sql  # the values that a column may have, or a query that gives them


class RecordTable(Table):
    left_traces = False  # this transaction removed something that a scrub has to follow

    def find(self, query: Query) -> list[Record]:
        if not query.audiences:
            return []
        filters: dict[str, Any] = dict(query.filters)
        for name in ("ids", "key", "label"):
            if len(_as_list(filters.get(name) or ())) > _LONGEST_LIST:
                return self._find_in_parts(query, name)
        limit, offset = filters.get("limit"), filters.get("offset", 0)
        direction = " DESC" if filters.get("descending") else ""
        columns = dict.fromkeys((filters.get("order", "serial"), "serial"))
        order = "ORDER BY " + ", ".join(column + direction for column in columns)
        last = 2**62 if limit is None else min(limit + offset, 2**62)
        selects, values = [], []
        for audience in query.audiences:
            source, bound = self._from_where(audience, query)
            selects.append(f"SELECT {COLUMNS} {source} {order} LIMIT ?")
            values += [*bound, last]
        if len(selects) == 1:
            sql = selects[0]
            values[-1] = last - offset
        else:
            union = " UNION ALL ".join(f"SELECT * FROM ({select}) AS part" for select in selects)
            sql = f"{union} {order}, id LIMIT ?"
            values.append(last - offset)
        rows = self._db.rows(f"{sql} OFFSET ?", [*values, offset])
        return [to_record(row, audience_from(*row[:2])) for row in self.with_media(rows)]

    def fetch(self, audience: Audience, ids: Sequence[str], now: datetime) -> list[Record]:
        """Those of these records that have not expired, in no order."""
        found: list[Record] = []
        start = self._db.from_where("records", "records_by_id")
        place = Sql(_PLACE, audience_key(audience))
        for some in batches(ids, _LONGEST_LIST):
            source, values = self._lookup(start, place, "id", [*some])
            rows = self._db.rows(
                f"SELECT {COLUMNS} {source} AND {_UNEXPIRED}", [*values, to_micros(now)]
            )
            found += [to_record(row, audience) for row in self.with_media(rows)]
        return found

    def with_media(self, rows: list[Row]) -> list[Row]:
        """Rows of `COLUMNS` as `to_record` takes them."""
        content_of = None
        for place, row in enumerate(rows):
            if holds_media(row[DATA_COLUMN]):
                content_of = content_of or cache(MediaTable(self._db).content)
                rows[place] = with_media(row, DATA_COLUMN, content_of)
        return rows

    def tally(self, query: Query, by: Literal["id", "kind", "state", "parent"]) -> dict[str, int]:
        """Count the matching records for each value of a column."""
        counts: dict[str, int] = {}
        for audience in query.audiences:
            source, values = self._from_where(audience, query)
            for value, count in self._db.rows(
                f"SELECT {by}, count(*) {source} GROUP BY {by}", values
            ):
                counts[value] = counts.get(value, 0) + count
        return counts

    def kinds(self, audience: Audience) -> set[str]:
        """The kinds that an audience has. It reads one index entry for each, not every record."""
        start = self._db.from_where("records", "records_by_kind")
        first = f"SELECT min(kind) {start} {_PLACE}"
        rows = self._db.rows(
            f"WITH RECURSIVE found (name) AS ({first} UNION ALL "
            f"SELECT ({first} AND kind > name) FROM found WHERE name IS NOT NULL) "
            "SELECT name FROM found WHERE name IS NOT NULL",
            audience_key(audience) * 2,
        )
        return {kind for (kind,) in rows}

    def audiences_with(self, tenant: str, labels: Sequence[str]) -> set[Audience]:
        """Where in a tenant these labels occur, whoever may read the records."""
        found: set[Audience] = set()
        start, place = self._db.from_where("labels", "labels_by_label"), Sql("tenant = ?", [tenant])
        for some in batches(labels, _LONGEST_LIST):
            source, values = self._lookup(start, place, "label", [*map(label_digest, some)])
            rows = self._db.rows(f"SELECT DISTINCT audience {source}", values)
            found.update(audience_from(tenant, column) for (column,) in rows)
        return found

    def insert(self, records: Sequence[Record]) -> None:
        rows = []
        for record in records:
            data, media = _stored_data(record)
            MediaTable(self._db).add(record, media)
            fixed = (*_primary_key(record), record.serial, record.kind)
            rows.append((*fixed, *_mutable_values(record, data)))
        self._db.run_many(_INSERT, rows)
        self._add_labels((record, label) for record in records for label in set(record.labels))

    def update(self, old: Record, new: Record) -> None:
        data, media = _stored_data(new)
        self._db.run(_UPDATE, (*_mutable_values(new, data), *_primary_key(old)))
        MediaTable(self._db).add(old, media)
        if new.data is not old.data:
            MediaTable(self._db).release(old, _stored_data(old)[1].keys() - media.keys())
        self._remove_labels(old, set(old.labels) - set(new.labels))
        self._add_labels((new, label) for label in set(new.labels) - set(old.labels))

    def delete(self, record: Record) -> None:
        self.left_traces = True
        self._db.run(f"DELETE FROM records WHERE {_BY_ID}", _primary_key(record))
        self._remove_labels(record, set(record.labels))
        MediaTable(self._db).release(record, _stored_data(record)[1])

    def _add_labels(self, pairs: Iterable[tuple[Record, str]]) -> None:
        if rows := [(*_primary_key(record), label_digest(label)) for record, label in pairs]:
            self._db.run_many(
                "INSERT INTO labels (tenant, audience, id, label) VALUES (?, ?, ?, ?)", rows
            )

    def _remove_labels(self, record: Record, labels: set[str]) -> None:
        if labels:
            self._db.run_many(
                f"DELETE FROM labels WHERE {_BY_ID} AND label = ?",
                [(*_primary_key(record), label_digest(label)) for label in labels],
            )

    def _find_in_parts(self, query: Query, name: str) -> list[Record]:
        filters: dict[str, Any] = dict(query.filters)
        limit, offset = filters.pop("limit", None), filters.pop("offset", 0)
        found = {}
        for some in batches(_as_list(filters[name]), _LONGEST_LIST):
            part = cast(Filters, {**filters, name: some})
            for record in self.find(Query(query.audiences, part, query.now)):
                found[record.audience, record.id] = record
        order = attrgetter(filters.get("order", "serial"), "serial")
        merged = sorted(found.values(), key=order, reverse=filters.get("descending", False))
        return merged[offset:][:limit]

    def _from_where(self, audience: Audience, query: Query) -> Sql:
        """The FROM and WHERE clauses for one audience."""
        filters: dict[str, Any] = dict(query.filters)
        place = Sql(_PLACE, audience_key(audience))
        lists = self._lists(place, filters)
        if (kind := filters.get("kind")) is not None:
            place = _all_of([place, _one_of("kind", _as_list(kind))])
        start = self._db.from_where("records", _best_index(query.filters))
        if lists:
            clauses = [self._lookup(start, place, *lists[0]), *starmap(_one_of, lists[1:])]
        else:
            clauses = [Sql(f"{start} {place.text}", place.values)]
        if filters.get("state"):
            clauses.append(Sql("state <> ''"))  # lets the planner use the partial index
        if author := filters.get("author"):
            clauses.append(Sql("author_tenant = ? AND author = ?", author))
        if part := filters.get("label_part"):
            literal = re.sub("[!%_]", r"!\g<0>", _to_json(part)[1:-1])
            clauses.append(Sql("labels LIKE ? ESCAPE '!'", [f"%{literal}%"]))
        for name, condition in _BOUNDS.items():
            if (bound := filters.get(name)) is not None:
                number = to_micros(bound) if isinstance(bound, datetime) else bound
                clauses.append(Sql(condition, [number] * condition.count("?")))
        if query.now:
            clauses.append(Sql(_UNEXPIRED, [to_micros(query.now)]))
        return _all_of(clauses)

    def _lists(self, place: Sql, filters: dict[str, Any]) -> list[tuple[str, Choices]]:
        """The columns that must have one of some values, the most selective first."""
        lists: list[tuple[str, Choices]] = []
        if (ids := filters.get("ids")) is not None:
            lists.append(("id", _as_list(ids)))
        if (labels := filters.get("label")) is not None:
            digests = [*map(label_digest, _as_list(labels))]
            source, values = self._lookup(
                self._db.from_where("labels", None), place, "label", digests
            )
            lists.append(("id", Sql(f"SELECT id {source}", values)))
        named = (name for name in ("key", "parent", "state") if filters.get(name) is not None)
        return lists + [(name, _as_list(filters[name])) for name in named]

    def _lookup(self, start: str, place: Sql, column: str, wanted: Choices) -> Sql:
        """The FROM and WHERE clauses for the rows of a place that have one of these values."""
        return _all_of([Sql(f"{start} {place.text}", place.values), _one_of(column, wanted)])


def _one_of(column: str, wanted: Choices) -> Sql:
    if isinstance(wanted, list):
        return Sql(f"{column} IN ({placeholders(wanted) or 'NULL'})", wanted)
    return Sql(f"{column} IN ({wanted.text})", wanted.values)


def _all_of(clauses: list[Sql]) -> Sql:
    values = [value for clause in clauses for value in clause.values]
    return Sql(" AND ".join([clause.text for clause in clauses]), values)


def _best_index(filters: Filters) -> str:
    """Without statistics SQLite may scan a whole kind to save a sort, so we choose for it."""
    if filters.get("ids") is not None or filters.get("label") is not None:
        return "records_by_id"
    if filters.get("key"):
        return "records_by_key"
    if filters.get("parent") is not None:
        return "records_by_state" if filters.get("state") else "records_by_parent"
    return "records_by_kind"


def _as_list(wanted: str | Sequence[str]) -> list[str]:
    return [wanted] if isinstance(wanted, str) else list(wanted)


def label_digest(label: str) -> bytes:
    return hashlib.blake2b(label.encode(), digest_size=16).digest()


def _primary_key(record: Record) -> tuple[str, str, str]:
    return (*audience_key(record.audience), record.id)


def _to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def _stored_data(record: Record) -> tuple[str, dict[str, str]]:
    return split_media(_to_json(record.data))


def _mutable_values(record: Record, data: str) -> Row:
    return (
        *(record.author or (None, None)),
        record.text,
        record.hidden_text,
        int(record.searchable),
        data,
        record.key,
        record.parent,
        record.position,
        record.state,
        _to_json(record.labels) if record.labels else "",
        record.importance,
        to_micros(record.valid_from),
        record.valid_to and to_micros(record.valid_to),
        to_micros(record.recorded_at),
        to_micros(record.updated_at),
        record.expires_at and to_micros(record.expires_at),
    )


def to_record(row: Row, audience: Audience) -> Record:
    """From the values of `COLUMNS`."""
    try:
        return _decoded(row, audience)
    except UNDECODABLE:
        raise damaged("The database", "a record cannot be read") from None


def _decoded(row: Row, audience: Audience) -> Record:
    record_id, serial, kind, author_tenant, author = row[2:7]
    text, hidden_text, searchable, data, key, parent, position, state, labels = row[7:16]
    importance, valid_from, valid_to, recorded_at, updated_at, expires_at = row[16:]
    recorded = from_micros(recorded_at)
    return Record(
        id=record_id,
        audience=audience,
        serial=serial,
        kind=kind,
        author=None if author is None else Author(author_tenant, author),
        text=text,
        hidden_text=hidden_text,
        searchable=bool(searchable),
        data=_from_json(data),
        key=key,
        parent=parent,
        position=position,
        state=state,
        labels=tuple(_from_json(labels)) if labels else (),
        importance=importance,
        valid_from=from_micros(valid_from),
        valid_to=None if valid_to is None else from_micros(valid_to),
        recorded_at=recorded,
        updated_at=recorded if updated_at == recorded_at else from_micros(updated_at),
        expires_at=None if expires_at is None else from_micros(expires_at),
    )
