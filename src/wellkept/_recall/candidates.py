"""Picks the few hundred rows of a working set that are worth scoring in full."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wellkept._language.cues import Asks
from wellkept._recall.analysis import Trait
from wellkept._recall.arrays import Floats, Ints, Mask, distinct, largest, ranges
from wellkept._recall.matching import TermMatches, WeightedTerms
from wellkept._recall.periods import days_apart
from wellkept._recall.question import Question
from wellkept._recall.request import Request
from wellkept._recall.vector_table import VectorTable
from wellkept._recall.working_set import WorkingSet

_FEWEST_SEEDS = 40
_SPARE_SEEDS = 10
_SHORTLIST = 400  # passages compared exactly after the rough scan; more in a large set
_SAMPLE_STEP = 13
_ASSISTANT = Trait.ASSISTANT.value
_BY_ROLE = np.array([0] * _ASSISTANT + [-0.2], np.float32)
_WANTS_REPLIES = Asks.OF_ASSISTANT | Asks.RECAP


class Candidates:
    def __init__(
        self,
        working_set: WorkingSet,
        question: Question,
        terms: WeightedTerms,
        found: TermMatches,
        vector: Floats | None,
    ) -> None:
        self.working_set = working_set
        self.question = question
        self.terms = terms
        self.found = found
        self.vector = vector
        # Worked out when first needed. `cached_property` has one lock for all threads in 3.11.
        self._words: Floats | None = None
        self._by_speaker: Floats | None = None
        self._apart: Ints | None = None
        self._distances: NDArray[np.uint16] | None = None

    def choose(self, request: Request, allowed: Mask) -> Ints:
        """Return the best allowed rows by words and by meaning, and the messages around them."""
        columns = self.working_set.columns
        parts: list[Ints] = []
        for group, limit in self._groups(request, allowed):
            count = max(limit + _SPARE_SEEDS, _FEWEST_SEEDS)
            if np.count_nonzero(group) <= 4 * count:
                parts.append(group.nonzero()[0])
                continue
            seeds = np.concatenate((self._by_words(group, count), self.by_meaning(group, count)))
            following = columns.after.take(seeds)
            parts += [seeds, following, columns.after.take(following), columns.before.take(seeds)]
        rows = distinct(np.concatenate(parts)) if parts else np.zeros(0, np.intp)
        return rows[allowed.take(rows)]

    def by_meaning(self, group: Mask, count: int) -> Ints:
        table, columns = self.working_set.vectors, self.working_set.columns
        if self.vector is None or table is None:
            return np.zeros(0, np.intp)
        size = max(_SHORTLIST, 4 * count, int(5 * table.size**0.5))
        passages = self._shortlist(table, self.vector, group, size)
        rows = table.owners.take(passages)
        rough_scores = table.dot(passages, self.vector) + 0.5 * self._bonus(rows)
        # A long text may bring several passages, and must not crowd out the rest.
        if columns.passages.take(rows).max(initial=0) <= 1:
            return rows.take(largest(rough_scores, count))
        best = largest(rough_scores, 4 * count)
        ordered = rows.take(best[(-rough_scores.take(best)).argsort()])
        return np.array(list(dict.fromkeys(ordered.tolist()))[:count], np.intp)

    def _groups(self, request: Request, allowed: Mask) -> Iterator[tuple[Mask, int]]:
        """Messages are picked apart from other kinds, which they would outnumber."""
        kind = self.working_set.columns.kind[: self.working_set.size]
        if request.kind_limits is not None:
            for name, code in self.working_set.kinds.items():
                if limit := request.kind_limits.get(name):
                    yield allowed & (kind == code), limit
        elif len(self.working_set.kinds) == 1:
            yield allowed, request.limit
        else:
            yield allowed & (kind == 0), request.limit
            yield allowed & (kind != 0), request.limit

    def _by_words(self, group: Mask, count: int) -> Ints:
        if self._words is None:
            self._words = self._word_scores()
        rows = (group & (self._words > 0)).nonzero()[0]
        if len(rows) > 16 * count:
            rows = rows.take(largest(self._words.take(rows), 8 * count))
        # Length matters little here, but it parts the many rows that match the same words.
        excess = np.maximum(self.working_set.columns.length.take(rows) / self.terms.mean_length, 1)
        rough_scores = self._words.take(rows) / np.sqrt(np.sqrt(excess)) + self._bonus(rows)
        return rows.take(largest(rough_scores + rows * (1e-4 / self.working_set.size), count))

    def _word_scores(self) -> Floats:
        (exact, related, strength), terms = self.found, self.terms
        weights = terms.weights * np.where(terms.is_name, 0.1, 1)
        weights /= max(weights.sum(), 1e-9)
        gains = (
            (weights + terms.identifier_weights).take(exact.term),
            weights.take(related.term) * strength / 3,
        )
        rows = np.concatenate((exact.row, related.row))
        words = np.bincount(rows, np.concatenate(gains), self.working_set.size).astype(np.float32)
        if self.question.dates:
            apart = self._days_apart()
            words += np.where(words > 0, 0.3 * (apart <= 4), 1e-3 * (apart == 0))
        return words

    def _days_apart(self) -> Ints:
        """For every row, by when it was said or by the day that it tells of."""
        if self._apart is not None:
            return self._apart
        columns, rows = self.working_set.columns, slice(self.working_set.size)
        day, told = columns.day[rows], columns.mentioned_first[rows]
        first, last = int(day[1:].min()), int(day[1:].max())
        span = np.arange(max(first, last - 40_000) - 400, last + 400)
        table = days_apart(self.question.dates, span, span).astype(np.int32)
        table[0] = table[-1] = 10**6
        apart: Ints = table.take(told - span[0], mode="clip")
        if self.question.looks_back:
            apart = np.minimum(apart, table.take(day - span[0], mode="clip"))
        self._apart = apart
        return apart

    def _bonus(self, rows: Ints) -> Floats:
        """A rough stand-in for the signals of speaker, role and date."""
        columns, question = self.working_set.columns, self.question
        if self._by_speaker is None:
            self._by_speaker = np.float32(0.2) * self.working_set.among_speakers(
                question.everyone_named
            )
        bonus = self._by_speaker.take(columns.speaker.take(rows))
        if not question.asks & _WANTS_REPLIES:
            bonus += _BY_ROLE.take(columns.flags.take(rows) & _ASSISTANT)
        if question.dates:
            bonus += 0.5 / (1 + self._days_apart().take(rows) / 4)
        return bonus

    def _shortlist(self, table: VectorTable, vector: Floats, group: Mask, size: int) -> Ints:
        columns = self.working_set.columns
        members = np.count_nonzero(group)
        if members <= 2 * size:
            rows = group.nonzero()[0]
            counts = np.maximum(columns.passages.take(rows), 0).astype(np.intp)
            if counts.sum() <= 2 * size:
                return ranges(columns.first_passage.take(rows), counts)
        if self._distances is None:
            self._distances = table.distances(vector)
        if members == len(group) - 1:
            return _smallest(self._distances, size)
        passages = group.take(table.owners[: table.size]).nonzero()[0]
        return passages.take(_smallest(self._distances.take(passages), size))


def _smallest(distances: NDArray[np.uint16], count: int) -> Ints:
    """Return the places of about `count` smallest values. A sample finds the cut-off quickly."""
    if len(distances) > 10 * count:
        sample = distances[::_SAMPLE_STEP].astype(np.int32)
        rank = count // _SAMPLE_STEP
        places = (distances <= int(np.partition(sample, rank)[rank])).nonzero()[0]
        if 0.8 * count <= len(places) <= 2 * count:
            return places
    return largest(-distances.astype(np.float32), count)
