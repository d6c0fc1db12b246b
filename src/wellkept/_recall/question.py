"""What a query asks for: its terms, the people and days it names, and the kind of answer."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Flag, auto

from wellkept._recall import english
from wellkept._recall.analysis import MESSAGE
from wellkept._recall.dates import Mention, absolute_mentions, relative_mentions
from wellkept._recall.filters import wants_kind
from wellkept._recall.request import Request
from wellkept._recall.text import fold, stems, terms, words
from wellkept._recall.working_set import WorkingSet

_MAX_CHARS = 4000
_FRAMING_TERMS = frozenset(stems(english.FRAMING_WORDS))
_FRAMING_EMPHASIS = 0.3


class Asks(Flag):
    WHEN = auto()
    AMOUNT = auto()
    NAME = auto()
    OF_ASSISTANT = auto()
    OF_SELF = auto()
    RECAP = auto()
    ADVICE = auto()


_CUES = {
    Asks.WHEN: r"when (?:did|was|is|will|do|does|were|are|has|have)|how long"
    r"|how many (?:days|weeks|months|years)|(?:what|which) (?:year|month|day|date|time)",
    Asks.AMOUNT: r"how (?:many|much|long|old|often|far)",
    Asks.NAME: r"where|who|which|names?|called",
    Asks.OF_ASSISTANT: r"(?:did|have|had|were) you|you (?:[a-z]{3,}ed|said|told|gave|wrote)|your",
    Asks.OF_SELF: r"i|my|mine",
    Asks.RECAP: r"summar(?:y|i[sz]e)|recap|overview|sum up",
    Asks.ADVICE: r"should (?:i|we)|(?:i|we) should|suggest(?:ions?)?|recommend(?:ations?)?"
    r"|advi[cs]e|tips|ideas|help me|best|how (?:can|do) i",
}
_CUE_PATTERNS = [(asks, re.compile(rf"\b(?:{cue})\b")) for asks, cue in _CUES.items()]
_PAST_TENSE = re.compile(r"\b(?:did|was|were|had|said|told|[a-z]{3,}ed)\b")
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
    folded, said = fold(text), words(text)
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
    asks = Asks(sum(asks.value for asks, pattern in _CUE_PATTERNS if pattern.search(folded)))
    return Question(
        embedded_text=text if only_names or not names else _in_first_person(text, names),
        words=said,
        emphasis=emphasis,
        name_terms=frozenset() if only_names else name_terms,
        speakers=list(dict.fromkeys(names.values())),
        dates=[*absolute, *relative][:4],
        looks_back=bool(absolute)
        or any(mention.period.last < today for mention in relative)
        or bool(relative and _PAST_TENSE.search(folded)),
        asks=asks,
        is_small_talk=_is_small_talk(said, asks),
    )


def _is_small_talk(said: list[str], asks: Asks) -> bool:
    if Asks.OF_SELF in asks and said and said[0] in ("what", "where", "when", "who"):
        return False  # "Where am I going?"
    return _says_nothing(said)


def is_small_talk(text: str) -> bool:
    said = words(fold(text))
    return bool(said) and _says_nothing(said)


def _says_nothing(said: list[str]) -> bool:
    return all(word in english.PLEASANTRIES or word in english.STOP_WORDS for word in said)


def _speakers_named(
    text: str, said: list[str], sets: Sequence[WorkingSet]
) -> dict[str, frozenset[bytes]]:
    named = {}
    for word in said:
        # "Will" may be a person, but "will" is not.
        if word not in english.STOP_WORDS or word.title() in text[1:]:
            speakers = [one for held in sets for one in held.speakers_called.get(word, ())]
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
