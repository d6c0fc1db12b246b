"""Paging: of lists in memory, and by cursors, which hold the serial reached in each audience."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from wellkept._core import checks
from wellkept.errors import InvalidInput

_Item = TypeVar("_Item")


def page(items: Sequence[_Item], limit: object, offset: object) -> list[_Item]:
    most = checks.optional_count(limit, "limit")
    return list(items[checks.count(offset, "offset") :][:most])


def write_cursor(serials: Iterable[int]) -> str:
    return "-".join(map(str, serials))


def read_cursor(cursor: object, audiences: int) -> list[int]:
    """The serials, each 0 where no record was reached yet."""
    if cursor is None:
        return [0] * audiences
    pattern = "-".join(["[0-9]{1,18}"] * audiences)
    if not isinstance(cursor, str) or not re.fullmatch(pattern, cursor):
        raise InvalidInput("cursor must be the next_cursor of an earlier page of this list.")
    return [int(serial) for serial in cursor.split("-")]
