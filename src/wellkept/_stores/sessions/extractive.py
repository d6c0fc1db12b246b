"""A recap without a model: the sentences that best cover what was said."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellkept._core.records import Record
from wellkept._core.secret_filter import SecretFilter
from wellkept._core.tokens import TokenCounter
from wellkept._language.text import sentences, terms
from wellkept._stores.sessions.stored import MESSAGE, speaker

_SENTENCES_A_MESSAGE = 12
_LONGEST_SENTENCE = 240
_USER_WEIGHT = 2.0  # what the user said cannot be worked out again; what the assistant said can
_QUESTION_WEIGHT = 0.5


class Quote(NamedTuple):
    position: int
    start: int
    message_id: str
    text: str  # with its speaker
    terms: frozenset[str]
    weight: float


def quotes(
    messages: Sequence[Record], tokens: int, count: TokenCounter, secrets: SecretFilter
) -> list[Quote]:
    """Choose sentences within `tokens`, and return them in the order in which they were said."""
    spoken = (message for message in messages if MESSAGE.read(message).role != "tool")
    candidates = [quote for message in spoken for quote in _sentences(message, secrets)]
    frequency = Counter(term for quote in candidates for term in quote.terms)
    # A recurring word marks a theme, but once a chosen sentence has it, it adds nothing.
    worth = {term: 1 + math.log(times) for term, times in frequency.items()}

    def gain(quote: Quote) -> float:
        covered = math.fsum([worth[term] for term in quote.terms])
        return quote.weight * covered / math.sqrt(len(quote.terms) + 4)

    chosen = []
    while candidates and gain(best := max(candidates, key=gain)) > 0:
        candidates.remove(best)
        if (cost := count(best.text) + 1) <= tokens:
            tokens -= cost
            chosen.append(best)
            worth.update(dict.fromkeys(best.terms, 0.0))
        elif chosen:
            break
    return sorted(chosen)


def _sentences(message: Record, secrets: SecretFilter) -> Iterator[Quote]:
    most = _SENTENCES_A_MESSAGE * _LONGEST_SENTENCE
    opening = secrets.start(message.text, most)
    by_role = _USER_WEIGHT if MESSAGE.read(message).role == "user" else 1.0
    for start, end in sentences(opening)[:_SENTENCES_A_MESSAGE]:
        sentence = opening[start:end]
        weight = by_role * _QUESTION_WEIGHT if sentence.endswith("?") else by_role
        if len(sentence) > _LONGEST_SENTENCE:
            sentence = sentence[:_LONGEST_SENTENCE] + "…"
        text = f"{speaker(message)}: {sentence}"
        yield Quote(message.position, start, message.id, text, frozenset(terms(sentence)), weight)
