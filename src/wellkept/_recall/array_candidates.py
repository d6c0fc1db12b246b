"""Picks candidates from the arrays of a working set."""

from dataclasses import dataclass

import numpy as np

from wellkept._language.cues import Trait
from wellkept._recall import candidates
from wellkept._recall.arrays import Floats, Ints, Mask, distinct, largest, ranges
from wellkept._recall.matching import TermMatches
from wellkept._recall.vector_table import VectorTable
from wellkept._recall.working_set import WorkingSet

_SHORTLIST = 400  # passages compared exactly after the rough scan; more in a large set
_SAMPLE_STEP = 13
_ASSISTANT = Trait.ASSISTANT.value  # the lowest bit


@dataclass
class ArrayCandidates(candidates.CandidateSource):
    working_set: WorkingSet
    found: TermMatches
    allowed: Mask
    # Worked out when first needed. `cached_property` has one lock for all threads in 3.11.
    _word_scores: Floats | None = None
    _days_apart: Ints | None = None
    _distances: Ints | None = None

    def __post_init__(self) -> None:
        self.named = self.working_set.among_speakers(self.question.everyone_named)
        self._speaker_bonus = candidates.SPEAKER_BONUS * self.named
        self._assistant_bonus = np.float32(self.assistant_bonus)

    def rows(self) -> Ints:
        rows = distinct(self.best(self.working_set.kinds))
        return rows[self.allowed.take(rows)]

    def best_of(self, kinds: list[str], count: int) -> Ints:
        codes, columns, group = self.working_set.kinds, self.working_set.columns, self.allowed
        for kind in codes.keys() - kinds:
            if self.request.wants(kind):  # the others are not allowed anyway
                group = group & (columns.kind[: len(group)] != codes[kind])
        if np.count_nonzero(group) <= 4 * count:
            return group.nonzero()[0]
        matches = np.concatenate((self._by_words(group, count), self.by_meaning(group, count)))
        parts = [matches]
        for links, steps in (
            (columns.before, candidates.BEFORE),
            (columns.after, candidates.AFTER),
        ):
            rows = matches
            for _ in range(steps):
                parts.append(rows := links.take(rows))
        return np.concatenate(parts)

    def by_meaning(self, group: Mask, count: int) -> Ints:
        table = self.working_set.vectors
        if self.vector is None or table is None:
            return np.zeros(0, np.intp)
        size = max(_SHORTLIST, 4 * count, int(5 * table.size**0.5))
        passages = self._shortlist(table, self.vector, group, size)
        rows = table.owners.take(passages)
        cosines = table.dot(passages, self.vector)
        scores = cosines + candidates.BONUS_BESIDE_COSINE * self._bonus(rows)
        # A long text may bring several passages, and must not crowd out the rest.
        if self.working_set.columns.passages.take(rows).max(initial=0) <= 1:
            return rows.take(largest(scores, count))
        best = largest(scores, 4 * count)
        ordered = rows.take(best[(-scores.take(best)).argsort()])
        return np.array(list(dict.fromkeys(ordered.tolist()))[:count], np.intp)

    def _by_words(self, group: Mask, count: int) -> Ints:
        if self._word_scores is None:
            self._word_scores = self._score_words()
        rows = (group & (self._word_scores > 0)).nonzero()[0]
        if len(rows) > 16 * count:
            rows = rows.take(largest(self._word_scores.take(rows), 8 * count))
        excess = np.maximum(self.working_set.columns.length.take(rows) / self.terms.mean_length, 1)
        scores = self._word_scores.take(rows) / excess**candidates.LENGTH_EXPONENT
        newness = rows * (1e-4 / self.working_set.size)
        return rows.take(largest(scores + self._bonus(rows) + newness, count))

    def _score_words(self) -> Floats:
        (exact, related), (exact_gains, related_gains) = self.found, self.term_gains()
        rows = np.concatenate((exact.row, related.row))
        gains = np.concatenate((exact_gains.take(exact.term), related_gains.take(related.term)))
        scores = np.bincount(rows, gains, self.working_set.size).astype(np.float32)
        if self.question.dates:
            apart = self._days_from_dates()
            is_near = apart <= candidates.NEARBY_DAYS
            scores += np.where(scores > 0, 0.3 * is_near, 1e-3 * (apart == 0))
        return scores

    def _days_from_dates(self) -> Ints:
        """For every row, by when it was said or by the day that it mentions."""
        if self._days_apart is None:
            rows = slice(self.working_set.size)
            said = self.working_set.day_said(rows, self.question.utc_offset)
            mentioned = self.working_set.columns.mentioned_first[rows]
            first, last = int(said[1:].min()), int(said[1:].max())
            span = np.arange(max(first, last - 40_000) - 400, last + 400)
            table = self.question.days_apart(span, span).astype(np.int32)
            table[0] = table[-1] = 10**6
            apart: Ints = table.take(mentioned - span[0], mode="clip")
            if self.question.looks_back:
                apart = np.minimum(apart, table.take(said - span[0], mode="clip"))
            self._days_apart = apart
        return self._days_apart

    def _bonus(self, rows: Ints) -> Floats:
        """A rough stand-in for the signals of speaker, role and date."""
        columns = self.working_set.columns
        bonus: Floats = self._assistant_bonus * (columns.flags.take(rows) & _ASSISTANT)
        if self.question.speakers:
            bonus += self._speaker_bonus.take(columns.speaker.take(rows))
        if self.question.dates:
            apart = self._days_from_dates().take(rows)
            bonus += candidates.DATE_BONUS / (1 + apart / candidates.NEARBY_DAYS)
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


def _smallest(distances: Ints, count: int) -> Ints:
    """Return the places of about `count` smallest values. A sample finds the cut-off quickly."""
    if len(distances) > 10 * count:
        at_most = np.bincount(distances[::_SAMPLE_STEP]).cumsum()
        places = (distances <= int(at_most.searchsorted(count // _SAMPLE_STEP + 1))).nonzero()[0]
        if 0.8 * count <= len(places) <= 2 * count:
            return places
    return largest(-distances.astype(np.float32), count)
