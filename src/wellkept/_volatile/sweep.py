"""Clearing Redis of a user or a tenant.

It scans rather than keeps an index of keys, because Redis may evict an index before its keys.
"""

from collections.abc import Iterator
from typing import Any

from wellkept._core.plain import digest
from wellkept._core.records import GLOBAL, Audience
from wellkept._volatile.link import RedisLink

_BATCH = 2000


def sweep(link: RedisLink, tenant: str, user: str | None) -> None:
    """Delete all that is theirs, and the values that they wrote to shared audiences."""
    keys = link.keys
    if user is None:
        own, field, writer = keys.tenant(tenant), "tenant", digest(tenant)
    else:
        own, field = keys.audience(Audience(tenant, "user", user)), "author"
        writer = digest(tenant, user)
    with link.use(insist=True) as client:
        for batch in _scan(client, f"{own}*"):
            client.delete(*batch)
        for home in (tenant, GLOBAL.tenant):
            for batch in _scan(client, keys.values(home)):
                pipeline = client.pipeline(transaction=False)
                for key in batch:
                    pipeline.hget(key, field)
                writers = zip(batch, pipeline.execute(), strict=True)
                if theirs := [key for key, found in writers if found == writer]:
                    client.delete(*theirs)


def _scan(client: Any, pattern: str) -> Iterator[list[str]]:
    cursor = None
    while cursor != 0:
        cursor, batch = client.scan(cursor or 0, match=pattern, count=_BATCH)
        if batch:
            yield batch
