"""Fit the model that tells whether a later statement makes an earlier one out of date."""

import numpy as np

from benchmarks.networks import Adam, batches, dropout, normal
from benchmarks.statement_examples import Pair, Sentence
from wellkept._statements.labels import (
    COLUMN,
    COLUMNS_OF_GROUP,
    LABELS,
    LASTING_KINDS,
    SINGLE_VALUED_SLOTS,
    columns,
)

HIDDEN = 128
EPOCHS = 14
RATE = 0.01
DECAY = 0.03
_NEIGHBOURS = 12
_SINGLE = columns("slot", SINGLE_VALUED_SLOTS)
# Of these a person surely has one value, so two sentences by different writers make a true pair.
_EXCLUSIVE = columns("slot", ("home", "employer", "manager", "salary", "rent", "timezone", "units"))
# Of these a person has few values, so a change of one may well be a change of the other.
_CLOSED = columns("slot", ("doctor", "vehicle", "device", "diet", "reply_tone", "reply_format"))


def mixed_pairs(
    sentences: list[Sentence], vectors: np.ndarray, statements: np.ndarray
) -> list[Pair]:
    """Pairs of unrelated sentences that look alike, where their labels settle the answer.

    In use a statement is compared with hundreds of others, nearly all of which it leaves alone.
    """
    random = np.random.default_rng(0)
    unlabelled = np.zeros(len(LABELS))
    labels = np.array([unlabelled if s.labels is None else s.labels for s in sentences]) > 0.5
    lasting = labels[:, columns("kind", LASTING_KINDS)].any(axis=1)
    own, slots = labels[:, COLUMN["about=self"]], labels[:, COLUMNS_OF_GROUP["slot"]]
    holding = np.flatnonzero(lasting & ~labels[:, COLUMN["change=ends"]])
    passing = np.flatnonzero(labels.any(axis=1) & ~lasting)
    terms = [set(row) - {0} for row in statements["terms"].tolist()]
    holding_vectors, found = vectors[holding], []
    for later in np.flatnonzero(labels.any(axis=1)):
        nearest = holding[
            np.argpartition(-(holding_vectors @ vectors[later]), _NEIGHBOURS)[:_NEIGHBOURS]
        ]
        changing = not labels[later, COLUMN["change=none"]]
        if changing:
            found.append(Pair(random.choice(passing), later, False, random.random() < 0.3))
        for earlier in (
            *random.choice(nearest, 2 + 2 * changing, False),
            *random.choice(holding, 2),
        ):
            if sentences[earlier].thread == sentences[later].thread:
                continue
            comparable = lasting[later] and own[earlier] == own[later]
            shares_word = bool(terms[earlier] & terms[later])
            other_slot = slots[earlier].any() and not (slots[earlier] & slots[later]).any()
            is_next = random.random() < (0.1 if changing else 0.3)
            both = labels[earlier] & labels[later]
            if not comparable or (other_slot and not (changing and shares_word)):
                found.append(Pair(earlier, later, False, is_next))
            elif own[later] and both[_EXCLUSIVE].any():
                if labels[later, COLUMN["change=replaces"]]:
                    found.append(Pair(earlier, later, True, False))
            elif (
                not shares_word
                and not both[_SINGLE].any()
                and not (changing and both[_CLOSED].any())
            ):
                found.append(Pair(earlier, later, False, is_next))
    return found


def fit(features: np.ndarray, outdates: np.ndarray, emphasis: np.ndarray) -> dict[str, np.ndarray]:
    """Return the arrays that `change_probabilities` takes."""
    random = np.random.default_rng(0)
    weights = {
        "input": normal(random, 0.2, features.shape[1], HIDDEN),
        "hidden_bias": np.zeros(HIDDEN, np.float32),
        "output": normal(random, 0.1, HIDDEN),
        "output_bias": np.zeros(1, np.float32),
    }
    adam = Adam(weights, DECAY)
    for batch, remaining in batches(random, len(features), 128, EPOCHS):
        hidden = features[batch] @ weights["input"] + weights["hidden_bias"]
        kept = (hidden > 0) * dropout(random, 0.2, hidden.shape)
        hidden *= kept
        predicted = 1 / (1 + np.exp(-(hidden @ weights["output"] + weights["output_bias"])))
        error = (predicted - outdates[batch]) * emphasis[batch] / len(batch)
        back = np.outer(error, weights["output"]) * kept
        gradients = {
            "input": features[batch].T @ back,
            "hidden_bias": back.sum(axis=0),
            "output": hidden.T @ error,
            "output_bias": error.sum(keepdims=True),
        }
        adam.step(RATE * remaining, gradients)
    return weights
