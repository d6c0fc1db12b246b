"""Clearing Redis of a user, a project or a tenant.

It scans rather than keeps an index of keys, because Redis may evict an index before its keys.
"""

from collections.abc import Iterator
from typing import Any

from wellkept._core.plain import digest
from wellkept._core.records import GLOBAL, Audience
from wellkept._volatile.link import RedisLink

_BATCH = 2000


def sweep(link: RedisLink, owner: Audience) -> None:
    """Delete all that is theirs, and the values that they wrote to shared audiences."""
    keys, tenant = link.keys, owner.tenant
    own, shared = [f"{keys.audience(owner)}*"], [keys.values(tenant), keys.values(GLOBAL.tenant)]
    field, writer = "author", digest(tenant, owner.name)
    if owner.visibility == "tenant":
        own, field, writer = [f"{keys.tenant(tenant)}*"], "tenant", digest(tenant)
    elif owner.visibility == "project":
        own, shared = [*own, keys.private_to(tenant, owner.name)], []
    elif owner.project:
        shared = [keys.audience(Audience(tenant, "project", owner.project)) + "value:*"]
    with link.use(insist=True) as client:
        for pattern in own:
            for batch in _scan(client, pattern):
                client.delete(*batch)
        for pattern in shared:
            for batch in _scan(client, pattern):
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
