"""The inverted index of a working set."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellkept._recall.analysis import TERM
from wellkept._recall.arrays import Hashes, Ints, Mask, ranges

MAX_ROWS = 2**24 - 1
_BOUNDS = np.array([0, 2**32 - 1], np.uint64)  # no row has the last number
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


class Postings:
    """Sorted runs of 64-bit numbers: 32 bits of term hash, 24 of row and 8 of count.

    Each run is much shorter than the one before it, so that a write re-sorts very little and a
    look-up visits few runs.
    """

    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []
        self._unsorted: list[NDArray[np.uint64]] = []

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)

    def add(self, first_row: int, blobs: Sequence[bytes]) -> None:
        """Take the terms of consecutive rows. They are found after `settle`."""
        terms = np.frombuffer(b"".join(blobs), TERM)
        rows = np.arange(first_row, first_row + len(blobs), dtype=np.uint64)
        rows = rows.repeat([len(blob) // TERM.itemsize for blob in blobs])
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
        while self._runs and len(self._runs[-1]) <= _MERGE_RATIO * max(len(run), 256):
            run = np.concatenate((self._runs.pop(), run))
            run.sort(kind="stable")  # merges two sorted halves in one pass
        self._runs.append(run)

    def counts(self, hashes: Hashes) -> Ints:
        """How many rows have each term."""
        nowhere = np.zeros(len(hashes), np.intp)
        return sum((counts for _, _, counts in self._locate(hashes)), nowhere)

    def find(self, hashes: Hashes, at_most: Ints | int | None = None) -> Matches:
        """With `at_most`, a term that more rows have is left out."""
        located, places = self._locate(hashes), np.arange(len(hashes))
        wanted = at_most is None or sum(counts for _, _, counts in located) <= at_most
        terms, found = [], []
        for run, starts, counts in located:
            counts *= wanted
            terms.append(places.repeat(counts))
            if at_most is None and len(hashes):  # a few long slices are quickest copied whole
                ends = (starts + counts).tolist()
                found += [run[start:end] for start, end in zip(starts.tolist(), ends, strict=True)]
            else:
                found.append(run.take(ranges(starts, counts)))
        if not terms:
            return Matches(places[:0], places[:0], places[:0])
        packed = np.concatenate(found).view(np.int64)
        term = terms[0] if len(terms) == 1 else np.concatenate(terms)
        return Matches(term, packed >> 8 & MAX_ROWS, packed.astype(np.uint8))

    def _locate(self, hashes: Hashes) -> list[tuple[NDArray[np.uint64], Ints, Ints]]:
        # Each term's two bounds lie side by side, so the second search follows the first's path.
        bounds = (hashes << 32)[:, None] | _BOUNDS
        located: list[tuple[NDArray[np.uint64], Ints, Ints]] = []
        for run in self._runs:
            starts, ends = run.searchsorted(bounds).T
            located.append((run, starts, ends - starts))
        return located
