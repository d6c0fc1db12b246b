"""The PostgreSQL schema, as migrations. It has SQLite's columns, and `dialect.py`'s short ones.

A primary key has the audience last, and an index that spans an audience is partial. That leaves
the planner one good index for each query, whatever it believes about an audience's size.
"""

from wellkept._storage.migrations import Migration
from wellkept._storage.postgres.dialect import WHOLE_AUDIENCE, short_column

MARKER = "made_by_wellkept"  # an empty table that tells our schema from another program's

_PLACE = "short_tenant, short_audience"


def table(
    name: str, columns: str, key: str, *, shortened: str = "tenant audience"
) -> tuple[str, ...]:
    """The statements that create a table whose text sorts by bytes, as SQLite's does."""
    definitions = [" ".join(column.split()) for column in columns.split(",")]
    # The planner's statistics would keep samples of names and content after an erase.
    private = [sql.split()[0] for sql in definitions if " TEXT" in sql or " BYTEA" in sql]
    private += [f"short_{column}" for column in shortened.split()]
    definitions = [sql.replace(" TEXT", ' TEXT COLLATE "C"') for sql in definitions]
    definitions += [*map(short_column, shortened.split()), f"PRIMARY KEY ({key})"]
    return (
        f"CREATE TABLE {name} ({', '.join(definitions)})",
        f"ALTER TABLE {name} {', '.join(f'ALTER {column} SET STATISTICS 0' for column in private)}",
    )


_RECORDS = (
    f"CREATE TABLE {MARKER} ()",
    *table("meta", "name TEXT, value TEXT NOT NULL", "name", shortened=""),
    *table(
        "audiences",
        """tenant TEXT NOT NULL, audience TEXT NOT NULL, epoch TEXT NOT NULL, seq BIGINT NOT NULL,
        tokens BIGINT NOT NULL""",
        _PLACE,
    ),
    *table(
        "records",
        """tenant TEXT NOT NULL, audience TEXT NOT NULL, id TEXT NOT NULL, serial BIGINT NOT NULL,
        kind TEXT NOT NULL, author_tenant TEXT, author TEXT,
        key TEXT, parent TEXT, position BIGINT NOT NULL, state TEXT NOT NULL,
        importance FLOAT8 NOT NULL, valid_from BIGINT NOT NULL, valid_to BIGINT,
        recorded_at BIGINT NOT NULL, updated_at BIGINT NOT NULL, expires_at BIGINT,
        searchable INTEGER NOT NULL, labels TEXT NOT NULL,
        text TEXT NOT NULL, hidden_text TEXT NOT NULL, data TEXT NOT NULL""",
        "short_tenant, id, short_audience",
        shortened="tenant audience key parent",
    ),
    f"CREATE INDEX records_by_kind ON records ({_PLACE}, kind, serial) WHERE {WHOLE_AUDIENCE}",
    f"""CREATE INDEX records_by_key ON records ({_PLACE}, kind, short_key, valid_from)
        WHERE short_key IS NOT NULL""",
    f"""CREATE INDEX records_by_parent ON records ({_PLACE}, kind, short_parent, position, serial)
        WHERE short_parent IS NOT NULL""",
    f"""CREATE INDEX records_by_state
        ON records ({_PLACE}, kind, short_parent, state, position, serial) WHERE state <> ''""",
    *table(
        "labels",
        "tenant TEXT NOT NULL, audience TEXT NOT NULL, label BYTEA NOT NULL, id TEXT NOT NULL",
        "short_tenant, label, short_audience, id",
    ),
    f"CREATE INDEX labels_by_audience ON labels ({_PLACE}) WHERE {WHOLE_AUDIENCE}",
)

_SEARCH_INDEX = (
    *table(
        "entries",
        """tenant TEXT NOT NULL, audience TEXT NOT NULL, serial BIGINT NOT NULL,
        seq BIGINT NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL, parent TEXT,
        position BIGINT NOT NULL, valid_from BIGINT NOT NULL, valid_to BIGINT, expires_at BIGINT,
        importance FLOAT8 NOT NULL, terms BYTEA NOT NULL, traits BYTEA NOT NULL, vectors BYTEA""",
        "short_tenant, serial, short_audience",
    ),
    f"CREATE INDEX entries_by_seq ON entries ({_PLACE}, seq) WHERE seq IS NOT NULL",
    f"CREATE INDEX entries_pending ON entries ({_PLACE}, serial) WHERE vectors IS NULL",
    *table(
        "removals",
        "tenant TEXT NOT NULL, audience TEXT NOT NULL, serial BIGINT NOT NULL, seq BIGINT NOT NULL",
        "short_tenant, serial, short_audience",
    ),
    f"CREATE INDEX removals_by_seq ON removals ({_PLACE}, seq) WHERE seq IS NOT NULL",
)

_JOBS = (
    *table(
        "jobs",
        """tenant TEXT NOT NULL, audience TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL,
        id TEXT NOT NULL, payload TEXT NOT NULL, run_at FLOAT8 NOT NULL, token TEXT, error TEXT,
        attempts INTEGER NOT NULL DEFAULT 0, again INTEGER NOT NULL DEFAULT 0,
        failed INTEGER NOT NULL DEFAULT 0""",
        f"{_PLACE}, kind, short_key",
        shortened="tenant audience key",
    ),
    "CREATE INDEX jobs_due ON jobs (run_at) WHERE failed = 0",
)

# The list of `mirror.py`'s tables. They are derived from the entries, and are not copied.
_MIRRORS = table(
    "mirrors",
    """tenant TEXT NOT NULL, audience TEXT NOT NULL, name TEXT NOT NULL, epoch TEXT NOT NULL,
    seq BIGINT NOT NULL, dimensions INTEGER NOT NULL,
    records BIGINT NOT NULL, messages BIGINT NOT NULL, length BIGINT NOT NULL""",
    _PLACE,
)

_STATEMENTS = (
    "ALTER TABLE entries ADD COLUMN statements BYTEA",
    "ALTER TABLE entries ALTER statements SET STATISTICS 0",
    f"CREATE INDEX entries_unread ON entries ({_PLACE}, serial) WHERE statements IS NULL",
)

_MEDIA = (
    *table(
        "media",
        "tenant TEXT NOT NULL, audience TEXT NOT NULL, digest TEXT NOT NULL, content TEXT NOT NULL",
        f"{_PLACE}, digest",
    ),
    *table(
        "media_uses",
        "tenant TEXT NOT NULL, audience TEXT NOT NULL, digest TEXT NOT NULL, id TEXT NOT NULL",
        f"{_PLACE}, digest, id",
    ),
)

MIGRATIONS = (
    Migration(1, "records", _RECORDS),
    Migration(1, "search_index", _SEARCH_INDEX),
    Migration(1, "jobs", _JOBS),
    Migration(1, "mirrors", _MIRRORS),
    Migration(2, "statements", _STATEMENTS),
    Migration(2, "media", _MEDIA),
)
