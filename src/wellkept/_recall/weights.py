"""The fitted weights, which `benchmarks/fit.py` makes, and the scores that they give."""

import functools
import json
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from wellkept._core.records import DEFAULT_IMPORTANCE
from wellkept._recall.analysis import Trait
from wellkept._recall.arrays import Floats
from wellkept._recall.features import NOTE, SETTINGS, Features
from wellkept._recall.signals import SIGNALS

WEIGHTS_FILE = Path(__file__).with_name("data") / "weights.json"
MODES = ("keywords", "hybrid")

# No data set has these, so they are set and not fitted.
_BASELINE = -3.0
_IDENTIFIER = 4.0
_IMPORTANCE = 0.6
_NOTE = 0.5  # someone chose to keep it
_TOOL_OUTPUT = -1.0

_FITTED = [one.name for one in SIGNALS]
_PARTS = np.array([*_FITTED, "baseline", "identifier", "importance", "note", "tool_output"], object)


class Weights:
    def __init__(self, table: Mapping[str, Any]) -> None:
        """`table[mode][name]` has a weight for each of the settings."""
        self._by_mode = [
            np.array([table[mode].get(name, [0] * len(SETTINGS)) for name in _FITTED], np.float32)
            for mode in MODES
        ]

    def parts(self, values: Floats, features: Features, has_vectors: bool) -> Floats:
        """Return the parts of each candidate's log-odds, one row for each name."""
        parts = np.empty((len(_PARTS), values.shape[1]), np.float32)
        parts[: len(_FITTED)] = self._by_mode[has_vectors].take(features.setting, axis=1)
        parts[: len(_FITTED)] *= values
        parts[-5] = _BASELINE
        parts[-4] = _IDENTIFIER * features.identifier_match
        parts[-3] = _IMPORTANCE * (features.importance - DEFAULT_IMPORTANCE)
        parts[-2] = _NOTE * (features.setting == NOTE)
        parts[-1] = _TOOL_OUTPUT * (features.flags & Trait.TOOL.value > 0)
        return parts


@functools.cache
def fitted() -> Weights:
    return Weights(json.loads(WEIGHTS_FILE.read_bytes()))


def explanations(parts: Floats) -> list[dict[str, float]]:
    """Name the parts of each column that are not zero, largest first."""
    rounded = parts.T.astype(np.float64).round(3)
    order = (-rounded).argsort(axis=1)
    values = rounded[np.arange(len(order))[:, None], order]
    shown = values != 0
    pairs = zip(_PARTS.take(order[shown]).tolist(), values[shown].tolist(), strict=True)
    return [dict(islice(pairs, count)) for count in shown.sum(axis=1).tolist()]
