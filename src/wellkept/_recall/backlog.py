"""Working off entries in batches that are fair to all the audiences that wait."""

import time
from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import suppress
from typing import TypeVar

from wellkept._core.batches import batches
from wellkept._core.records import Audience
from wellkept._core.turns import Turns
from wellkept._storage.contract import Backend, Locked, Tables

_Entry = TypeVar("_Entry")
_Results = TypeVar("_Results", bound=Sized)

_AUDIENCES_PER_BATCH = 16
_COUNTED_PER_BATCH = 50_000  # entries; a longer backlog is counted only now and then
_LOCK_WAIT = 0.25  # seconds
_LONGEST_PAUSE = 30.0
_ALL_LOCKED = "Other writers hold up the rest of the background work. Try again."


class Backlog:
    def __init__(self, backend: Backend, count: Callable[[Tables], dict[Audience, int]]) -> None:
        """`count` says how many entries each audience has waiting."""
        self._backend = backend
        self._count = count
        self._counts: dict[Audience, int] = {}
        self._batches_until_count = 0
        self._turns = Turns()
        self._locked: dict[Audience, tuple[float, float]] = {}  # since when, and the next try

    def next_batch(
        self, tables: Tables, limit: int, fetch: Callable[[int, Audience], list[_Entry] | None]
    ) -> dict[Audience, list[_Entry]]:
        """Share `limit` between those whose turn it is. Raises `Locked` if all others are done.

        `fetch` gives an audience's next entries, or None if they are not ready yet.
        """
        if is_fresh := self._batches_until_count == 0:
            self._counts = self._count(tables)
            self._batches_until_count = sum(self._counts.values()) // _COUNTED_PER_BATCH
            self._locked = {key: self._locked[key] for key in self._locked.keys() & self._counts}
        else:
            self._batches_until_count -= 1
        now = time.monotonic()
        locked = {audience for audience, (_, next_try) in self._locked.items() if next_try > now}
        waiting = [each for each in self._turns.in_order(self._counts) if each not in locked]
        for audiences in batches(waiting, min(limit, _AUDIENCES_PER_BATCH)):
            batch = self._share(audiences, limit, fetch)
            if any(entries != [] for entries in batch.values()):
                return {audience: entries for audience, entries in batch.items() if entries}
        if not is_fresh:
            self._batches_until_count = 0
            return self.next_batch(tables, limit, fetch)
        if locked:
            raise Locked(_ALL_LOCKED)
        return {}

    def store(
        self,
        results: Mapping[Audience, _Results],
        write: Callable[[Tables, Mapping[Audience, _Results]], None],
        *,
        skip_locked: bool,
    ) -> int:
        """Return how many were stored. An audience that is skipped is left alone for a while."""
        try:
            with self._backend.write(*results, wait=_LOCK_WAIT if skip_locked else None) as tables:
                write(tables, results)
        except Locked:
            if not skip_locked:
                raise
            if len(results) == 1:
                self._put_off(*results)
                raise
            stored = 0
            for audience, some in results.items():
                with suppress(Locked):
                    stored += self.store({audience: some}, write, skip_locked=True)
            if not stored:
                raise
            return stored
        for audience in results:
            self._locked.pop(audience, None)
        return sum(map(len, results.values()))

    def _put_off(self, audience: Audience) -> None:
        """For as long again as it has been locked, since each try embeds its entries anew."""
        now = time.monotonic()
        since, _ = self._locked.get(audience, (now - _LOCK_WAIT, 0))
        self._locked[audience] = since, now + min(now - since, _LONGEST_PAUSE)

    def _share(
        self,
        audiences: Sequence[Audience],
        room: int,
        fetch: Callable[[int, Audience], list[_Entry] | None],
    ) -> dict[Audience, list[_Entry] | None]:
        """Short backlogs come first, and leave to long ones what they do not need."""
        batch = {}
        for place, audience in enumerate(sorted(audiences, key=self._counts.__getitem__)):
            self._turns.note_served(audience)
            batch[audience] = fetch(room // (len(audiences) - place), audience)
            room -= len(batch[audience] or ())
        return batch
