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
    return [_lock(True, schema)]


def lock_audiences(schema: str, audiences: Sequence[Audience]) -> list[Call]:
    places = sorted({audience_key(audience) for audience in audiences})
    tenants = sorted({tenant for tenant, _ in places})
    if len(tenants) > _MOST_LOCKS:
        return lock_database(schema)
    # An erase names GLOBAL first. It searches whole tenants, where nothing may appear meanwhile.
    whole_tenants = audiences[0] == GLOBAL or len(places) > _MOST_LOCKS
    return [
        _lock(False, schema),
        *(_lock(whole_tenants, schema, tenant) for tenant in tenants),
        *(_lock(True, schema, *place) for place in places if not whole_tenants),
    ]


def lock_mirror(schema: str, audience: Audience) -> list[Call]:
    """Held by whoever builds the audience's mirror, and taken before any other."""
    return [_lock(True, schema, *audience_key(audience), "mirror")]


def _lock(exclusive: bool, *name: str) -> Call:
    digest = hashlib.blake2b(json.dumps(name).encode(), digest_size=8, person=b"wellkept").digest()
    function = "pg_advisory_xact_lock" if exclusive else "pg_advisory_xact_lock_shared"
    return call(f"SELECT {function}(?)", int.from_bytes(digest, signed=True))
