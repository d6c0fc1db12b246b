"""Whether two texts make the same statement, and whether they differ too much to be merged.

To take an update for a repeat loses it, while to miss a repeat only stores it twice. So every word
counts, in its order, unless it is listed here as making no difference.
"""

import unicodedata
from itertools import dropwhile

from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.negation import negations
from wellkept._language.text import sentences, stems
from wellkept._language.word_lists import (
    DAYS_AND_MONTHS,
    NUMBER_WORDS,
    PIVOTS,
    STOP_WORDS,
    words_of,
)

# A word or a number, or else one sign. Signs such as $, - and < carry meaning.
_TOKEN = lazy_regex(r"(?<!\w)\.\d+|\w+(?:(?:(?<=\d)[.,:](?=\d)|')\w+)*|\S")
_PUNCTUATION = frozenset(".,;:!\"'“”‘。，、！")
_FILLERS = words_of("a an the really also actually please")
# Only before the verb: "Drinks still water" says more than "Drinks water".
_OPENING_FILLERS = words_of("user user's my is still now currently definitely absolutely totally")
_SPELLINGS = {word: str(number) for word, number in NUMBER_WORDS.items()} | {
    "favourite": "favorite",
    "colour": "color",
}
_SAME_VERBS = {"enjoys": "likes", "resides": "lives"}
_CONTRACTIONS = [
    (in_any_case(pattern), written_out)
    for pattern, written_out in (
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"\bwon't\b", "will not"),
        (r"n't\b", " not"),
        (r"\bi'm\b", "I am"),
    )
]
_SCARCE = in_any_case(r"(?<!\ba )\b(few|little)\b")  # unlike "a few", a denial
_THIRD_PERSON = {"am": "is", "have": "has", "do": "does", "go": "goes"}

_OTHER_NUMBER_WORDS = words_of("""
    zero thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty
    sixty seventy eighty ninety hundred thousand million billion dozen half quarter once twice
    single double triple first second third fourth fifth sixth seventh eighth ninth tenth
""")
_COMPARISONS = words_of("""
    before after until since above below over under more less fewer most least
""")
# A capital at the start of a sentence may be a name's, so only these are taken to be none.
_COMMON_FIRST_WORDS = (
    (STOP_WORDS - {"will"})
    | _OPENING_FILLERS
    | words_of("""
    it's always never usually often resides avoid avoids like likes love loves
    enjoy enjoys prefer prefers hate hates dislikes want wants need needs work works live lives use
    uses owns plays drinks eats speaks knows goes takes sells makes check send ask keep make run
    retry add include write
""")
)
_OPPOSITE_RELATIONS = words_of("""
    before:after above:below over:under with:without to:from on:off in:out up:down for:against
    more:less most:least
""")
_RELATION_WORDS = frozenset(word for pair in _OPPOSITE_RELATIONS for word in pair.split(":"))
_OPPOSING_PREFIXES = ("un", "in", "im", "ir", "il", "dis", "de", "non", "anti", "mis")


def same_statement(first: str, second: str) -> bool:
    """Whether they differ only in form: case, punctuation, articles, `I` for `the user`."""
    return statement_key(first) == statement_key(second) and may_merge(first, second)


def statement_key(text: str) -> tuple[str, ...]:
    """Texts that make the same statement share this key, so it serves to group them."""
    tokens = [token for token in _folded_tokens(text) if token not in _FILLERS]
    in_first_person = tokens[:1] == ["i"]
    tokens = list(dropwhile(_OPENING_FILLERS.__contains__, tokens[in_first_person:]))
    if not tokens:
        return tuple(_folded_tokens(text))
    verb = _THIRD_PERSON.get(tokens[0], f"{tokens[0]}s") if in_first_person else tokens[0]
    return tuple(tokens[1:]) if verb == "is" else (_SAME_VERBS.get(verb, verb), *tokens[1:])


