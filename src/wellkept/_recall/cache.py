"""The working sets that a process holds, within a cap on their size."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from itertools import count
from typing import Protocol, TypeVar

from wellkept._core.batches import batches
from wellkept._core.forks import ForkAware
from wellkept._core.records import Audience
from wellkept._recall.arrays import Floats
from wellkept._recall.question import Question
from wellkept._recall.request import Request
from wellkept._recall.vectors import Vectors
from wellkept._recall.working_set import WorkingSet
from wellkept._storage.contract import Backend, Tables

_log = logging.getLogger("wellkept")

ERASE_CHECK_INTERVAL = 1.0  # seconds between checks for erases in other processes
_HEADS_AT_ONCE = 100


class Cached(Protocol):
    """What a process holds of one audience: its working set, or its statements."""

    audience: Audience
    epoch: str
    lock: threading.Lock

    def __init__(self, audience: Audience, epoch: str) -> None: ...

    @property
    def nbytes(self) -> int: ...


_Cached = TypeVar("_Cached", bound=Cached)
_Key = tuple[Audience, type[Cached]]


class WorkingSets(ForkAware):
    def __init__(self, backend: Backend, vectors: Vectors, max_bytes: int) -> None:
        self._backend = backend
        self._vectors = vectors
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._sets: OrderedDict[_Key, Cached] = OrderedDict()  # least recently used first
        self._sizes: dict[_Key, int] = {}
        self._uses = count()
        self._last_use: dict[_Key, int] = {}
        self._evicted: dict[_Key, int] = {}  # the last use of those that lately had to make room
        self._types: set[type[Cached]] = set()
        self.nbytes = 0
        self._last_erase: str | None = None
        self._next_erase_check = 0.0
        self.watch_forks()

    def after_fork_in_child(self) -> None:
        # A set that another thread was using may be half changed. The rest are still good.
        self._lock = threading.Lock()
        self._sets = OrderedDict(item for item in self._sets.items() if not item[1].lock.locked())
        self._sizes = {key: cached.nbytes for key, cached in self._sets.items()}
        self.nbytes = sum(self._sizes.values())

    def current(self, audiences: Sequence[Audience]) -> list[WorkingSet]:
        """Return the sets that have records, up to date and in the order in which to lock them."""
        found = []
        with self._backend.read() as tables:
            heads = tables.audiences.heads(audiences)
            for audience in sorted(set(audiences)):
                if audience not in heads:
                    self.drop(audience)
                    continue
                working_set = self.get(WorkingSet, audience, heads[audience].epoch)
                with working_set.lock:
                    if working_set.seq < heads[audience].seq:
                        dimensions = self._vectors.usable_dimensions(tables)
                        working_set.embedder = self._vectors.usable_name
                        working_set.catch_up(tables.entries, heads[audience].seq, dimensions)
                        self.account(working_set)
                    if len(working_set):
                        found.append(working_set)
            if time.monotonic() >= self._next_erase_check:
                self._drop_erased(tables)
        return found

    def fetch_candidates(
        self, sets: list[WorkingSet], request: Request, question: Question, vector: Floats | None
    ) -> None:
        """The last step before ranking, for sets that hold only what one search needs."""

    def get(self, kind: type[_Cached], audience: Audience, epoch: str) -> _Cached:
        """What is held of the audience, or else a new and empty one, which is held from now on."""
        with self._lock:
            cached = self._sets.get((audience, kind))
            if not isinstance(cached, kind) or cached.epoch != epoch:
                cached = self._sets[audience, kind] = kind(audience, epoch)
                self._types.add(kind)
                # It may be loaded from a snapshot that an erase overtook.
                self._next_erase_check = 0.0
            self._sets.move_to_end((audience, kind))
            self._last_use[audience, kind] = next(self._uses)
            return cached

    def nbytes_of(self, kind: type[Cached]) -> int:
        with self._lock:
            return sum(size for key, size in self._sizes.items() if key[1] is kind)

    def account(self, cached: Cached) -> None:
        """Note a set's size, and evict what no longer fits. A search in progress keeps its sets."""
        key, size = (cached.audience, type(cached)), cached.nbytes
        with self._lock:
            if self._sets.get(key) is not cached:
                return
            self.nbytes += size - self._sizes.get(key, 0)
            self._sizes[key] = size
            if size > self._max_bytes:
                _log.info("working set exceeds working_set_bytes", extra={"bytes": size})
                self._evict(key)
            previous_use = self._evicted.pop(key, None)
            while self.nbytes > self._max_bytes:
                victim = self._victim(cached.audience, previous_use)
                self._evicted[victim] = self._last_use[victim]
                self._evict(victim)
            while len(self._evicted) > len(self._sets):
                del self._evicted[next(iter(self._evicted))]

    def drop(self, audience: Audience, only: type[Cached] | None = None) -> None:
        with self._lock:
            for kind in [only] if only else self._types:
                self._evict((audience, kind))
                self._evicted.pop((audience, kind), None)

    def clear(self) -> None:
        with self._lock:
            for key in list(self._sets):
                self._evict(key)

    def _drop_erased(self, tables: Tables) -> None:
        """Nobody asks for an erased user again, so anyone's search lets go of their set."""
        self._next_erase_check = time.monotonic() + ERASE_CHECK_INTERVAL
        seen, self._last_erase = self._last_erase, tables.last_erase()
        if seen == self._last_erase:
            return
        with self._lock:
            sets = list(self._sets.values())
        for some in batches(sets, _HEADS_AT_ONCE):
            heads = tables.audiences.heads([working_set.audience for working_set in some])
            for working_set in some:
                head = heads.get(working_set.audience)
                if head is None or head.epoch != working_set.epoch:
                    self.drop(working_set.audience)

    def _victim(self, loaded: Audience, previous_use: int | None) -> _Key:
        """The least recently used, unless users take turns and do not all fit.

        That shows when a set comes back and every other was used while it was away. The oldest
        is then the next to be needed, and the user who was served last the furthest from a turn.
        """
        oldest = next(iter(self._sets))
        if previous_use is None or self._last_use[oldest] < previous_use:
            return oldest
        users = (key for key in reversed(self._sets) if key[0].visibility == "user")
        return next((key for key in users if key[0][:3] != loaded[:3]), oldest)

    def _evict(self, key: _Key) -> None:
        self._sets.pop(key, None)
        self._last_use.pop(key, None)
        self.nbytes -= self._sizes.pop(key, 0)
