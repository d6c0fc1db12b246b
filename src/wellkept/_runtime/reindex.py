"""Analysing the stored records again, after a release has changed the text analyser."""

from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.records import Audience
from wellkept._recall.analysis import ANALYZER_VERSION, analyze
from wellkept._recall.request import FILE_PASSAGE
from wellkept._runtime.upgrading import upgraded
from wellkept._storage.contract import Backend, Tables
from wellkept._storage.query import Query

_VERSION = "analyzer"
_BATCH = 500


def reindex_if_outdated(backend: Backend) -> None:
    """The version is recorded last, so an interrupted run starts again at the next open."""
    with backend.read() as tables:
        if not _is_outdated(tables):
            return
        audiences = tables.audiences.list()
    for audience in audiences:
        for kind in (*SEARCHABLE_KINDS, FILE_PASSAGE):
            after = 0
            while after := _reindex_batch(backend, audience, kind, after):
                continue
    with backend.write() as tables:
        if _is_outdated(tables):
            tables.set_meta(_VERSION, str(ANALYZER_VERSION))


def _is_outdated(tables: Tables) -> bool:
    """A newer analyser's work stays, or two releases would undo each other's at every start."""
    recorded = tables.get_meta(_VERSION) or ""
    return not recorded.isdecimal() or int(recorded) < ANALYZER_VERSION


def _reindex_batch(backend: Backend, audience: Audience, kind: str, after: int) -> int:
    """Returns the last serial of a full batch, else 0."""
    with backend.write(audience) as tables:
        query = Query([audience], {"kind": kind, "after_serial": after, "limit": _BATCH})
        records = tables.records.find(query) if _is_outdated(tables) else []
        for record in records:
            current = upgraded(record)
            if current != record:
                tables.records.update(record, current)
            if current.searchable:
                seq = tables.audiences.advance(audience)
                tables.entries.reanalyze(current, seq, analyze(current))
    return records[-1].serial if len(records) == _BATCH else 0
