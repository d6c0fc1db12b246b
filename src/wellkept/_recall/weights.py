"""The fitted weights, which `benchmarks/fit.py` makes, and the scores that they give."""

import functools
import json
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from wellkept._core.records import DEFAULT_IMPORTANCE
from wellkept._language.cues import Trait
from wellkept._recall.arrays import Floats
from wellkept._recall.features import SETTINGS
from wellkept._recall.recency import recency_gains
from wellkept._recall.signals import SIGNALS, RankingInput, Signal, measure
from wellkept._recall.working_set import WorkingSet
from wellkept.errors import WellkeptError

WEIGHTS_FILE = Path(__file__).with_name("data") / "weights.json"
MODES = ("keywords", "hybrid")

# No data set has these, so they are set and not fitted.
_BASELINE = -3.0
_IDENTIFIER = 4.0
_IMPORTANCE = 0.6
_NOTE = 0.5  # someone chose to keep it
_TOOL_OUTPUT = -1.0

_SET_PARTS = ("baseline", "identifier", "importance", "note", "tool_output", "recency")
_PARTS = np.array([*(signal.name for signal in SIGNALS), *_SET_PARTS], object)


class Weights:
    def __init__(self, table: Mapping[str, Any]) -> None:
        """`table[mode][name]` has a weight for each of the settings."""
        self._by_mode = [
            np.array([_weights_of(signal, mode, table) for signal in SIGNALS], np.float32)
            for mode in MODES
        ]

    def parts(self, sets: Sequence[WorkingSet], ranking: RankingInput) -> Floats:
        """Return the parts of each candidate's log-odds, one row for each name."""
        features, weights = ranking.features, self._by_mode[ranking.has_vectors]
        parts = np.empty((len(_PARTS), len(features.row)), np.float32)
        np.multiply(weights.take(features.setting, axis=1), measure(ranking), parts[: len(SIGNALS)])
        parts[-6] = _BASELINE
        parts[-5] = _IDENTIFIER * features.identifier_match
        parts[-4] = _IMPORTANCE * (features.importance - DEFAULT_IMPORTANCE)
        parts[-3] = _NOTE * ranking.is_note
        parts[-2] = _TOOL_OUTPUT * ranking.has(Trait.TOOL)
        parts[-1] = recency_gains(sets, ranking, parts[:-1])
        return parts


def _weights_of(signal: Signal, mode: str, table: Mapping[str, Any]) -> list[float]:
    if signal.needs_vectors and mode == "keywords":
        return [0] * len(SETTINGS)
    if signal.name not in table[mode]:
        raise WellkeptError(
            f"The signal '{signal.name}' has no fitted weight for {mode} search. "
            "Fit it with: python -m benchmarks.fit DATA --write"
        )
    return list(table[mode][signal.name])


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
