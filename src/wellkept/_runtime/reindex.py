"""Rebuilding the search index from the records."""

from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.records import Audience
from wellkept._recall.analysis import ANALYZER_VERSION, analyze
from wellkept._storage.contract import Backend
from wellkept._storage.query import Query

_VERSION = "analyzer"
_BATCH = 500


def reindex_if_outdated(backend: Backend) -> None:
    """The version is recorded last, so an interrupted run starts again at the next open."""
    with backend.read() as tables:
        if tables.get_meta(_VERSION) == str(ANALYZER_VERSION):
            return
        audiences = tables.audiences.list()
    for audience in audiences:
        reindex(backend, audience)
    with backend.write() as tables:
        tables.set_meta(_VERSION, str(ANALYZER_VERSION))


def reindex(backend: Backend, audience: Audience) -> None:
    for kind in SEARCHABLE_KINDS:
        after = 0
        while after := _reindex_batch(backend, audience, kind, after):
            continue


def _reindex_batch(backend: Backend, audience: Audience, kind: str, after: int) -> int:
    """Returns the last serial of a full batch, else 0."""
    with backend.write(audience) as tables:
        query = Query([audience], {"kind": kind, "after_serial": after, "limit": _BATCH})
        records = tables.records.find(query)
        for record in records:
            if record.searchable:
                tables.entries.put(record, tables.audiences.advance(audience), analyze(record))
    return records[-1].serial if len(records) == _BATCH else 0
