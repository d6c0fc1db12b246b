"""Weighing the signs that a sentence belongs in the core.

Thousands of sentences pass for each one that does, so its kind, its slot and its wording must
agree. The weights began as a logistic regression on the chats in `benchmarks/statement_data`, and
were then adjusted on the tuning probes.
"""

import numpy as np

from wellkept._recall.arrays import Floats, Ints, Mask
from wellkept._statements.labels import COLUMN, COLUMNS_OF_GROUP
from wellkept._statements.statement import (
    CERTAIN,
    RARITY_SCALE,
    Flag,
    StatementArray,
    names_something,
)

# In log-odds, for each sign at its strongest.
_WEIGHTS = {
    "identity": {
        "prior": -14.7, "kind": 3.4, "about_the_user": 7.0, "in_slot": 3.7, "in_another_slot": -4.5,
        "first_person": 1.6, "has_a_name": 1.8, "rare_words": 1.8, "few_words": -1.2,
        "replaces": 1.5, "asks": -0.5, "in_a_brief": -1.0,
    },
    "constraint": {
        "prior": -15.0, "kind": 5.0, "about_the_user": 6.0, "in_slot": 3.0, "in_another_slot": -1.5,
        "first_person": 2.8, "rare_words": 2.4, "few_words": -0.7, "replaces": 1.5, "asks": -0.5,
        "in_a_brief": -1.0,
    },
    "instruction": {
        "prior": -5.2, "kind": 3.8, "in_slot": 2.0, "from_now_on": 2.8, "for_now": -2.0,
        "first_person": 0.8, "rare_words": 0.8, "few_words": -1.5, "replaces": 1.2, "asks": -2.0,
        "in_a_brief": -2.5,
    },
}  # fmt: skip


def log_odds_of_standing(
    group: str, statements: StatementArray, is_its_slot: Mask, message_lengths: Ints
) -> Floats:
    """`message_lengths` has the number of sentences in each statement's message."""
    labels = statements["labels"] / np.float32(CERTAIN)
    slots = labels[:, COLUMNS_OF_GROUP["slot"]]
    signs = {
        "prior": np.ones(len(statements)),
        "kind": labels[:, COLUMN[f"kind={group}"]],
        "about_the_user": labels[:, COLUMN["about=self"]],
        "in_slot": np.sqrt((slots * is_its_slot).max(axis=1)),
        "in_another_slot": (slots * ~is_its_slot).max(axis=1),
        "replaces": labels[:, COLUMN["change=replaces"]],
        "asks": 1 - labels[:, COLUMN["asks=nothing"]],
        "first_person": Flag.FIRST_PERSON.is_set(statements),
        "from_now_on": Flag.FROM_NOW_ON.is_set(statements),
        "for_now": Flag.FOR_NOW.is_set(statements),
        "has_a_name": names_something(statements),
        "rare_words": statements["rarity"][:, 0] / (10 * RARITY_SCALE),
        "few_words": statements["terms"][:, 2] == 0,
        # A long message is mostly a brief for one task, full of orders and of others' details.
        "in_a_brief": np.clip((message_lengths - 2) / 3, 0, 1),
    }
    odds: Floats = np.sum(
        [weight * signs[sign] for sign, weight in _WEIGHTS[group].items()], axis=0
    )
    return odds
