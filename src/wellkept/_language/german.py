"""German gives every noun a capital, so a capital alone does not show a name."""

from wellkept._language.text import words
from wellkept._language.word_lists import words_of

_SMALL_WORDS = words_of("""
    ich mein meine meinen meinem wir und nicht kein keine habe bin ist sind seit
""")
BEFORE_A_NAME = words_of("in bei aus nach namens heisst heisse at named called")


def is_german(text: str) -> bool:
    return not _SMALL_WORDS.isdisjoint(words(text))
