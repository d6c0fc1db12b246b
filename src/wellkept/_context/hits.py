"""Which of a search's hits are worth a model's attention."""

from collections import defaultdict
from collections.abc import Sequence

from wellkept._context.candidates import Omission, candidate_for
from wellkept._context.message import AnalyzedMessage
from wellkept._language.code import name_terms
from wellkept._language.cues import is_small_talk
from wellkept._recall.analysis import shown_text
from wellkept._recall.request import Ranked

# The strength that a past message needs, on the scale of the default embedder's cosines.
_FOR_THE_FIRST_TWO = 0.2
_FOR_THE_REST = 0.3
_SHARE_OF_BEST = 0.55
_RISE_IF_GENERAL = 0.3  # for a question that has the same answer for everyone

_ANSWERS = 5  # among so many of the first, one that answers a matching question is kept
_COURTESY_CHARS = 40
_RARE_NAME = 0.8  # the signal of a name that is in five records
_DATE_SIGNALS = frozenset({"said_then", "tells_of_then"})
_NOT_RELEVANT = "not relevant enough"
_MATCH = "Its words and meaning match the message by"


def split_hits(
    hits: Sequence[Ranked], message: AnalyzedMessage
) -> tuple[dict[str, list[Ranked]], list[Omission]]:
    """The relevant hits by kind, and the others. Messages must pass a second test."""
    relevant: dict[str, list[Ranked]] = defaultdict(list)
    rejected = []
    general = message.query.asks("general")
    best = max((_strength(hit, 0) for hit in hits if hit.record.kind == "message"), default=0)
    # People talk among themselves so loosely that the ranker's own test of relevance does best.
    names_a_speaker = any("speaker_named" in hit.signals for hit in hits)

    def why_not_a_line(hit: Ranked) -> str:
        place, text = len(relevant.get("message", ())), shown_text(hit.record)
        if is_an_answer(hit) and place < _ANSWERS and general < 0.5:
            return ""
        if shares_a_rare_name(hit, message):
            return ""
        if len(text) < _COURTESY_CHARS and is_small_talk(text):  # "Thanks!" matches many queries
            return "It is only a courtesy."
        least = _FOR_THE_FIRST_TWO if place < 2 else max(_FOR_THE_REST, _SHARE_OF_BEST * best)
        least, strength = least + _RISE_IF_GENERAL * general, _strength(hit, general)
        if strength >= least or names_a_speaker or not _DATE_SIGNALS.isdisjoint(hit.signals):
            return ""
        return f"{_MATCH} {strength:.2f}, and a past message needs {least:.2f} here."

    for hit in hits:
        record, is_message = hit.record, hit.record.kind == "message"
        if is_message and record.text.strip() == message.text:
            reason, detail = "the same as the message itself", ""
        elif not hit.relevant:
            reason, detail = _NOT_RELEVANT, _why_not_relevant(hit, message)
        elif is_message and (detail := why_not_a_line(hit)):
            reason = _NOT_RELEVANT
        else:
            relevant[record.kind].append(hit)
            continue
        rejected.append(Omission(candidate_for(record, reason, 0, hit=hit), "", reason, detail))
    return relevant, rejected


def _why_not_relevant(hit: Ranked, message: AnalyzedMessage) -> str:
    if message.is_small_talk:
        return "The message is small talk, which needs no memory."
    rivals = "past messages" if hit.record.kind == "message" else "facts and notes"
    return f"{_MATCH} {_strength(hit, 0):.2f}: too weak in itself, or beside the best {rivals}."


def is_an_answer(hit: Ranked) -> bool:
    """Whether it was found for the question that it answers."""
    is_short = 0 < len(hit.record.text) < _COURTESY_CHARS  # "Yes." can be found in no other way
    return "answers_those_words" in hit.signals or (
        is_short and "answers_like_question" in hit.signals
    )


def shares_a_rare_name(hit: Ranked, message: AnalyzedMessage) -> bool:
    """Whether both have a name from code that few other records have."""
    if hit.signals.get("identifier", 0) < _RARE_NAME:
        return False
    return not name_terms(message.text).isdisjoint(name_terms(shown_text(hit.record)))


def _strength(hit: Ranked, general: float) -> float:
    """On the scale of the default embedder's cosines."""
    if hit.closeness is None:
        return 1.4 * hit.keyword_share
    # A sum or a piece of trivia shares a word or two with many a message by chance.
    discount = 0 if hit.keyword_share > 0.99 else general
    return hit.closeness + 0.5 * hit.keyword_share * (1 - discount)
