"""What a query asks for: its terms, the people and days it names, and the kind of answer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wellkept._language import word_lists
from wellkept._language.cues import ASKS_ABOUT_THE_PAST, Asks, asks_nothing, what_is_asked
from wellkept._language.cues import is_small_talk as is_small_talk
from wellkept._language.dates import Mention, absolute_mentions, relative_mentions
from wellkept._language.text import fold, stems, terms, words
from wellkept._recall.analysis import MESSAGE
from wellkept._recall.filters import wants_kind
from wellkept._recall.request import Request
from wellkept._recall.working_set import WorkingSet

_MAX_CHARS = 4000
_FRAMING_TERMS = frozenset(stems(word_lists.FRAMING_WORDS))
_FRAMING_EMPHASIS = 0.3
_LETTERS = re.compile(r"([^\W\d_]+)(['’]s\b)?")


@dataclass(frozen=True, slots=True)
class Question:
    embedded_text: str
    words: list[str]
    emphasis: dict[str, float]  # of each term, in order
    name_terms: frozenset[str]  # those that name a speaker
    speakers: list[frozenset[bytes]]  # for each name in turn, those who go by it
    dates: list[Mention]
    looks_back: bool  # the dates may be when something was said, and not only when it is due
    asks: Asks
    is_small_talk: bool

    @property
    def everyone_named(self) -> frozenset[bytes]:
        return frozenset().union(*self.speakers)

    @property
    def has_subject(self) -> bool:
        """False if it holds only a frame and a date, as in "What did we discuss yesterday?"."""
        return any(emphasis == 1 for emphasis in self.emphasis.values())


def read_question(request: Request, sets: Sequence[WorkingSet]) -> Question:
    text = request.query
    if len(text) > _MAX_CHARS:
        # Around a long paste, the request comes first or last.
        text = f"{text[: _MAX_CHARS // 2]}\n{text[-_MAX_CHARS // 2 :]}"
    said = words(text)
    today = request.now.astimezone(request.zone).date()
    relative = relative_mentions(text, today)
    absolute = absolute_mentions(text)
    # A stored "yesterday" meant another day, so such a word is matched as a date alone.
    dated = {term for mention in relative for term in terms(mention.phrase)}
    every = terms(text)
    names = _speakers_named(text, said, sets) if wants_kind(request, MESSAGE) else {}
    emphasis = {
        term: _FRAMING_EMPHASIS if term in _FRAMING_TERMS or term in dated else 1.0
        for term in [term for term in every if term not in dated] or every
    }
    name_terms = frozenset(stems(names))
    only_names = name_terms.issuperset(emphasis)
    return Question(
        embedded_text=text if only_names or not names else _in_first_person(text, names),
        words=said,
        emphasis=emphasis,
        name_terms=frozenset() if only_names else name_terms,
        speakers=list(dict.fromkeys(names.values())),
        dates=[*absolute, *relative][:4],
        looks_back=bool(absolute)
        or any(mention.period.last < today for mention in relative)
        or bool(relative and ASKS_ABOUT_THE_PAST.search(text)),
        asks=what_is_asked(text),
        is_small_talk=asks_nothing(text),
    )


def _speakers_named(
    text: str, said: list[str], sets: Sequence[WorkingSet]
) -> dict[str, frozenset[bytes]]:
    named = {}
    for word in said:
        # "Will" may be a person, but "will" is not.
        if word not in word_lists.STOP_WORDS or word.title() in text[1:]:
            speakers = [
                one for working_set in sets for one in working_set.speakers_called.get(word, ())
            ]
            if speakers:
                named[word] = frozenset(speakers)
    return named


def _in_first_person(text: str, names: Iterable[str]) -> str:
    """People say "I" of themselves. Their name appears in what others say to them."""

    def replace(match: re.Match[str]) -> str:
        if fold(match[1]) not in names:
            return match[0]
        return "my" if match[2] else "I"

    return _LETTERS.sub(replace, text).replace("I I ", "I ").replace("I my ", "my ")
