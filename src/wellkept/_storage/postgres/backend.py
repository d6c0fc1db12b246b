"""Transactions on one schema of a PostgreSQL database, for many threads and machines."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from wellkept._core.records import Audience
from wellkept._core.settings import Settings
from wellkept._storage.contract import LONGEST_WAIT
from wellkept._storage.migrations import migrate, missing
from wellkept._storage.postgres import failures
from wellkept._storage.postgres.address import parse
from wellkept._storage.postgres.locks import lock_audiences, lock_database
from wellkept._storage.postgres.mirrors import has_pgvector
from wellkept._storage.postgres.pool import Pool
from wellkept._storage.postgres.schema import MARKER, MIGRATIONS
from wellkept._storage.postgres.tables import PostgresTables
from wellkept._storage.postgres.transaction import Transaction
from wellkept._storage.postgres.waiting import LockWaits
from wellkept.errors import IncompatibleDatabase, InvalidInput, NotFound

_OLDEST_SERVER = 15
# A stricter choice of the server's, such as waiting for a replica, is kept.
_DURABLE = "coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on')"


class PostgresBackend:
    def __init__(self, url: str, settings: Settings, *, existing: bool = False) -> None:
        """With `existing`, no schema is created."""
        if settings.pool_size < 1:
            raise InvalidInput("pool_size must be 1 or more.")
        self._address = parse(url)
        self._schema = self._address.schema
        timeout = min(settings.lock_timeout, LONGEST_WAIT)
        server_settings = {
            "search_path": f"'\"{self._schema}\"'",
            "lock_timeout": f"'{max(1, round(timeout * 1000))}'",  # 0 would wait for ever
            "synchronous_commit": _DURABLE if settings.durable else "'off'",
            # Each query has an index made for it, and a plan made for small tables is kept.
            "enable_seqscan": "'off'",
            "plan_cache_mode": "'force_generic_plan'",
            "jit": "'off'",
        }
        self._mirror_above = settings.pgvector_above
        self._open = threading.local()
        self._pool = Pool(self._address, server_settings, settings.pool_size, timeout)
        self._lock_waits = LockWaits(self._pool, settings.pool_size, timeout)
        try:
            self._migrate(existing)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def read(self) -> Iterator[PostgresTables]:
        if tables := getattr(self._open, "tables", None):
            yield tables
        else:
            with self._tables(Transaction(self._pool, writes=False)) as tables:
                yield tables

    @contextmanager
    def write(self, *audiences: Audience, wait: float | None = None) -> Iterator[PostgresTables]:
        """With no audience it locks only the rows that it changes, as suits the job queue.

        But what `meta` says holds for all audiences, so from its first use of `meta` on,
        such a transaction is the only writer.
        """
        if getattr(self._open, "tables", None):
            raise RuntimeError("A write cannot start inside another transaction.")
        if audiences:
            locks = lock_audiences(self._schema, audiences)
            with self._lock_waits.holding(locks, wait) as locked, self._tables(locked) as tables:
                yield tables
        else:
            with self._tables(Transaction(self._pool, writes=True)) as tables:
                tables.meta_locks = lock_database(self._schema)
                yield tables

    def ask_for_missing_mirrors(self) -> None:
        """For audiences that grew large elsewhere, or before pgvector was there."""
        with self.read() as tables:
            lacking = tables.mirrors.missing(self._mirror_above)
            large = [a for a in lacking if tables.mirrors.has_more_entries(a, self._mirror_above)]
        with suppress(failures.ReadOnly):  # it can still be searched, by loading them
            for audience in large:
                with self.write(audience) as tables:
                    if tables.audiences.heads([audience]):
                        tables.mirrors.ask_for(audience)

    def scrub(self) -> None:
        """Rewriting a table would stop every worker, so that is left to the administrator."""

    def size_bytes(self) -> int:
        with closing(Transaction(self._pool, writes=False)) as transaction:
            [(size,)] = transaction.rows(
                "SELECT sum(pg_total_relation_size(oid)) FROM pg_class "
                "WHERE relnamespace = ?::regnamespace AND relkind = 'r'",
                [f'"{self._schema}"'],
            )
        return int(size)

    def close(self) -> None:
        self._pool.close()

    @contextmanager
    def _tables(self, transaction: Transaction) -> Iterator[PostgresTables]:
        above = self._mirror_above if self.has_pgvector else None
        tables = PostgresTables(transaction, self._schema, above)
        self._open.tables = tables
        try:
            yield tables
            tables.transaction.commit()
        finally:
            self._open.tables = None
            tables.transaction.close()

    def _migrate(self, existing: bool) -> None:
        with closing(Transaction(self._pool, writes=False)) as transaction:
            self._check_server(transaction)
            self.has_pgvector = has_pgvector(transaction)
            if self._is_current(transaction):
                return
            if existing and not self._table_names(transaction):
                raise NotFound(
                    f"The schema '{self._schema}' of {self._address} is empty. Check the URL."
                )
        with closing(Transaction(self._pool, writes=True)) as transaction:
            transaction.last_rows(lock_database(self._schema))
            if self._is_current(transaction):
                return
            # Even IF NOT EXISTS needs a right that the owner of a ready-made schema may lack.
            if not transaction.rows("SELECT 1 FROM pg_namespace WHERE nspname = ?", [self._schema]):
                transaction.run(f'CREATE SCHEMA "{self._schema}"')
            migrate(transaction, MIGRATIONS, str(self._address))
            transaction.commit()

    def _check_server(self, transaction: Transaction) -> None:
        [(version, encoding)] = transaction.rows(
            "SELECT current_setting('server_version_num'), current_setting('server_encoding')"
        )
        if int(version) // 10_000 < _OLDEST_SERVER or encoding not in ("UTF8", "SQL_ASCII"):
            raise IncompatibleDatabase(
                f"{self._address} is version {int(version) // 10_000} with the encoding "
                f"{encoding}. Use version {_OLDEST_SERVER} or later, and ENCODING 'UTF8'."
            )

    def _table_names(self, transaction: Transaction) -> list[str]:
        rows = transaction.rows(
            "SELECT relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace "
            "WHERE nspname = ? AND relkind IN ('r', 'p', 'v', 'm', 'f')",
            [self._schema],
        )
        return [name for (name,) in rows]

    def _is_current(self, transaction: Transaction) -> bool:
        """Whether every migration is applied. Raises if the schema is not ours to change."""
        tables = self._table_names(transaction)
        if not tables:
            return False
        if MARKER not in tables:
            raise IncompatibleDatabase(
                f"The schema '{self._schema}' of {self._address} holds tables that are not "
                "wellkept's, and was left untouched. Choose another with ?schema=NAME in the URL."
            )
        return not missing(transaction, MIGRATIONS, str(self._address))
