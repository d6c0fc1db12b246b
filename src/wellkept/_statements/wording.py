"""Setting right the labels that the networks get wrong, where a sentence's wording settles them."""

import numpy as np

from wellkept._core.records import Record
from wellkept._language import project_cues as cues
from wellkept._language.statement_cues import CALLS_OFF, INTRODUCTION, ONLY_A_NAME
from wellkept._language.text import term_hash, terms
from wellkept._recall.arrays import Mask
from wellkept._recall.lexicon import UNKNOWN, lexicon
from wellkept._statements.classifier import classifier
from wellkept._statements.labels import COLUMN, COLUMNS_OF_GROUP, LASTING
from wellkept._statements.personal import (
    OF_REPLIES,
    is_about_the_person,
    is_plain_statement,
    is_plainly_personal,
)
from wellkept._statements.reading import SplitText, can_be_labelled
from wellkept._statements.statement import CERTAIN, NO_SESSION, Flag, StatementArray, has_label

# Below a half, since "No more emojis" may be a new rule as well as the end of one.
CALLED_OFF = round(0.45 * CERTAIN)
_SURELY_A_NAME = round(0.8 * CERTAIN)
_OF_THE_WORK = [*OF_REPLIES, COLUMN["slot=code_style"], COLUMN["slot=tool"], COLUMN["domains=tech"]]
_SHORT_MESSAGE = 4  # sentences; a longer one is mostly a brief for one task


def correct_labels(statements: StatementArray, text: SplitText, record: Record) -> None:
    """Changes the labels of a record's statements in place."""
    is_identity = has_label(statements, "kind=identity", 1 / 3)
    is_message, in_project = record.kind == "message", bool(record.audience.project)
    lists_rules = in_project and _may_list_rules(text)
    for place, (start, end, is_own) in enumerate(text.sentences):
        statement, sentence = statements[place], text.text[start:end]
        if has_label(statement, "kind=instruction", 1 / 3):
            _mark_if_called_off(statement, sentence)
        elif is_identity[place]:
            _mark_if_name(statement, sentence, is_identity[place + 1 :])
        if is_message and is_own and is_plain_statement(sentence):
            if Flag.LABELLED.is_set(statement) and cues.NAMES_AN_IMPAIRMENT.search(sentence):
                if not has_label(statement, "kind=instruction"):
                    _set_labels(statement, "kind=constraint", "about=self", "slot=access")
            elif in_project and cues.FOR_THIS_TASK.search(sentence):
                _make_a_request(statement)
            elif in_project:
                _mark_if_rule(statement, sentence, lists_rules)
        if is_message and record.parent == NO_SESSION and Flag.LABELLED.is_set(statement):
            _mark_if_carried_taste(statement, text.text)


def _mark_if_called_off(order: np.void, sentence: str) -> None:
    if CALLS_OFF.search(sentence):
        labels, ends, unchanged = order["labels"], COLUMN["change=ends"], COLUMN["change=none"]
        labels[ends] = max(labels[ends], CALLED_OFF)
        labels[unchanged] = min(labels[unchanged], CERTAIN - labels[ends])


def _mark_if_name(statement: np.void, sentence: str, identity_follows: Mask) -> None:
    labels, name = statement["labels"], COLUMN["slot=name"]
    if found := INTRODUCTION.match(sentence):
        labels[name] = max(labels[name], _SURELY_A_NAME) * _may_be_a_name(found[1] or found[2])
    elif ONLY_A_NAME.fullmatch(sentence) and len(identity_follows):
        # It is the user's own if they go on to say who they are.
        labels[name] = max(labels[name], _SURELY_A_NAME) * identity_follows[0]


def _may_be_a_name(word: str) -> bool:
    """It is not in "hey im back" or "Hi, it's Friday"."""
    rarities = lexicon().rarities([term_hash(term) for term in terms(word)])
    return (word.istitle() and not word.endswith("day")) or bool((rarities == UNKNOWN).any())


def _mark_if_carried_taste(statement: np.void, sentence: str) -> None:
    """A taste in code or in replies bears on every task, so its copy stands in the core."""
    is_of_the_work = statement["labels"][_OF_THE_WORK].max() >= 0.3 * CERTAIN
    is_a_taste = cues.STATES_A_TASTE.search(sentence) or cues.NAMES_THEIR_TOOLS.search(sentence)
    if cues.SETS_THE_MANNER.search(sentence) or (is_a_taste and is_of_the_work):
        _set_labels(statement, "kind=instruction", "about=self")
        statement["flags"] |= Flag.FROM_NOW_ON.value
        statement["gist"] = statement["span"]


def _mark_if_rule(statement: np.void, sentence: str, lists_rules: bool) -> None:
    is_explicit = (
        cues.DECLARES_A_RULE.search(sentence)
        or cues.DESCRIBES_THE_PROJECT.search(sentence)
        or (cues.ORDERS_IN_THIS_PROJECT.search(sentence) and cues.PRESCRIBES.search(sentence))
    )
    is_rule = bool(is_explicit or (lists_rules and cues.STANDING_ORDER.search(sentence)))
    if not Flag.LABELLED.is_set(statement):
        # The names of tools make a short sentence look foreign, but a cue shows that it is not.
        has_cue = is_rule or cues.STATES_A_TASTE.search(sentence) or is_plainly_personal(sentence)
        if not has_cue or not can_be_labelled(sentence):
            return
        statement["labels"] = np.rint(classifier(with_vectors=False).label(sentence) * CERTAIN)
        statement["flags"] |= Flag.LABELLED.value
    if lists_rules and not is_rule and has_label(statement, "kind=instruction", 0.9):
        is_for_here = cues.PRESCRIBES.search(sentence) and cues.IN_THIS_PROJECT.search(sentence)
        is_rule = bool(is_for_here or cues.IS_BINDING.search(sentence))
    if is_rule and not is_about_the_person(statement, sentence):
        statement["flags"] |= Flag.PROJECT_RULE.value
        statement["gist"] = statement["span"]  # a rule's conditions are part of it
        if statement["labels"][LASTING].sum() < CERTAIN / 2:
            _set_labels(statement, "kind=instruction")
    elif not is_rule and cues.TELLS_WHAT_HAPPENS.search(sentence):
        _make_a_request(statement)


def _may_list_rules(text: SplitText) -> bool:
    if len(text.sentences) <= _SHORT_MESSAGE:
        return True
    start, end, _ = text.sentences[0]
    return bool(cues.ANNOUNCES_RULES.search(text.text[start:end]))


def _make_a_request(statement: np.void) -> None:
    """So far as it is an order, it is for this task alone."""
    labels, order, request = statement["labels"], COLUMN["kind=instruction"], COLUMN["kind=request"]
    labels[request] = min(int(labels[request]) + int(labels[order]), CERTAIN)
    labels[order] = 0


def _set_labels(statement: np.void, *labels: str) -> None:
    for label in labels:
        group = label.partition("=")[0]
        if group != "slot":
            statement["labels"][COLUMNS_OF_GROUP[group]] = 0
        statement["labels"][COLUMN[label]] = CERTAIN
