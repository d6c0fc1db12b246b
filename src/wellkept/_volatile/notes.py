"""Where working notes are kept: in this process, or in Redis."""

import math
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from typing import NamedTuple

from wellkept._core.forks import ForkAware
from wellkept._core.records import Author
from wellkept._runtime.runtime import Runtime
from wellkept._volatile.erasures import RecentErasures
from wellkept._volatile.link import RedisLink, RedisSlot

_NOTE_OVERHEAD = 400  # bytes, for the objects around a note's text


class NotesKey(NamedTuple):
    """Whose notes, and of which session."""

    author: Author
    session: str

    def belongs_to(self, tenant: str, user: str | None) -> bool:
        return self.author.tenant == tenant and user in (None, self.author.user)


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

    def erase(self, tenant: str, user: str | None) -> None:
        """Drop a user's or a tenant's notes here, and tell the other processes."""
        self._local.keep(lambda owner, notes: [] if owner.belongs_to(tenant, user) else notes)
        self.erasures.add(tenant, user)
        self.catch_up()

    def close(self) -> None:
        self._local.keep(lambda _notes_key, _notes: [])

    def _alive(self, owner: NotesKey, notes: list[StoredNote]) -> list[StoredNote]:
        now, erased = self._runtime.now().timestamp(), self.erasures.last(owner.author)
        return [note for note in notes if note.expires > now and note.written > erased]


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
