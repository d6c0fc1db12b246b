"""What the classifier says of a sentence. `benchmarks/statement_data` defines each label."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from wellkept._language.word_lists import words_of

LASTING_KINDS = ("identity", "constraint", "instruction", "preference", "plan", "fact")
OTHER_KINDS = ("event", "passing", "unreal", "request", "filler")

# A sentence has exactly one label of each of these groups.
EXCLUSIVE_GROUPS = {
    "kind": (*LASTING_KINDS, *OTHER_KINDS),
    "about": ("self", "other", "world"),
    "change": ("none", "replaces", "ends"),
    "asks": ("nothing", "recall", "list", "upcoming", "self", "advice", "general", "followup"),
}
# And any number of these. A slot is what it gives a value for, and a domain is an area of life.
OPEN_GROUPS = {
    "slot": tuple(
        sorted(
            words_of("""
            name age home origin job employer study partner children pets household languages
            pronouns faith timezone allergy diet condition medication access sobriety phobia budget
            availability reply_language reply_length reply_format reply_tone units address_as
            code_style reply_rule manager doctor vehicle device salary rent contact routine tool
            setting trip appointment deadline todo goal spending exercise
            """)
        )
    ),
    "domains": tuple(
        sorted(
            words_of("""
            food travel transport health fitness money home work tech family pets music screen books
            games sport shopping style education social outdoors
            """)
        )
    ),
}
# A person has one value of each of these at a time, so a new one may replace the last unannounced.
SINGLE_VALUED_SLOTS = words_of("""
    name age home job employer partner pronouns timezone reply_language reply_length units
    address_as manager salary rent
""")

GROUPS = EXCLUSIVE_GROUPS | OPEN_GROUPS
LABELS = tuple(f"{group}={name}" for group, names in GROUPS.items() for name in names)
COLUMN = {label: column for column, label in enumerate(LABELS)}
COLUMNS_OF_GROUP = {
    group: slice(COLUMN[f"{group}={names[0]}"], COLUMN[f"{group}={names[-1]}"] + 1)
    for group, names in GROUPS.items()
}


def columns(group: str, names: Iterable[str]) -> NDArray[np.intp]:
    return np.array(sorted(COLUMN[f"{group}={name}"] for name in names))


# The columns that are often read together.
SLOTS, DOMAINS = COLUMNS_OF_GROUP["slot"], COLUMNS_OF_GROUP["domains"]
LASTING = columns("kind", LASTING_KINDS)
SAYS_LITTLE = columns("kind", ("filler", "passing"))
SINGLE_VALUED = columns("slot", SINGLE_VALUED_SLOTS)
