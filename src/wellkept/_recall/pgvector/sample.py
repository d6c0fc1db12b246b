"""The part of a large audience that one search needs, fetched from its mirror."""

import numpy as np

from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._recall.analysis import MESSAGE
from wellkept._recall.arrays import Floats, Hashes, Ints
from wellkept._recall.candidates import AFTER, BEFORE
from wellkept._recall.filters import existing_rows
from wellkept._recall.matching import match_terms
from wellkept._recall.pgvector.candidates import MirrorCandidates
from wellkept._recall.postings import Postings
from wellkept._recall.question import Question
from wellkept._recall.request import FILE_PASSAGE, Request
from wellkept._recall.working_set import WorkingSet
from wellkept._storage.entries import Entry
from wellkept._storage.postgres.mirror import Mirror, session_digest, signed

# Messages on either side of a match. The ranker looks further, but those seldom change the order.
_REACH = 3


class MirrorSample(WorkingSet):
    """To the ranker it is the whole audience: it has the whole one's size and rarities.

    It starts with the entries that the mirror still lacks, and lasts for one search.
    """

    def __init__(self, mirror: Mirror, tail: list[Entry], dimensions: int) -> None:
        super().__init__(mirror.audience, mirror.epoch)
        self._dimensions = dimensions
        self._tail = tail
        self._mirror: Mirror | None = None  # only while its transaction is open
        self._counts: dict[int, int] = {}  # of the mirror's records, for each term looked up
        self._tail_postings = Postings()
        self._tail_postings.add(1, [entry.terms for entry in tail])
        self._tail_postings.settle()
        self._unfetched = mirror.records
        self._number_speakers(mirror.speakers())
        self.apply(tail, dimensions)
        self.settle()

    def __len__(self) -> int:
        return super().__len__() + self._unfetched

    def unloaded_counts(self, hashes: Hashes) -> Ints:
        terms = signed(hashes)
        if self._mirror:
            self._counts |= self._mirror.term_counts(terms)
        counts = np.array([self._counts.get(term, 0) for term in terms], np.intp)
        fetched = self.postings.counts(hashes) - self._tail_postings.counts(hashes)
        return np.maximum(counts - fetched, 0)

    def fetch(
        self, mirror: Mirror, request: Request, question: Question, vector: Floats | None
    ) -> None:
        self.total_length += mirror.length
        self.messages += mirror.messages
        self._mirror = mirror
        terms, _ = match_terms(question, [self], [existing_rows(self, request)])
        self._mirror = None
        source = MirrorCandidates(request, question, terms, vector, mirror)
        best = source.best([*SEARCHABLE_KINDS, FILE_PASSAGE])
        fetched, candidates = self._with_neighbours(mirror, best.tolist())
        totals = self.total_length, self.messages
        self.apply(fetched, self._dimensions)
        self.settle()
        self.total_length, self.messages = totals
        # The rest only lend their words to a neighbour. Their own neighbours are not here.
        self.unranked = [
            self.row_of_id[entry.id] for entry in fetched if entry.serial not in candidates
        ]
        self._unfetched = max(mirror.records - len(fetched), 0)

    def _with_neighbours(self, mirror: Mirror, matches: list[int]) -> tuple[list[Entry], set[int]]:
        """The entries that ranking these needs, and the serials of those that may be hits."""
        newest = {
            (session_digest(entry.parent), entry.position)
            for entry in self._tail
            if entry.kind == MESSAGE and entry.parent is not None
        }
        entries, candidates = mirror.entries_around(matches, [*newest], _REACH, (-BEFORE, AFTER))
        held = {entry.serial for entry in self._tail}
        return [entry for entry in entries if entry.serial not in held], candidates