def may_merge(first: str, second: str) -> bool:
    """False if they differ in a negation, or in their names, numbers and words of comparison.

    Such texts stay apart even if a model calls them duplicates.
    """
    if negations(first) != negations(second) or has_opposite_relation(first, second):
        return False
    tokens, other_tokens = _folded_tokens(first), _folded_tokens(second)
    if _negated_words(tokens) != _negated_words(other_tokens):
        return False
    if _has_opposite(tokens, other_tokens) or _has_opposite(other_tokens, tokens):
        return False
    ranked, other_ranked = _rankings(tokens), _rankings(other_tokens)
    if any(pair[::-1] in other_ranked for pair in ranked - other_ranked):
        return False
    names = _names(first) | _names(second)
    return _exact_tokens(tokens, names) == _exact_tokens(other_tokens, names)


def has_opposite_relation(first: str, second: str) -> bool:
    """One says "before dinner" where the other says "after dinner"."""
    ours, theirs = _relations(first), _relations(second)
    return any(
        target == other_target and {f"{word}:{other}", f"{other}:{word}"} & _OPPOSITE_RELATIONS
        for word, target in ours - theirs
        for other, other_target in theirs - ours
    )


def _relations(text: str) -> set[tuple[str, str]]:
    """Each word of relation, with the stem of the first word of content after it."""
    found, target = set(), ""
    for token in reversed(_folded_tokens(text)):
        if token in _RELATION_WORDS:
            found.add((token, target))
        elif token not in STOP_WORDS:
            [target] = stems([token])
    return found


def _tokens(text: str) -> list[str]:
    plain = _SCARCE.sub(r"hardly \1", unicodedata.normalize("NFC", text).replace("’", "'"))
    for contraction, written_out in _CONTRACTIONS:
        plain = contraction.sub(written_out, plain)
    return [token for token in _TOKEN.findall(plain) if token not in _PUNCTUATION]


def _folded_tokens(text: str) -> list[str]:
    return [_SPELLINGS.get(token, token) for token in map(str.casefold, _tokens(text))]


def _names(text: str) -> set[str]:
    """The words that may be names. In a text without capitals, that is nearly any word."""
    no_capitals = text == text.lower()
    names = set()
    for start, end in sentences(text):
        for place, token in enumerate(_tokens(text[start:end])):
            is_common = token.casefold() in _COMMON_FIRST_WORDS
            if token.islower():
                is_name = no_capitals and not is_common
            else:  # with a capital, or in a script that has none
                is_name = token != "I" and not (is_common and place == 0)
            if is_name and token[0].isalpha():
                names.add(token.casefold())
    return names


def _exact_tokens(tokens: list[str], names: set[str]) -> list[str]:
    """Names, numbers, comparisons and signs in order. A number keeps its unit, the next word."""
    found = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        if token in _OTHER_NUMBER_WORDS or any(map(str.isnumeric, token)):
            found += [token, "" if following in STOP_WORDS - {"am"} else following]
        elif (
            token in names
            or token in _COMPARISONS
            or token.removesuffix("s") in DAYS_AND_MONTHS
            or not token[0].isalpha()
        ):
            found.append(token)
    return found


def _rankings(tokens: list[str]) -> set[tuple[str, str]]:
    """("tea", "coffee") for "prefers tea to coffee"."""
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return {(first, second) for first, pivot, second in triples if pivot in PIVOTS}


def _negated_words(tokens: list[str]) -> list[str]:
    """The first word of content after each negation."""
    found, is_open = [], False
    for token in tokens:
        if negations(token):
            is_open = True
        elif is_open and token not in STOP_WORDS:
            found.append(token)
            is_open = False
    return stems(found)


def _has_opposite(tokens: list[str], others: list[str]) -> bool:
    """`unhappy` in one text, and `happy` in the other."""
    known = set(others)
    return any(
        token.startswith(prefix) and token[len(prefix) :] in known
        for token in set(tokens) - known
        for prefix in _OPPOSING_PREFIXES
    )
