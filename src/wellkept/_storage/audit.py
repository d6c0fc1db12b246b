"""Reading whole audiences row by row, and repairing what derives from their records."""

from collections.abc import Iterable, Iterator

from wellkept._core.records import Audience
from wellkept._storage.connection import Row, Table, audience_from, audience_key
from wellkept._storage.entries import Entry
from wellkept._storage.records import COLUMNS, RecordTable

_BATCH = 1000
_PLACE = "tenant = ? AND audience = ?"
# Always true. On PostgreSQL these admit the indexes that span an audience.
_ALL, _ALL_ENTRIES = f"{_PLACE} AND audience <> ''", f"{_PLACE} AND seq IS NOT NULL"

Label = tuple[str, bytes]  # a record's id, and a label's digest


class AuditTable(Table):
    def audiences(self) -> list[Audience]:
        """Every audience that any row names, whether or not it has a row of its own."""
        tables = ("audiences", "records", "entries", "labels")
        rows = self._db.rows(" UNION ".join(f"SELECT tenant, audience FROM {t}" for t in tables))
        return sorted({audience_from(str(tenant), str(name)) for tenant, name in rows})

    def records(self, audience: Audience) -> Iterator[Row]:
        """Undecoded, so that one that cannot be read hides no other."""
        for row in self._scan(f"SELECT {COLUMNS} FROM records WHERE {_ALL}", audience):
            yield from RecordTable(self._db).with_media([row])

    def entries(self, audience: Audience) -> Iterator[tuple[int, Entry]]:
        """Each with its sequence number."""
        select = f"SELECT seq, {', '.join(Entry._fields)} FROM entries WHERE {_ALL_ENTRIES}"
        return ((row[0], Entry._make(row[1:])) for row in self._scan(select, audience))

    def labels(self, audience: Audience) -> set[Label]:
        return set(self._scan(f"SELECT id, label FROM labels WHERE {_ALL}", audience))

    def drop_entries(self, audience: Audience, serials: Iterable[int]) -> None:
        self._each(f"DELETE FROM entries WHERE {_PLACE} AND serial = ?", audience, zip(serials))

    def drop_labels(self, audience: Audience, labels: Iterable[Label]) -> None:
        self._each(f"DELETE FROM labels WHERE {_PLACE} AND id = ? AND label = ?", audience, labels)

    def add_labels(self, audience: Audience, labels: Iterable[Label]) -> None:
        insert = "INSERT INTO labels (tenant, audience, id, label) VALUES (?, ?, ?, ?)"
        self._each(f"{insert} ON CONFLICT DO NOTHING", audience, labels)

    def try_writing(self) -> None:
        """Raises what a write would for a lack of rights, and changes nothing."""
        self._db.run("UPDATE audiences SET seq = seq WHERE 1 = 0")

    def _scan(self, select: str, audience: Audience) -> Iterator[Row]:
        for rows in self._db.batches(select, audience_key(audience), _BATCH):
            yield from rows

    def _each(self, sql: str, audience: Audience, rows: Iterable[Row]) -> None:
        self._db.run_many(sql, [(*audience_key(audience), *row) for row in rows])
