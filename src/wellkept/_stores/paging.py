"""Paging: of queries, of lists in memory, and by cursors, which hold each audience's serial."""

import re
from collections.abc import Iterable, Sequence
from typing import TypedDict, TypeVar

from wellkept._core import checks
from wellkept._core.advice import advice
from wellkept._storage.query import Order
from wellkept.errors import InvalidInput

_Item = TypeVar("_Item")


class Ordering(TypedDict, total=False):
    """The filters that choose a query's order and its page."""

    order: Order
    descending: bool
    limit: int | None
    offset: int


def oldest_first(order: Order, limit: object = None, offset: object = 0) -> Ordering:
    most, skipped = checks.optional_count(limit, "limit"), checks.count(offset, "offset")
    return Ordering(order=order, descending=False, limit=most, offset=skipped)


def newest_first(order: Order, limit: object = None, offset: object = 0) -> Ordering:
    return oldest_first(order, limit, offset) | {"descending": True}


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
        rule = "cursor must be the next_cursor of an earlier page of this list."
        raise InvalidInput(advice(rule, http=rule, page="This list has no such page."))
    return [int(serial) for serial in cursor.split("-")]
