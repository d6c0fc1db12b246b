"""Fit the classifier that labels a sentence."""

from collections import Counter

import numpy as np

from benchmarks.networks import Adam, batches, dropout, normal
from benchmarks.statement_examples import Sentence
from wellkept._statements.classifier import (
    DIMENSIONS,
    feature_weight,
    to_probabilities,
    wording_features,
)
from wellkept._statements.labels import COLUMNS_OF_GROUP, LABELS

FEWEST_USES = 4  # of a feature
HIDDEN = 128
EPOCHS = 10
RATE = 0.01
DECAY = 0.3
VECTOR_GAIN = 3.0
DROPPED_FEATURES = 0.35
DROPPED_DIMENSIONS = 0.15
DROPPED_HIDDEN = 0.35
RARE_LABEL_EMPHASIS = 3  # a missed slot or domain costs more than a false one
_OPEN = slice(COLUMNS_OF_GROUP["slot"].start, None)


def fit(sentences: list[Sentence], vectors: np.ndarray | None) -> dict[str, np.ndarray]:
    """Return the arrays that `Classifier` takes."""
    random = np.random.default_rng(0)
    found = [wording_features(sentence.text) for sentence in sentences]
    counts = Counter(feature for features in found for feature in features)
    vocabulary = sorted(feature for feature, count in counts.items() if count >= FEWEST_USES)
    row_of = {feature: row for row, feature in enumerate(vocabulary)}
    rows = [np.array([row_of[f] for f in features if f in row_of], int) for features in found]
    scales = np.array([feature_weight(len(features)) for features in found], np.float32)
    targets = np.array([sentence.labels for sentence in sentences])
    if vectors is None:
        vectors = np.zeros((len(sentences), DIMENSIONS), np.float32)
    shares = (targets.sum(axis=0) + 1) / (len(targets) + 2)
    weights = {
        "by_feature": normal(random, 0.02, len(vocabulary), HIDDEN),
        "by_dimension": normal(random, 0.05, DIMENSIONS, HIDDEN),
        "hidden_bias": np.zeros(HIDDEN, np.float32),
        "output": normal(random, 0.08, HIDDEN, len(LABELS)),
        "output_bias": np.log(shares),
    }
    adam = Adam(weights, DECAY)
    for batch, remaining in batches(random, len(sentences), 128, EPOCHS):
        used, column = np.unique(np.concatenate([rows[row] for row in batch]), return_inverse=True)
        example = np.arange(len(batch)).repeat([len(rows[row]) for row in batch])
        wording = np.zeros((len(batch), len(used)), np.float32)
        wording[example, column] = scales[batch][example] * dropout(
            random, DROPPED_FEATURES, example.shape
        )
        meaning = (
            VECTOR_GAIN
            * vectors[batch]
            * dropout(random, DROPPED_DIMENSIONS, (len(batch), DIMENSIONS))
        )
        hidden = wording @ weights["by_feature"][used] + meaning @ weights["by_dimension"]
        hidden += weights["hidden_bias"]
        kept = (hidden > 0) * dropout(random, DROPPED_HIDDEN, hidden.shape)
        hidden *= kept
        logits = hidden @ weights["output"] + weights["output_bias"]
        error = (to_probabilities(logits) - targets[batch]) / len(batch)
        error[:, _OPEN] *= 1 + (RARE_LABEL_EMPHASIS - 1) * targets[batch, _OPEN]
        back = error @ weights["output"].T * kept
        gradients = {
            "by_feature": wording.T @ back,
            "by_dimension": meaning.T @ back,
            "hidden_bias": back.sum(axis=0),
            "output": hidden.T @ error,
            "output_bias": error.sum(axis=0),
        }
        adam.step(RATE * remaining, gradients, {"by_feature": used})
    scale = np.abs(weights["by_feature"]).max() / 127
    return {
        "features": np.array(vocabulary, np.uint32),
        "by_feature": np.rint(weights["by_feature"] / scale).astype(np.int8),
        "feature_scale": scale,
        "by_dimension": np.ascontiguousarray(VECTOR_GAIN * weights["by_dimension"].T, np.float16),
        "hidden_bias": weights["hidden_bias"],
        "output": np.ascontiguousarray(weights["output"].T, np.float16),
        "output_bias": weights["output_bias"],
    }
