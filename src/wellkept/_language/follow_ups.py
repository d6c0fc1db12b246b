"""Whether a message makes sense only after the turns before it."""

from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.text import words
from wellkept._language.word_lists import words_of

_PRONOUN = in_any_case(
    r"\b(?:he|him|his|she|her|they|them|their|those|these|the (?:other|same|first|second"
    r"|last) ones?"
    r"|(?<!is )(?<!are )there(?! (?:is|are)|['’]s)|(?<!time is )it(?!['’]?s\b)|that(?=\W*$| one))\b"
    r"|^\W*(?:and|what about|how about)\b"
)
_NAMES_A_SUBJECT = lazy_regex(r"\b(?:[Mm]y|[Oo]ur) \w+|(?<=[a-z,] )[A-Z][a-z]+|[.?!] .*[.?!] ")

_ASSENT = words_of("yes yeah yep yup sure please pls ok okay alright go do more why how continue")
_PARTING = words_of("no nope nah thanks thank cheers bye goodbye night hi hello hey")


def asks_to_go_on(message: str) -> bool:
    """Whether small talk takes up an offer, as "Yes, please" does and "No, thanks" does not."""
    said = set(words(message))
    return bool(said & _ASSENT or "?" in message) and not said & _PARTING


def leans_on_the_conversation(message: str) -> bool:
    """Whether it has a word such as "him" that stands for something said before it."""
    found = _PRONOUN.search(message)
    # After a subject of the message's own, the word probably stands for that.
    return found is not None and not _NAMES_A_SUBJECT.search(message[: found.start()])
