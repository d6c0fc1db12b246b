"""The search index on disk: one entry for each searchable record.

Every change in an audience takes the next number of that audience's sequence, under its lock.
So numbers commit in order, and a working set catches up by asking for those above its own.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellkept._core.clock import to_micros
from wellkept._core.records import Audience, Record
from wellkept._storage.connection import Table, audience_from, audience_key, placeholders

_BATCH = 4096


class Analysis(NamedTuple):
    """What the ranker keeps of a record's text. Storage does not look inside."""

    terms: bytes
    traits: bytes


class Entry(NamedTuple):
    serial: int
    id: str
    kind: str
    parent: str | None
    position: int
    valid_from: int  # microseconds, as are the next two
    valid_to: int | None
    expires_at: int | None
    importance: float
    terms: bytes
    traits: bytes
    vectors: bytes | None  # None until embedded


class Pending(NamedTuple):
    """An entry without vectors, as it stood at one sequence number."""

    audience: Audience
    serial: int
    id: str
    seq: int


_COLUMNS = ", ".join(Entry._fields)
_AT_PLACE = "tenant = ? AND audience = ? AND serial = ?"


class EntryTable(Table):
    def changed(self, audience: Audience, after: int) -> Iterator[Sequence[Entry]]:
        """Yield batches of the entries written after a sequence number, in no fixed order."""
        for rows in self._db.batches(
            f"SELECT {_COLUMNS} FROM entries WHERE tenant = ? AND audience = ? AND seq > ?",
            (*audience_key(audience), after),
            _BATCH,
        ):
            yield list(map(Entry._make, rows))

    def removed(self, audience: Audience, after: int) -> list[int]:
        """Return the serials that left the index after a sequence number."""
        rows = self._db.rows(
            "SELECT serial FROM removals WHERE tenant = ? AND audience = ? AND seq > ?",
            (*audience_key(audience), after),
        )
        return [serial for (serial,) in rows]

    def pending(self, limit: int, audience: Audience | None = None) -> list[Pending]:
        """Those of one audience come newest first."""
        where = "AND tenant = ? AND audience = ? ORDER BY serial DESC" if audience else ""
        rows = self._db.rows(
            "SELECT tenant, audience, serial, id, seq FROM entries "
            f"WHERE vectors IS NULL {where} LIMIT ?",
            (*(audience_key(audience) if audience else ()), limit),
        )
        return [Pending(audience_from(tenant, name), *rest) for tenant, name, *rest in rows]

    def pending_by_audience(self) -> dict[Audience, int]:
        return self._count_by_audience("entries WHERE vectors IS NULL")

    def count_pending(self) -> int:
        return int(self._db.rows("SELECT count(*) FROM entries WHERE vectors IS NULL")[0][0])

    def put(self, record: Record, seq: int, analysis: Analysis) -> None:
        """Index a new or rewritten record. Its vectors are then pending."""
        place = _place(record)
        if record.serial != seq:
            self._delete("entries", place)
            self._delete("removals", place)
        values = (*place, seq, record.id, record.kind, *mutable_fields(record), *analysis)
        self._db.run(
            "INSERT INTO entries (tenant, audience, serial, seq, id, kind, parent, position, "
            "valid_from, valid_to, expires_at, importance, terms, traits) "
            f"VALUES ({placeholders(values)})",
            values,
        )

    def reanalyze(self, record: Record, seq: int, analysis: Analysis) -> None:
        """Replace the analysis of a record whose text is unchanged, and so keep its vectors."""
        if not self._db.run(
            f"UPDATE entries SET seq = ?, terms = ?, traits = ? WHERE {_AT_PLACE}",
            (seq, *analysis, *_place(record)),
        ):
            self.put(record, seq, analysis)

    def refresh(self, record: Record, seq: int) -> None:
        """Follow a change that left the record's analysis and vectors as they were."""
        self._db.run(
            "UPDATE entries SET seq = ?, parent = ?, position = ?, valid_from = ?, valid_to = ?, "
            f"expires_at = ?, importance = ? WHERE {_AT_PLACE}",
            (seq, *mutable_fields(record), *_place(record)),
        )

    def remove(self, record: Record, seq: int) -> None:
        place = _place(record)
        if self._delete("entries", place):
            self._db.run(
                "INSERT INTO removals (tenant, audience, serial, seq) VALUES (?, ?, ?, ?)",
                (*place, seq),
            )

    def set_vectors(self, entry: Pending, vectors: bytes, seq: int) -> bool:
        """Store vectors, unless the entry changed or went while they were computed.

        Its statements are then read again, as they may have been read by their wording alone.
        """
        return bool(
            self._db.run(
                "UPDATE entries SET vectors = ?, statements = NULL, seq = ? "
                f"WHERE {_AT_PLACE} AND id = ? AND seq = ?",
                (vectors, seq, *_place(entry), entry.id, entry.seq),
            )
        )

    def clear_vectors(self) -> None:
        """Make every entry pending. The caller also renews the audiences' epochs."""
        self._db.run("UPDATE entries SET vectors = NULL WHERE vectors IS NOT NULL")

    def _delete(self, table: str, place: tuple[str, str, int]) -> int:
        return self._db.run(f"DELETE FROM {table} WHERE {_AT_PLACE}", place)


def _place(record: Record | Pending) -> tuple[str, str, int]:
    return (*audience_key(record.audience), record.serial)


def mutable_fields(record: Record) -> tuple[object, ...]:
    return (
        record.parent,
        record.position,
        to_micros(record.valid_from),
        record.valid_to and to_micros(record.valid_to),
        record.expires_at and to_micros(record.expires_at),
        record.importance,
    )
