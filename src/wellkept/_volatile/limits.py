"""Rate limits, as buckets that hold a minute's allowance and refill evenly."""

import threading
from collections import OrderedDict
from contextlib import suppress

from wellkept._core import checks
from wellkept._core.forks import ForkAware
from wellkept._core.plain import digest
from wellkept._runtime.runtime import Runtime
from wellkept._volatile.link import RedisSlot, RedisUnavailable

_MINUTE = 60.0
_MOST_BUCKETS = 100_000

# The rule of `_take_here`. A bucket's time never goes back, so clocks that differ gain nothing.
_TAKE = """
local now, most = tonumber(ARGV[1]), tonumber(ARGV[2])
local bucket = redis.call('HMGET', KEYS[1], 'left', 'at')
local at = tonumber(bucket[2]) or now
local left = math.min(most, (tonumber(bucket[1]) or most) + math.max(now - at, 0) * most / 60)
if left < 1 then return tostring((1 - left) * 60 / most) end
redis.call('HSET', KEYS[1], 'left', left - 1, 'at', string.format('%.6f', math.max(now, at)))
redis.call('EXPIRE', KEYS[1], 60)
return '0'
"""


class Limiter(ForkAware):
    def __init__(self, runtime: Runtime) -> None:
        self._now = runtime.now
        self._link = runtime.service(RedisSlot).link
        self._lock = threading.Lock()
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()  # the oldest first
        self.watch_forks()

    def take(self, key: str, per_minute: int) -> float:
        """0 if this request is allowed, else the seconds to wait. A refusal costs nothing."""
        most = checks.count(per_minute, "per_minute", least=1)
        if link := self._link:
            with suppress(RedisUnavailable), link.use() as client:
                now = self._now().timestamp()
                return float(client.eval(_TAKE, 1, link.keys.limit(key), now, most))
        with self._lock:
            return self._take_here(digest(key), most, self._now().timestamp())

    def after_fork_in_child(self) -> None:
        self._lock = threading.Lock()

    def _take_here(self, name: str, most: int, now: float) -> float:
        buckets = self._buckets
        left, at = buckets.get(name, (most, now))
        if at - now > _MINUTE:  # the clock was set back
            left, at = most, now
        left = min(most, left + max(now - at, 0) * most / _MINUTE)
        if left < 1:
            return (1 - left) * _MINUTE / most
        buckets[name] = (left - 1, max(now, at))
        buckets.move_to_end(name)
        # After a minute a bucket is full, which is the same as having none.
        while len(buckets) > _MOST_BUCKETS or next(iter(buckets.values()))[1] < now - _MINUTE:
            buckets.popitem(last=False)
        return 0.0
