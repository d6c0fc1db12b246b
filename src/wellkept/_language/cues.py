"""Phrases that show what a message asks for or is about."""

import re
from collections.abc import Container
from enum import Flag, IntFlag, auto

from wellkept._language import word_lists
from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.text import fold, words


class Asks(Flag):
    """What a question asks for, and whom it asks about."""

    WHEN = auto()
    AMOUNT = auto()
    NAME = auto()
    OF_ASSISTANT = auto()
    OF_SELF = auto()
    RECAP = auto()
    ADVICE = auto()


class Trait(IntFlag):
    """What a stored text is like. Index entries hold these bits, so add only at the end."""

    ASSISTANT = auto()
    TOOL = auto()
    ASKS = auto()
    FIRST_PERSON = auto()
    PAST = auto()
    DATED = auto()
    TIME = auto()
    NUMBER = auto()
    NAME = auto()
    RULE = auto()


_QUESTION_CUES = {
    Asks.WHEN: r"when (?:did|was|is|will|do|does|were|are|has|have)|how long"
    r"|how many (?:days|weeks|months|years)|(?:what|which) (?:year|month|day|date|time)",
    Asks.AMOUNT: r"how (?:many|much|long|old|often|far)",
    Asks.NAME: r"where|who|which|names?|called",
    Asks.OF_ASSISTANT: r"(?:did|have|had|were) (?:you|u)|(?:you|u) (?:[a-z]{3,}ed|said|told|gave"
    r"|wrote)|your",
    Asks.OF_SELF: r"i|my|mine",
    Asks.RECAP: r"summar(?:y|i[sz]e)|recap|overview|sum up",
    Asks.ADVICE: r"should (?:i|we)|(?:i|we) should|suggest(?:ions?)?|recommend(?:ations?)?"
    r"|advi[cs]e|tips|ideas|help me|best|how (?:can|do) i",
}
_QUESTION_PATTERNS = {asks: lazy_regex(rf"\b(?:{cue})\b") for asks, cue in _QUESTION_CUES.items()}

MENTIONS_TIME_ZONE = in_any_case(r"\btime[ _-]?zone\b")
# Each match is one more clause or piece of analysis that a request calls for.
COMPLEXITY_CUE = in_any_case(
    r"\b(?:and|or|then|but|if|unless|except|each|every|across|between|versus|why"
    r"|(?:compar|analy[sz]|aggregat|correlat|summari[sz]|forecast|optimi[sz])\w*)\b|[;；，]"
)
STARTS_WITH_THE_USER = in_any_case(r"^(?:the )?user (?=\w)")
MEANS_THE_USER = in_any_case(r"(?:the )?user|i|me|ich|je|yo|ik|я|我")
STARTS_WITH_YES = in_any_case(
    r"\W*(?:(?:yes|yeah|yep|yup|sure|of course|absolutely|definitely|correct|right|exactly"
    r"|that['’]?s right|i (?:do|am|have)(?=\W*$)"
    r"|s[iíì]|sim|oui|ja|da|tak|evet|да|так|نعم|כן)\b|是|对|對|はい|네|हाँ|हां)"
)
STARTS_WITH_NO = in_any_case(
    r"\W*(?:(?:no|nope|nah|never|not|i (?:don['’]?t|do not|am not)|non|n[aã]o|nein|nee|nej|nie|нет"
    r"|ні|لا)\b(?!\W*thank)|不|没|いいえ|아니)"
)
_AS_A_REQUEST = r"(?:^|[.!?,;] |\bplease |\bbut )"
ASKS_NOT_TO_STORE = lazy_regex(
    rf"\boff the record\b|{_AS_A_REQUEST}"
    r"(?:don['’]?t|do not|never) (?:remember|store|save|record) (?:this|that|it)\b",
    re.IGNORECASE | re.MULTILINE,
)
# To the end of its clause, after which the user may say what holds instead.
ASKS_TO_FORGET = lazy_regex(
    rf"{_AS_A_REQUEST}forget (?:that|what|about|my)\b[^.!?,;:\n]*", re.IGNORECASE | re.MULTILINE
)
STATES_A_LESSON = lazy_regex(
    r"\b(?:always|never|when(?:ever)?|if|should|must|before|after|unless|turn(?:s|ed) out|trick"
    r"|lesson|learn(?:ed|t)|make sure|works|fix(?:es|ed)|helps|needs?|avoid|don't|better to)\b"
)
# What people say about a password, as opposed to saying it.
REMARK_ON_A_PASSWORD = in_any_case(
    r"not|no|too|very|so|a|an|the|my|your|in|on|at|it|that|this|what|being|still|also|wrong|weak"
    r"|strong|long|short|bad|good|fine|ok|okay|safe|secure|secret|private|correct|incorrect|valid"
    r"|invalid|empty|blank|lost|stolen|forgotten|broken|unknown|reset|set|old|new|different|here"
    r"|optional|mandatory|hidden|none|null|true|false|str|string|[a-z-]{3,}(?:ed|ing|ive)"
)
# What stands before a number that may look like a card's.
NAMES_ANOTHER_NUMBER = in_any_case(
    r"\b(?:order|invoice|tracking|ticket|reference|serial|imei|booking|transaction)"
    r"(?:[ _](?:number|no|id))?(?: is)?\W{0,4}$"
)
# A term such as an order number: with a digit, but no year, ordinal or hour.
IDENTIFIER = lazy_regex(r"(?!(?:19|20)\d\d$|\d+(?:st|nd|rd|th|am|pm)$)(?=.*\d).{4,}")
_PROPER_NAME = lazy_regex(r"[a-z] [\"'“]?[A-Z][a-z]")
_PAST_TENSE = lazy_regex(r"[a-z]{2}[a-df-z]ed\b")
_NUMBERS = frozenset(word_lists.NUMBER_WORDS) - {"one"}
# The set phrases in which `COURTESY_NOUNS` name nothing.
_COURTESY = lazy_regex(
    r"""\b(?:of\ course | (?:no|not\ a)\ problem | (?:never|don'?t|not)\ mind
      | you\ (?:\w+\ )?(?:today|tonight)
      | (?:makes?|made)\ (?:\w+\ )?sense | (?:that|this|it)\ (?:\w+\ )?works
      | (?:your|for\ (?:all\ )?the|i|to|can\ you|(?:great|lovely|wonderful))\ help
      | (?:your|have\ an?\ \w+|you\ (?:\w+\ )?this|(?<!\ba\ )good)
        \ (?:day|morning|afternoon|evening|night))\b
      | (?:^|[,.!]\ |\b(?:hi|hey|hello)\ )(?:morning|afternoon|evening|night|works)\b(?!\?)""",
    re.VERBOSE,
)
_ASKS_ABOUT_ONESELF = lazy_regex(
    r"\b(?:what|where|when|who|which|why|how(?! can i help))\b[^.!?]*\b(?:i|me|my|mine)\b"
    r"|\b(?:am|was|did|have|had) i\b|\b(?:is|are|was|were|did|does|has) (?:my|mine)\b"
)
_NAME_OR_POSSESSIVE = lazy_regex(r"([^\W\d_]+)(['’]s\b)?")


