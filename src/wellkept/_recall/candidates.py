"""How the few hundred rows that are worth scoring in full are picked, wherever the index lies.

`ArrayCandidates` picks from a working set's arrays, and `MirrorCandidates` asks PostgreSQL. Both
order rows by a rough score, which these constants define.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from wellkept._language.cues import Asks
from wellkept._recall.analysis import MESSAGE
from wellkept._recall.arrays import Floats, Ints
from wellkept._recall.matching import WeightedTerms
from wellkept._recall.question import Question
from wellkept._recall.request import FILE_PASSAGE, Request, kind_asked_for

FEWEST_MATCHES = 40  # by words, and again by meaning
SPARE_MATCHES = 10
_PASSAGES_PER_FILE = 8  # fetched for each hit that is wanted, where one file makes one hit
BEFORE, AFTER = 1, 2  # the messages around a match that may themselves be the answer

LENGTH_EXPONENT = 0.25  # length matters little, but it parts the rows that match the same words
SPEAKER_BONUS = 0.2
DATE_BONUS = 0.5  # it halves at `NEARBY_DAYS`
NEARBY_DAYS = 4
BONUS_BESIDE_COSINE = 0.5
_ASSISTANT_BONUS = -0.2
_WANTS_REPLIES = Asks.OF_ASSISTANT | Asks.RECAP
_NAME_WEIGHT = 0.1
_RELATED_WEIGHT = 1 / 3


@dataclass
class CandidateSource(ABC):
    request: Request
    question: Question
    terms: WeightedTerms
    vector: Floats | None

    @abstractmethod
    def best_of(self, kinds: list[str], count: int) -> Ints:
        """About `count` rows of these kinds that are best by words, and as many by meaning."""

    def best(self, kinds: Iterable[str]) -> Ints:
        """The best rows that the request allows, with repeats."""
        parts = [
            self.best_of(group, max(limit + SPARE_MATCHES, FEWEST_MATCHES))
            for group, limit in self._groups(list(filter(self.request.wants, kinds)))
            if group
        ]
        return np.concatenate(parts) if parts else np.zeros(0, np.intp)

    def term_gains(self) -> tuple[Floats, Floats]:
        """What each term, and each related term, adds to the rough score of a row that has it."""
        terms = self.terms
        weights = terms.weights * np.where(terms.is_name, _NAME_WEIGHT, 1)
        weights /= max(weights.sum(), 1e-9)
        related = weights.take(terms.lookup.related_to) * terms.lookup.strength * _RELATED_WEIGHT
        return weights + terms.identifier_weights, related

    @property
    def assistant_bonus(self) -> float:
        return 0.0 if self.question.asks & _WANTS_REPLIES else _ASSISTANT_BONUS

    def _groups(self, kinds: list[str]) -> Iterator[tuple[list[str], int]]:
        """Messages and passages are picked apart from other kinds, which they would outnumber."""
        limits = self.request.kind_limits
        if FILE_PASSAGE in kinds:
            kinds.remove(FILE_PASSAGE)
            limit = self.request.limit if limits is None else limits[kind_asked_for(FILE_PASSAGE)]
            yield [FILE_PASSAGE], limit * (1 if self.request.by_passage else _PASSAGES_PER_FILE)
        if limits is not None:
            yield from (([kind], limits[kind]) for kind in kinds)
        else:
            yield [kind for kind in kinds if kind == MESSAGE], self.request.limit
            yield [kind for kind in kinds if kind != MESSAGE], self.request.limit
