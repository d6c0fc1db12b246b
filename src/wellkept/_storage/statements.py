"""The `statements` column of the search index: what was read from each entry's sentences.

It is NULL until the entry is read, and empty for one that holds none of the user's words.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellkept._core.records import Audience
from wellkept._storage.connection import Table, audience_from, audience_key, placeholders
from wellkept._storage.entries import Pending

_BATCH = 2048


class StatementEntry(NamedTuple):
    """The columns of an entry that its statements need."""

    serial: int
    id: str
    kind: str
    parent: str | None
    valid_from: int
    valid_to: int | None
    expires_at: int | None
    traits: bytes
    statements: bytes | None


class Unread(NamedTuple):
    place: Pending
    entry: StatementEntry
    vectors: bytes | None


_COLUMNS = ", ".join(StatementEntry._fields)


class StatementColumn(Table):
    def changed(self, audience: Audience, after: int) -> Iterator[Sequence[StatementEntry]]:
        """Yield batches of the entries written after a sequence number, in no fixed order."""
        for rows in self._db.batches(
            f"SELECT {_COLUMNS} FROM entries WHERE tenant = ? AND audience = ? AND seq > ?",
            (*audience_key(audience), after),
            _BATCH,
        ):
            yield list(map(StatementEntry._make, rows))

    def unread(self, limit: int, audience: Audience | None = None) -> list[Unread]:
        """Those of one audience come oldest first."""
        where = "AND tenant = ? AND audience = ? ORDER BY serial" if audience else ""
        rows = self._db.rows(
            f"SELECT tenant, audience, seq, vectors, {_COLUMNS} FROM entries "
            f"WHERE statements IS NULL {where} LIMIT ?",
            (*(audience_key(audience) if audience else ()), limit),
        )
        found = []
        for tenant, name, seq, vectors, *columns in rows:
            entry = StatementEntry._make(columns)
            place = Pending(audience_from(tenant, name), entry.serial, entry.id, seq)
            found.append(Unread(place, entry, vectors))
        return found

    def unread_by_audience(self) -> dict[Audience, int]:
        return self._count_by_audience("entries WHERE statements IS NULL")

    def count_unread(self) -> int:
        return int(self._db.rows("SELECT count(*) FROM entries WHERE statements IS NULL")[0][0])

    def store(self, place: Pending, statements: bytes, seq: int) -> None:
        """Does nothing if the entry changed or went while it was read."""
        self._db.run(
            "UPDATE entries SET statements = ?, seq = ? "
            "WHERE tenant = ? AND audience = ? AND serial = ? AND id = ? AND seq = ?",
            (statements, seq, *audience_key(place.audience), place.serial, place.id, place.seq),
        )

    def vectors(self, audience: Audience, serials: Sequence[int]) -> dict[int, bytes]:
        """The passage vectors of those of these entries that have them, by serial."""
        rows = self._db.rows(
            "SELECT serial, vectors FROM entries WHERE tenant = ? AND audience = ? "
            f"AND serial IN ({placeholders(serials)})",
            (*audience_key(audience), *serials),
        )
        return {serial: blob for serial, blob in rows if blob}
