"""How a later order bears on a standing instruction, where their words settle it.

Each function takes an array of earlier statements and one of later ones, and judges each pair.
"""

import numpy as np

from wellkept._language.statement_cues import ORDER_WORDS
from wellkept._language.text import stems, term_hash
from wellkept._recall.arrays import Ints, Mask
from wellkept._statements.labels import COLUMN, SINGLE_VALUED
from wellkept._statements.statement import CERTAIN, Flag, StatementArray, are_among, has_label
from wellkept._statements.wording import CALLED_OFF

_IN_ANY_ORDER = [*map(term_hash, stems(ORDER_WORDS))]
_SUBJECT_TERMS = 4  # the rarest of a sentence


def overrules(old: StatementArray, new: StatementArray) -> Mask:
    """It names what the instruction was about, and calls that off or gives it a new value."""
    both = np.minimum(old["labels"], new["labels"])
    has_new_value = both[:, SINGLE_VALUED].max(axis=1) > 0.7 * CERTAIN
    has_its_subject = are_among(_subject(new), _subject(old)).any(axis=1)
    ends_it = _calls_off(new) & ~Flag.NEGATED.is_set(old)
    replaces_it: Mask = has_new_value & ~Flag.ADDS_ONE_MORE.is_set(new)
    return _are_orders(old, new) & has_its_subject & (ends_it | replaces_it)


def only_narrows(old: StatementArray, new: StatementArray) -> Mask:
    """It forbids something else, as "No slang in your Spanish" does after "Answer in Spanish"."""
    subject = _subject(new)
    forbids = Flag.NEGATED.is_set(new) & ~Flag.NEGATED.is_set(old) & ~_calls_off(new)
    something_else = ((subject > 0) & ~are_among(subject, old["terms"])).any(axis=1)
    return _are_orders(old, new) & forbids & something_else & ~has_label(new, "change=replaces")


def _are_orders(old: StatementArray, new: StatementArray) -> Mask:
    return has_label(old, "kind=instruction", 0.6) & has_label(new, "kind=instruction", 1 / 3)


def _calls_off(statements: StatementArray) -> Mask:
    found: Mask = statements["labels"][:, COLUMN["change=ends"]] >= CALLED_OFF
    return found


def _subject(statements: StatementArray) -> Ints:
    terms = statements["terms"]
    return np.where(np.isin(terms, _IN_ANY_ORDER), 0, terms)[:, :_SUBJECT_TERMS]
