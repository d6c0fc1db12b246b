"""A large audience's entries once more, in tables that the database itself can search.

Each mirror has tables of its own, so that no audience's neighbours in an index are another's,
and an erase drops its files. It trails the audience's sequence, but loses removed entries at once.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from psycopg import adapters
from psycopg.adapt import Dumper
from psycopg.pq import Format

from wellkept._core.records import Audience
from wellkept._storage.connection import audience_key, placeholders
from wellkept._storage.entries import Entry
from wellkept._storage.postgres.dialect import call
from wellkept._storage.postgres.transaction import Transaction

MOST_DIMENSIONS = 4000  # that pgvector indexes
_MOST_BUILD_MEGABYTES = 1024
_MOST_SPEAKERS = 1000
_INDEXED_COLUMNS = ("session, position", "kind", "valid_from", "told", "speaker")


class MirrorRow(NamedTuple):
    serial: int
    id: str
    kind: str
    session: int | None  # a digest
    position: int
    in_dialogue: bool
    by_assistant: bool
    speaker: bytes
    length: int
    valid_from: int
    valid_to: int
    expires_at: int
    told: int  # the day that it mentions
    terms: Sequence[int]  # hashes
    vectors: NDArray[np.float32]  # a row for each passage


def array(numbers: Iterable[float]) -> str:
    return f"{{{','.join(map(str, numbers))}}}"


def signed(hashes: ArrayLike) -> list[int]:
    """As PostgreSQL's integers hold them."""
    numbers: list[int] = np.asarray(hashes, np.uint32).astype(np.int32).tolist()
    return numbers


def session_digest(parent: str) -> int:
    return int.from_bytes(hashlib.blake2b(parent.encode(), digest_size=8).digest(), signed=True)


class HalfVector(bytes):
    """A vector in pgvector's binary form."""


class _HalfVectorDumper(Dumper):
    """It names no type, so the server infers `halfvec`. Plain bytes would be sent as `bytea`."""

    format = Format.BINARY

    def dump(self, obj: HalfVector) -> bytes:
        return obj


adapters.register_dumper(HalfVector, _HalfVectorDumper)


def half_vector(vector: NDArray[np.floating[Any]]) -> HalfVector:
    return HalfVector(len(vector).to_bytes(2) + bytes(2) + vector.astype(">f2").tobytes())


