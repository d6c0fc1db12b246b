"""Search over the audiences that a scope may read."""

import heapq
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack

from wellkept._core.records import Audience, Record
from wellkept._language.cues import Asks
from wellkept._recall.cache import WorkingSets
from wellkept._recall.file_hits import as_part_of_file, as_whole_file
from wellkept._recall.passages import MAX_PASSAGES, PASSAGE_CHARS
from wellkept._recall.question import Question, read_question
from wellkept._recall.ranker import QueryVector, rank
from wellkept._recall.request import FILE_PASSAGE, Ranked, Request
from wellkept._recall.vectors import Vectors
from wellkept._recall.working_set import WorkingSet
from wellkept._storage.contract import Backend
from wellkept._storage.query import Query
from wellkept.errors import EmbedderError

_log = logging.getLogger("wellkept")

# A search embeds a short backlog itself. Of a long one, as in an import, only the newest.
_SHORT_BACKLOG = 64
_NEWEST = 8


class Index:
    """Call it outside write transactions: it would keep what a rollback then undoes."""

    def __init__(self, backend: Backend, vectors: Vectors, sets: WorkingSets) -> None:
        self._backend = backend
        self._vectors = vectors
        self.cache = sets

    @property
    def nbytes(self) -> int:
        """The size of the working sets held now."""
        return self.cache.nbytes

    def search(self, audiences: Sequence[Audience], request: Request) -> list[Ranked]:
        """Return the best records first."""
        if not request.query.strip() or not (request.kind_limits or request.limit > 0):
            return []
        sets = self.cache.current(audiences)
        if not sets:
            return []
        with _locked(sets):
            question = read_question(request, sets)
        if request.relevant_only and question.is_small_talk:
            return []
        meaning = self._embed(request, question, sets)
        self.cache.fetch_candidates(sets, request, question, meaning.vector if meaning else None)
        with _locked(sets):
            hits = rank(sets, request, question, meaning)
        fetched = self._fetch(hits, request) if hits else []
        records = {(record.audience, record.id): record for record in fetched}
        found = [make_hit(records[key]) for key, make_hit in hits.items() if key in records]
        return self._with_files(found, request)

    def warm(self, audiences: Sequence[Audience]) -> None:
        self.cache.current(audiences)

    def drop(self, audience: Audience) -> None:
        """Let go of all that is held of an audience. Queries and their vectors are never kept."""
        self.cache.drop(audience)

    def clear(self) -> None:
        self.cache.clear()

    def _embed(
        self, request: Request, question: Question, sets: list[WorkingSet]
    ) -> QueryVector | None:
        """Return the question's vector, if the sets' vectors can be compared with it."""
        vector = request.vector
        if vector is None or question.embedded_text != request.query:
            if (vectors := self._vectors.embed([question.embedded_text], query=True)) is None:
                return None
            vector = vectors[0]
        name, dimensions = self._vectors.name, len(vector)
        for working_set in sets:
            table = working_set.vectors
            if working_set.embedder != name or (table and table.dimensions != dimensions):
                return None  # the embedder changed during this search
            if working_set.pending:
                self._embed_newest(working_set, dimensions)
        if Asks.ADVICE in question.asks:
            vector = self._vectors.subject_of_request(vector)
        if request.conversation:
            vector = request.conversation.with_vector(vector)
        return QueryVector(
            vector, self._vectors.floor(), self._vectors.understands(question.embedded_text)
        )

    def _embed_newest(self, working_set: WorkingSet, dimensions: int) -> None:
        """Only the working set gets these vectors: a search never waits for the write lock."""
        with working_set.lock:
            count = _SHORT_BACKLOG if len(working_set.pending) <= _SHORT_BACKLOG else _NEWEST
            rows = {working_set.ids[row]: row for row in heapq.nlargest(count, working_set.pending)}
            columns = working_set.columns
        with self._backend.read() as tables:
            found = tables.records.find(Query([working_set.audience], {"ids": list(rows)}))
        records, room = [], MAX_PASSAGES * PASSAGE_CHARS // 2
        for record in reversed(found):
            if room > 0:
                records.append(record)
                room -= len(record.text)
        try:
            blobs = self._vectors.encode(records)
        except EmbedderError:
            # They are still found by keywords. `Vectors.fill` tries again and reports it.
            _log.info("new records are not embedded yet", extra={"count": len(records)})
            blobs = []
        with working_set.lock:
            if working_set.columns is columns:  # else it was loaded afresh, with other rows
                embedded = [rows[record.id] for record in records]
                working_set.set_vectors(zip(embedded, blobs, strict=False), dimensions)
            self.cache.account(working_set)

    def _with_files(self, hits: list[Ranked], request: Request) -> list[Ranked]:
        """No caller sees a passage as a record of its own."""
        passages = [hit for hit in hits if hit.record.kind == FILE_PASSAGE]
        if request.by_passage or not passages:
            for hit in passages:
                hit.record = as_part_of_file(hit.record)
            return hits
        keys = [(hit.record.audience, str(hit.record.parent)) for hit in passages]
        files = {
            (file.audience, file.id): file
            for file in self._fetch(keys, request)
            # A passage may be older than its file.
            if request.validity != "holding" or file.holds_at(request.as_of or request.now)
        }
        whole = (
            as_whole_file(hit, files) if hit.record.kind == FILE_PASSAGE else hit for hit in hits
        )
        return [*filter(None, whole)]

    def _fetch(self, keys: Iterable[tuple[Audience, str]], request: Request) -> list[Record]:
        ids: dict[Audience, list[str]] = defaultdict(list)
        for audience, id_ in keys:
            ids[audience].append(id_)
        with self._backend.read() as tables:
            return [
                record
                for audience, wanted in ids.items()
                for record in tables.records.fetch(audience, wanted, request.now)
                # The index knows a label only by its hash, which another label may share.
                if not request.labels or set(request.labels).issubset(record.labels)
            ]


def _locked(sets: list[WorkingSet]) -> AbstractContextManager[object]:
    if len(sets) == 1:
        return sets[0].lock
    with ExitStack() as stack:
        for working_set in sets:
            stack.enter_context(working_set.lock)
        return stack.pop_all()
