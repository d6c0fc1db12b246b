"""What a query asks for: its terms, the people and days it names, and the kind of answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time

import numpy as np

from wellkept._language import code, word_lists
from wellkept._language.cues import Asks, asks_nothing, in_first_person, what_is_asked
from wellkept._language.dates import Mention, asked_periods
from wellkept._language.text import stems, terms, words
from wellkept._recall.analysis import MESSAGE, day_number
from wellkept._recall.arrays import Ints
from wellkept._recall.request import Request
from wellkept._recall.working_set import WorkingSet

FAR = 10**6  # days
_MAX_CHARS = 4000
_MAX_DATES = 4
FRAMING_TERMS = frozenset(stems(word_lists.FRAMING_WORDS))


@dataclass(frozen=True, slots=True)
class Question:
    embedded_text: str
    words: list[str]
    terms: list[str]
    terms_before: Mapping[str, float]  # of the conversation before it, each with its emphasis
    has_subject: bool  # "What did we discuss yesterday?" has none
    name_terms: frozenset[str]  # those that name a speaker
    code_names: frozenset[str]  # those that stand for a whole name from code
    speakers: list[frozenset[bytes]]  # for each name in turn, those who go by it
    dates: list[Mention]
    utc_offset: int  # of the reader's clock on those dates, in seconds
    looks_back: bool  # the dates may be when something was said, and not only when it is due
    asks: Asks
    is_small_talk: bool

    @property
    def everyone_named(self) -> frozenset[bytes]:
        return frozenset().union(*self.speakers)

    def days_apart(self, first: Ints, last: Ints) -> Ints:
        """How far each span of days lies from the nearest of the dates; 0 if they meet."""
        apart = np.full(len(first), FAR)
        for _, period, any_year in self.dates:
            start, end = day_number(period.first), day_number(period.last)
            if any_year:
                # Each span is compared with the period in whichever year is nearest to it.
                years = np.rint((first - (start + end) / 2) / 365.2425).astype(np.int64)
                months = np.datetime64(period.first, "M") + 12 * years
                starts = months.astype("M8[D]").astype(np.int64) + period.first.day - 1
                gap = np.maximum(starts - last, first - starts - (end - start))
            else:
                gap = np.maximum(start - last, first - end)
            apart = np.minimum(apart, gap)
        return np.asarray(np.maximum(apart, 0))


def read_question(request: Request, sets: Sequence[WorkingSet]) -> Question:
    text = request.query
    if len(text) > _MAX_CHARS:
        # Around a long paste, the request comes first or last.
        text = f"{text[: _MAX_CHARS // 2]}\n{text[-_MAX_CHARS // 2 :]}"
    said, every = words(text), list(dict.fromkeys(code.search_terms(text)))
    periods = asked_periods(text, request.now.astimezone(request.zone).date())
    # A stored "yesterday" meant another day, so such a word is matched as a date alone.
    dated = {term for phrase in periods.relative_phrases for term in terms(phrase)}
    undated = [term for term in every if term not in dated]
    names = _speakers_named(text, said, sets) if request.wants(MESSAGE) else {}
    name_terms = frozenset(stems(names))
    only_names = name_terms.issuperset(undated or every)
    conversation, no_subject = request.conversation, asks_nothing(text)
    own_terms = [] if no_subject and conversation else undated or every
    return Question(
        embedded_text=text if only_names or not names else in_first_person(text, names),
        words=said,
        terms=own_terms,
        terms_before=conversation.other_terms(own_terms) if conversation else {},
        has_subject=bool(conversation) or not FRAMING_TERMS.issuperset(undated),
        name_terms=frozenset() if only_names else name_terms,
        code_names=frozenset(code.name_terms(text)),
        speakers=list(dict.fromkeys(names.values())),
        dates=periods.mentions[:_MAX_DATES],
        utc_offset=_utc_offset(request, periods.mentions[0]) if periods.mentions else 0,
        looks_back=periods.looks_back,
        asks=what_is_asked(text),
        is_small_talk=no_subject and not conversation,
    )


def _utc_offset(request: Request, mention: Mention) -> int:
    """Summer time may have begun or ended since the date."""
    offset = datetime.combine(mention.period.first, time(12), request.zone).utcoffset()
    return int(offset.total_seconds()) if offset else 0


def _speakers_named(
    text: str, said: list[str], sets: Sequence[WorkingSet]
) -> dict[str, frozenset[bytes]]:
    named: dict[str, frozenset[bytes]] = {}
    for word in said:
        # "Will" may be a person, but "will" is not.
        if word not in word_lists.STOP_WORDS or word.title() in text[1:]:
            for working_set in sets:
                if speakers := working_set.speakers_called.get(word):
                    named[word] = named.get(word, frozenset()).union(speakers)
    return named
