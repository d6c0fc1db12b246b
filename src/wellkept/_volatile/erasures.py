"""Recent erases, noted in the database for the processes that hold notes outside it."""

import json
import logging
import time

from wellkept._core.records import GLOBAL, Author
from wellkept._runtime.runtime import Runtime
from wellkept._volatile.keys import digest
from wellkept.errors import StorageError

_ROW = "recent_erasures"
_SHORTEST_KEEP = 3600.0  # another process may keep its notes for longer than this one does

_log = logging.getLogger("wellkept.storage")


class RecentErasures:
    """A digest of who was erased, and when. It is dropped once no note can be that old.

    Times are the system's, not the injected clock's, since they are compared between processes.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._backend = runtime.backend
        self._keep = max(runtime.settings.working_ttl, _SHORTEST_KEEP)
        self._row = "{}"
        self._seen: dict[str, float] = {}

    def last(self, author: Author) -> float:
        """When this user or their tenant was last erased, as far as this process has seen."""
        seen = self._seen
        if not seen:
            return 0
        return max(seen.get(digest(author.tenant), 0), seen.get(digest(*author), 0))

    def catch_up(self) -> bool:
        """Read the database, and say whether there is news."""
        row = self._read()
        if row == self._row:
            return False
        # Merged, because a thread with an older snapshot may come second.
        seen = self._recent(self._seen)
        for name, at in json.loads(row).items():
            seen[name] = max(at, seen.get(name, 0))
        self._seen, self._row = seen, row
        return True

    def add(self, tenant: str, user: str | None) -> None:
        self._rewrite({digest(tenant) if user is None else digest(tenant, user): time.time()})
        # On Windows a tick lasts 16 ms, and a note from the same one would count as erased.
        time.sleep(time.get_clock_info("time").resolution)

    def open(self) -> None:
        """Read the recent erasures, and drop those that are older than any note can be."""
        self.catch_up()
        erasures = json.loads(self._row)
        if erasures != self._recent(erasures):
            try:
                self._rewrite({})
            except StorageError as error:  # a database that cannot be written can still be read
                _log.warning("Old records of erases are left for later: %s", error)

    def _read(self) -> str:
        with self._backend.read() as tables:
            return tables.get_meta(_ROW) or "{}"

    def _rewrite(self, added: dict[str, float]) -> None:
        with self._backend.write(GLOBAL) as tables:
            erasures = self._recent(json.loads(tables.get_meta(_ROW) or "{}"))
            tables.set_meta(_ROW, json.dumps(erasures | added))

    def _recent(self, erasures: dict[str, float]) -> dict[str, float]:
        oldest = time.time() - self._keep
        return {name: at for name, at in erasures.items() if at > oldest}
