"""From the SQL and the values that all backends share to what PostgreSQL takes.

Two things that SQLite allows need care. Text cannot hold NUL, so it is escaped. An index entry
cannot exceed 2,700 bytes, so each name that a user chooses has a `short_` column, which the server
generates and indexes, and conditions on the name are put to the short column.

The shared SQL names the plain columns, and `_translate` puts the short ones in their place. It does
that for every statement, because one that named a plain column would still give the right rows,
but by scanning its table. It sees only our own SQL, and never a value.
"""

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple

from psycopg import Cursor, postgres

from wellkept._storage.connection import Row

# Shorter than a digest, so that no name can pass for the digest of another.
_LONGEST_NAME = 120
_NAME = r"\b(?:tenant|audience|key|parent)\b"
_CONDITION = re.compile(rf"({_NAME}) (= \?|IN \(\?(?:, \?)*\))")
_CONFLICT = re.compile(r"ON CONFLICT \([^)]*\)")
_TEXT_TYPE = postgres.types["text"].oid
_SHORT = "\0"  # marks a placeholder that is compared with a short column

# Always true. An index that spans an audience is limited to it, and so is used only when asked
# for: the planner takes every audience for a small one, and would scan it to find one record.
WHOLE_AUDIENCE = "audience <> ''"


class Call(NamedTuple):
    """A statement and its values, as the server takes them."""

    sql: str
    values: list[str | bytes | None]


def call(sql: str, *values: object) -> Call:
    """All values but bytes are sent as text, and the server infers their types."""
    translated, compared = _translate(sql)
    sent = list(values)
    for index in compared:
        sent[index] = short_name(sent[index])
    return Call(translated, [*map(_parameter, sent)])


def short_name(name: object) -> object:
    """What a `short_` column holds for this name."""
    if isinstance(name, str) and len(stored := _escape(name).encode()) > _LONGEST_NAME:
        return hashlib.sha512(stored).hexdigest()
    return name


@lru_cache(maxsize=512)
def _translate(sql: str) -> tuple[str, tuple[int, ...]]:
    """The SQL for PostgreSQL, and which of its values it compares with a short column."""
    sql = _CONFLICT.sub(lambda target: re.sub(_NAME, r"short_\g<0>", target[0]), sql)
    start, where, conditions = sql.partition("WHERE")
    conditions = _CONDITION.sub(
        lambda found: f"short_{found[1]} {found[2].replace('?', _SHORT)}", conditions
    )
    parts = re.split(f"([?{_SHORT}])", start + where + conditions)
    shortened = tuple(place for place, mark in enumerate(parts[1::2]) if mark == _SHORT)
    parts[1::2] = [f"${place + 1}" for place in range(len(parts) // 2)]
    return "".join(parts), shortened


def short_column(name: str) -> str:
    """The definition of a column's `short_` column."""
    as_bytes = f"decode(replace({name}, chr(92), repeat(chr(92), 2)), 'escape')"
    return (
        f'short_{name} TEXT COLLATE "C" GENERATED ALWAYS AS (CASE WHEN octet_length({name}) <= '
        f"{_LONGEST_NAME} THEN {name} ELSE encode(sha512({as_bytes}), 'hex') END) STORED"
    )


def unescaped_rows(cursor: Cursor[Row]) -> list[Row]:
    """Its rows, if its statement gives any. Few hold an escape, so each column is searched once."""
    if cursor.rownumber is None or not (result := cursor.pgresult):
        return []
    rows = cursor.fetchall()
    text_columns = (n for n in range(result.nfields) if result.ftype(n) == _TEXT_TYPE)
    if not any("\1" in "".join([row[n] or "" for row in rows]) for n in text_columns):
        return rows
    return [tuple(_unescape(cell) if type(cell) is str else cell for cell in row) for row in rows]


def _parameter(value: object) -> str | bytes | None:
    if isinstance(value, str):
        return _escape(value)
    if value is None or isinstance(value, bytes):
        return value
    return str(int(value) if isinstance(value, bool) else value)


def _escape(text: str) -> str:
    """The escapes sort as the characters that they stand for."""
    return text.replace("\1", "\1\3").replace("\0", "\1\2")


def _unescape(text: str) -> str:
    return text.replace("\1\2", "\0").replace("\1\3", "\1")
