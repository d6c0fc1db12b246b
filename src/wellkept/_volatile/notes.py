"""Where working notes are kept: in this process, or in Redis.

Recent erases are noted in the database, so that every process that holds notes learns of them.
"""

import json
import logging
import math
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from typing import NamedTuple

from wellkept._core.forks import ForkAware
from wellkept._core.plain import digest
from wellkept._core.records import GLOBAL, Audience
from wellkept._runtime.runtime import Runtime
from wellkept._volatile.link import RedisLink, RedisSlot
from wellkept.errors import StorageError

_NOTE_OVERHEAD = 400  # bytes, for the objects around a note's text
_ERASURES_ROW = "recent_erasures"
_SHORTEST_KEEP = 3600.0  # another process may keep its notes for longer than this one does

_log = logging.getLogger("wellkept.storage")


class NotesKey(NamedTuple):
    """Whose notes, and of which session."""

    audience: Audience
    session: str


class StoredNote(NamedTuple):
    body: bytes
    expires: float  # by the Memory's clock
    written: float  # by the system's, to compare with an erase

    def size(self) -> int:
        return len(self.body) + _NOTE_OVERHEAD


class NoteStorage:
    """All the notes of one `Memory`. Only `catch_up` and `erase` touch the database."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.erasures = RecentErasures(runtime)
        link = runtime.service(RedisSlot).link
        self._local = _LocalNotes(runtime)
        self._notes = _RedisNotes(runtime, link) if link else self._local

    def add(self, owner: NotesKey, body: bytes, expires: float) -> None:
        self._notes.add(owner, StoredNote(body, expires, time.time()))

    def read(self, owner: NotesKey) -> list[bytes]:
        """Oldest first."""
        notes = self._notes.read(owner)
        alive = self._alive(owner, notes)
        if len(alive) < len(notes):
            self._notes.remove(owner, set(notes) - set(alive))
        return [note.body for note in alive]

    def clear(self, owner: NotesKey) -> int:
        return len(self._alive(owner, self._notes.take(owner)))

    def catch_up(self) -> None:
        """Notice what other processes have erased."""
        could_hold_notes = self._notes is not self._local or not self._local.is_empty()
        if could_hold_notes and self.erasures.catch_up():
            self._local.keep(self._alive)

    def erase(self, whom: Audience) -> None:
        """Drop a user's, a project's or a tenant's notes here, and tell the other processes."""
        self._local.keep(lambda owner, notes: [] if whom.contains(owner.audience) else notes)
        self.erasures.add(whom)
        self.catch_up()

    def close(self) -> None:
        self._local.keep(lambda _notes_key, _notes: [])

    def _alive(self, owner: NotesKey, notes: list[StoredNote]) -> list[StoredNote]:
        now, erased = self._runtime.now().timestamp(), self.erasures.last(owner.audience)
        return [note for note in notes if note.expires > now and note.written > erased]


