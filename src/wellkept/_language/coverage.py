"""How much of what someone said is covered by the claims that were drawn from it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.meaning import (
    has_english_words,
    is_negative,
    is_turned_around,
    meaning,
    names_and_numbers,
)
from wellkept._language.text import fold, sentences

_Span = tuple[int, int]

_VERB = r"(?:live|work|love|like|hate|enjoy|prefer|have|am|speak|own|drive|keep|play|never)\b"
# Only where the second half stands alone: not before "but only on Fridays" or "and she is vegan".
_JOINT = lazy_regex(
    rf"(?:[,;]|,? (?:and|but|so)) (?=(?:I|[Ww]e|[Mm]y|[Oo]ur)\b)|,? and (?={_VERB})"
)
_MUST_STAY_WHOLE = in_any_case(r"\b(?:if|unless|when|whenever|says?|said|thinks?)\b|[\"“]")
_PRONOUN = in_any_case(r"\b(?:he|she|they|it|his|him|her|their|them|its|that|this)\b")
_ASIDE = in_any_case(
    r"\b(?:by the way|(?:just )?so you know|for the record|fyi|from now on|(?:keep|bear) in mind"
    r"|(?:remember|note)(?= that|[,:]))\b[,:]?(?: that)?"
)
_LONGEST_SPLIT = 1000

# How many more content words than its claims a text needs in order to say more than they do.
_BEYOND_A_REWORDING = 4
_IF_NOT_ENGLISH = 2  # more, since its small words are not known as such

_contents: ContextVar[dict[str, frozenset[str]]] = ContextVar("wellkept_contents")


def clause_spans(text: str) -> list[_Span]:
    """The sentences, each cut where two statements of the speaker's are joined."""
    spans = []
    for start, end in sentences(text):
        if end - start <= _LONGEST_SPLIT and not _MUST_STAY_WHOLE.search(text, start, end):
            for joint in _JOINT.finditer(text, start, end):
                spans.append((start, joint.start()))
                start = joint.end()
        spans.append((start, end))
    return spans


def without_asides(text: str) -> str:
    return _ASIDE.sub("", text)


@contextmanager
def reading_each_text_once() -> Iterator[None]:
    """A cache for one piece of work. A lasting one would keep an erased user's words."""
    token = _contents.set({})
    try:
        yield
    finally:
        _contents.reset(token)


def content(text: str) -> frozenset[str]:
    known = _contents.get({})
    if text not in known:
        known[text] = frozenset(meaning(without_asides(text)))
    return known[text]


def origins(claim: frozenset[str], clauses: Sequence[frozenset[str]]) -> list[int]:
    """Which clauses a claim came from, by the content of each. None if it shares no word."""
    shared = [claim & clause for clause in clauses]
    if not any(shared):
        return []
    best = max(range(len(clauses)), key=lambda at: (len(shared[at]), -len(clauses[at])))
    return [at for at, some in enumerate(shared) if at == best or some - shared[best]]


def includes(text: str, claim: str) -> bool:
    """Whether the text has all that the claim says, in the same sense."""
    wanted = content(claim)
    return (
        bool(wanted)
        and wanted <= content(text)
        and is_negative(claim) == is_negative(text)
        and not is_turned_around(claim, text)
    )


def implies(text: str, claim: str) -> bool:
    """For a claim that was drawn from the text: whether a reader of the text needs no more.

    They do if the claim spells out what a pronoun meant, or is mostly in other words.
    """
    wanted, said = content(claim), content(text)
    is_close = 2 * len(wanted & said) >= len(wanted) and names_and_numbers(claim) <= said
    return includes(text, claim) or (is_close and not _PRONOUN.search(text))


def says_more(text: str, claims: Sequence[str], spare: int = 0) -> bool:
    """Whether something would be lost if the claims stood in for the text.

    Where they are in its own words, any further word counts, apart from `spare` ordinary ones.
    """
    said, claimed = content(text), set[str]().union(*map(content, claims))
    if said <= claimed:
        return False
    if len(clause_spans(text)) > len(claims):
        return True
    english = has_english_words(text) or len(said) <= 2
    specifics = names_and_numbers(text) if english else {word for word in said if word.isdigit()}
    if any(word not in fold(" ".join(claims)) for word in (specifics & said) - claimed):
        return True
    if claimed <= said:
        return len(said - claimed) > spare + _IF_NOT_ENGLISH * (not english)
    return len(said) - len(claimed) >= _BEYOND_A_REWORDING + _IF_NOT_ENGLISH * (not english)


def points_back(text: str) -> bool:
    """As "She is vegan" does, which says nothing without the sentence before it."""
    return bool(_PRONOUN.match(text))


def is_quoted_in(text: str, line: str) -> bool:
    """The line may give the text without the remarks around it."""
    said = content(text)
    return len(said & content(line)) > len(said) / 2
