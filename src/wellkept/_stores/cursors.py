"""Cursors: where a page ended, as the serial that it reached in each audience."""

import re
from collections.abc import Iterable

from wellkept.errors import InvalidInput


def write_cursor(serials: Iterable[int]) -> str:
    return "-".join(map(str, serials))


def read_cursor(cursor: object, audiences: int) -> list[int]:
    """The serials, each 0 where no record was reached yet."""
    if cursor is None:
        return [0] * audiences
    if not isinstance(cursor, str) or not re.fullmatch(
        "-".join(["[0-9]{1,18}"] * audiences), cursor
    ):
        raise InvalidInput("cursor must be the next_cursor of an earlier page of this list.")
    return [int(serial) for serial in cursor.split("-")]
