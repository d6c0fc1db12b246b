"""The words that negate a statement or a part of it."""

from collections import Counter

from wellkept._language.lazy_regex import lazy_regex
from wellkept._language.text import fold
from wellkept._language.word_lists import words_of

# These deny the whole clause, as does any word that ends in "n't".
DENIALS = words_of("""
    no not never none nor neither cannot avoid avoids quit quits stop stops stopped former formerly
    ex dont doesnt didnt isnt arent wasnt werent cant wont hasnt havent shouldnt wouldnt couldnt
""")
_ENGLISH = rf"n't\b|\b(?:{'|'.join(sorted(DENIALS))})\b"
_OTHER_LANGUAGES = (
    r"\b(?:nicht|kein\w*|nie|niet|geen|pas|jamais|nunca|nao|nem|non|inte|ikke|не|нет|никогда)\b"
    r"|[不没]|ない|ません"
)
# These may negate only a part: "I live in Oslo without a car" does not deny living in Oslo.
_PARTIAL = (
    r"\b(?:without|except|nobody|nothing|nowhere|hardly|rarely|seldom|used to|anymore"
    r"|sans|sin|senza|mai)\b"
)

ENGLISH_DENIAL = lazy_regex(_ENGLISH)
OTHER_DENIAL = lazy_regex(_OTHER_LANGUAGES)
_ANY_NEGATION = lazy_regex(f"{_ENGLISH}|{_OTHER_LANGUAGES}|{_PARTIAL}")


def negations(text: str) -> Counter[str]:
    """Count each word that negates the text or a part of it. `don't` counts as `not`."""
    found = _ANY_NEGATION.findall(fold(text))
    return Counter("not" if word.endswith(("nt", "'t", "not")) else word for word in found)
