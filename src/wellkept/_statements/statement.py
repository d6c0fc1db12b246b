"""A statement as a row of numbers, and the form in which a record's statements are stored."""

from enum import IntFlag, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wellkept._language.text import term_hash
from wellkept._recall.arrays import Ints, Mask
from wellkept._recall.vector_table import passage_layout
from wellkept._statements.classifier import DIMENSIONS
from wellkept._statements.labels import COLUMN, LABELS, LASTING

NO_SESSION = ""  # in place of a session's id, for a sentence that was carried out of a project
TERMS_KEPT = 20
LINKS_KEPT = 6
RARITY_SCALE = 25  # a rarity of 1, as it is stored
CERTAIN = 255  # a probability of 1, as it is stored

# Another statement that changes this one, or that this one changes.
LINK = np.dtype([("serial", "<i8"), ("checksum", "<u4"), ("probability", "u1")])
# This is stored. A change to it or to `LABELS` needs a migration that empties the column.
STATEMENT = np.dtype(
    [
        ("span", "<u4", 2),
        ("gist", "<u4", 2),  # the part of the span that the core needs
        ("checksum", "<u4"),  # of its text, which names it within its record
        ("flags", "<u2"),
        ("labels", "u1", len(LABELS)),
        ("terms", "<u4", TERMS_KEPT),  # hashes, the rarest first; 0 where there are no more
        ("rarity", "u1", TERMS_KEPT),
        ("term_types", "u1", TERMS_KEPT),
        ("links", LINK, LINKS_KEPT),
    ]
)
StatementArray = NDArray[np.void]  # an array of `STATEMENT`
NAME, NUMBER, RELATIVE = 1, 2, 4  # bits of `term_types`

_INFORMATIVE = 0.15
_TELLING = [*LASTING, COLUMN["kind=event"]]


class Flag(IntFlag):
    LABELLED = auto()  # it is English, and the user's own words
    HAS_VECTOR = auto()
    REFERS_BACK = auto()
    ADDS_ONE_MORE = auto()
    NEGATED = auto()
    OF_SOMEONE_ELSE = auto()  # it opens with "she" or the like
    FROM_NOW_ON = auto()  # it has a word such as "always"
    FOR_NOW = auto()
    SAYS_SEVERAL = auto()
    NOT_A_TRAIT = auto()
    FIRST_PERSON = auto()
    COURTESY = auto()  # it has no word but such as "hello"
    # These are set on a message's last statement.
    IN_ROLE_PLAY = auto()
    ANNOUNCES_PASTE = auto()
    TEXT_GOES_ON = auto()  # the rest was too long to read
    # And this on any sentence of a project's conversation.
    PROJECT_RULE = auto()

    def is_set(self, statements: StatementArray | np.void) -> Mask:
        found: Mask = statements["flags"] & self.value > 0
        return found


class Reading(NamedTuple):
    statements: StatementArray
    vectors: bytes  # as passages, of the statements that have one

    def to_blob(self) -> bytes:
        return bytes([len(self.statements)]) + self.statements.tobytes() + self.vectors

    @classmethod
    def from_blob(cls, blob: bytes) -> "Reading":
        statements = np.frombuffer(blob, STATEMENT, blob[0], offset=1)
        return cls(statements, blob[1 + statements.nbytes :])


def is_readable(blob: object) -> bool:
    """Whether a stored value is none, or one that `Reading.to_blob` could have made."""
    if blob is None or blob == b"":
        return True
    if not isinstance(blob, bytes) or len(blob) <= blob[0] * STATEMENT.itemsize:
        return False
    statements, vectors = Reading.from_blob(blob)
    count = np.count_nonzero(Flag.HAS_VECTOR.is_set(statements))
    return len(vectors) == count * passage_layout(DIMENSIONS).itemsize


def has_label(statements: StatementArray | np.void, label: str, above: float = 0.5) -> Mask:
    """Whether the label is more likely than that."""
    found: Mask = statements["labels"][..., COLUMN[label]] > above * CERTAIN
    return found


def has_few_terms(statements: StatementArray, most: int) -> Mask:
    found: Mask = statements["terms"][:, most] == 0
    return found


def is_informative(statements: StatementArray, least: float = _INFORMATIVE) -> Mask:
    """Whether each may tell something that is worth finding again."""
    informative: Mask = statements["labels"][:, _TELLING].sum(axis=1) >= least * CERTAIN
    return informative & ~Flag.COURTESY.is_set(statements)


def are_among(terms: Ints, others: Ints) -> Mask:
    """Whether each term is in the same row of `others`. 0 stands for no term, and is in none."""
    found: Mask = (terms[:, :, None] == others[:, None, :]).any(axis=2) & (terms > 0)
    return found


def names_something(statements: StatementArray) -> Mask:
    """Whether each has a proper name in it."""
    named: Mask = (statements["term_types"] & NAME).any(axis=1)
    return named


def sentence_checksum(text: str, start: int, end: int) -> int:
    return term_hash(text[start:end])
