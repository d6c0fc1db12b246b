"""Weighing the signs that a sentence belongs in the core.

Thousands of sentences pass for each one that does, so its kind, its slot and its wording must
agree. The weights began as a logistic regression on the chats in `benchmarks/statement_data`, and
were then adjusted on the tuning probes.
"""

import numpy as np

from wellkept._recall.arrays import Floats, Ints, Mask
from wellkept._statements.labels import COLUMN, SLOTS, columns
from wellkept._statements.statement import (
    CERTAIN,
    RARITY_SCALE,
    Flag,
    StatementArray,
    has_few_terms,
    names_something,
)

_TRAITS = columns("kind", ("identity", "constraint"))
_NAMING = columns("slot", ("name", "pronouns"))
# In log-odds, for each sign at its strongest.
_WEIGHTS = {
    "identity": {
        "prior": -14.7, "kind": 3.4, "about_the_user": 7.0, "in_slot": 3.7, "in_another_slot": -4.5,
        "first_person": 1.6, "has_a_name": 1.8, "rare_words": 1.8, "few_words": -1.2,
        "replaces": 1.5, "asks": -0.5, "in_a_brief": -1.0, "what_to_call_them": 4.0,
        "says_only_that": 3.0,
    },
    "constraint": {
        "prior": -15.0, "kind": 5.0, "about_the_user": 6.0, "in_slot": 3.0, "in_another_slot": -1.5,
        "first_person": 2.8, "rare_words": 2.4, "few_words": -0.7, "replaces": 1.5, "asks": -0.5,
        "in_a_brief": -1.0, "says_only_that": 3.0,
    },
    "instruction": {
        "prior": -5.2, "kind": 3.8, "in_slot": 2.0, "from_now_on": 2.8, "for_now": -2.0,
        "first_person": 0.8, "rare_words": 0.8, "few_words": -1.5, "replaces": 1.2, "asks": -2.0,
        "in_a_brief": -2.5, "about_another": -8.0,
    },
}  # fmt: skip


def log_odds_of_standing(
    group: str, statements: StatementArray, is_its_slot: Mask, message_lengths: Ints
) -> Floats:
    """`message_lengths` has the number of sentences in each statement's message."""
    labels = statements["labels"] / np.float32(CERTAIN)
    slots = labels[:, SLOTS]
    in_slot = (slots * is_its_slot).max(axis=1)
    first_person, few_words = Flag.FIRST_PERSON.is_set(statements), has_few_terms(statements, 2)
    kind = labels[:, COLUMN[f"kind={group}"]]
    # The kinds share one probability, which "I'm a nurse and I'm allergic to latex" divides.
    traits = labels[:, _TRAITS]
    says_both = traits.min(axis=1) > 0.15
    names_the_user = labels[:, _NAMING].max(axis=1) * labels[:, COLUMN["about=self"]]
    signs = {
        "prior": np.ones(len(statements)),
        "kind": np.where(says_both & (group != "instruction"), traits.sum(axis=1), kind),
        "about_the_user": labels[:, COLUMN["about=self"]],
        "about_another": labels[:, COLUMN["about=other"]],
        "what_to_call_them": names_the_user**2,
        "in_slot": np.sqrt(in_slot),
        "in_another_slot": (slots * ~is_its_slot).max(axis=1) * ~says_both,
        "replaces": labels[:, COLUMN["change=replaces"]],
        "asks": 1 - labels[:, COLUMN["asks=nothing"]],
        "first_person": first_person,
        "from_now_on": Flag.FROM_NOW_ON.is_set(statements),
        "for_now": Flag.FOR_NOW.is_set(statements),
        "has_a_name": names_something(statements),
        "rare_words": statements["rarity"][:, 0] / (10 * RARITY_SCALE),
        "few_words": few_words,
        "says_only_that": first_person * few_words * in_slot**2,  # as "I'm a nurse" does
        # A long message is mostly a brief for one task, full of orders and of others' details.
        "in_a_brief": np.clip((message_lengths - 2) / 3, 0, 1),
    }
    odds: Floats = np.sum(
        [weight * signs[sign] for sign, weight in _WEIGHTS[group].items()], axis=0
    )
    return odds
