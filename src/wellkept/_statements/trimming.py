"""Parting what a sentence tells from the remarks around it, which blur it and cost tokens."""

import numpy as np

from wellkept._language.negation import negations
from wellkept._language.statement_cues import (
    GIVES_A_REASON,
    NEEDS_THE_CLAUSE_BEFORE,
    PROPER_NAME,
    QUALIFIES,
)
from wellkept._language.typed_text import TypedSentence, clauses
from wellkept._recall.arrays import Floats
from wellkept._recall.passages import Span
from wellkept._statements.classifier import classifier
from wellkept._statements.labels import COLUMN, LASTING, SLOTS, columns

_STANDING = columns("kind", ("identity", "constraint", "instruction"))
_SHORT, _LONG = 70, 500  # characters; between them a sentence is worth trimming


def without_asides(text: str, sentence: TypedSentence) -> list[TypedSentence]:
    """A sentence as its telling part and the asides before and after that, in order."""
    start, end, is_own = sentence
    if not is_own or end - start > _LONG:
        return [sentence]
    spans, only_requests = clauses(text, start, end), False
    if len(spans) < 2:  # a bare comma may join more tightly
        spans, only_requests = clauses(text, start, end, at_every_comma=True), True
    if len(spans) < 2:
        return [sentence]
    labels = _labels(text, spans)
    lasts = labels[:, LASTING].sum(axis=1)
    tells = lasts + labels[:, COLUMN["kind=event"]]
    if tells[main := int(tells.argmax())] < 0.5:
        return [sentence]
    asks = labels[:, COLUMN["kind=request"]] > (0.7 if only_requests else 0.5)
    if "?" not in text[start:end]:  # then "which takes an hour" is no question
        asks &= [not text.startswith("which ", first) for first, _ in spans]
    is_a_rule = labels[main, COLUMN["kind=instruction"]] > 0.5
    needed = [
        place
        for place, span in enumerate(spans)
        if place == main
        or lasts[place] > 0.5
        or (only_requests and is_a_rule)
        or (not asks[place] and (only_requests or _is_specific(text, span)))
    ]
    first, last = needed[0], needed[-1]
    groups = [spans[:first], spans[first : last + 1], spans[last + 1 :]]
    return [TypedSentence(group[0][0], group[-1][1], True) for group in groups if group]


def gist(text: str, start: int, end: int, whole: Floats) -> Span:
    """The shortest run of clauses that says what the whole does of the user, or else the whole."""
    if end - start <= _SHORT or whole[_STANDING].sum() < 0.3:
        return start, end
    spans = clauses(text, start, end, at_every_comma=True)
    labels = _labels(text, spans)
    says = labels[:, _STANDING].sum(axis=1) * np.sqrt(labels[:, SLOTS].max(axis=1))
    if says[main := int(says.argmax())] < 0.45:
        return start, end
    is_a_rule = labels[main, COLUMN["kind=instruction"]] > 0.5
    is_an_order = labels[:, _STANDING].sum(axis=1) + labels[:, COLUMN["kind=request"]] > 0.4
    needed = [
        place
        for place, span in enumerate(spans)
        if place == main
        or QUALIFIES.search(text, *span)
        or (
            not (is_a_rule and GIVES_A_REASON.match(text, *span))
            and (
                says[place] > 0.5 or _is_specific(text, span) or (is_a_rule and is_an_order[place])
            )
        )
    ]
    first = needed[0]
    while first and NEEDS_THE_CLAUSE_BEFORE.search(text[slice(*spans[first])]):
        first -= 1
    return spans[first][0], spans[needed[-1]][1]


def _labels(text: str, spans: list[Span]) -> Floats:
    return np.array([classifier(with_vectors=False).label(text[start:end]) for start, end in spans])


def _is_specific(text: str, span: Span) -> bool:
    """Whether leaving the clause out could lose a detail, or turn the meaning of the rest."""
    clause = text[slice(*span)]
    has_detail = PROPER_NAME.search(text, *span) or any(map(str.isdigit, clause))
    return bool(has_detail or QUALIFIES.search(clause) or negations(clause))
