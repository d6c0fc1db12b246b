"""Phrases that show what a message asks for or is about."""

import re
from enum import Flag, auto

from wellkept._language.text import fold, words
from wellkept._language.word_lists import PLEASANTRIES, STOP_WORDS


class Asks(Flag):
    """What a question asks for, and whom it asks about."""

    WHEN = auto()
    AMOUNT = auto()
    NAME = auto()
    OF_ASSISTANT = auto()
    OF_SELF = auto()
    RECAP = auto()
    ADVICE = auto()


_QUESTION_CUES = {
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
_QUESTION_PATTERNS = {asks: re.compile(rf"\b(?:{cue})\b") for asks, cue in _QUESTION_CUES.items()}

ASKS_ABOUT_THE_PAST = re.compile(r"\b(?:did|was|were|had|said|told|[a-z]{3,}ed)\b", re.IGNORECASE)
ASKS_TO_CONTINUE = re.compile(
    r"\b(?:continue|resume|proceed|(?:carry|go|keep) (?:on|going)|next steps?|le(?:ft|ave) off"
    r"|where (?:were|are) we|what(?:['’]s| is| comes) (?:next|left|remaining)|left to do"
    r"|what should (?:i|we|you) do next|(?:we|you|i) (?:been )?working on"
    r"|(?:the|my|our|your|any|current) (?:goals?|plan|task|progress)"
    r"|what(?:['’]s| is) the status(?! of))\b",
    re.IGNORECASE,
)
MENTIONS_TIME_ZONE = re.compile(r"\btime[ _-]?zone\b", re.IGNORECASE)
# Each match is one more clause or piece of analysis that a request calls for.
COMPLEXITY_CUE = re.compile(
    r"\b(?:and|or|then|but|if|unless|except|each|every|across|between|versus|why"
    r"|(?:compar|analy[sz]|aggregat|correlat|summari[sz]|forecast|optimi[sz])\w*)\b|[;；，]",
    re.IGNORECASE,
)


def what_is_asked(text: str) -> Asks:
    folded = fold(text)
    return Asks(sum(asks.value for asks, cue in _QUESTION_PATTERNS.items() if cue.search(folded)))


def has_no_content(text: str) -> bool:
    """Whether it holds no word but pleasantries and stop words. True of an empty text."""
    return all(word in PLEASANTRIES or word in STOP_WORDS for word in words(text))


def is_small_talk(text: str) -> bool:
    return bool(words(text)) and has_no_content(text)


def asks_nothing(text: str) -> bool:
    """Like `has_no_content`, but false of a question such as "Where am I going?"."""
    if not has_no_content(text):
        return False
    is_question = words(text)[:1] in (["what"], ["where"], ["when"], ["who"])
    return not (is_question and Asks.OF_SELF in what_is_asked(text))
