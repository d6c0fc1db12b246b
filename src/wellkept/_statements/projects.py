"""What is said in a project's conversation: a rule of that project, or something of the person's.

In doubt a sentence is neither. It then stays in its project, where search still finds it.
"""

import numpy as np

from wellkept._core.secrets import find_secrets
from wellkept._language import project_cues as cues
from wellkept._language.english import is_english
from wellkept._language.word_lists import words_of
from wellkept._statements.classifier import classifier
from wellkept._statements.labels import COLUMN, COLUMNS_OF_GROUP, LASTING_KINDS, columns
from wellkept._statements.reading import SplitText
from wellkept._statements.statement import CERTAIN, Flag, Reading, StatementArray, sentence_checksum

_LASTING = columns("kind", LASTING_KINDS)
_TRAITS = columns("kind", ("identity", "constraint", "preference", "fact"))
_OF_THE_PERSON = columns(
    "slot",
    words_of("""
        name age home origin job employer study partner children pets household languages pronouns
        faith timezone allergy diet condition medication access sobriety phobia
    """),
)
_OF_REPLIES = columns(
    "slot", words_of("reply_language reply_length reply_format reply_tone units address_as")
)
_OF_CODE = [COLUMN["slot=code_style"], COLUMN["slot=tool"], COLUMN["domains=tech"]]
_PLAINLY_PERSONAL = (
    cues.NAMES_AN_IMPAIRMENT,
    cues.DESCRIBES_THE_PERSON,
    cues.NAMES_THEIR_TOOLS,
    cues.SETS_THE_MANNER,
)
_LONGEST_SENTENCE = 300
_SHORT_MESSAGE = 4  # sentences; a longer one is mostly a brief for one task


def amend_labels(statements: StatementArray, text: SplitText, *, in_project: bool) -> None:
    """Add what wording shows more surely than the classifier does."""
    if not in_project and not cues.NAMES_AN_IMPAIRMENT.search(text.text):
        return
    lists_rules = len(statements) <= _SHORT_MESSAGE or _announces_rules(text)
    for statement, (start, end, is_own) in zip(statements, text.sentences, strict=True):
        sentence = text.text[start:end]
        if not is_own or len(sentence) > _LONGEST_SENTENCE or "?" in sentence:
            continue
        if _is_labelled(statement) and cues.NAMES_AN_IMPAIRMENT.search(sentence):
            if statement["labels"][COLUMN["kind=instruction"]] < CERTAIN / 2:
                _set_labels(statement, "kind=constraint", "about=self", "slot=access")
        elif in_project and cues.FOR_THIS_TASK.search(sentence):
            _make_a_request(statement)
        elif in_project:
            _mark_if_rule(statement, sentence, lists_rules)


def amend_copy(statements: StatementArray, sentence: str) -> None:
    """A taste in code or in replies bears on every task, so its copy stands in the core."""
    for statement in filter(_is_labelled, statements):
        labels = statement["labels"] / CERTAIN
        is_of_the_work = max(labels[_OF_REPLIES].max(), *labels[_OF_CODE]) >= 0.3
        is_a_taste = cues.STATES_A_TASTE.search(sentence) or cues.NAMES_THEIR_TOOLS.search(sentence)
        if cues.SETS_THE_MANNER.search(sentence) or (is_a_taste and is_of_the_work):
            _set_labels(statement, "kind=instruction", "about=self")
            statement["flags"] |= Flag.FROM_NOW_ON.value
            statement["gist"] = statement["span"]


def personal_sentences(text: str, reading: Reading) -> list[str]:
    """Those that should follow the user into their other projects."""
    found = []
    for statement in reading.statements:
        start, end = statement["span"].tolist()
        is_as_read = sentence_checksum(text, start, end) == statement["checksum"]
        if is_as_read and is_about_the_person(statement, text[start:end]):
            found.append(text[start:end])
    return found


