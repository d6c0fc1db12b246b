"""The state of a PostgreSQL schema, and what can be read of a damaged one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from wellkept._storage.connection import Row, audience_from
from wellkept._storage.contract import AUDIENCE_TABLES
from wellkept._storage.health import JOB_COLUMNS, MEDIA_COLUMNS, HealthWarning, SalvagedData
from wellkept._storage.postgres.backend import PostgresBackend
from wellkept._storage.postgres.schema import MIGRATIONS
from wellkept._storage.records import COLUMNS
from wellkept.errors import DamagedDatabase

_MIRROR_TABLES = ("counts", "rows", "passages")
_PAGES_AT_ONCE = 128


class PostgresHealth:
    migrations = MIGRATIONS

    def __init__(self, backend: PostgresBackend) -> None:
        self._backend = backend

    def describe(self) -> str:
        [(version, schema)] = self._rows(
            "SELECT current_setting('server_version'), current_schema()::text"
        )
        pgvector = "with" if self._backend.has_pgvector else "without"
        return f"The schema '{schema}', on PostgreSQL {version.split()[0]} {pgvector} pgvector"

    def corruption(self) -> list[str]:
        """The server checks each page as it reads it. Indexes are left to `pg_amcheck`."""
        found = []
        for table in sorted(self.present() & {"meta", *AUDIENCE_TABLES}):
            try:
                self._rows(f"SELECT count(ctid) FROM {table} WHERE ctid >= '(0,0)'")
            except DamagedDatabase:
                found.append(f"the table '{table}' has a page that cannot be read")
        return found

    def present(self) -> set[str]:
        ours = "SELECT relname FROM pg_class WHERE relnamespace = "
        schema = "(SELECT oid FROM pg_namespace WHERE nspname = current_schema())"
        return {name for (name,) in self._rows(ours + schema)}

    def broken_mirrors(self, *, drop: bool) -> int:
        mirrors = self._rows("SELECT tenant, audience, name FROM mirrors")
        present, count = self.present(), 0
        for tenant, audience, name in mirrors:
            parts = [f"{name}_{suffix}" for suffix in _MIRROR_TABLES]
            if present.issuperset(parts):
                continue
            count += 1
            if drop:
                with self._backend.write(audience_from(tenant, audience)) as tables:
                    tables.transaction.run("DELETE FROM mirrors WHERE name = ?", [name])
                    for part in filter(present.__contains__, parts):
                        tables.transaction.run(f"DROP TABLE IF EXISTS {part}")
        return count

    def warnings(self) -> list[HealthWarning]:
        unsafe = self._rows(
            "SELECT name FROM pg_settings "
            "WHERE name IN ('fsync', 'full_page_writes') AND setting = 'off'"
        )
        advice = "Switch it on, or a power cut may damage the database."
        return [HealthWarning(f"The server has {name} off.", advice) for (name,) in unsafe]

    def salvage(self) -> SalvagedData:
        found = SalvagedData(
            records=self._readable("records", COLUMNS),
            jobs=[*self._readable("jobs", JOB_COLUMNS)],
            media=[*self._readable("media", MEDIA_COLUMNS)],
            meta=dict(self._readable("meta", "name, value")),
        )
        with suppress(DamagedDatabase):  # then the number is unknown
            found.known = self._rows("SELECT count(*) FROM records")[0][0]  # from an index
        return found

    def _readable(self, table: str, columns: str) -> Iterator[Row]:
        def within(first: int, end: int) -> list[Row]:
            try:
                where = "ctid >= ?::text::tid AND ctid < ?::text::tid"
                bounds = [f"({first},0)", f"({end},0)"]
                return self._rows(f"SELECT {columns} FROM {table} WHERE {where}", bounds)
            except DamagedDatabase:
                if (middle := (first + end) // 2) == first:
                    return []
                return [*within(first, middle), *within(middle, end)]

        size = "coalesce(pg_relation_size(to_regclass(?)), 0)"
        [(pages,)] = self._rows(f"SELECT {size} / current_setting('block_size')::int", [table])
        for first in range(0, pages, _PAGES_AT_ONCE):
            yield from within(first, min(first + _PAGES_AT_ONCE, pages))

    def _rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]:
        with self._backend.read() as tables:
            return tables.transaction.rows(sql, values)
