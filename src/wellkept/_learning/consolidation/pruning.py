"""Deleting the records that expired. No read returns them any more."""

from dataclasses import replace

from wellkept._core.records import Audience, Record
from wellkept._runtime.access import transaction
from wellkept._runtime.runtime import Runtime
from wellkept._storage.query import Query
from wellkept._stores.forgetting import RemovalPlan

_BATCH = 500


def prune(runtime: Runtime, audience: Audience, *, dry_run: bool) -> int:
    now = runtime.now()
    with runtime.backend.read() as tables:
        expired = sum(tables.records.tally(Query([audience], {"expired_by": now}), "kind").values())
    if dry_run or not expired:
        return expired
    locks: set[Audience] = set()
    pruned = 0
    while True:
        with transaction(runtime, None, audience, *sorted(locks)) as writer:
            if not (batch := writer.find_even_expired(None, expired_by=now, limit=_BATCH)):
                return pruned
            # Their copies in stored contexts go too: no later erase could find those.
            removal = RemovalPlan(writer, [_without_sources(record) for record in batch])
            if removal.audiences() <= locks | {audience}:
                removal.apply(runtime, writer)
                expiries = (record.expires_at for record in removal.to_delete)
                pruned += sum(bool(expiry and expiry <= now) for expiry in expiries)
            locks |= removal.audiences()


def _without_sources(record: Record) -> Record:
    """Unlike a forgotten record, an expired one leaves the message that it came from alone."""
    return replace(record, data={**record.data, "sources": {}})
