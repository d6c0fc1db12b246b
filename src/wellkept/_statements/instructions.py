"""How a later order bears on a standing instruction, where their words settle it.

Each function takes an array of earlier statements and one of later ones, and judges each pair.
"""

import numpy as np

from wellkept._language.statement_cues import ORDER_WORDS
from wellkept._language.text import stems, term_hash
from wellkept._recall.arrays import Ints, Mask
from wellkept._statements.labels import COLUMN, SINGLE_VALUED_SLOTS, columns
from wellkept._statements.statement import CERTAIN, Flag, StatementArray, are_among
from wellkept._statements.wording import CALLED_OFF

_SINGLE_VALUED = columns("slot", SINGLE_VALUED_SLOTS)
_IN_ANY_ORDER = [*map(term_hash, stems(ORDER_WORDS))]
_SUBJECT_TERMS = 4  # the rarest of a sentence


def overrules(old: StatementArray, new: StatementArray) -> Mask:
    """It names what the instruction was about, and calls that off or gives it a new value."""
    both = np.minimum(old["labels"], new["labels"])
    has_new_value = both[:, _SINGLE_VALUED].max(axis=1) > 0.7 * CERTAIN
    found: Mask = (
        _are_orders(old, new)
        & are_among(_subject(new), _subject(old)).any(axis=1)
        & (
            (_calls_off(new) & ~Flag.NEGATED.is_set(old))
            | (has_new_value & ~Flag.ADDS_ONE_MORE.is_set(new))
        )
    )
    return found


def only_narrows(old: StatementArray, new: StatementArray) -> Mask:
    """It forbids something else, as "No slang in your Spanish" does after "Answer in Spanish"."""
    subject = _subject(new)
    found: Mask = (
        _are_orders(old, new)
        & (Flag.NEGATED.is_set(new) & ~Flag.NEGATED.is_set(old) & ~_calls_off(new))
        & (new["labels"][:, COLUMN["change=replaces"]] < CERTAIN / 2)
        & ((subject > 0) & ~are_among(subject, old["terms"])).any(axis=1)
    )
    return found


def _are_orders(old: StatementArray, new: StatementArray) -> Mask:
    kind = COLUMN["kind=instruction"]
    found: Mask = (old["labels"][:, kind] > 0.6 * CERTAIN) & (new["labels"][:, kind] > CERTAIN / 3)
    return found


def _calls_off(statements: StatementArray) -> Mask:
    found: Mask = statements["labels"][:, COLUMN["change=ends"]] >= CALLED_OFF
    return found


def _subject(statements: StatementArray) -> Ints:
    terms = statements["terms"]
    return np.where(np.isin(terms, _IN_ANY_ORDER), 0, terms)[:, :_SUBJECT_TERMS]
