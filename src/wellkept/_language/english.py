"""Whether a text is in English, or at least in its script."""

from collections.abc import Iterable

from wellkept._language.text import fold, words
from wellkept._language.word_lists import STOP_WORDS, words_of

# Frequent in other languages of the Latin script, and rare in English.
_FOREIGN_WORDS = words_of("""
    ich bin nicht und ist mein meine habe wir ein eine der das mit auf nach gegen bitte immer
    je suis et le les un une des du mon mes pas nous est avec pour dans aux toujours
    yo soy estoy el los las una mi mis que con para por y tengo vivo en de la siempre
    eu sou nao meu minha em uma sono il di che ho mio mia sempre ik het een mijn niet naar
    jag och inte jeg og ikke jestem jest na nie saya dan yang ve bir
""")
# As "soy" is in a list of foods, and "los" in an address.
_ALSO_IN_ENGLISH = words_of("soy pour con para mon est mit el los las le la de du di dan yang")
_CHAT_WORDS = words_of("btw fwiw fyi lol pls plz thx tbh shes hes")


def is_english(sentence: str) -> bool:
    """Goes by the script and by the small words. A sentence that has none of either kind passes."""
    found = words(sentence)
    latin = [word for word in found if word.isascii()]
    foreign = [word for word in latin if word in _FOREIGN_WORDS]
    has_a_lookalike = len(latin) > 2 and not _ALSO_IN_ENGLISH.isdisjoint(foreign)
    by_chance = max(small_words(latin) // 2, has_a_lookalike)
    return 2 * len(latin) > len(found) and len(foreign) <= by_chance


def small_words(found: Iterable[str]) -> int:
    """How many of these words hold an English sentence together."""
    return sum(word in STOP_WORDS or word in _CHAT_WORDS for word in found)


def in_latin_script(text: str) -> bool:
    letters = [sign for sign in fold(text[:400]) if sign.isalpha()]
    return 2 * sum(map(str.isascii, letters)) >= len(letters)
