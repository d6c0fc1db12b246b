"""Passage vectors: as stored, as held in a working set, and how the nearest are found."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellkept._recall.arrays import Floats, Ints, Mask, ranges, with_room
from wellkept._recall.passages import Span

# So many passages at a time keep the work in the processor's own cache.
_SCAN_BLOCK = 12_288


def passage_layout(dimensions: int) -> np.dtype[np.void]:
    return np.dtype([("scale", "<f4"), ("span", "<u4", 2), ("numbers", "i1", dimensions)])


def pack(vectors: Floats, spans: Sequence[Span]) -> bytes:
    """Encode the passages of one record, at a byte for each dimension."""
    packed = np.zeros(len(spans), passage_layout(vectors.shape[1]))
    if spans:
        packed["scale"] = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
        packed["span"] = spans
        packed["numbers"] = np.rint(vectors / packed["scale"][:, None])
    return packed.tobytes()


def unpack_vectors(blob: bytes, dimensions: int) -> Floats:
    """One row for each passage."""
    packed = np.frombuffer(blob, passage_layout(dimensions))
    vectors: Floats = packed["numbers"] * packed["scale"][:, None]
    return vectors


def is_packed(blob: bytes, dimensions: int) -> bool:
    """Whether `pack` could have made it."""
    layout = passage_layout(dimensions)
    if not dimensions or len(blob) % layout.itemsize:
        return False
    scales = np.frombuffer(blob, layout)["scale"]
    return bool(((scales > 0) & (scales < 1)).all())


class VectorTable:
    """Rows of passages. Each belongs to a row of the working set, its owner."""

    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self.size = 0
        self.owners = np.zeros(0, np.intp)
        self.spans = np.zeros((0, 2), np.uint32)
        self._numbers = np.zeros((0, dimensions), np.int8)
        self._scales = np.zeros(0, np.float32)
        self._layout = passage_layout(dimensions)
        # The side of `_centre` on which each number lies, 64 to a word, for the rough scan.
        self._signs = np.zeros((-(-dimensions // 64), 0), np.uint64)
        self._signed = 0
        self._centre = np.zeros(dimensions, np.float32)
        self._centred_at = 0

    @property
    def nbytes(self) -> int:
        arrays = (self.owners, self.spans, self._numbers, self._scales)
        signs = 8 * len(self._signs) * len(self.owners)  # counted before a search makes them
        return signs + sum(array.nbytes for array in arrays)

    def add(self, owners: Ints, blobs: Sequence[bytes]) -> tuple[Ints, Ints]:
        """Return the first passage of each owner, and how many it has."""
        packed = np.frombuffer(b"".join(blobs), self._layout)
        counts = np.array([len(blob) for blob in blobs], np.intp) // self._layout.itemsize
        start, self.size = self.size, self.size + len(packed)
        self.owners = with_room(self.owners, self.size)
        self.spans = with_room(self.spans, self.size)
        self._numbers = with_room(self._numbers, self.size)
        self._scales = with_room(self._scales, self.size)
        self.owners[start : self.size] = owners.repeat(counts)
        self.spans[start : self.size] = packed["span"]
        self._numbers[start : self.size] = packed["numbers"]
        self._scales[start : self.size] = packed["scale"]
        return start + counts.cumsum() - counts, counts

    def vectors(self, passages: Ints) -> Floats:
        return self._numbers.take(passages, axis=0) * self._scales.take(passages)[:, None]

    def dot(self, passages: Ints, query: Floats) -> Floats:
        # Not `@`: BLAS would wait for its threads, which takes 30 times as long on a busy machine.
        products = self._scales.take(passages)
        products *= np.vecdot(self._numbers.take(passages, axis=0), query)
        return products

    def nearness(self, firsts: Ints, counts: Ints, query: Floats) -> tuple[Floats, Ints]:
        """The cosine of the best passage of each row, and that passage, or -1 for an only one."""
        if counts.max(initial=1) == 1:
            return self.dot(firsts, query), np.full(len(firsts), -1)
        passages = ranges(firsts, counts)
        cosines = self.dot(passages, query)
        starts = counts.cumsum() - counts
        best = np.maximum.reduceat(cosines, starts)
        winners = np.where(cosines == best.repeat(counts), passages, 0)
        return best, np.where(counts > 1, np.maximum.reduceat(winners, starts), -1)

    def distances(self, query: Floats) -> Ints:
        """Estimate how far every passage is from the query, by the signs on which they differ."""
        self._update_signs()
        # The query's smallest numbers say little, and leaving them out sharpens the estimate.
        sizes = np.abs(query)
        telling = sizes >= np.partition(sizes, len(sizes) * 2 // 5)[len(sizes) * 2 // 5]
        words = self._to_words(np.array([query > 0, telling]))
        signs, masks = words[:, :1], words[:, 1:]
        total = np.uint8 if np.count_nonzero(telling) < 256 else np.uint16  # bytes add faster
        distances: NDArray[Any] = np.empty(self.size, total)
        for start in range(0, self.size, _SCAN_BLOCK):
            block = slice(start, min(start + _SCAN_BLOCK, self.size))
            differing = self._signs[:, block] ^ signs
            differing &= masks
            np.add.reduce(np.bitwise_count(differing), dtype=total, out=distances[block])
        return distances

    def _update_signs(self) -> None:
        if self._signed == self.size:
            return
        if self.size > 2 * self._centred_at:
            sample = np.arange(0, self.size, self.size // 2048 + 1)
            self._centre = self.vectors(sample).mean(axis=0)
            self._centred_at, self._signed = self.size, 0
        if self.size > self._signs.shape[1]:
            more = len(self.owners) - self._signs.shape[1]
            self._signs = np.pad(self._signs, ((0, 0), (0, more)))
        for start in range(self._signed, self.size, 1024):
            passages = np.arange(start, min(start + 1024, self.size))
            self._signs[:, passages] = self._to_words(self.vectors(passages) > self._centre)
        self._signed = self.size

    def _to_words(self, bits: Mask) -> NDArray[np.uint64]:
        packed = np.zeros((len(bits), 8 * len(self._signs)), np.uint8)
        packed[:, : -(-self.dimensions // 8)] = np.packbits(bits, axis=1)
        return packed.view(np.uint64).T
