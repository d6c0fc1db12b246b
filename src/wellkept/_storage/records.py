"""The records table, and the table that finds records by label."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from operator import attrgetter
from typing import Any, Literal, cast

from wellkept._core.clock import from_micros, to_micros
from wellkept._core.records import Audience, Author, Record
from wellkept._storage.connection import (
    Connection,
    Row,
    audience_from,
    audience_key,
    placeholders,
)
from wellkept._storage.damage import UNDECODABLE, damaged
from wellkept._storage.query import Filters, Query

_FIXED = ("tenant", "audience", "id", "serial", "kind")
_MUTABLE = (
    *("author_tenant", "author", "text", "hidden_text", "searchable", "data"),
    *("key", "parent", "position", "state", "labels", "importance"),
    *("valid_from", "valid_to", "recorded_at", "updated_at", "expires_at"),
)
COLUMNS = ", ".join(_FIXED + _MUTABLE)
_INSERT = f"INSERT INTO records ({COLUMNS}) VALUES ({placeholders(_FIXED + _MUTABLE)})"
_BY_ID = "tenant = ? AND audience = ? AND id = ?"
_UPDATE = f"UPDATE records SET {', '.join(f'{name} = ?' for name in _MUTABLE)} WHERE {_BY_ID}"

# Drivers limit the values in one statement, so longer lists are asked for in parts.
_LONGEST_LIST = 1000


class RecordTable:
    def __init__(self, connection: Connection) -> None:
        self._db = connection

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
        return [to_record(row, audience_from(*row[:2])) for row in rows]

    def fetch(self, audience: Audience, ids: Sequence[str], now: datetime) -> list[Record]:
        """Those of these records that have not expired, in no order."""
        found: list[Record] = []
        for start in range(0, len(ids), _LONGEST_LIST):
            query = Query([audience], {"ids": ids[start : start + _LONGEST_LIST]}, now)
            source, values = self._from_where(audience, query)
            rows = self._db.rows(f"SELECT {COLUMNS} {source}", values)
            found += [to_record(row, audience) for row in rows]
        return found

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
        first = (
            f"SELECT min(kind) FROM records {self._db.use_index('records_by_kind')} "
            "WHERE tenant = ? AND audience = ?"
        )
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
        for start in range(0, len(labels), _LONGEST_LIST):
            digests = [label_digest(label) for label in labels[start : start + _LONGEST_LIST]]
            rows = self._db.rows(
                f"SELECT DISTINCT audience FROM labels {self._db.use_index('labels_by_label')} "
                f"WHERE tenant = ? AND label IN ({placeholders(digests)})",
                (tenant, *digests),
            )
            found.update(audience_from(tenant, column) for (column,) in rows)
        return found

    def insert(self, records: Sequence[Record]) -> None:
        self._db.run_many(
            _INSERT,
            [
                (*_primary_key(record), record.serial, record.kind, *_mutable_values(record))
                for record in records
            ],
        )
        self._add_labels((record, label) for record in records for label in set(record.labels))

    def update(self, old: Record, new: Record) -> None:
        self._db.run(_UPDATE, (*_mutable_values(new), *_primary_key(old)))
        self._remove_labels(old, set(old.labels) - set(new.labels))
        self._add_labels((new, label) for label in set(new.labels) - set(old.labels))

    def delete(self, record: Record) -> None:
        self._db.run(f"DELETE FROM records WHERE {_BY_ID}", _primary_key(record))
        self._remove_labels(record, set(record.labels))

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
        wanted, found = _as_list(filters[name]), {}
        for start in range(0, len(wanted), _LONGEST_LIST):
            part = cast(Filters, {**filters, name: wanted[start : start + _LONGEST_LIST]})
            for record in self.find(Query(query.audiences, part, query.now)):
                found[record.audience, record.id] = record
        order = attrgetter(filters.get("order", "serial"), "serial")
        merged = sorted(found.values(), key=order, reverse=filters.get("descending", False))
        return merged[offset:][:limit]

    def _from_where(self, audience: Audience, query: Query) -> tuple[str, list[object]]:
        """The FROM and WHERE clauses for one audience, with their values."""
        filters = query.filters
        conditions = ["tenant = ? AND audience = ?"]
        values: list[object] = [*audience_key(audience)]

        def require(condition: str, *bound: object) -> None:
            conditions.append(condition)
            values.extend(bound)

        def require_one_of(column: str, wanted: str | Sequence[str] | None) -> None:
            if wanted is not None:
                choices = _as_list(wanted)
                require(f"{column} IN ({placeholders(choices) or 'NULL'})", *choices)

        # Most selective first: PostgreSQL's dialect looks up the list that follows the kind.
        require_one_of("kind", filters.get("kind"))
        require_one_of("id", filters.get("ids"))
        if (labels := filters.get("label")) is not None:
            digests = [label_digest(label) for label in _as_list(labels)]
            require(
                "id IN (SELECT id FROM labels WHERE tenant = ? AND audience = ? "
                f"AND label IN ({placeholders(digests) or 'NULL'}))",
                *audience_key(audience),
                *digests,
            )
        require_one_of("key", filters.get("key"))
        require_one_of("parent", filters.get("parent"))
        require_one_of("state", filters.get("state"))
        if filters.get("state"):
            require("state <> ''")  # lets the planner use the partial index
        if author := filters.get("author"):
            require("author_tenant = ? AND author = ?", *author)
        for condition, number in (
            ("position >= ?", filters.get("min_position")),
            ("position <= ?", filters.get("max_position")),
            ("serial > ?", filters.get("after_serial")),
            ("serial < ?", filters.get("before_serial")),
        ):
            if number is not None:
                require(condition, number)
        if moment := filters.get("valid_at"):
            micros = to_micros(moment)
            require("valid_from <= ? AND (valid_to IS NULL OR valid_to > ?)", micros, micros)
        if moment := filters.get("begins_after"):
            require(
                "valid_from > ? AND (valid_to IS NULL OR valid_to <> valid_from)", to_micros(moment)
            )
        if moment := filters.get("ended_by"):
            require("valid_to <= ?", to_micros(moment))
        if moment := filters.get("expired_by"):
            require("expires_at <= ?", to_micros(moment))
        if query.now:
            require("(expires_at IS NULL OR expires_at > ?)", to_micros(query.now))
        index = self._db.use_index(_best_index(filters))
        return f"FROM records {index} WHERE {' AND '.join(conditions)}", values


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


def _mutable_values(record: Record) -> Row:
    return (
        *(record.author or (None, None)),
        record.text,
        record.hidden_text,
        int(record.searchable),
        _to_json(record.data),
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
        data=json.loads(data),
        key=key,
        parent=parent,
        position=position,
        state=state,
        labels=tuple(json.loads(labels)) if labels else (),
        importance=importance,
        valid_from=from_micros(valid_from),
        valid_to=None if valid_to is None else from_micros(valid_to),
        recorded_at=recorded,
        updated_at=recorded if updated_at == recorded_at else from_micros(updated_at),
        expires_at=None if expires_at is None else from_micros(expires_at),
    )
