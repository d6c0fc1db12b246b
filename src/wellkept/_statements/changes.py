"""Whether a later statement makes an earlier one out of date, by a small network on the pair."""

import functools
from collections.abc import Mapping

import numpy as np

from wellkept._recall.arrays import Floats, Mask
from wellkept._statements.classifier import weights_file
from wellkept._statements.labels import (
    COLUMN,
    COLUMNS_OF_GROUP,
    DOMAINS,
    EXCLUSIVE_GROUPS,
    SINGLE_VALUED,
    SLOTS,
    columns,
)
from wellkept._statements.statement import (
    CERTAIN,
    NAME,
    NUMBER,
    Flag,
    StatementArray,
    are_among,
    has_label,
    names_something,
)

# How likely a link must be for what follows from it.
POSSIBLE = 0.15  # the change is shown with the old statement
DOUBTFUL = 0.3  # and beside it in the core
LIKELY = 0.5  # the old statement leaves the core
SURE = 0.8  # it is marked as outdated
PARTIAL = 0.45  # the most for a change of a part of it, so that both are always shown

_KINDS, _ABOUT, _CHANGE, _ASKS = (COLUMNS_OF_GROUP[group] for group in EXCLUSIVE_GROUPS)
_OWN_NAME, _NAMING = COLUMN["slot=name"], columns("slot", ("name", "address_as"))
_FLAGS = np.array([Flag.REFERS_BACK, Flag.ADDS_ONE_MORE, Flag.NEGATED], np.uint16)


def pair_features(
    earlier: StatementArray, later: StatementArray, cosines: Floats, is_next: Mask
) -> Floats:
    """One row for each pair. `is_next`: the user said the later one directly after the earlier."""
    old, new = earlier["labels"] / np.float32(CERTAIN), later["labels"] / np.float32(CERTAIN)
    both = np.sqrt(old * new)
    changing = 1 - new[:, _CHANGE.start]
    same_slot = both[:, SLOTS].max(axis=1)
    return np.column_stack(
        [
            2 * cosines,
            2 * cosines * changing,
            is_next,
            is_next * (Flag.REFERS_BACK.is_set(later)),
            *_term_features(earlier, are_among(earlier["terms"], later["terms"])),
            *_term_features(later, are_among(later["terms"], earlier["terms"])),
            same_slot,
            same_slot * changing,
            both[:, SINGLE_VALUED].max(axis=1),
            both[:, DOMAINS].max(axis=1),
            both[:, _KINDS].sum(axis=1),
            both[:, _ABOUT].sum(axis=1),
            old[:, SLOTS].max(axis=1),
            new[:, SLOTS].max(axis=1),
            old[:, SINGLE_VALUED].max(axis=1),
            both[:, SLOTS],
            old[:, _ABOUT],
            old[:, _CHANGE],
            new[:, _ASKS],
            old[:, _KINDS],
            new[:, _KINDS],
            new[:, _ABOUT],
            np.sqrt(new[:, _CHANGE]),
            later["flags"][:, None] & _FLAGS > 0,
            Flag.NEGATED.is_set(earlier) != Flag.NEGATED.is_set(later),
        ]
    ).astype(np.float32)


def _term_features(statements: StatementArray, is_shared: Mask) -> list[Floats | Mask]:
    rarity, types = statements["rarity"] / np.float32(CERTAIN), statements["term_types"]
    shared = rarity * is_shared
    return [
        2 * shared.sum(axis=1) / (rarity.sum(axis=1) + 0.1),
        shared.max(axis=1),
        np.minimum(shared.sum(axis=1), 2),
        (rarity * ~is_shared).max(axis=1),
        *(
            ((types & kind > 0) & part).any(axis=1)
            for kind in (NAME, NUMBER)
            for part in (is_shared, ~is_shared)
        ),
    ]


def is_partial(earlier: StatementArray, later: StatementArray) -> Mask:
    """Whether a change leaves some of the old one standing, as a move does "I teach in Ghent"."""
    old, new = earlier["labels"] / np.float32(CERTAIN), later["labels"] / np.float32(CERTAIN)
    in_slot = old[:, SLOTS] >= 0.4
    keeps_a_slot = (in_slot.sum(axis=1) > 1) & (in_slot & (new[:, SLOTS] < 0.3)).any(axis=1)
    # Whatever else has changed, the user is still called the same.
    keeps_a_slot |= (old[:, _OWN_NAME] >= 0.4) & (new[:, _NAMING].max(axis=1) < 0.3)
    # A promotion replaces a job, and leaves the name of the employer standing.
    keeps_a_name = has_label(earlier, "kind=identity") & (new[:, COLUMN["change=ends"]] < 0.3)
    keeps_a_name &= names_something(earlier) & ~names_something(later)
    keeps_a_part: Mask = Flag.SAYS_SEVERAL.is_set(earlier) | keeps_a_slot | keeps_a_name
    return keeps_a_part & ~has_label(earlier, "kind=instruction")


def change_probabilities(weights: Mapping[str, Floats], features: Floats) -> Floats:
    hidden = np.maximum(features @ weights["input"] + weights["hidden_bias"], 0)
    log_odds = np.clip(hidden @ weights["output"] + weights["output_bias"], -30, 30)
    found: Floats = 1 / (1 + np.exp(-log_odds))
    return found


@functools.cache
def change_weights(with_vectors: bool) -> dict[str, Floats]:
    with np.load(weights_file("changes", with_vectors)) as weights:
        return dict(weights)
