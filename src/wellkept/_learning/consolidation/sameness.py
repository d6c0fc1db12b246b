"""Whether two texts say the same, and whether they may be merged whoever thinks that they do."""

import re
import unicodedata

from wellkept._recall.english import NUMBER_WORDS, STOP_WORDS, words_of
from wellkept._recall.text import sentences, stems
from wellkept._stores.wording import negations

# A word or a number, or else one sign. Signs such as $, - and < carry meaning.
_TOKEN = re.compile(r"(?<!\w)\.\d+|\w+(?:(?:(?<=\d)[.,:](?=\d)|')\w+)*|\S")
_PUNCTUATION = frozenset(".,;:!\"'“”‘。，、！")
_FILLER = words_of("a an the really also actually please")
_SCARCE = re.compile(r"(?<!\ba )\b(few|little)\b", flags=re.IGNORECASE)  # unlike "a few", a denial
_THIRD_PERSON = {"am": "is", "have": "has", "do": "does", "go": "goes"}

_NUMBERS = frozenset(NUMBER_WORDS) | words_of("""
    zero thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty
    sixty seventy eighty ninety hundred thousand million billion dozen half quarter once twice
    single double triple first second third fourth fifth sixth seventh eighth ninth tenth
""")
_DATES = words_of("""
    monday tuesday wednesday thursday friday saturday sunday january february march april june
    july august september october november december
""")
# A capital at the start of a sentence may be a name's, so only these are taken to be none.
_OPENERS = (STOP_WORDS - {"will"}) | words_of("""
    user user's i'm it's always never usually often don't doesn't avoid avoids like likes love loves
    enjoy enjoys prefer prefers hate hates dislikes want wants need needs work works live lives use
    uses owns plays drinks eats speaks knows goes takes sells makes check send ask keep make run
    retry add include write
""")
_OPPOSING_PREFIXES = ("un", "in", "im", "ir", "il", "dis", "de", "non", "anti", "mis")


def wording(text: str) -> tuple[str, ...]:
    """Equal for texts that differ only by case, punctuation, articles, or `I` for `the user`."""
    found = [one for one in map(str.casefold, _tokens(text)) if one not in _FILLER]
    if len(found) > 1 and found[0] == "i":
        return (_THIRD_PERSON.get(found[1], f"{found[1]}s"), *found[2:])
    return tuple(found[1:] if found[:1] == ["user"] else found)


def may_merge(one: str, other: str) -> bool:
    """False for texts that differ by a number, a name or a negation, or by the order of those."""
    if negations(one) != negations(other):
        return False
    first, second = ([token.casefold() for token in _tokens(text)] for text in (one, other))
    if _negated(first) != _negated(second):
        return False
    if _opposes(first, second) or _opposes(second, first):
        return False
    names = _names(one) | _names(other)
    return _fixed_points(first, names) == _fixed_points(second, names)


def _tokens(text: str) -> list[str]:
    plain = unicodedata.normalize("NFC", text).replace("’", "'")
    plain = _SCARCE.sub(r"hardly \1", plain)
    return [one for one in _TOKEN.findall(plain) if one not in _PUNCTUATION]


def _names(text: str) -> set[str]:
    """The words that may be names. In a text without capitals, that is nearly any word."""
    no_capitals = text == text.lower()
    names = set()
    for start, end in sentences(text):
        for place, token in enumerate(_tokens(text[start:end])):
            is_common = token.casefold() in _OPENERS
            if token.islower():
                is_name = no_capitals and not is_common
            else:  # with a capital, or in a script that has none
                is_name = token != "I" and not (is_common and place == 0)
            if is_name and token[0].isalpha():
                names.add(token.casefold())
    return names


def _fixed_points(tokens: list[str], names: set[str]) -> list[str]:
    """Names, numbers and signs in their order. A number keeps the word after it, its unit."""
    found = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token in _NUMBERS or any(map(str.isnumeric, token)):
            found += [token, "" if following in STOP_WORDS - {"am"} else following]
        elif token in names or token.removesuffix("s") in _DATES or not token[0].isalpha():
            found.append(token)
    return found


def _negated(tokens: list[str]) -> list[str]:
    """The first word of content after each negation."""
    found, is_open = [], False
    for token in tokens:
        if negations(token):
            is_open = True
        elif is_open and token not in STOP_WORDS:
            found.append(token)
            is_open = False
    return stems(found)


def _opposes(tokens: list[str], others: list[str]) -> bool:
    """`unhappy` in one text, and `happy` in the other."""
    known = set(others)
    return any(
        token.startswith(prefix) and token[len(prefix) :] in known
        for token in set(tokens) - known
        for prefix in _OPPOSING_PREFIXES
    )
