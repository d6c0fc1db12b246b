"""Copying a whole database, row for row, from any backend to any other."""

import hashlib
import marshal
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from wellkept._storage.connection import Connection, Row, placeholders
from wellkept._storage.contract import Backend
from wellkept._storage.sqlite.schema import column_types
from wellkept.errors import Conflict, NotFound, StorageError

_BATCH = 500

Progress = Callable[[int, int], None]  # the work done, and all that there is


@dataclass
class _Fingerprint:
    """Of a set of rows, whatever their order."""

    rows: int = 0
    digest: int = 0

    def add(self, rows: list[Row]) -> None:
        self.rows += len(rows)
        for row in rows:
            # SQLite does not keep the sign of a zero. Format 2 depends on the values alone.
            values = [value + 0.0 if type(value) is float else value for value in row]
            self.digest += int.from_bytes(hashlib.blake2b(marshal.dumps(values, 2)).digest()[:16])


def copy_database(source: Backend, target: Backend, progress: Progress) -> dict[str, int]:
    """Copy one snapshot of `source` in one transaction, and return the rows of each table.

    All is read back and compared before the commit, so `target` gets everything or nothing.
    """
    layout = column_types()
    with source.read() as old, target.write() as new:
        new.get_meta("embedder")  # from here on there is no other writer
        if any(_count(new.connection, table) for table in layout if table != "meta"):
            raise Conflict("The target already holds memories, and was left untouched.")
        counts = {table: _count(old.connection, table) for table in layout}
        if not any(counts.values()):
            raise NotFound("The source is empty. Check its path or URL.")
        new.connection.run("DELETE FROM meta")
        done, total = 0, 2 * sum(counts.values())

        def read(connection: Connection, table: str, seen: _Fingerprint) -> Iterator[list[Row]]:
            nonlocal done
            select = f"SELECT {', '.join(layout[table])} FROM {table}"
            for rows in connection.batches(select, (), _BATCH):
                seen.add(rows)
                yield rows
                progress(done := done + len(rows), total)

        for table, columns in layout.items():
            sent, stored = _Fingerprint(), _Fingerprint()
            insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({placeholders(columns)})"
            for rows in read(old.connection, table, sent):
                new.connection.run_many(insert, rows)
            for _ in read(new.connection, table, stored):
                continue
            if stored != sent or stored.rows != counts[table]:
                raise StorageError(f"The copy of '{table}' differs from it, so nothing was kept.")
        # A restore may go back in time, so nothing that a process holds of the original is valid.
        new.audiences.renew_epochs()
    return counts


def _count(connection: Connection, table: str) -> int:
    return int(connection.rows(f"SELECT count(*) FROM {table}")[0][0])
