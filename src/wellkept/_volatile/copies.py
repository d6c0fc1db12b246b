"""Values in Redis, each under its version.

The database says which version is current, and a version's content never changes. So an entry
that outlives its value, through a race, an outage or an old snapshot, is never asked for again.
"""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from wellkept._core.plain import digest
from wellkept._core.records import Audience, Author
from wellkept._volatile.link import RedisLink, RedisUnavailable

Version = tuple[Audience, str]


class RedisValues:
    def __init__(self, link: RedisLink) -> None:
        self._link = link

    def put(self, version: Version, author: Author | None, content: object, ttl: float) -> None:
        key = self._link.keys.value(*version)
        fields = {"json": json.dumps(content, ensure_ascii=False)}
        if author:  # for an erase to find it by
            fields |= {"tenant": digest(author.tenant), "author": digest(*author)}
        with self._link.use() as client:
            pipeline = client.pipeline().hset(key, mapping=fields)
            pipeline.pexpire(key, math.ceil(ttl * 1000)).execute()

    def get(self, versions: Sequence[Version]) -> list[Any]:
        """The content of each, or None."""
        with self._link.use() as client:
            pipeline = client.pipeline(transaction=False)
            for version in versions:
                pipeline.hget(self._link.keys.value(*version), "json")
            return [found and json.loads(found) for found in pipeline.execute()]

    def discard(self, versions: Sequence[Version]) -> None:
        """Free the room of what is no longer current. In an outage it is left to expire."""
        if versions:
            with suppress(RedisUnavailable), self._link.use() as client:
                client.delete(*(self._link.keys.value(*version) for version in versions))
