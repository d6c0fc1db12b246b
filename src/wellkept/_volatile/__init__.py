"""Short-lived state: in this process, or shared through Redis."""

import os
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from wellkept._core.records import Audience
from wellkept._runtime.runtime import Runtime
from wellkept._volatile.fanout import RedisEventRelay
from wellkept._volatile.keys import stored_namespace
from wellkept._volatile.link import RedisLink, RedisSlot, RedisUnavailable
from wellkept._volatile.notes import NoteStorage
from wellkept._volatile.sweep import sweep
from wellkept.errors import StorageError, WellkeptWarning


def attach_volatile(runtime: Runtime, redis_url: str | None) -> Callable[[], None]:
    """Returns the function that releases it."""
    if redis_url is None:
        redis_url = os.environ.get("WELLKEPT_REDIS", "").strip() or None
    with ExitStack() as closing:
        if redis_url is not None:
            runtime.service(RedisSlot).link = link = RedisLink(redis_url, runtime.backend)
            closing.callback(link.close)
            fanout = RedisEventRelay(link, runtime.events)
            runtime.events.relay_through(fanout)
            closing.callback(fanout.close)
        storage = runtime.service(NoteStorage)
        storage.erasures.open()
        closing.callback(storage.close)
        runtime.on_erase.append(partial(_erase, runtime))
        return closing.pop_all().close


def _erase(runtime: Runtime, whom: Audience) -> None:
    runtime.service(NoteStorage).erase(whom)
    if link := runtime.service(RedisSlot).link:
        try:
            sweep(link, whom)
        except RedisUnavailable as error:
            raise StorageError(
                "The database is erased, but Redis may still hold notes and values. "
                f"Erase again once it is back. {error}"
            ) from None
    elif stored_namespace(runtime.backend) is not None:
        warnings.warn(
            "The database is erased, but it has been used with Redis, which may still hold notes "
            "and values until they expire. Set WELLKEPT_REDIS or redis= and erase again.",
            WellkeptWarning,
            stacklevel=2,
        )
