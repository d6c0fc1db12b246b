"""Which sentences of a project's conversation are about the person, and not about the project.

In doubt a sentence is not. It then stays in its project, where search still finds it.
"""

import numpy as np

from wellkept._language import project_cues as cues
from wellkept._language.word_lists import words_of
from wellkept._statements.labels import COLUMN, LASTING, columns
from wellkept._statements.statement import CERTAIN, Flag, Reading, sentence_checksum

_TRAITS = columns("kind", ("identity", "constraint", "preference", "fact"))
_OF_THE_PERSON = columns(
    "slot",
    words_of("""
        name age home origin job employer study partner children pets household languages pronouns
        faith timezone allergy diet condition medication access sobriety phobia
    """),
)
OF_REPLIES = columns(
    "slot", words_of("reply_language reply_length reply_format reply_tone units address_as")
)
_PLAINLY_PERSONAL = (
    cues.NAMES_AN_IMPAIRMENT,
    cues.DESCRIBES_THE_PERSON,
    cues.NAMES_THEIR_TOOLS,
    cues.SETS_THE_MANNER,
)
_LONGEST_SENTENCE = 300


def personal_sentences(text: str, blob: bytes) -> list[str]:
    """Those that should follow the user into their other projects. `blob` has its statements."""
    found = []
    for statement in Reading.from_blob(blob).statements:
        start, end = statement["span"].tolist()
        is_as_read = sentence_checksum(text, start, end) == statement["checksum"]
        if is_as_read and is_about_the_person(statement, text[start:end]):
            found.append(text[start:end])
    return found


def is_about_the_person(statement: np.void, sentence: str) -> bool:
    flags = int(statement["flags"])
    if not flags & Flag.LABELLED or flags & (Flag.OF_SOMEONE_ELSE | Flag.NOT_A_TRAIT):
        return False
    if not is_plain_statement(sentence) or cues.FOR_THIS_TASK.search(sentence):
        return False
    labels = statement["labels"] / CERTAIN
    is_an_order = labels[COLUMN["kind=instruction"]] >= 0.5
    if cues.IN_EVERY_PROJECT.search(sentence):
        return bool(is_an_order or cues.STATES_A_TASTE.search(sentence))
    if cues.IN_THIS_PROJECT.search(sentence) or cues.CODE.search(sentence):
        return False
    if is_plainly_personal(sentence):
        return True
    if labels[LASTING].sum() < 0.5 or labels[COLUMN["about=self"]] < 0.5:
        return False
    if cues.STATES_A_TASTE.search(sentence) and not cues.POINTS_AT_SOMETHING.search(sentence):
        return True
    if cues.ABOUT_THE_WORK.search(sentence):
        return False
    if is_an_order:
        is_of_replies = labels[OF_REPLIES].max() >= 0.5 or labels[COLUMN["domains=tech"]] < 0.1
        is_standing = flags & Flag.FROM_NOW_ON or cues.ASKS_TO_STOP.search(sentence)
        return bool(is_of_replies and is_standing)
    is_a_trait = labels[_TRAITS].sum() >= 0.5 and labels[_OF_THE_PERSON].max() >= 0.5
    return is_a_trait and bool(cues.OF_THE_SPEAKER.search(sentence))


def is_plainly_personal(sentence: str) -> bool:
    return any(cue.search(sentence) for cue in _PLAINLY_PERSONAL)


def is_plain_statement(sentence: str) -> bool:
    """Wording settles nothing of a question, or of a very long sentence."""
    return len(sentence) <= _LONGEST_SENTENCE and "?" not in sentence
