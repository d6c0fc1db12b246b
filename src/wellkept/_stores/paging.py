"""Paging of lists that cannot be paged in the database."""

from collections.abc import Sequence
from typing import TypeVar

from wellkept._core import checks

_Item = TypeVar("_Item")


def page(items: Sequence[_Item], limit: object, offset: object) -> list[_Item]:
    most = checks.optional_count(limit, "limit")
    return list(items[checks.count(offset, "offset") :][:most])
