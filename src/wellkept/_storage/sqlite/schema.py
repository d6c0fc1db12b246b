"""The SQLite schema, as migrations."""

import sqlite3
from contextlib import closing
from types import NoneType

from wellkept._storage.migrations import Migration

_TYPES = {"TEXT": (str,), "INTEGER": (int,), "REAL": (float, int), "BLOB": (bytes,)}
APPLICATION_ID = int.from_bytes(b"wkpt")

_RECORDS = (
    "CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    """CREATE TABLE audiences (
        tenant TEXT NOT NULL, audience TEXT NOT NULL, epoch TEXT NOT NULL, seq INTEGER NOT NULL,
        tokens INTEGER NOT NULL,
        PRIMARY KEY (tenant, audience)
    ) WITHOUT ROWID""",
    """CREATE TABLE records (
        tenant TEXT NOT NULL, audience TEXT NOT NULL, id TEXT NOT NULL, serial INTEGER NOT NULL,
        kind TEXT NOT NULL, author_tenant TEXT, author TEXT,
        key TEXT, parent TEXT, position INTEGER NOT NULL, state TEXT NOT NULL,
        importance REAL NOT NULL, valid_from INTEGER NOT NULL, valid_to INTEGER,
        recorded_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, expires_at INTEGER,
        searchable INTEGER NOT NULL, labels TEXT NOT NULL,
        text TEXT NOT NULL, hidden_text TEXT NOT NULL, data TEXT NOT NULL
    )""",
    "CREATE UNIQUE INDEX records_by_id ON records (tenant, audience, id)",
    "CREATE INDEX records_by_kind ON records (tenant, audience, kind, serial)",
    """CREATE INDEX records_by_key ON records (tenant, audience, kind, key, valid_from)
        WHERE key IS NOT NULL""",
    """CREATE INDEX records_by_parent ON records (tenant, audience, kind, parent, position, serial)
        WHERE parent IS NOT NULL""",
    """CREATE INDEX records_by_state
        ON records (tenant, audience, kind, parent, state, position, serial) WHERE state <> ''""",
    """CREATE TABLE labels (
        tenant TEXT NOT NULL, audience TEXT NOT NULL, label BLOB NOT NULL, id TEXT NOT NULL,
        PRIMARY KEY (tenant, audience, label, id)
    ) WITHOUT ROWID""",
    "CREATE INDEX labels_by_label ON labels (tenant, label)",
)

_SEARCH_INDEX = (
    """CREATE TABLE entries (
        tenant TEXT NOT NULL, audience TEXT NOT NULL, serial INTEGER NOT NULL, seq INTEGER NOT NULL,
        id TEXT NOT NULL, kind TEXT NOT NULL, parent TEXT, position INTEGER NOT NULL,
        valid_from INTEGER NOT NULL, valid_to INTEGER, expires_at INTEGER, importance REAL NOT NULL,
        terms BLOB NOT NULL, traits BLOB NOT NULL, vectors BLOB
    )""",
    "CREATE UNIQUE INDEX entries_by_serial ON entries (tenant, audience, serial)",
    "CREATE INDEX entries_by_seq ON entries (tenant, audience, seq)",
    "CREATE INDEX entries_pending ON entries (tenant, audience, serial) WHERE vectors IS NULL",
    """CREATE TABLE removals (
        tenant TEXT NOT NULL, audience TEXT NOT NULL, serial INTEGER NOT NULL, seq INTEGER NOT NULL,
        PRIMARY KEY (tenant, audience, serial)
    ) WITHOUT ROWID""",
    "CREATE INDEX removals_by_seq ON removals (tenant, audience, seq)",
)

_JOBS = (
    """CREATE TABLE jobs (
        tenant TEXT NOT NULL, audience TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL,
        id TEXT NOT NULL, payload TEXT NOT NULL, run_at REAL NOT NULL, token TEXT, error TEXT,
        attempts INTEGER NOT NULL DEFAULT 0, again INTEGER NOT NULL DEFAULT 0,
        failed INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (tenant, audience, kind, key)
    )""",
    "CREATE INDEX jobs_due ON jobs (run_at) WHERE failed = 0",
)

_STATEMENTS = (
    "ALTER TABLE entries ADD COLUMN statements BLOB",
    "CREATE INDEX entries_unread ON entries (tenant, audience, serial) WHERE statements IS NULL",
)

_MEDIA = (
    """CREATE TABLE media (
        tenant TEXT NOT NULL, audience TEXT NOT NULL, digest TEXT NOT NULL, content TEXT NOT NULL
    )""",
    "CREATE UNIQUE INDEX media_by_digest ON media (tenant, audience, digest)",
    """CREATE TABLE media_uses (
        tenant TEXT NOT NULL, audience TEXT NOT NULL, digest TEXT NOT NULL, id TEXT NOT NULL,
        PRIMARY KEY (tenant, audience, digest, id)
    ) WITHOUT ROWID""",
)

MIGRATIONS = (
    Migration(1, "records", _RECORDS),
    Migration(1, "search_index", _SEARCH_INDEX),
    Migration(1, "jobs", _JOBS),
    Migration(2, "statements", _STATEMENTS),
    Migration(2, "media", _MEDIA),
)


def column_types() -> dict[str, dict[str, tuple[type, ...]]]:
    """Each table's columns in order, with the types that their values may have."""
    tables: dict[str, dict[str, tuple[type, ...]]] = {}
    with closing(sqlite3.connect(":memory:")) as empty:
        empty.executescript(";".join(sql for step in MIGRATIONS for sql in step.statements))
        for table, column, kind, required in empty.execute(
            'SELECT t.name, c.name, c.type, c."notnull" '
            "FROM sqlite_master AS t, pragma_table_info(t.name) AS c WHERE t.type = 'table'"
        ):
            tables.setdefault(table, {})[column] = _TYPES[kind] + (() if required else (NoneType,))
    return tables
