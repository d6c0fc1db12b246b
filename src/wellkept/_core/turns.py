"""Whose background work is next: tenants take turns, and so do the audiences of each."""

from collections import Counter
from collections.abc import Iterable
from itertools import count

from wellkept._core.records import Audience


class Turns:
    def __init__(self) -> None:
        self._clock = count(1)
        self._served_at: dict[int, int] = {}  # by hash, so that no name outlives an erase

    def in_order(self, waiting: Iterable[Audience]) -> list[Audience]:
        """One of each tenant, then another of each. Whoever has had no turn yet goes first."""
        audiences = list(waiting)
        names = (*audiences, *(audience.tenant for audience in audiences))
        served_at = {hash(name): self._served_at.get(hash(name), 0) for name in names}
        self._served_at = served_at
        rounds: Counter[str] = Counter()
        places = {}
        for audience in sorted(audiences, key=lambda audience: served_at[hash(audience)]):
            rounds[audience.tenant] += 1
            places[audience] = rounds[audience.tenant], served_at[hash(audience.tenant)]
        return sorted(places, key=places.__getitem__)

    def note_served(self, audience: Audience) -> None:
        self._served_at[hash(audience)] = self._served_at[hash(audience.tenant)] = next(self._clock)
