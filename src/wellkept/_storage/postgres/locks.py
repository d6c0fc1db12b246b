"""The advisory locks that keep writers apart, on three levels: database, tenant and audience.

A writer takes all its locks at its start, and all writers take them in one order, so none can
deadlock. They last until the commit is visible, so an audience's sequence commits in order.
"""

import hashlib
import json
from collections.abc import Sequence

from wellkept._core.records import GLOBAL, Audience
from wellkept._storage.connection import audience_key
from wellkept._storage.postgres.dialect import Call, call

# By default the server has room for about 6,400 locks in all.
_MOST_LOCKS = 512


def lock_database(schema: str) -> list[Call]:
    return _take({(schema,): True})


def lock_audiences(schema: str, audiences: Sequence[Audience]) -> list[Call]:
    places = sorted({audience_key(audience) for audience in audiences})
    tenants = sorted({tenant for tenant, _ in places})
    if len(tenants) > _MOST_LOCKS:
        return lock_database(schema)
    # An erase names GLOBAL first. It searches whole tenants, where nothing may appear meanwhile.
    whole_tenants = audiences[0] == GLOBAL or len(places) > _MOST_LOCKS
    return _take(
        {
            (schema,): False,
            **{(schema, tenant): whole_tenants for tenant in tenants},
            **{(schema, *place): True for place in places if not whole_tenants},
        }
    )


def lock_mirror(schema: str, audience: Audience) -> list[Call]:
    """Held by whoever builds the audience's mirror, and taken before any other."""
    return _take({(schema, *audience_key(audience), "mirror"): True})


def _take(is_exclusive: dict[tuple[str, ...], bool]) -> list[Call]:
    """One statement that takes the named locks in their order."""
    ids = [_lock_id(name) for name in is_exclusive]
    sql = (
        "SELECT CASE WHEN exclusive THEN pg_advisory_xact_lock(id) "
        "ELSE pg_advisory_xact_lock_shared(id) END "
        "FROM unnest(?::bigint[], ?::boolean[]) AS wanted (id, exclusive)"
    )
    arrays = (f"{{{','.join(map(str, values))}}}" for values in (ids, is_exclusive.values()))
    return [call(sql, *arrays)]


def _lock_id(name: tuple[str, ...]) -> int:
    digest = hashlib.blake2b(json.dumps(name).encode(), digest_size=8, person=b"wellkept").digest()
    return int.from_bytes(digest, signed=True)
