"""Two gates. A rank is relative, so these go by how strong the evidence is in itself."""

import math
from typing import NamedTuple

import numpy as np

from wellkept._language.cues import Asks
from wellkept._recall.arrays import Floats, Mask
from wellkept._recall.signals import RankingInput

# Strengths, on the scale of the default embedder's cosines.
_FAINT = 0.1
_WEAK = 0.13
_CLEAR = 0.45
_LEEWAY_FOR_ADVICE = 0.035  # what bears on such a request is often only faintly like it
_THRESHOLD_FOR_NOTES = 0.17
_THRESHOLD_FOR_MESSAGES = 0.23
_RISE_IF_IMPERSONAL = 0.08  # added when the request is about neither the user nor a speaker
_FEW_RECORDS = 20
_RISE_WITH_SIZE = 0.048  # each time the records grow by a factor of e

_SHARE_OF_BEST = 0.25
_ODDS_BELOW_BEST = 4.0
_PERSONAL = Asks.OF_SELF | Asks.ADVICE | Asks.OF_ASSISTANT


class RecordCounts(NamedTuple):
    messages: int
    passages: int  # of long files
    notes: int  # all the rest


def matches_at_all(ranking: RankingInput) -> Mask:
    """Whether a search may return each candidate at all."""
    features = ranking.features
    found = (ranking.keyword_share > 0) | features.names_person
    found |= ranking.answers_a_match
    if ranking.question.dates:
        found |= _on_the_day(ranking)
    found |= ranking.meaning > (_FAINT - _leeway(ranking) if ranking.terms.recognised else _CLEAR)
    if len(ranking.terms.weights) > 2:
        # A whole question may be answered beside the message that has its words.
        found |= (ranking.best_nearby == 1).any(axis=0)
    return found


def is_relevant(
    ranking: RankingInput, odds: Floats, counts: RecordCounts, is_passage: Mask
) -> Mask:
    """Whether each candidate is worth a model's attention, given how many records there are."""
    question, features = ranking.question, ranking.features
    if question.is_small_talk:
        return np.zeros(len(odds), np.bool_)
    if not question.has_subject:
        clear_notes: Mask = (ranking.meaning > _CLEAR) & ranking.is_note
        return _on_the_day(ranking) | clear_notes
    strength = ranking.meaning + (0.5 if ranking.has_vectors else 1.4) * ranking.keyword_share
    strength = np.maximum(strength, features.identifier_match)
    if question.dates:
        strength = np.maximum(strength, _CLEAR * _on_the_day(ranking))
    personal = question.speakers or question.asks & _PERSONAL
    rise = (not personal) * _RISE_IF_IMPERSONAL if ranking.terms.recognised >= 0.5 else _CLEAR
    is_note, weak = ranking.is_note, _WEAK - _leeway(ranking)
    relevant = np.zeros(len(odds), np.bool_)
    # The best of a kind shows whether the memory knows the subject. If it does, weaker ones count.
    # Passages are judged apart, or a manual would raise the bar for the user's few facts.
    for group, size in ((is_note & ~is_passage, counts.notes), (is_passage, counts.passages)):
        best = strength[group].max(initial=0) if size else 0
        if best >= _threshold(_THRESHOLD_FOR_NOTES + rise, size):
            relevant |= group & (strength >= max(weak, _SHARE_OF_BEST * best))
    is_message = ~is_note
    best = strength[is_message].max(initial=0)
    if best >= _threshold(_THRESHOLD_FOR_MESSAGES + rise, counts.messages):
        on_subject = (strength >= max(weak, _SHARE_OF_BEST * best)) | ranking.answers_a_match
        likely = odds >= odds[is_message].max() - _ODDS_BELOW_BEST
        relevant |= is_message & likely & on_subject
    return relevant


def _leeway(ranking: RankingInput) -> float:
    return _LEEWAY_FOR_ADVICE if ranking.asks(Asks.ADVICE) else 0


def _threshold(lowest: float, records: int) -> float:
    """The more records there are, the better the best of them matches by chance."""
    return min(lowest + _RISE_WITH_SIZE * math.log(max(records / _FEW_RECORDS, 1)), _CLEAR)


def _on_the_day(ranking: RankingInput) -> Mask:
    """Said or told of in a period that the question looks back to."""
    features = ranking.features
    if not ranking.question.dates:
        return np.zeros(len(features.row), np.bool_)
    on_the_day: Mask = (features.days_from_said == 0) | (features.days_from_mentioned == 0)
    return on_the_day & (ranking.question.looks_back or Asks.OF_SELF in ranking.question.asks)
