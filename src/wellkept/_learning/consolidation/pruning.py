"""Deleting the records that expired. No read returns them any more."""

from dataclasses import replace
from functools import partial

from wellkept._core.records import Audience, Record
from wellkept._runtime.access import transaction
from wellkept._runtime.restarting import Restartable, RestartableWriter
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

    def prune_batch(writer: RestartableWriter) -> int:
        batch = writer.find_even_expired(None, expired_by=now, limit=_BATCH)
        # Their copies in stored contexts go too: no later erase could find those.
        removal = RemovalPlan(writer, [_without_sources(record) for record in batch])
        removal.apply(runtime)
        expiries = (record.expires_at for record in removal.to_delete)
        return sum(bool(expiry and expiry <= now) for expiry in expiries)

    writing, pruned = Restartable(partial(transaction, runtime, None, audience)), 0
    while count := writing.run(prune_batch):
        pruned += count
    return pruned


def _without_sources(record: Record) -> Record:
    """Unlike a forgotten record, an expired one leaves the message that it came from alone."""
    return replace(record, data={**record.data, "sources": {}})
