"""Patterns that are compiled at their first use. A short program needs few of our hundreds."""

import re
from typing import cast


class _Deferred:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> object:
        found = vars(self)[name] = getattr(re.compile(*vars(self)["_source"]), name)
        return found


def lazy_regex(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`. Call its methods: the functions of `re` do not take it."""
    return cast(re.Pattern[str], _Deferred(pattern, flags))


def in_any_case(pattern: str) -> re.Pattern[str]:
    """A `lazy_regex` that takes capitals and small letters alike."""
    return lazy_regex(pattern, re.IGNORECASE)
