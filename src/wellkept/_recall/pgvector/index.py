"""The index that searches a large audience in its mirror, and any other in the process."""

from collections.abc import Sequence

from wellkept._core.records import Audience
from wellkept._core.settings import Settings
from wellkept._recall.arrays import Floats
from wellkept._recall.cache import WorkingSets
from wellkept._recall.index import Index
from wellkept._recall.pgvector.sample import MirrorSample
from wellkept._recall.question import Question
from wellkept._recall.request import Ranked, Request
from wellkept._recall.vectors import Vectors
from wellkept._recall.working_set import WorkingSet
from wellkept._storage.postgres.backend import PostgresBackend
from wellkept._storage.postgres.failures import TableMissing
from wellkept._storage.postgres.tables import PostgresTables

# A mirror that trails by more changes, as during an import, is no quicker than a working set.
_LONGEST_TAIL = 10_000


class PgvectorIndex(Index):
    def __init__(self, backend: PostgresBackend, vectors: Vectors, settings: Settings) -> None:
        super().__init__(backend, vectors, _MirroredSets(backend, vectors, settings))

    def search(self, audiences: Sequence[Audience], request: Request) -> list[Ranked]:
        try:
            return super().search(audiences, request)
        except TableMissing:  # a mirror was erased or replaced just after we looked it up
            return super().search(audiences, request)


class _MirroredSets(WorkingSets):
    def __init__(self, backend: PostgresBackend, vectors: Vectors, settings: Settings) -> None:
        super().__init__(backend, vectors, settings.working_set_bytes)
        self._postgres = backend
        self._above = settings.pgvector_above

    def current(self, audiences: Sequence[Audience]) -> list[WorkingSet]:
        with self._postgres.read() as tables:
            samples = {
                audience: sample
                for audience, head in sorted(tables.audiences.heads(audiences).items())
                if head.seq > self._above and (sample := self._sample(tables, audience, *head))
            }
            sets = super().current(list(set(audiences) - set(samples)))
        return sorted([*sets, *samples.values()], key=lambda working_set: working_set.audience)

    def fetch_candidates(
        self, sets: list[WorkingSet], request: Request, question: Question, vector: Floats | None
    ) -> None:
        for working_set in sets:
            if isinstance(working_set, MirrorSample):
                with self._postgres.read() as tables:
                    mirror = tables.mirrors.get(working_set.audience)
                    if mirror and mirror.epoch == working_set.epoch:
                        working_set.fetch(mirror, request, question, vector)

    def _sample(
        self, tables: PostgresTables, audience: Audience, epoch: str, seq: int
    ) -> MirrorSample | None:
        mirror = tables.mirrors.get(audience)
        if not mirror or mirror.epoch != epoch or seq - mirror.seq > _LONGEST_TAIL:
            return None
        dimensions = self._vectors.usable_dimensions(tables)
        batches = tables.entries.changed(audience, mirror.seq) if seq > mirror.seq else ()
        tail = [entry for batch in batches for entry in batch]
        if dimensions not in (0, mirror.dimensions) or mirror.records + len(tail) <= self._above:
            return None
        self.drop(audience, only=WorkingSet)
        sample = MirrorSample(mirror, tail, dimensions)
        sample.embedder = self._vectors.usable_name
        return sample
