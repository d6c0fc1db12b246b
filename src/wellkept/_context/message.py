"""Reading the message that is being answered: what it asks for, and about what and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time

import numpy as np

from wellkept._context.turns import FILLER_TERMS, Turn, last_turns, weigh_turns
from wellkept._core.clock import to_micros
from wellkept._embedders.files import LOCAL
from wellkept._language.cues import Asks, asks_nothing, what_is_asked
from wellkept._language.english import is_english
from wellkept._language.periods import period_asked_about
from wellkept._language.text import sentences, term_hash, terms
from wellkept._recall.arrays import Floats
from wellkept._recall.request import ConversationTopic
from wellkept._runtime.access import Access
from wellkept._statements.classifier import classifier
from wellkept._statements.labels import COLUMN, LABELS, SLOTS
from wellkept._statements.ranking import StatementQuery

_READ_CHARS = 2000  # at either end; around a long paste, the request comes first or last
_MOST_TERMS = 24
_FRAMING_EMPHASIS = 0.3
_SUBJECT = slice(SLOTS.start, None)  # the slots and the domains


@dataclass(frozen=True, slots=True, kw_only=True)
class AnalyzedMessage:
    text: str
    vector: Floats | None  # its own, if it was needed here; search makes it otherwise
    conversation: ConversationTopic | None
    query: StatementQuery
    is_small_talk: bool
    asks_about_replies: bool  # about what the assistant said
    # The time whose talk it asks about, as "What did we discuss on Tuesday?" does.
    recap_period: tuple[datetime, datetime] | None


def analyze_message(
    access: Access, text: str, turns: Sequence[Turn], now: datetime, *, embed: bool
) -> AnalyzedMessage:
    """`now` is in the user's time zone. Without `embed`, a vector is made only for the turns."""
    turns = last_turns(turns, text)
    read = text if len(text) <= 2 * _READ_CHARS else f"{text[:_READ_CHARS]}\n{text[-_READ_CHARS:]}"
    vectors, no_subject, vector = access.runtime.vectors, asks_nothing(read), None
    if read and (turns or (embed and not no_subject)):
        embedded = vectors.embed([read], query=True)
        vector = None if embedded is None else embedded[0]
    # The statements' vectors and the classifier's weights are those of the default embedder.
    subject = vector if vectors.name == LOCAL and vectors.understands(read) else None
    labels = _labels(read, subject)
    conversation = weigh_turns(access, turns, read, vector, labels, no_subject=no_subject)

    found = [] if no_subject else terms(read)[:_MOST_TERMS]
    emphasis = {term: _FRAMING_EMPHASIS if term in FILLER_TERMS else 1.0 for term in found}
    if subject is not None and labels[COLUMN["asks=advice"]] > 0.5:
        subject = vectors.subject_of_request(subject)
    if conversation:
        said = " ".join(turn.text[-_READ_CHARS:] for turn in turns[-2:])
        before = _labels(said, None if subject is None else conversation.vector)[_SUBJECT]
        labels[_SUBJECT] = np.maximum(labels[_SUBJECT], min(conversation.weight, 1) * before)
        emphasis |= conversation.other_terms(emphasis)
        subject = None if subject is None else conversation.with_vector(subject)

    period = micros = None
    if asked := period_asked_about(read, now.date()):
        start = datetime.combine(asked.first, time.min, now.tzinfo)
        period = start, datetime.combine(asked.last, time.max, now.tzinfo)
        micros = to_micros(period[0]), to_micros(period[1])
    hashes = {term_hash(term): weight for term, weight in emphasis.items()}
    return AnalyzedMessage(
        text=text,
        vector=vector,
        conversation=conversation,
        query=StatementQuery(subject, hashes, labels, micros),
        is_small_talk=no_subject and not conversation,
        asks_about_replies=Asks.OF_ASSISTANT in what_is_asked(read),
        recap_period=period if asked and asked.is_recap else None,
    )


def _labels(text: str, vector: Floats | None) -> Floats:
    """Of the part that asks, which is the last question or else the last two sentences."""
    if not is_english(text):
        return np.zeros(len(LABELS), np.float32)
    found = [text[start:end] for start, end in sentences(text)]
    questions = [sentence for sentence in found if "?" in sentence]
    request = questions[-1] if questions else " ".join(found[-2:])
    return classifier(with_vectors=vector is not None).label(request, vector)
