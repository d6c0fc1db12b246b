"""Search under a condition that the index cannot apply."""

from collections.abc import Callable

from wellkept._core.records import Record
from wellkept._recall.request import Ranked

_GROWTH = 8


def search_until_enough(
    search: Callable[[int], list[Ranked]], passes: Callable[[Record], bool], count: int
) -> list[Ranked]:
    """Ask for ever more hits, until `count` of them pass or there are no more."""
    asked = count
    while True:
        hits = search(asked)
        kept = [hit for hit in hits if passes(hit.record)]
        if len(kept) >= count or len(hits) < asked:
            return kept[:count]
        asked *= _GROWTH