class RecentErasures:
    """A digest of who was erased, and when. It is dropped once no note can be that old.

    Times are the system's, not the injected clock's, since they are compared between processes.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._backend = runtime.backend
        self._keep = max(runtime.settings.working_ttl, _SHORTEST_KEEP)
        self._row = "{}"
        self._seen: dict[str, float] = {}

    def last(self, own: Audience) -> float:
        """When this user, their project or tenant was last erased, as far as is known here."""
        seen = self._seen
        if not seen:
            return 0
        wholes = [own, own._replace(project=""), Audience(own.tenant, "tenant", "")]
        wholes += [Audience(own.tenant, "project", own.project)] if own.project else []
        return max(seen.get(_erasure_name(whom), 0) for whom in wholes)

    def catch_up(self) -> bool:
        """Read the database, and say whether there is news."""
        with self._backend.read() as tables:
            row = tables.get_meta(_ERASURES_ROW) or "{}"
        if row == self._row:
            return False
        # Merged, because a thread with an older snapshot may come second.
        seen = self._recent(self._seen)
        for name, at in json.loads(row).items():
            seen[name] = max(at, seen.get(name, 0))
        self._seen, self._row = seen, row
        return True

    def add(self, whom: Audience) -> None:
        self._rewrite({_erasure_name(whom): time.time()})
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

    def _rewrite(self, added: dict[str, float]) -> None:
        with self._backend.write(GLOBAL) as tables:
            erasures = self._recent(json.loads(tables.get_meta(_ERASURES_ROW) or "{}"))
            tables.set_meta(_ERASURES_ROW, json.dumps(erasures | added))

    def _recent(self, erasures: dict[str, float]) -> dict[str, float]:
        oldest = time.time() - self._keep
        return {name: at for name, at in erasures.items() if at > oldest}


def _erasure_name(whom: Audience) -> str:
    if whom.project or whom.visibility == "project":
        return digest(*whom)
    return digest(whom.tenant, whom.name) if whom.visibility == "user" else digest(whom.tenant)


class _LocalNotes(ForkAware):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        # The session written to longest ago is first. A list is replaced, never changed.
        self._notes: OrderedDict[NotesKey, list[StoredNote]] = OrderedDict()
        self._bytes = 0
        self.watch_forks()

    def is_empty(self) -> bool:
        return not self._notes

    def add(self, owner: NotesKey, note: StoredNote) -> None:
        settings, now = self._runtime.settings, self._runtime.now().timestamp()
        with self._lock:
            self._put(owner, [*deque([*self._notes.get(owner, ()), note], settings.working_notes)])
            if owner in self._notes:
                self._notes.move_to_end(owner)
            while self._notes:
                oldest, notes = next(iter(self._notes.items()))
                if notes[-1].expires > now and self._bytes <= settings.working_bytes:
                    break
                self._put(oldest, notes[1:])

    def read(self, owner: NotesKey) -> list[StoredNote]:
        with self._lock:
            return self._notes.get(owner, [])

    def remove(self, owner: NotesKey, notes: set[StoredNote]) -> None:
        with self._lock:
            self._put(owner, [note for note in self._notes.get(owner, ()) if note not in notes])

    def take(self, owner: NotesKey) -> list[StoredNote]:
        with self._lock:
            return self._put(owner, [])

    def keep(self, choose: Callable[[NotesKey, list[StoredNote]], list[StoredNote]]) -> None:
        with self._lock:
            for owner, notes in list(self._notes.items()):
                self._put(owner, choose(owner, notes))

    def after_fork_in_child(self) -> None:
        self._lock = threading.Lock()
        self._bytes = sum(note.size() for notes in self._notes.values() for note in notes)

    def _put(self, owner: NotesKey, notes: list[StoredNote]) -> list[StoredNote]:
        before = self._notes.get(owner, [])
        if notes:
            self._notes[owner] = notes
        else:
            self._notes.pop(owner, None)
        self._bytes += sum(map(StoredNote.size, notes)) - sum(map(StoredNote.size, before))
        return before


class _RedisNotes:
    """A list for each session, which expires with its newest note."""

    def __init__(self, runtime: Runtime, link: RedisLink) -> None:
        self._settings = runtime.settings
        self._link = link

    def add(self, owner: NotesKey, note: StoredNote) -> None:
        key, most = self._link.keys.notes(*owner), self._settings.working_notes
        with self._link.use() as client:
            pipeline = client.pipeline().rpush(key, _encode(note))
            pipeline.ltrim(key, *((-most, -1) if most else (1, 0)))
            pipeline.pexpire(key, math.ceil(self._settings.working_ttl * 1000)).execute()

    def read(self, owner: NotesKey) -> list[StoredNote]:
        with self._link.use() as client:
            return list(map(_decode, client.lrange(self._link.keys.notes(*owner), 0, -1)))

    def remove(self, owner: NotesKey, notes: set[StoredNote]) -> None:
        with self._link.use() as client:
            pipeline = client.pipeline()
            for note in notes:
                pipeline.lrem(self._link.keys.notes(*owner), 1, _encode(note))
            pipeline.execute()

    def take(self, owner: NotesKey) -> list[StoredNote]:
        key = self._link.keys.notes(*owner)
        with self._link.use() as client:
            taken, _ = client.pipeline().lrange(key, 0, -1).delete(key).execute()
        return [_decode(stored) for stored in taken]


def _encode(note: StoredNote) -> str:
    return f"{note.expires!r} {note.written!r} {note.body.decode()}"


def _decode(stored: str) -> StoredNote:
    expires, written, body = stored.split(" ", 2)
    return StoredNote(body.encode(), float(expires), float(written))
