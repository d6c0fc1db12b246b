"""The inverted index of a working set."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellkept._recall.analysis import TERM
from wellkept._recall.arrays import Hashes, Ints, Mask, ranges

MAX_ROWS = 2**24 - 1
_MERGE_RATIO = 16


class Matches(NamedTuple):
    """One item for each pair of a term and a row that has it."""

    term: Ints  # the place in the hashes that were asked for
    row: Ints
    repeats: Ints

    def among(self, rows: Mask) -> "Matches":
        if np.count_nonzero(rows) == len(rows) - 1:  # all but the blank one
            return self
        kept = rows.take(self.row)
        return Matches(*(part[kept] for part in self))


class _Run:
    """Sorted 64-bit numbers: 32 bits of term hash, 24 of row and 8 of count."""

    def __init__(self, postings: NDArray[np.uint64]) -> None:
        self.postings = postings
        # Searching the few distinct terms is quicker than searching all their postings.
        hashes = (postings >> 32).astype(np.uint32)
        starts = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1]))
        self._hashes = hashes.take(starts)
        self._starts = np.append(starts, len(postings)).astype(np.int32)

    @property
    def nbytes(self) -> int:
        return self.postings.nbytes + self._hashes.nbytes + self._starts.nbytes

    def locate(self, hashes: Hashes) -> tuple[Ints, Ints]:
        """Where each term's postings start, and how many there are."""
        places = self._hashes.searchsorted(hashes.astype(np.uint32))
        is_here = self._hashes.take(places, mode="clip") == hashes
        starts = self._starts.take(places).astype(np.intp)
        return starts, self._starts.take(places + is_here) - starts


class Postings:
    """Runs that each are much shorter than the one before.

    So a write re-sorts very little, and a look-up visits few runs.
    """

    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._unsorted: list[NDArray[np.uint64]] = []

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)

    def add(self, first_row: int, blobs: Sequence[bytes]) -> None:
        """Take the terms of consecutive rows. They are found after `settle`."""
        terms = np.frombuffer(b"".join(blobs), TERM)
        rows = np.arange(first_row, first_row + len(blobs), dtype=np.uint64)
        rows = rows.repeat(np.fromiter(map(len, blobs), np.intp) // TERM.itemsize)
        self._unsorted.append(terms["hash"].astype(np.uint64) << 32 | rows << 8 | terms["count"])

    def add_pairs(self, hashes: Ints, rows: Ints) -> None:
        """Like `add`, for terms that each occur once in the row beside them."""
        packed = hashes.astype(np.uint64) << 32 | rows.astype(np.uint64) << 8 | 1
        self._unsorted.append(packed.astype(np.uint64, copy=False))

    def settle(self) -> None:
        if not self._unsorted:
            return
        run = np.concatenate(self._unsorted)
        self._unsorted = []
        run.sort()
        while self._runs and len(self._runs[-1].postings) <= _MERGE_RATIO * max(len(run), 256):
            run = np.concatenate((self._runs.pop().postings, run))
            run.sort(kind="stable")  # merges two sorted halves in one pass
        if len(run):
            self._runs.append(_Run(run))

    def counts(self, hashes: Hashes) -> Ints:
        """How many rows have each term."""
        return sum((run.locate(hashes)[1] for run in self._runs), np.zeros(len(hashes), np.intp))

    def find(self, hashes: Hashes, at_most: Ints | int | None = None) -> Matches:
        """With `at_most`, a term that more rows have is left out."""
        places = np.arange(len(hashes))
        if not (self._runs and len(hashes)):
            return Matches(places[:0], places[:0], places[:0])
        located = [(run.postings, *run.locate(hashes)) for run in self._runs]
        is_wanted = at_most is None or sum(counts for _, _, counts in located) <= at_most
        terms, found = [], []
        for run, starts, counts in located:
            if at_most is None:  # a few long slices are quickest copied whole
                ends = (starts + counts).tolist()
                found += [run[start:end] for start, end in zip(starts.tolist(), ends, strict=True)]
            else:
                counts *= is_wanted
                found.append(run.take(ranges(starts, counts)))
            terms.append(places.repeat(counts))
        packed = np.concatenate(found).view(np.int64)
        return Matches(np.concatenate(terms), packed >> 8 & MAX_ROWS, packed.astype(np.uint8))
