"""A small network that labels a sentence from its wording and, if it has one, its vector.

`benchmarks/fit_statements.py` makes the weights.
"""

import functools
import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellkept._language.text import stems, term_hash
from wellkept._statements.labels import COLUMNS_OF_GROUP, EXCLUSIVE_GROUPS

WEIGHTS_FOLDER = Path(__file__).with_name("data")
DIMENSIONS = 384  # of the default embedder, the only one that the weights fit

Probabilities = NDArray[np.float32]  # one for each of `LABELS`

_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:[.,:]\d+)*|[?:\"$£€]")
_APOSTROPHES = str.maketrans({"'": None, "’": None, "“": '"', "”": '"'})
_MAX_TOKENS = 80


def wording_features(sentence: str) -> list[int]:
    """Hashes of its words, stems and pairs of words. Pairs are also taken with names blanked."""
    tokens = _TOKEN.findall(sentence.translate(_APOSTROPHES))[:_MAX_TOKENS]
    words = ["0" if token[0].isdigit() else token.lower() for token in tokens]
    blanked = [
        "Name"
        if place and token.istitle() and word not in ("i", "im", "ive", "id", "ill")
        else word
        for place, (token, word) in enumerate(zip(tokens, words, strict=True))
    ]
    features = {*words, *(f"~{stem}" for stem in stems(words)), " ".join(["^", *words[:2]])}
    features.update(map(" ".join, pairwise(["^", *words, "$"])))
    features.update(map(" ".join, pairwise(blanked)))
    return sorted(map(term_hash, features))


class Classifier:
    def __init__(self, weights: Mapping[str, NDArray[Any]]) -> None:
        self._row_of_feature = {
            feature: row for row, feature in enumerate(weights["features"].tolist())
        }
        self._by_feature = weights["by_feature"]  # as bytes, which `feature_scale` scales
        self._feature_scale = float(weights["feature_scale"])
        self._by_dimension = weights["by_dimension"].astype(np.float32)
        self._hidden_bias = weights["hidden_bias"]
        self._output = weights["output"].astype(np.float32)
        self._output_bias = weights["output_bias"]

    def knows(self, stem: str) -> bool:
        return term_hash(f"~{stem}") in self._row_of_feature

    def label(self, sentence: str, vector: NDArray[Any] | None = None) -> Probabilities:
        features = wording_features(sentence)
        rows = [row for row in map(self._row_of_feature.get, features) if row is not None]
        hidden = self._by_feature.take(rows, axis=0).sum(axis=0, dtype=np.float32)
        hidden *= self._feature_scale * feature_weight(len(features))
        if vector is not None:
            # Not `@`: BLAS would wait for its threads.
            hidden += np.vecdot(self._by_dimension, vector)
        hidden = np.maximum(hidden + self._hidden_bias, 0)
        return to_probabilities(np.vecdot(self._output, hidden) + self._output_bias)


def feature_weight(count: int) -> float:
    """So that a long sentence weighs about as much as a short one."""
    return float(count**-0.5)


def to_probabilities(logits: NDArray[np.float32]) -> Probabilities:
    odds = np.exp(np.clip(logits, -30, 30))
    probabilities: Probabilities = odds / (1 + odds)
    for group in EXCLUSIVE_GROUPS:
        part = odds[..., COLUMNS_OF_GROUP[group]]
        probabilities[..., COLUMNS_OF_GROUP[group]] = part / part.sum(axis=-1, keepdims=True)
    return probabilities


def weights_file(model: str, with_vectors: bool) -> Path:
    return WEIGHTS_FOLDER / f"{model}_{'with' if with_vectors else 'without'}_vectors.npz"


@functools.cache
def classifier(with_vectors: bool) -> Classifier:
    with np.load(weights_file("labels", with_vectors)) as weights:
        return Classifier(weights)
