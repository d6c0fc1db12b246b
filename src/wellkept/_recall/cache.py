"""The working sets that a process holds, within a cap on their size."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Sequence

from wellkept._core.forks import ForkAware
from wellkept._core.records import Audience
from wellkept._recall.arrays import Floats
from wellkept._recall.question import Question
from wellkept._recall.request import Request
from wellkept._recall.vectors import Vectors
from wellkept._recall.working_set import WorkingSet
from wellkept._storage.contract import Backend, Tables

_log = logging.getLogger("wellkept")

LOOK_INTERVAL = 1.0  # seconds between looks for erases in other processes
_HEADS_AT_ONCE = 100


class WorkingSets(ForkAware):
    def __init__(self, backend: Backend, vectors: Vectors, max_bytes: int) -> None:
        self._backend = backend
        self._vectors = vectors
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._held: OrderedDict[Audience, WorkingSet] = OrderedDict()  # least recently used first
        self._sizes: dict[Audience, int] = {}
        self.nbytes = 0
        self._last_erase: str | None = None
        self._next_look = 0.0
        self.watch_forks()

    def after_fork_in_child(self) -> None:
        # A set that another thread was using may be half changed. The rest are still good.
        self._lock = threading.Lock()
        self._held = OrderedDict(item for item in self._held.items() if not item[1].lock.locked())
        self._sizes = {audience: held.nbytes for audience, held in self._held.items()}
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
                held = self._get(audience, heads[audience].epoch)
                with held.lock:
                    if held.seq < heads[audience].seq:
                        dimensions = self._vectors.usable_dimensions(tables)
                        held.embedder = self._vectors.name if self._vectors.agrees else None
                        held.catch_up(tables.entries, heads[audience].seq, dimensions)
                        self.account(held)
                    if len(held):
                        found.append(held)
            if time.monotonic() >= self._next_look:
                self._drop_erased(tables)
        return found

    def complete(
        self, sets: list[WorkingSet], request: Request, question: Question, vector: Floats | None
    ) -> None:
        """The last step before ranking, for sets that hold only what one search needs."""

    def account(self, held: WorkingSet) -> None:
        """Note a set's size, and evict what no longer fits. A search in progress keeps its sets."""
        size = held.nbytes
        with self._lock:
            if self._held.get(held.audience) is not held:
                return
            self.nbytes += size - self._sizes.get(held.audience, 0)
            self._sizes[held.audience] = size
            if size > self._max_bytes:
                _log.info("working set exceeds working_set_bytes", extra={"bytes": size})
                self._evict(held.audience)
            while self.nbytes > self._max_bytes:
                self._evict(next(iter(self._held)))

    def drop(self, audience: Audience) -> None:
        with self._lock:
            self._evict(audience)

    def clear(self) -> None:
        with self._lock:
            for audience in list(self._held):
                self._evict(audience)

    def _drop_erased(self, tables: Tables) -> None:
        """Nobody asks for an erased user again, so anyone's search lets go of their set."""
        self._next_look = time.monotonic() + LOOK_INTERVAL
        seen, self._last_erase = self._last_erase, tables.last_erase()
        if seen == self._last_erase:
            return
        with self._lock:
            sets = list(self._held.values())
        for start in range(0, len(sets), _HEADS_AT_ONCE):
            some = sets[start : start + _HEADS_AT_ONCE]
            heads = tables.audiences.heads([held.audience for held in some])
            for held in some:
                if held.audience not in heads or heads[held.audience].epoch != held.epoch:
                    self.drop(held.audience)

    def _get(self, audience: Audience, epoch: str) -> WorkingSet:
        with self._lock:
            held = self._held.get(audience)
            if held is None or held.epoch != epoch:
                held = self._held[audience] = WorkingSet(audience, epoch)
                self._next_look = 0.0  # it may be loaded from a snapshot that an erase overtook
            self._held.move_to_end(audience)
            return held

    def _evict(self, audience: Audience) -> None:
        self._held.pop(audience, None)
        self.nbytes -= self._sizes.pop(audience, 0)