def is_about_the_person(statement: np.void, sentence: str) -> bool:
    flags = int(statement["flags"])
    if not flags & Flag.LABELLED or flags & (Flag.OF_SOMEONE_ELSE | Flag.NOT_A_TRAIT):
        return False
    if len(sentence) > _LONGEST_SENTENCE or "?" in sentence or cues.FOR_THIS_TASK.search(sentence):
        return False
    labels = statement["labels"] / CERTAIN
    is_an_order = labels[COLUMN["kind=instruction"]] >= 0.5
    if cues.IN_EVERY_PROJECT.search(sentence):
        return bool(is_an_order or cues.STATES_A_TASTE.search(sentence))
    if cues.IN_THIS_PROJECT.search(sentence) or cues.CODE.search(sentence):
        return False
    if _is_plainly_personal(sentence):
        return True
    if labels[_LASTING].sum() < 0.5 or labels[COLUMN["about=self"]] < 0.5:
        return False
    if cues.STATES_A_TASTE.search(sentence) and not cues.POINTS_AT_SOMETHING.search(sentence):
        return True
    if cues.ABOUT_THE_WORK.search(sentence):
        return False
    if is_an_order:
        is_of_replies = labels[_OF_REPLIES].max() >= 0.5 or labels[COLUMN["domains=tech"]] < 0.1
        return is_of_replies and bool(
            flags & Flag.FROM_NOW_ON or cues.ASKS_TO_STOP.search(sentence)
        )
    is_a_trait = labels[_TRAITS].sum() >= 0.5 and labels[_OF_THE_PERSON].max() >= 0.5
    return is_a_trait and bool(cues.OF_THE_SPEAKER.search(sentence))


def _is_plainly_personal(sentence: str) -> bool:
    return any(cue.search(sentence) for cue in _PLAINLY_PERSONAL)


def _mark_if_rule(statement: np.void, sentence: str, lists_rules: bool) -> None:
    is_explicit = (
        cues.DECLARES_A_RULE.search(sentence)
        or cues.DESCRIBES_THE_PROJECT.search(sentence)
        or (cues.ORDERS_IN_THIS_PROJECT.search(sentence) and cues.PRESCRIBES.search(sentence))
    )
    is_rule = bool(is_explicit or (lists_rules and cues.STANDING_ORDER.search(sentence)))
    if not _is_labelled(statement):
        # The names of tools make a short sentence look foreign, but a cue shows that it is not.
        has_cue = is_rule or cues.STATES_A_TASTE.search(sentence) or _is_plainly_personal(sentence)
        if not has_cue or not is_english(sentence) or find_secrets(sentence):
            return
        statement["labels"] = np.rint(classifier(with_vectors=False).label(sentence) * CERTAIN)
        statement["flags"] |= Flag.LABELLED.value
    is_an_order = statement["labels"][COLUMN["kind=instruction"]] >= 0.9 * CERTAIN
    if lists_rules and is_an_order and not is_rule:
        is_for_here = cues.PRESCRIBES.search(sentence) and cues.IN_THIS_PROJECT.search(sentence)
        is_rule = bool(is_for_here or cues.IS_BINDING.search(sentence))
    if is_rule and not is_about_the_person(statement, sentence):
        statement["flags"] |= Flag.PROJECT_RULE.value
        statement["gist"] = statement["span"]  # a rule's conditions are part of it
        if statement["labels"][_LASTING].sum() < CERTAIN / 2:
            _set_labels(statement, "kind=instruction")
    elif not is_rule and cues.TELLS_WHAT_HAPPENS.search(sentence):
        _make_a_request(statement)


def _announces_rules(text: SplitText) -> bool:
    opening = text.text[slice(*text.sentences[0][:2])]
    return bool(cues.ANNOUNCES_RULES.search(opening))


def _make_a_request(statement: np.void) -> None:
    """So far as it is an order, it is for this task alone."""
    labels, order, request = statement["labels"], COLUMN["kind=instruction"], COLUMN["kind=request"]
    labels[request] = min(int(labels[request]) + int(labels[order]), CERTAIN)
    labels[order] = 0


def _is_labelled(statement: np.void) -> bool:
    return bool(statement["flags"] & Flag.LABELLED.value)


def _set_labels(statement: np.void, *labels: str) -> None:
    for label in labels:
        group = label.partition("=")[0]
        if group != "slot":
            statement["labels"][COLUMNS_OF_GROUP[group]] = 0
        statement["labels"][COLUMN[label]] = CERTAIN
