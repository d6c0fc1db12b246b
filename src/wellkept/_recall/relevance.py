"""Two gates. A rank is relative, so these go by how strong the evidence is in itself."""

import math

import numpy as np

from wellkept._language.cues import Asks
from wellkept._recall.arrays import Floats, Mask
from wellkept._recall.evidence import NOTE
from wellkept._recall.matching import Terms
from wellkept._recall.signals import Case

# Strengths, on the scale of the default embedder's cosines.
_FAINT = 0.1
_WEAK = 0.13
_CLEAR = 0.45
_LEEWAY_FOR_ADVICE = 0.035  # what bears on such a request is often only faintly like it
_BAR_FOR_NOTES = 0.17
_BAR_FOR_MESSAGES = 0.23
_BAR_IF_IMPERSONAL = 0.08  # added when the request is about neither the user nor a speaker
_FEW_RECORDS = 20
_BAR_RISE = 0.048  # each time the records grow by a factor of e

_SHARE_OF_BEST = 0.25
_ODDS_BELOW_BEST = 4.0
_PERSONAL = Asks.OF_SELF | Asks.ADVICE | Asks.OF_ASSISTANT


def has_evidence(case: Case, terms: Terms) -> Mask:
    """Whether a search may return each candidate at all."""
    evidence = case.evidence
    found = (case.exact > 0) | evidence.names_person | _answers_a_match(case) | _on_the_day(case)
    found |= case.meaning > (_FAINT - _leeway(case) if terms.recognised else _CLEAR)
    if len(terms.weights) > 2:
        # A whole question may be answered beside the message that has its words.
        found |= (evidence.window == 1).any(axis=(0, 1))
    return found


def is_relevant(
    case: Case, terms: Terms, odds: Floats, has_vectors: bool, messages: int, notes: int
) -> Mask:
    """Whether each candidate is worth a model's attention, given how many records there are."""
    question, evidence = case.question, case.evidence
    if question.is_small_talk:
        return np.zeros(len(odds), np.bool_)
    if not question.has_subject:
        clear_notes: Mask = (case.meaning > _CLEAR) & (evidence.setting == NOTE)
        return _on_the_day(case) | clear_notes
    strength = case.meaning + (0.5 if has_vectors else 1.4) * case.exact
    strength = np.maximum(strength, np.maximum(evidence.pointed_at, _CLEAR * _on_the_day(case)))
    personal = question.speakers or question.asks & _PERSONAL
    rise = (not personal) * _BAR_IF_IMPERSONAL if terms.recognised >= 0.5 else _CLEAR
    is_note, weak = evidence.setting == NOTE, _WEAK - _leeway(case)
    relevant = np.zeros(len(odds), np.bool_)
    # The best of a kind shows whether the memory knows the subject. If it does, weaker ones count.
    best = strength.max(where=is_note, initial=0)
    if best >= _bar(_BAR_FOR_NOTES + rise, notes):
        relevant |= is_note & (strength >= max(weak, _SHARE_OF_BEST * best))
    best = strength.max(where=~is_note, initial=0)
    if best >= _bar(_BAR_FOR_MESSAGES + rise, messages):
        on_subject = (strength >= max(weak, _SHARE_OF_BEST * best)) | _answers_a_match(case)
        likely = odds >= odds.max(where=~is_note, initial=-np.inf) - _ODDS_BELOW_BEST
        relevant |= ~is_note & likely & on_subject
    return relevant


def _leeway(case: Case) -> float:
    return _LEEWAY_FOR_ADVICE if case.asks(Asks.ADVICE) else 0


def _bar(lowest: float, records: int) -> float:
    """The more records there are, the better the best of them matches by chance."""
    return min(lowest + _BAR_RISE * math.log(max(records / _FEW_RECORDS, 1)), _CLEAR)


def _answers_a_match(case: Case) -> Mask:
    answers: Mask = case.was_asked & (case.evidence.prompt_words == 1).any(axis=0)
    return answers


def _on_the_day(case: Case) -> Mask:
    """Said or told of in a period that the question looks back to."""
    evidence = case.evidence
    on_the_day: Mask = (evidence.said_apart == 0) | (evidence.told_apart == 0)
    return on_the_day & (case.question.looks_back or Asks.OF_SELF in case.question.asks)
