"""What a backend offers: transactions over the tables, whose SQL all backends share."""

from contextlib import AbstractContextManager
from typing import Protocol

from wellkept._core.records import Audience, new_id
from wellkept._storage.audiences import AudienceTable
from wellkept._storage.connection import Connection, audience_key
from wellkept._storage.entries import EntryTable
from wellkept._storage.jobs import JobTable
from wellkept._storage.records import RecordTable
from wellkept._storage.statements import StatementColumn
from wellkept.errors import StorageError

# Every table with rows that belong to an audience. Erasing goes through this list.
AUDIENCE_TABLES = (
    *("records", "labels", "media", "media_uses"),
    *("entries", "removals", "jobs", "audiences"),
)

_LAST_ERASE = "last_erase"
CLOSED = "This Memory is closed. Open a new one."
LONGEST_WAIT = 2_000_000  # seconds; both databases, and Windows, count milliseconds in 32 bits


class Locked(StorageError):
    """Another writer held a lock for longer than this one could wait."""


def retention_row(tenant: str | None) -> str:
    """The name in `meta` of a tenant's rules of retention, or of those for every tenant."""
    return f"retention:{tenant or ''}"


class Tables:
    """The database as one transaction sees it."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.audiences = AudienceTable(connection)
        self.records = RecordTable(connection)
        self.entries = EntryTable(connection)
        self.statements = StatementColumn(connection)
        self.jobs = JobTable(connection)

    def get_meta(self, name: str) -> str | None:
        rows = self.connection.rows("SELECT value FROM meta WHERE name = ?", (name,))
        return rows[0][0] if rows else None

    def set_meta(self, name: str, value: str) -> None:
        self.connection.run(
            "INSERT INTO meta (name, value) VALUES (?, ?) "
            "ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            (name, value),
        )

    def meta_names(self, prefix: str) -> list[str]:
        names = (name for (name,) in self.connection.rows("SELECT name FROM meta", ()))
        return sorted(name for name in names if name.startswith(prefix))

    def delete_meta(self, name: str) -> None:
        self.connection.run("DELETE FROM meta WHERE name = ?", (name,))

    def last_erase(self) -> str | None:
        """Changes with every erase, and says nothing else about it."""
        return self.get_meta(_LAST_ERASE)

    def note_erase(self) -> None:
        self.set_meta(_LAST_ERASE, new_id())

    def invalidate_caches(self, audience: Audience) -> None:
        """Make every process load the audience afresh. Catching up would leave dead rows."""
        self.audiences.renew_epoch(audience)

    def drop_audience(self, audience: Audience) -> None:
        for table in AUDIENCE_TABLES:
            sql = f"DELETE FROM {table} WHERE tenant = ? AND audience = ?"
            self.records.left_traces |= self.connection.run(sql, audience_key(audience)) > 0


class Backend(Protocol):
    """Thread-safe and fork-safe. Drivers' errors come out as `StorageError`."""

    def read(self) -> AbstractContextManager[Tables]:
        """Open one consistent snapshot, or join the transaction that this thread has open."""

    def write(
        self, *audiences: Audience, wait: float | None = None
    ) -> AbstractContextManager[Tables]:
        """Open a transaction that no other writer of these audiences overlaps.

        It commits durably when the block ends, and changes nothing if the block raises.
        It cannot start inside another transaction. Where audiences have locks of their own, it
        raises `Locked` after `wait` seconds, or else after `lock_timeout`.
        """

    def scrub(self) -> None:
        """Remove the traces of deleted rows from the files, as far as the database can.

        It costs little if nothing was deleted since the last time.
        """

    def size_bytes(self) -> int: ...

    def close(self) -> None: ...
