"""Telling a message that asks about work in progress from one that has another subject."""

from wellkept._language.cues import ASKS_TO_CONTINUE
from wellkept._language.lazy_regex import lazy_regex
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
_CLAUSE_END = lazy_regex(r"[.,;:!?\n—]| - ")


def subject_terms(text: str) -> set[str]:
    return set(terms(text)) - _NO_SUBJECT


def asks_to_continue(text: str) -> bool:
    """True of "I'm back. What's left?", and false of "What's left in the fridge?"."""
    return any(
        ASKS_TO_CONTINUE.search(clause) and not subject_terms(ASKS_TO_CONTINUE.sub(" ", clause))
        for clause in _CLAUSE_END.split(text)
    )
