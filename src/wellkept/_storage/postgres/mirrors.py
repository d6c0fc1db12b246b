"""Which audiences have a mirror, and how one is put in place."""

import time

from wellkept._core.records import Audience, new_id
from wellkept._storage.audiences import AudienceTable, Head
from wellkept._storage.connection import audience_from, audience_key
from wellkept._storage.entries import Entry
from wellkept._storage.jobs import JobTable
from wellkept._storage.postgres.locks import lock_audiences, lock_database, lock_mirror
from wellkept._storage.postgres.mirror import Mirror
from wellkept._storage.postgres.transaction import Transaction
from wellkept.errors import StorageError

JOB = "index"

_EXTENSION = "(SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector')"


def has_pgvector(transaction: Transaction) -> bool:
    """Whether version 0.8 or later is in the database, or this role may put it there."""
    rows = transaction.rows(
        "SELECT coalesce(installed_version, default_version) FROM pg_available_extensions "
        "WHERE name = 'vector' "
        "AND (installed_version IS NOT NULL OR current_setting('is_superuser') = 'on')"
    )
    return any([int(part) for part in version.split(".")[:2]] >= [0, 8] for (version,) in rows)


class MirrorTable:
    def __init__(self, transaction: Transaction, schema: str) -> None:
        self._db = transaction
        self._schema = schema
        self._found: dict[Audience, Mirror | None] = {}

    def get(self, audience: Audience) -> Mirror | None:
        if audience not in self._found:
            rows = self._db.rows(
                f"SELECT name, epoch, seq, dimensions, {_EXTENSION}, records, messages, length "
                "FROM mirrors WHERE tenant = ? AND audience = ?",
                audience_key(audience),
            )
            self._found[audience] = Mirror(self._db, audience, *rows[0]) if rows else None
        return self._found[audience]

    def missing(self, above: int) -> list[Audience]:
        """The audiences that may be large, and have neither a mirror nor a job to make one."""
        same = "short_tenant = large.short_tenant AND short_audience = large.short_audience"
        rows = self._db.rows(
            "SELECT tenant, audience FROM audiences AS large WHERE seq > ? "
            f"AND NOT EXISTS (SELECT FROM mirrors WHERE {same} AND epoch = large.epoch) "
            f"AND NOT EXISTS (SELECT FROM jobs WHERE {same} AND kind = ?)",
            (above, JOB),
        )
        return [audience_from(*row) for row in rows]

    def ask_for(self, audience: Audience) -> None:
        JobTable(self._db).enqueue(audience, JOB, "", {}, time.time())

    def has_more_entries(self, audience: Audience, than: int) -> bool:
        sql = "SELECT 1 FROM entries WHERE tenant = ? AND audience = ? AND seq > 0 OFFSET ? LIMIT 1"
        return bool(self._db.rows(sql, (*audience_key(audience), than)))

    def next_changes(self, mirror: Mirror, limit: int) -> list[tuple[int, Entry]]:
        """The entries that it lacks, oldest first, each with its sequence number."""
        rows = self._db.rows(
            f"SELECT seq, {', '.join(Entry._fields)} FROM entries "
            "WHERE tenant = ? AND audience = ? AND seq > ? ORDER BY seq LIMIT ?",
            (*audience_key(mirror.audience), mirror.seq, limit),
        )
        return [(row[0], Entry._make(row[1:])) for row in rows]

    def install_pgvector(self) -> None:
        if self._db.rows(f"SELECT {_EXTENSION}") == [(None,)]:
            self._db.last_rows(lock_database(""))  # no schema has this name; they all share it
            self._db.run("CREATE EXTENSION IF NOT EXISTS vector SCHEMA public")

    def start(self, audience: Audience, head: Head, dimensions: int) -> Mirror:
        """Begin a mirror that nobody else sees, so that writers go on while it is built."""
        self._db.last_rows(lock_mirror(self._schema, audience))
        [(extension, may_use, role)] = self._db.rows(
            f"SELECT {_EXTENSION}, has_schema_privilege(extnamespace, 'USAGE'), "
            "quote_ident(current_user) FROM pg_extension WHERE extname = 'vector'"
        )
        if not may_use:
            raise StorageError(
                "This role may not use the schema that holds pgvector. "
                f"As its owner, run: GRANT USAGE ON SCHEMA {extension} TO {role}"
            )
        mirror = Mirror(self._db, audience, f"mirror_{new_id()}", *head, dimensions, extension)
        mirror.create()
        return mirror

    def finish(self, mirror: Mirror) -> None:
        """Put it in place of the old one, without what was removed or erased meanwhile."""
        audience = mirror.audience
        self._db.last_rows(lock_audiences(self._schema, [audience]))
        head = AudienceTable(self._db).heads([audience]).get(audience)
        if old := self.get(audience):
            old.drop()
        if head is None or head.epoch != mirror.epoch:
            mirror.drop()
            return
        since = "WHERE tenant = ? AND audience = ? AND seq > ?"
        stale = self._db.rows(
            f"SELECT serial FROM removals {since} UNION SELECT serial FROM entries {since}",
            (*audience_key(audience), mirror.seq) * 2,
        )
        mirror.remove(serial for (serial,) in stale)
        mirror.save()
