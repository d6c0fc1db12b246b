"""Names and small helpers for numpy arrays."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Hashes = NDArray[np.uint64]

_Array = TypeVar("_Array", bound=NDArray[Any])


def with_room(array: _Array, size: int) -> _Array:
    """Return the array, or a copy padded with zeros if its first axis is shorter than `size`."""
    if size <= len(array):
        return array
    grown = np.zeros((max(size, len(array) * 3 // 2), *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown  # type: ignore[return-value]


def ranges(starts: Ints, counts: Ints) -> Ints:
    """Concatenate `range(start, start + count)` for each pair."""
    ends = counts.cumsum()
    total = int(ends[-1]) if len(ends) else 0
    places: Ints = np.arange(total) + (starts - ends + counts).repeat(counts)
    return places


def largest(values: Floats, count: int) -> Ints:
    """Return the places of the largest values, in no order."""
    if count >= len(values):
        return np.arange(len(values))
    return (-values).argpartition(count)[:count]


def distinct(values: Ints) -> Ints:
    """Return the values above zero, sorted and without repeats. Faster than `np.unique`."""
    ordered = np.sort(values)
    first = np.empty(len(ordered), np.bool_)
    first[:1] = ordered[:1] > 0
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return ordered[first]
