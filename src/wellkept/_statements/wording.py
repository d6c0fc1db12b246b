"""Setting right the labels that the networks get wrong, where a sentence's wording settles them."""

import numpy as np

from wellkept._language import statement_cues as cues
from wellkept._language.text import term_hash, terms
from wellkept._recall.lexicon import UNKNOWN, lexicon
from wellkept._statements.labels import COLUMN
from wellkept._statements.statement import CERTAIN, StatementArray

# Below a half, since "No more emojis" may be a new rule as well as the end of one.
CALLED_OFF = round(0.45 * CERTAIN)
_SURELY_A_NAME = round(0.8 * CERTAIN)


def correct_labels(statements: StatementArray, text: str) -> None:
    """Changes the labels of a text's statements in place."""
    labels = statements["labels"]
    is_identity = labels[:, COLUMN["kind=identity"]] > CERTAIN / 3
    is_an_order = labels[:, COLUMN["kind=instruction"]] > CERTAIN / 3
    name, ends = labels[:, COLUMN["slot=name"]], labels[:, COLUMN["change=ends"]]
    for place in np.flatnonzero(is_identity | is_an_order).tolist():
        sentence = text[slice(*statements["span"][place])]
        if is_an_order[place]:
            if cues.CALLS_OFF.search(sentence):
                ends[place] = max(ends[place], CALLED_OFF)
                unchanged = labels[:, COLUMN["change=none"]]
                unchanged[place] = min(unchanged[place], CERTAIN - ends[place])
        elif found := cues.INTRODUCTION.match(sentence):
            name[place] = max(name[place], _SURELY_A_NAME) * _may_be_a_name(found[1] or found[2])
        elif cues.ONLY_A_NAME.fullmatch(sentence) and place + 1 < len(statements):
            # It is the user's own if they go on to say who they are.
            name[place] = max(name[place], _SURELY_A_NAME) * is_identity[place + 1]


def _may_be_a_name(word: str) -> bool:
    """It is not in "hey im back" or "Hi, it's Friday"."""
    rarities = lexicon().rarities([term_hash(term) for term in terms(word)])
    return (word.istitle() and not word.endswith("day")) or bool((rarities == UNKNOWN).any())
