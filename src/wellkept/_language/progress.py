"""Telling a message that asks about work in progress from one that has another subject."""

from wellkept._language.lazy_regex import in_any_case, lazy_regex
from wellkept._language.text import stems, terms
from wellkept._language.word_lists import PLEASANTRIES, STOP_WORDS, TIME_WORDS, words_of

# They can be said of any piece of work, so they name none.
_PROGRESS_WORDS = words_of("""
    along already anything back begin carry check come current far finish first get give goal job
    keep know left let lets like list need news one open part pick plan progress project ready
    remain remind rest resume show start status step still stop stuff task tell thing time todo try
    update want work yet
""")
_NO_SUBJECT = frozenset(stems(_PROGRESS_WORDS | PLEASANTRIES | STOP_WORDS | TIME_WORDS))
_ASKS_TO_CONTINUE = in_any_case(
    r"\b(?:continue|resume|proceed|(?:carry|go|keep) (?:on|going)|next steps?|le(?:ft|ave) off"
    r"|where (?:were|are) we|what(?:['’]s| is| comes) (?:next|left|remaining)|left to do"
    r"|what should (?:i|we|you) do next|(?:we|you|i) (?:been )?working on"
    r"|(?:the|my|our|your|any|current) (?:goals?|plan|task|progress)"
    r"|what(?:['’]s| is) the status(?! of))\b"
)
_CLAUSE_END = lazy_regex(r"[.,;:!?\n—]| - ")


def subject_terms(text: str) -> set[str]:
    return set(terms(text)) - _NO_SUBJECT


def asks_to_continue(text: str) -> bool:
    """True of "I'm back. What's left?", and false of "What's left in the fridge?"."""
    return any(
        _ASKS_TO_CONTINUE.search(clause) and not subject_terms(_ASKS_TO_CONTINUE.sub(" ", clause))
        for clause in _CLAUSE_END.split(text)
    )
