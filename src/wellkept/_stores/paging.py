"""Paging: of queries, of lists in memory, and by cursors, which hold each audience's serial."""

import re
from collections.abc import Mapping, Sequence
from typing import TypedDict, TypeVar

from wellkept._core import checks
from wellkept._core.advice import advice
from wellkept._storage.query import Order
from wellkept.errors import InvalidInput

_Item = TypeVar("_Item")
_Place = TypeVar("_Place")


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


def write_cursor(reached: Mapping[_Place, int]) -> str:
    return "-".join(map(str, reached.values()))


def read_cursor(cursor: object, places: Sequence[_Place]) -> dict[_Place, int]:
    """The serial for each place, which is 0 where no record was reached yet."""
    if cursor is None:
        return dict.fromkeys(places, 0)
    pattern = "-".join(["[0-9]{1,18}"] * len(places))
    if not isinstance(cursor, str) or not re.fullmatch(pattern, cursor):
        rule = "cursor must be the next_cursor of an earlier page of this list."
        raise InvalidInput(advice(rule, http=rule, page="This list has no such page."))
    return dict(zip(places, map(int, cursor.split("-")), strict=True))
