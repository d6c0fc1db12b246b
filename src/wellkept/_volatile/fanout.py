"""Events between workers, through a Redis channel: at most once, and never back to the sender."""

import json
import logging
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import fields
from datetime import datetime
from typing import Any

from wellkept._core.batches import batches
from wellkept._core.events import Event, EventPublisher
from wellkept._core.forks import ForkAware
from wellkept._core.frozen import freeze
from wellkept._core.plain import to_plain
from wellkept._core.records import new_id
from wellkept._volatile.link import RETRY_PAUSE, TIMEOUT, RedisLink, RedisUnavailable

_BATCH = 500
_POLL = 0.1
_QUIET = 5.0  # seconds of silence before a ping, and again before the connection is given up

_log = logging.getLogger("wellkept.events")


class RedisEventRelay(ForkAware):
    def __init__(self, link: RedisLink, bus: EventPublisher) -> None:
        self._link = link
        self._bus = bus
        self._closed = False
        self._start_afresh()
        self.watch_forks()

    def send(self, events: Sequence[Event]) -> None:
        # The write has committed, and the link logs an outage.
        with suppress(RedisUnavailable), self._link.use() as client:
            for some in batches(events, _BATCH):
                batch = json.dumps(to_plain(some))
                client.publish(self._link.channel, f"{self._origin} {batch}")

    def listen(self) -> None:
        """Returns once the first attempt is over, so that no later event is missed."""
        self._start_listener()
        self._tried.wait(2 * TIMEOUT)

    def close(self) -> None:
        self._closed = True
        if self._listener and self._listener is not threading.current_thread():
            self._listener.join(2 * TIMEOUT)

    def after_fork_in_child(self) -> None:
        was_listening = self._listener is not None
        self._start_afresh()
        if was_listening:
            self._start_listener()

    def _start_afresh(self) -> None:
        self._origin = new_id()
        self._lock = threading.Lock()
        self._tried = threading.Event()
        self._listener: threading.Thread | None = None

    def _start_listener(self) -> None:
        with self._lock:
            if self._listener is None:
                listener = threading.Thread(target=self._run, name="wellkept-events", daemon=True)
                listener.start()
                self._listener = listener

    def _run(self) -> None:
        while not self._closed:
            with suppress(RedisUnavailable), self._link.use() as client:  # the link logs it
                self._listen_on(client)
            self._tried.set()
            if not self._closed:
                time.sleep(RETRY_PAUSE)

    def _listen_on(self, client: Any) -> None:
        import redis

        with closing(client.pubsub()) as channel:
            channel.subscribe(self._link.channel)
            # A healthy Redis drops a slow subscriber, so losing this connection is no outage.
            with suppress(redis.ConnectionError, redis.TimeoutError):
                self._receive(channel)
        if not self._closed:
            _log.warning("Lost the other workers' events. Some may be missed while reconnecting.")

    def _receive(self, channel: Any) -> None:
        heard, pinged = time.monotonic(), False
        while not self._closed:
            if message := channel.get_message(timeout=_POLL):
                self._tried.set()
                if message["type"] == "message":
                    self._deliver(message["data"])
                heard, pinged = time.monotonic(), False
            elif time.monotonic() - heard > _QUIET:
                if pinged:
                    return
                channel.ping()
                heard, pinged = time.monotonic(), True

    def _deliver(self, message: str) -> None:
        origin, _, batch = message.partition(" ")
        if origin == self._origin:
            return
        try:
            events = [_to_event(plain) for plain in json.loads(batch)]
        except (ValueError, TypeError, KeyError) as error:
            _log.warning("A message from Redis was not an event (%s).", type(error).__name__)
        else:
            self._bus.dispatch(events)


def _to_event(plain: dict[str, Any]) -> Event:
    # A newer release in the same fleet may send more fields.
    known = {
        field.name: freeze(plain[field.name]) for field in fields(Event) if field.name in plain
    }
    known.update(at=datetime.fromisoformat(plain["at"]), remote=True)
    return Event(**known)