@dataclass
class Mirror:
    db: Transaction
    audience: Audience
    name: str  # the start of its tables' names
    epoch: str
    seq: int  # it has every change up to this one
    dimensions: int  # 0 if it has no vectors
    extension: str  # pgvector's schema, quoted
    records: int = 0
    messages: int = 0
    length: int = 0
    _counts: dict[int, int] = field(default_factory=dict)

    def create(self) -> None:
        vector = f"{self.extension}.halfvec({self.dimensions or 1})"
        self._run(
            """CREATE TABLE {}_rows (
                serial BIGINT PRIMARY KEY, id TEXT, kind TEXT, session BIGINT, position BIGINT,
                in_dialogue BOOL, by_assistant BOOL, speaker BYTEA, length INTEGER,
                valid_from BIGINT, valid_to BIGINT, expires_at BIGINT, told INTEGER, terms INTEGER[]
            )""",
            f"CREATE TABLE {{}}_passages (serial BIGINT, vector {vector})",
            "CREATE TABLE {}_counts (term INTEGER PRIMARY KEY, records INTEGER NOT NULL)",
        )

    def insert(self, rows: Sequence[MirrorRow]) -> None:
        """Follow it with `count` or `index`."""
        self.db.run_many(
            f"INSERT INTO {self.name}_rows VALUES ({placeholders(MirrorRow._fields[:-1])})",
            ((*row[:-2], array(row.terms)) for row in rows),
        )
        self.db.run_many(
            f"INSERT INTO {self.name}_passages VALUES (?, ?)",
            ((row.serial, half_vector(vector)) for row in rows for vector in row.vectors),
        )

    def index(self) -> None:
        """Index and count the first rows all at once, which is much faster than one by one."""
        passages = self.db.rows(f"SELECT count(*) FROM {self.name}_passages")[0][0]
        megabytes = min(64 + passages * (2 * self.dimensions + 900) // 2**20, _MOST_BUILD_MEGABYTES)
        self._run(
            f"SET LOCAL maintenance_work_mem = '{megabytes}MB'",
            "SET LOCAL max_parallel_maintenance_workers = 0",  # containers lack the shared memory
            "SET LOCAL statement_timeout = 0",
            f"CREATE INDEX ON {{}}_passages USING hnsw (vector {self.extension}.halfvec_ip_ops)",
            "CREATE INDEX ON {}_passages (serial)",
            "CREATE INDEX ON {}_rows USING gin (terms) WITH (fastupdate = off)",
            *(f"CREATE INDEX ON {{}}_rows ({column})" for column in _INDEXED_COLUMNS),
        )
        self._tally(f"SELECT * FROM {self.name}_rows", (), 1)
        self._run("ANALYZE {0}_rows, {0}_passages, {0}_counts")

    def count(self, serials: Iterable[int]) -> None:
        self._tally(f"SELECT * FROM {self.name}_rows WHERE serial = ANY (?)", [array(serials)], 1)

    def remove(self, serials: Iterable[int]) -> None:
        """Follow it with `save`."""
        these = [array(serials)]
        self.db.run(f"DELETE FROM {self.name}_passages WHERE serial = ANY (?)", these)
        terms = self._tally(
            f"DELETE FROM {self.name}_rows WHERE serial = ANY (?) RETURNING *", these, -1
        )
        self.db.run(f"DELETE FROM {self.name}_counts WHERE term = ANY (?) AND records = 0", [terms])

    def save(self) -> None:
        place = audience_key(self.audience)
        state = (self.name, self.epoch, self.seq, self.dimensions)
        self.db.run(
            "INSERT INTO mirrors (tenant, audience, name, epoch, seq, dimensions, records, "
            "messages, length) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (tenant, audience) DO UPDATE SET seq = excluded.seq, "
            "records = excluded.records, messages = excluded.messages, length = excluded.length",
            (*place, *state, self.records, self.messages, self.length),
        )

    def drop(self) -> None:
        self.db.run(
            "DELETE FROM mirrors WHERE tenant = ? AND audience = ?", audience_key(self.audience)
        )
        # In the order in which a search reaches them, so that the two cannot deadlock.
        self._run("DROP TABLE {0}_counts, {0}_rows, {0}_passages")

    def term_counts(self, terms: Sequence[int]) -> dict[int, int]:
        """How many records have each term. A search asks for the same ones several times."""
        if missing := set(terms).difference(self._counts):
            sql = f"SELECT term, records FROM {self.name}_counts WHERE term = ANY (?)"
            self._counts |= dict.fromkeys(missing, 0) | dict(self.db.rows(sql, [array(missing)]))
        return {term: self._counts[term] for term in terms}

    def speakers(self) -> list[bytes]:
        """Steps through the index from one name to the next."""
        after = f"SELECT speaker FROM {self.name}_rows WHERE speaker > name ORDER BY 1 LIMIT 1"
        rows = self.db.rows(
            f"WITH RECURSIVE names (name) AS (SELECT ''::bytea UNION ALL SELECT ({after}) "
            "FROM names WHERE name IS NOT NULL) "
            f"SELECT name FROM names WHERE name <> '' LIMIT {_MOST_SPEAKERS}"
        )
        return [name for (name,) in rows]

    def entries_around(
        self,
        serials: Iterable[int],
        places: Sequence[tuple[int, int]],
        reach: int,
        near: tuple[int, int],
    ) -> tuple[list[Entry], set[int]]:
        """The entries of these rows, and of the messages up to `reach` steps from them.

        `places` adds (session, position) pairs to step from. The second result has the serials
        of those whose step lies within `near`.
        """
        rows, own = f"{self.name}_rows", array(serials)
        side = (
            "(SELECT serial, {sign} * row_number() OVER (ORDER BY position {order}) FROM {rows} "
            "WHERE session = anchor.session AND position {beyond} anchor.position AND in_dialogue "
            "ORDER BY position {order} LIMIT {reach})"
        )
        before = side.format(rows=rows, reach=reach, sign=-1, beyond="<", order="DESC")
        after = side.format(rows=rows, reach=reach, sign=1, beyond=">", order="ASC")
        sessions, positions = array(pair[0] for pair in places), array(pair[1] for pair in places)
        select = call(
            f"""WITH anchor AS (
                SELECT session, position FROM {rows} WHERE serial = ANY (?) AND in_dialogue
                UNION SELECT * FROM unnest(?::bigint[], ?::bigint[])
            ), around (wanted, step) AS (
                SELECT sides.* FROM anchor, LATERAL ({before} UNION ALL {after}) AS sides
                UNION ALL SELECT unnest(?::bigint[]), 0
            )
            SELECT entry.*, is_near FROM (
                SELECT wanted, bool_or(step BETWEEN {near[0]} AND {near[1]}) AS is_near
                FROM around GROUP BY wanted ORDER BY wanted
            ) AS each, LATERAL (
                SELECT {", ".join(Entry._fields)} FROM entries
                WHERE tenant = ? AND audience = ? AND serial = wanted OFFSET 0
            ) AS entry ORDER BY wanted""",
            *(own, sessions, positions, own, *audience_key(self.audience)),
        )
        # Its plan is always the same, and takes long to make.
        found = self.db.last_rows([call("SET LOCAL plan_cache_mode = force_generic_plan"), select])
        return [Entry._make(row[:-1]) for row in found], {row[0] for row in found if row[-1]}

    def _tally(self, rows: str, values: Sequence[object], sign: int) -> str:
        """Add rows to the totals or take them away, and return the terms that they have."""
        counts = f"{self.name}_counts"
        [(records, messages, length, terms)] = self.db.rows(
            f"""WITH these AS ({rows}), counted AS (
                INSERT INTO {counts} SELECT unnest(terms), {sign} * count(*) FROM these GROUP BY 1
                ON CONFLICT (term) DO UPDATE SET records = {counts}.records + excluded.records
                RETURNING term
            )
            SELECT count(*), count(*) FILTER (WHERE kind = 'message'), coalesce(sum(length), 0),
                ARRAY(SELECT term FROM counted)::text FROM these""",
            values,
        )
        self.records += sign * records
        self.messages += sign * messages
        self.length += sign * length
        return str(terms)

    def _run(self, *statements: str) -> None:
        self.db.last_rows([call(statement.format(self.name)) for statement in statements])