def traits_of(text: str, its_words: list[str], role: object, *, dated: bool) -> int:
    used = set(its_words)
    tests = (
        (Trait.ASSISTANT, role == "assistant"),
        (Trait.TOOL, role == "tool"),
        (Trait.ASKS, "?" in text or "？" in text),
        (Trait.FIRST_PERSON, used & word_lists.FIRST_PERSON),
        (Trait.PAST, _PAST_TENSE.search(text) or word_lists.BASE_FORMS.keys() & used),
        (Trait.DATED, dated),
        (Trait.TIME, dated or used & word_lists.TIME_WORDS),
        (Trait.NUMBER, used & _NUMBERS or re.search(r"\d", text)),
        (Trait.NAME, _PROPER_NAME.search(text)),
        (Trait.RULE, used & word_lists.RULE_WORDS),
    )
    return sum(trait for trait, holds in tests if holds)


def in_first_person(text: str, names: Container[str]) -> str:
    """People say "I" of themselves. Their name appears in what others say to them."""

    def replace(match: re.Match[str]) -> str:
        if fold(match[1]) not in names:
            return match[0]
        return "my" if match[2] else "I"

    return _NAME_OR_POSSESSIVE.sub(replace, text).replace("I I ", "I ").replace("I my ", "my ")


def what_is_asked(text: str) -> Asks:
    folded = fold(text)
    return Asks(sum(asks.value for asks, cue in _QUESTION_PATTERNS.items() if cue.search(folded)))


def has_no_content(text: str) -> bool:
    """Whether it holds no word but pleasantries and stop words. True of an empty text."""
    rest = set(words(text)) - word_lists.PLEASANTRIES - word_lists.STOP_WORDS
    if rest and rest <= word_lists.COURTESY_NOUNS:
        rest &= set(words(_COURTESY.sub(" ", fold(text))))
    return not rest


def is_small_talk(text: str) -> bool:
    return bool(words(text)) and asks_nothing(text)


def asks_nothing(text: str) -> bool:
    """Like `has_no_content`, but false of a question such as "Where am I going?"."""
    return has_no_content(text) and not _ASKS_ABOUT_ONESELF.search(fold(text))
