"""The words that carry a statement's meaning, so that two wordings of it can be compared.

The lists are English. Other languages are compared by their words and their common negations.
"""

from wellkept._language.lazy_regex import lazy_regex
from wellkept._language.negation import DENIALS, ENGLISH_DENIAL, OTHER_DENIAL, negations
from wellkept._language.sameness import has_opposite_relation
from wellkept._language.text import fold, stems, terms, words
from wellkept._language.word_lists import NUMBER_WORDS, PIVOTS, STOP_WORDS, words_of

LIKE, LIVE, WORK = "like", "live", "work"
STOPPING = r"(?:quit(?:s|ting)?|stop(?:s|ped|ping)?|(?:g[ai]ves?|given|giving) up|cut out)\b"

_REWORDINGS = [
    (lazy_regex(pattern), wording)
    for pattern, wording in (
        # Not to stop is to go on.
        (rf"(?:\b\w+n't|\b(?:not|never|cannot|cant|wont|didnt)) (?:\w+ ){{0,2}}{STOPPING}", " "),
        (r"\b(?:can'?t|cannot) (?:stand|bear)\b|\b(?:hate|dislike|detest)[sd]?\b", "not like"),
        (r"\b(?:gone off|sick of)\b", "not like"),
        (r"\b(?:g[ai]ves?|given) up\b|\bcuts? out\b|\bsold\b", "not"),
        (r"(?<!\bis )(?<!\bare )\bused to\b|\bno longer\b", "not"),
        (r"\bwork(?:s|ing)? as\b|\byears? old\b|\bthese days\b|\bi think\b|\ba lot\b", " "),
        (r"\bgo(?:es)? (?=\w+ing\b)", " "),
        (r"(?<=\d),(?=\d{3})", ""),
    )
]
_FILLERS = words_of("""
    user really actually currently now still usually always often recently anymore definitely
    absolutely totally quite pretty please named called name call own use get got today yes yeah
    well oh hi hello hey btw honestly finally big huge new
""")
_SYNONYMS = {
    stem: meaning
    for meaning, others in (
        (LIKE, "like love enjoy prefer preference favorite adore fan"),
        (LIVE, "live move relocate reside based"),
        (WORK, "work job join employed employer"),
        ("allergy", "allergy allergic"),
    )
    for stem in stems(others.split())
} | {stems([word])[0]: str(number) for word, number in NUMBER_WORDS.items()}
_EMPTY = frozenset(stems(_FILLERS | DENIALS | STOP_WORDS))
_ONLY_ENGLISH = words_of("""
    i im my the and you your we our it she his her they with for this that are have has what how
    of at from is to
""")
_MOVE = lazy_regex(r"\b(?:moved|relocated|switched|changed) from (.{1,60}?) to (.*)")
_PLAIN_DENIAL = lazy_regex(r"(?:i|we)(?:'m|'re| am| are| do| can)? ?(?:\w*n't|not|never) ")
_NAME = lazy_regex(r"(?<=[\w,] )[^\W\d_a-z][\w-]*")


def reworded(text: str) -> str:
    text = fold(text)
    for pattern, wording in _REWORDINGS:
        text = pattern.sub(wording, text)
    return text


def meaning(text: str) -> list[str]:
    """The content words in order, stemmed, with one word standing for its near synonyms."""
    return [_SYNONYMS.get(term, term) for term in terms(reworded(text)) if term not in _EMPTY]


def is_negative(text: str) -> bool:
    text = reworded(text)
    is_foreign_denial = OTHER_DENIAL.search(text) and not has_english_words(text)
    return bool(ENGLISH_DENIAL.search(text) or is_foreign_denial)


def has_english_words(text: str) -> bool:
    """Whether it has a small word that other languages lack."""
    return bool(_ONLY_ENGLISH.intersection(words(text)))


def names_and_numbers(text: str) -> set[str]:
    names = [name for name in _NAME.findall(text) if name[0].isupper()]
    return {*meaning(" ".join(names)), *(term for term in meaning(text) if not term.isalpha())}


def exact_terms(text: str) -> set[str]:
    """Names, numbers and the common predicates: a near miss in these is another statement."""
    return names_and_numbers(text) | ({LIKE, LIVE, WORK} & set(meaning(text)))


def is_turned_around(claim: str, said: str) -> bool:
    """It has the words but not their direction: who manages whom, or where someone moved from."""
    if has_opposite_relation(claim, said):
        return True
    claimed, stated = _triples(claim), _triples(said)
    if any(triple[::-1] in stated for triple in claimed - stated):
        return True
    if (move := _MOVE.search(fold(said))) and "from" not in words(fold(claim)):
        return bool((set(meaning(move[1])) - set(meaning(move[2]))) & set(meaning(claim)))
    return False


def is_plain_opposite(claim: str, said: str) -> bool:
    """Its only new word turns a relation around: "with sugar" for "without sugar".

    A negation could turn it back, as in "I never take it without sugar".
    """
    if any(is_negative(text) or negations(text).keys() - {"without"} for text in (claim, said)):
        return False
    has_no_other_word = set(meaning(claim)) - {"without"} <= set(meaning(said))
    return has_no_other_word and has_opposite_relation(claim, said)


def drops_the_denial(claim: str, said: str) -> bool:
    """It is the sentence without its "not": "Likes tea" for "I don't like tea"."""
    is_plain = _PLAIN_DENIAL.match(fold(said)) and sum(negations(reworded(said)).values()) == 1
    is_affirmed = not (is_negative(claim) or negations(claim) or said.endswith("?"))
    has_same_words = set(meaning(claim)) == set(meaning(said))
    return bool(is_plain and is_affirmed and has_same_words) and not is_turned_around(claim, said)


def _triples(text: str) -> set[tuple[str, str, str]]:
    each = ([word] if word in PIVOTS else meaning(word) for word in words(fold(text)))
    found = [term for some in each for term in some]
    return set(zip(found, found[1:], found[2:], strict=False))


def resembles(term: str, other: str, *, english: bool) -> bool:
    """The same word but for its ending, which the stemmer knows only for English."""
    shared = max(5 if english else 4, min(len(term), len(other)) - 1)
    return term[:shared] == other[:shared]
