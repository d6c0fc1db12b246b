"""How common English words are, and which are related. `benchmarks/build_lexicon.py` makes it."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wellkept._recall.arrays import Floats, Hashes, Ints, Mask

LEXICON_FILE = Path(__file__).with_name("data") / "lexicon.npz"
UNKNOWN = 9.0  # the rarity of a term that it lacks


class Lookup(NamedTuple):
    """What the lexicon says of some terms."""

    known: Mask
    share: Floats  # a rough guess at the share of all texts that have the term
    related_to: Ints  # for each related term, the place of the one that was looked up
    related: Hashes
    strength: Floats  # from 0 to 1


class Lexicon:
    def __init__(self) -> None:
        with np.load(LEXICON_FILE) as arrays:
            self._hashes: Hashes = arrays["hashes"].astype(np.uint64)
            self._shares = 20 / (arrays["ranks"] + 200.0)  # Zipf's law
            self._neighbours = arrays["neighbours"]
            self._percent_cosines = arrays["cosines"]

    def rarities(self, hashes: Sequence[int]) -> Floats:
        """How rare each term is in English, as a negative logarithm up to `UNKNOWN`."""
        wanted = np.array(hashes, np.uint64)
        places = np.minimum(self._hashes.searchsorted(wanted), len(self._hashes) - 1)
        return np.where(self._hashes[places] == wanted, -np.log(self._shares[places]), UNKNOWN)

    def look_up(self, hashes: Hashes) -> Lookup:
        places = np.minimum(self._hashes.searchsorted(hashes), len(self._hashes) - 1)
        known = self._hashes[places] == hashes
        cosines = self._percent_cosines.take(places, axis=0) * known[:, None]
        is_related = cosines != 0
        related = self._hashes.take(self._neighbours.take(places, axis=0)[is_related])
        strength = (cosines[is_related] - 20.0) / 80
        related_to = is_related.nonzero()[0]
        return Lookup(known, self._shares[places] * known, related_to, related, strength)


@functools.cache
def lexicon() -> Lexicon:
    return Lexicon()
