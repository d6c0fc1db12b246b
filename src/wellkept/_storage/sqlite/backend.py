"""Transactions on one SQLite file, for many threads and processes."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from wellkept._core.forks import ForkAware
from wellkept._core.records import Audience, new_id
from wellkept._storage.connection import Row
from wellkept._storage.contract import LONGEST_WAIT, Tables
from wellkept._storage.migrations import FORMAT_VERSION, migrate, missing
from wellkept._storage.sqlite import file
from wellkept._storage.sqlite.failures import BUSY_ADVICE, code, translated
from wellkept._storage.sqlite.pool import Pool
from wellkept._storage.sqlite.schema import APPLICATION_ID, MIGRATIONS
from wellkept._storage.sqlite.version import require_recent_sqlite
from wellkept.errors import StorageError

_READERS_WAIT = 0.25  # seconds
_CACHE_KIB = 8192  # of pages, for each connection
_KEPT_LOG_BYTES = 16 * 2**20  # four times what it holds between two checkpoints
_UNSCRUBBED = "unscrubbed"  # in `meta`, from a deletion until the next rewrite of the file


class SqliteConnection:
    skip_locked = ""  # there is one writer at a time

    def __init__(self, raw: sqlite3.Connection) -> None:
        self._raw = raw

    def from_where(self, table: str, index: str | None) -> str:
        return f"FROM {table} INDEXED BY {index} WHERE" if index else f"FROM {table} WHERE"

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        return self._raw.execute(sql, values).fetchall()

    def batches(self, sql: str, values: Sequence[object], size: int) -> Iterator[list[Row]]:
        cursor = self._raw.execute(sql, values)
        while rows := cursor.fetchmany(size):
            yield rows

    def run(self, sql: str, values: Sequence[object] = ()) -> int:
        return self._raw.execute(sql, values).rowcount

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._raw.executemany(sql, rows)


class SqliteBackend(ForkAware):
    def __init__(
        self,
        path: str | Path,
        *,
        durable: bool = True,
        lock_timeout: float = 60,
        existing: bool = False,
    ) -> None:
        """With `existing`, no database is created, and one of today's format is not changed."""
        require_recent_sqlite()
        in_memory = path == ":memory:"
        self._where = str(path if in_memory else Path(path).resolve())
        self._durable = durable
        self._timeout = min(lock_timeout, LONGEST_WAIT)
        self._open = threading.local()
        # Threads queue here, because SQLite's own waiting is polling and can starve a writer.
        self._writing = threading.Lock()
        self._pool = Pool(self._connect, single=in_memory)
        self.watch_forks()
        try:
            with translated(self._where):
                if not in_memory:
                    if not existing:
                        file.create(Path(self._where))
                    file.check(Path(self._where), self._timeout, may_be_empty=not existing)
                if not existing:
                    self._switch_to_wal()
                self._migrate()
        except BaseException:
            self.close()
            raise

    def read(self) -> AbstractContextManager[Tables]:
        tables = getattr(self._open, "tables", None)
        return nullcontext(tables) if tables else self._transaction("BEGIN")

    @contextmanager
    def write(self, *audiences: Audience, wait: float | None = None) -> Iterator[Tables]:
        with self._write_lock(), self._transaction("BEGIN IMMEDIATE") as tables:
            yield tables
            if tables.records.left_traces:
                tables.set_meta(_UNSCRUBBED, new_id())

    def scrub(self) -> None:
        try:
            self._rewrite_if_needed()
        except StorageError as error:
            raise type(error)(
                f"The records are deleted, but traces may remain in the file. {error} "
                "Erase again afterwards."
            ) from error
        deadline = time.monotonic() + self._timeout
        while not self._empty_log():
            if time.monotonic() > deadline:
                raise StorageError(
                    "The records are deleted, but a long reader keeps them in the log of "
                    f"{self._where}. Erase again once it has finished."
                )
            time.sleep(min(_READERS_WAIT, self._timeout))

    def size_bytes(self) -> int:
        with self._borrowed() as raw:
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return int(raw.execute(size).fetchone()[0])

    def close(self) -> None:
        self._pool.close()

    def after_fork_in_child(self) -> None:
        self._writing = threading.Lock()

    def _connect(self) -> sqlite3.Connection:
        raw = sqlite3.connect(
            self._where,
            timeout=self._timeout,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=256,
        )
        raw.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
        raw.execute(f"PRAGMA fullfsync = {int(self._durable)}")  # macOS's fsync skips the disk
        raw.execute(f"PRAGMA journal_size_limit = {_KEPT_LOG_BYTES}")
        raw.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        raw.execute("PRAGMA secure_delete = ON")
        raw.execute("PRAGMA cell_size_check = ON")  # a damaged page is refused before it spreads
        return raw

    def _rewrite_if_needed(self) -> None:
        # `secure_delete` alone leaves copies in the unused parts of pages that were rebalanced.
        with self._write_lock(), self._borrowed() as raw:
            if mark := Tables(SqliteConnection(raw)).get_meta(_UNSCRUBBED):
                raw.execute("VACUUM")
                # If another process has deleted something since, the mark is a new one, and stays.
                raw.execute("DELETE FROM meta WHERE name = ? AND value = ?", (_UNSCRUBBED, mark))

    def _empty_log(self) -> bool:
        """It keeps writers out while it waits for readers, such as a backup, so it waits little."""
        with self._write_lock(), self._borrowed() as raw:
            raw.execute(f"PRAGMA busy_timeout = {int(min(_READERS_WAIT, self._timeout) * 1000)}")
            try:
                return not raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                raw.execute(f"PRAGMA busy_timeout = {int(self._timeout * 1000)}")

    def _migrate(self) -> None:
        with self._borrowed() as raw:
            is_ours = raw.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION
            if is_ours and not missing(SqliteConnection(raw), MIGRATIONS, self._where):
                return
        with self._transaction("BEGIN IMMEDIATE") as tables:
            [(version,)] = tables.connection.rows("PRAGMA user_version")
            migrate(tables.connection, MIGRATIONS, self._where)
            if 0 < version < FORMAT_VERSION:  # format 1 kept no account of its deletions
                tables.set_meta(_UNSCRUBBED, new_id())
            tables.connection.run(f"PRAGMA application_id = {APPLICATION_ID}")
            tables.connection.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _switch_to_wal(self) -> None:
        # This pragma ignores the busy timeout when processes start together.
        deadline = time.monotonic() + self._timeout
        with self._borrowed() as raw:
            while True:
                try:
                    raw.execute("PRAGMA journal_mode = WAL")
                    return
                except sqlite3.OperationalError as error:
                    if code(error) == sqlite3.SQLITE_READONLY:
                        return  # a backup that cannot be written can still be read
                    if code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        if getattr(self._open, "tables", None):
            raise RuntimeError("A write cannot start inside another transaction.")
        turn = self._writing
        if not turn.acquire(timeout=self._timeout):
            raise StorageError(f"{self._where} is locked. {BUSY_ADVICE}")
        try:
            yield
        finally:
            turn.release()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Tables]:
        with self._borrowed() as raw:
            try:
                raw.execute(begin)
                self._open.tables = tables = Tables(SqliteConnection(raw))
                yield tables
                raw.execute("COMMIT")
            finally:
                self._open.tables = None
                raw.rollback()  # it does nothing after a commit

    @contextmanager
    def _borrowed(self) -> Iterator[sqlite3.Connection]:
        with translated(self._where):
            raw = self._pool.borrow()
            try:
                yield raw
            finally:
                self._pool.give_back(raw)
