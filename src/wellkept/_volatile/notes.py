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
from wellkept._volatile.erasures import Erasures
from wellkept._volatile.link import Link, Slot

_SLIP_OVERHEAD = 400  # bytes, for the objects around a note's text


class Pad(NamedTuple):
    """One session's notes."""

    author: Author
    session: str


class Slip(NamedTuple):
    body: bytes
    expires: float  # by the Memory's clock
    written: float  # by the system's, to compare with an erase

    def size(self) -> int:
        return len(self.body) + _SLIP_OVERHEAD


class Notebook:
    """All the notes of one `Memory`. Only `catch_up` and `erase` touch the database."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self.erasures = Erasures(runtime)
        link = runtime.service(Slot).link
        self._local = _LocalPads(runtime)
        self._pads = _RedisPads(runtime, link) if link else self._local

    def add(self, pad: Pad, body: bytes, expires: float) -> None:
        self._pads.add(pad, Slip(body, expires, time.time()))

    def read(self, pad: Pad) -> list[bytes]:
        """Oldest first."""
        slips = self._pads.read(pad)
        alive = self._alive(pad, slips)
        if len(alive) < len(slips):
            self._pads.remove(pad, set(slips) - set(alive))
        return [slip.body for slip in alive]

    def clear(self, pad: Pad) -> int:
        return len(self._alive(pad, self._pads.take(pad)))

    def catch_up(self) -> None:
        """Notice what other processes have erased."""
        could_hold_notes = self._pads is not self._local or not self._local.is_empty()
        if could_hold_notes and self.erasures.catch_up():
            self._local.keep(self._alive)

    def erase(self, tenant: str, user: str | None) -> None:
        """Drop a user's or a tenant's notes here, and tell the other processes."""

        def spared(pad: Pad, slips: list[Slip]) -> list[Slip]:
            return [] if pad.author.tenant == tenant and user in (None, pad.author.user) else slips

        self._local.keep(spared)
        self.erasures.add(tenant, user)
        self.catch_up()

    def close(self) -> None:
        self._local.keep(lambda _pad, _slips: [])

    def _alive(self, pad: Pad, slips: list[Slip]) -> list[Slip]:
        now, erased = self._runtime.now().timestamp(), self.erasures.last(pad.author)
        return [slip for slip in slips if slip.expires > now and slip.written > erased]


class _LocalPads(ForkAware):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        # The pad written to longest ago is first. A list is replaced, never changed.
        self._pads: OrderedDict[Pad, list[Slip]] = OrderedDict()
        self._bytes = 0
        self.watch_forks()

    def is_empty(self) -> bool:
        return not self._pads

    def add(self, pad: Pad, slip: Slip) -> None:
        settings, now = self._runtime.settings, self._runtime.now().timestamp()
        with self._lock:
            self._put(pad, [*deque([*self._pads.get(pad, ()), slip], settings.working_notes)])
            if pad in self._pads:
                self._pads.move_to_end(pad)
            while self._pads:
                oldest, slips = next(iter(self._pads.items()))
                if slips[-1].expires > now and self._bytes <= settings.working_bytes:
                    break
                self._put(oldest, slips[1:])

    def read(self, pad: Pad) -> list[Slip]:
        with self._lock:
            return self._pads.get(pad, [])

    def remove(self, pad: Pad, slips: set[Slip]) -> None:
        with self._lock:
            self._put(pad, [slip for slip in self._pads.get(pad, ()) if slip not in slips])

    def take(self, pad: Pad) -> list[Slip]:
        with self._lock:
            return self._put(pad, [])

    def keep(self, choose: Callable[[Pad, list[Slip]], list[Slip]]) -> None:
        with self._lock:
            for pad, slips in list(self._pads.items()):
                self._put(pad, choose(pad, slips))

    def after_fork_in_child(self) -> None:
        self._lock = threading.Lock()
        self._bytes = sum(slip.size() for slips in self._pads.values() for slip in slips)

    def _put(self, pad: Pad, slips: list[Slip]) -> list[Slip]:
        before = self._pads.get(pad, [])
        if slips:
            self._pads[pad] = slips
        else:
            self._pads.pop(pad, None)
        self._bytes += sum(map(Slip.size, slips)) - sum(map(Slip.size, before))
        return before


class _RedisPads:
    """A list for each pad, which expires with its newest note."""

    def __init__(self, runtime: Runtime, link: Link) -> None:
        self._settings = runtime.settings
        self._link = link

    def add(self, pad: Pad, slip: Slip) -> None:
        key, most = self._link.keys.notes(*pad), self._settings.working_notes
        with self._link.use() as client:
            steps = client.pipeline().rpush(key, _encode(slip))
            steps.ltrim(key, *((-most, -1) if most else (1, 0)))
            steps.pexpire(key, math.ceil(self._settings.working_ttl * 1000)).execute()

    def read(self, pad: Pad) -> list[Slip]:
        with self._link.use() as client:
            return [_decode(one) for one in client.lrange(self._link.keys.notes(*pad), 0, -1)]

    def remove(self, pad: Pad, slips: set[Slip]) -> None:
        with self._link.use() as client:
            steps = client.pipeline()
            for slip in slips:
                steps.lrem(self._link.keys.notes(*pad), 1, _encode(slip))
            steps.execute()

    def take(self, pad: Pad) -> list[Slip]:
        key = self._link.keys.notes(*pad)
        with self._link.use() as client:
            taken, _ = client.pipeline().lrange(key, 0, -1).delete(key).execute()
        return [_decode(one) for one in taken]


def _encode(slip: Slip) -> str:
    return f"{slip.expires!r} {slip.written!r} {slip.body.decode()}"


def _decode(stored: str) -> Slip:
    expires, written, body = stored.split(" ", 2)
    return Slip(body.encode(), float(expires), float(written))
