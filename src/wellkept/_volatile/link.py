"""The connection to Redis. Once it fails, callers fail at once until a probe gets through."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

from wellkept._core.extras import needs_extra
from wellkept._core.forks import ForkAware
from wellkept._runtime.runtime import Runtime
from wellkept._storage.contract import Backend
from wellkept._volatile.keys import RedisKeys
from wellkept.errors import InvalidInput, StorageError

RETRY_PAUSE = 0.25
TIMEOUT = 1.0  # unless the URL has socket_timeout or socket_connect_timeout

_log = logging.getLogger("wellkept.redis")

_ADVICE = {
    "AuthenticationError": "Check the user and password in its URL.",
    "NoPermissionError": "Allow its user the keys and channels that start with 'wellkept:'.",
    "OutOfMemoryError": "Raise its maxmemory, or give it an eviction policy.",
    "ReadOnlyError": "Point the URL at the primary, not at a replica.",
}


class RedisUnavailable(StorageError):
    """Redis is down, or refused a command."""


class RedisSlot:
    """Where a `Memory` keeps its link, if it has one."""

    def __init__(self, _runtime: Runtime) -> None:
        self.link: RedisLink | None = None


class RedisLink(ForkAware):
    def __init__(self, url: object, backend: Backend) -> None:
        self.client = _client(url)
        options = self.client.connection_pool.connection_kwargs
        self._where = _place(self.client)
        self.keys = RedisKeys(backend)
        self.channel = self.keys.channel(options.get("db", 0))
        self._closed = threading.Event()
        self._lock = threading.Lock()
        self._outage: str | None = None
        self._last_refusal: str | None = None
        self.watch_forks()
        with suppress(RedisUnavailable), self.use() as client:  # logged; a worker must still start
            client.ping()

    @contextmanager
    def use(self, *, insist: bool = False) -> Iterator[Any]:
        """The client. With `insist`, it is tried even during a known outage."""
        import redis

        if self._closed.is_set():
            raise RedisUnavailable("This Memory is closed. Open a new one.")
        if (outage := self._outage) and not insist:
            raise RedisUnavailable(outage)
        try:
            yield self.client
        except (redis.RedisError, OSError) as error:
            message = _explained(error, self._where)
            if isinstance(error, redis.ResponseError):
                self._refused(message)
            else:
                self._went_down(message)
            raise RedisUnavailable(message) from None

    def close(self) -> None:
        self._closed.set()
        self.client.connection_pool.disconnect()

    def after_fork_in_child(self) -> None:
        # The pool notices a fork by itself. The probe's thread is gone, so its outage goes too.
        was_closed, self._closed = self._closed.is_set(), threading.Event()
        if was_closed:
            self._closed.set()
        self._lock = threading.Lock()
        self._outage = None

    def _refused(self, message: str) -> None:
        # After a failover, open connections lead to a replica and new ones to the primary.
        self.client.connection_pool.disconnect(inuse_connections=False)
        if message != self._last_refusal:
            self._last_refusal = message
            _log.warning("%s", message, extra={"redis": self._where})

    def _went_down(self, message: str) -> None:
        with self._lock:
            if self._outage or self._closed.is_set():
                return
            self._outage = message
        _log.warning("%s Durable reads and writes go on.", message, extra={"redis": self._where})
        try:
            threading.Thread(target=self._probe, name="wellkept-redis-probe", daemon=True).start()
        except RuntimeError:  # no thread could end the outage, so the next call tries Redis itself
            self._outage = None

    def _probe(self) -> None:
        while not self._closed.wait(RETRY_PAUSE):
            try:
                self.client.connection_pool.disconnect(inuse_connections=False)
                self.client.ping()
            except Exception:  # noqa: BLE001 - the outage is logged, and only this thread ends it
                continue
            self._outage = None
            _log.info("Redis at %s is back.", self._where, extra={"redis": self._where})
            return


def ping(url: object) -> None:
    """Raise unless that Redis answers."""
    with _client(url) as client:
        import redis

        try:
            client.ping()
        except (redis.RedisError, OSError) as error:
            raise RedisUnavailable(_explained(error, _place(client))) from None


def _place(client: Any) -> str:
    options = client.connection_pool.connection_kwargs
    return str(options.get("path") or f"{options['host']}:{options.get('port', 6379)}")


def _explained(error: Exception, where: str) -> str:
    """The client's own message may quote a command, and so a user's text."""
    name = type(error).__name__
    advice = _ADVICE.get(name, "Check that it is running and healthy, then try again.")
    return f"Cannot use Redis at {where} ({name}). {advice}"


def _client(url: object) -> Any:
    with needs_extra("redis"):
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

    with suppress(ValueError, TypeError, AttributeError, redis.RedisError):
        if isinstance(url, str) and _is_well_formed(url):
            client = redis.Redis.from_url(
                url,
                protocol=2,
                socket_timeout=TIMEOUT,
                socket_connect_timeout=TIMEOUT,
                max_connections=2**31,
                retry=Retry(NoBackoff(), 0),  # a repeated command could store a note twice
            )
            pool = client.connection_pool
            pool.connection_kwargs.update(decode_responses=True, encoding_errors="replace")
            pool.connection_class(**pool.connection_kwargs)  # refuses unknown options; no I/O
            return client
    # Neither the URL nor the parser's message is shown: both may hold the password.
    raise InvalidInput(
        "redis must be a URL like redis://user:<password>@host:6379/0, rediss://... or "
        "unix:///path. Percent-encode the password, and check any options after '?'."
    )


def _is_well_formed(url: str) -> bool:
    """The client would fall back to defaults, or take a part of the password for the host."""
    parts = urlsplit(url)
    if "@" in parts.path + parts.query + parts.fragment or not url.isprintable():
        return False
    if parts.scheme == "unix":
        return bool(parts.path)
    number = parts.path.strip("/")
    return bool(parts.hostname) and (not number or number.isdecimal())
