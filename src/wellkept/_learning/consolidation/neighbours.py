"""Each record's nearest others, by shared words and, with an embedder, by meaning."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellkept._core.batches import batches
from wellkept._core.records import Record
from wellkept._language.text import terms
from wellkept._recall.vectors import Vectors

_NEAREST = 3
_LEAST_OVERLAP = 0.3  # of all the terms in two texts
_LEAST_COSINE = 0.6
_COMMON = 200  # a term in more records than this proposes no pair
_COMPARED_CHARS = 700
_BATCH = 256


class Pair(NamedTuple):
    older: Record
    newer: Record
    similarity: float


class Neighbours:
    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._embedded: dict[str, NDArray[np.float32]] = {}

    def pairs(self, records: Sequence[Record]) -> list[Pair]:
        """The most similar first. `records` are oldest first."""
        texts = [record.text[:_COMPARED_CHARS] for record in records]
        best: dict[tuple[int, int], float] = {}
        for row, other, similarity in (*_by_words(texts), *self._by_meaning(texts)):
            rows = min(row, other), max(row, other)
            best[rows] = max(similarity, best.get(rows, 0))
        ordered = sorted(best, key=lambda rows: (-best[rows], rows))
        return [Pair(records[a], records[b], min(best[a, b], 1)) for a, b in ordered]

    def _by_meaning(self, texts: Sequence[str]) -> Iterator[tuple[int, int, float]]:
        if len(texts) < 2 or not self._embed(texts):
            return
        matrix = np.stack([self._embedded[text] for text in texts])
        for first in range(0, len(texts), _BATCH):
            for row, cosines in enumerate(matrix[first : first + _BATCH] @ matrix.T, first):
                cosines[row] = -1
                near = np.flatnonzero(cosines >= _LEAST_COSINE)
                for other in near[np.argsort(-cosines[near], kind="stable")[:_NEAREST]].tolist():
                    yield row, other, float(cosines[other])

    def _embed(self, texts: Sequence[str]) -> bool:
        missing = [text for text in texts if text not in self._embedded]
        for batch in batches(missing, _BATCH):
            if (vectors := self._vectors.embed(batch, patient=True)) is None:
                return False
            self._embedded.update(zip(batch, vectors, strict=True))
        return True


def _by_words(texts: Sequence[str]) -> Iterator[tuple[int, int, float]]:
    bags = [set(terms(text)) for text in texts]
    postings = defaultdict(list)
    for row, bag in enumerate(bags):
        for term in bag:
            postings[term].append(row)
    for row, bag in enumerate(bags):
        rare = (postings[term] for term in bag if len(postings[term]) <= _COMMON)
        near = []
        for other in {found for rows in rare for found in rows} - {row}:
            shared = len(bag & bags[other])
            overlap = shared / (len(bag) + len(bags[other]) - shared)
            # One shared word is chance, unless it is all that one of the texts says.
            if overlap >= _LEAST_OVERLAP and shared >= min(2, len(bag), len(bags[other])):
                near.append((overlap, -other))
        for overlap, other in heapq.nlargest(_NEAREST, near):
            yield row, -other, overlap
