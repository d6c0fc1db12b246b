"""Whether the names in a claim come from given texts, in any language."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise
from os.path import commonprefix

from wellkept._language import german
from wellkept._language.lazy_regex import lazy_regex
from wellkept._language.made_up_dates import dates_written_out
from wellkept._language.meaning import has_english_words
from wellkept._language.support import Evidence
from wellkept._language.text import fold, is_unspaced, letter_runs, sentences, stems, words
from wellkept._language.word_lists import TIME_WORDS, words_of

_NEVER_NAMES = words_of("""
    i user assistant am pm tv pc diy ai it hr ceo cto cfo coo vp phd mba msc bsc gp icu
""")
# English gives these a capital, but they are translated like any other word.
_LANGUAGES_AND_FAITHS = words_of("""
    american arabic austrian bengali brazilian british buddhist bulgarian canadian cantonese catalan
    catholic chinese christian croatian czech danish dutch english finnish french german greek
    hebrew hindi hindu hungarian indian indonesian irish italian japanese jewish korean latin
    mandarin mexican muslim norwegian orthodox persian polish portuguese protestant romanian russian
    serbian sikh slovak spanish swahili swedish swiss tamil thai turkish ukrainian urdu vietnamese
""")
_CURRENCIES = {"$": "usd", "dollar": "usd", "€": "eur", "euro": "eur", "£": "gbp", "pound": "gbp"}
_CAPITALS = lazy_regex(r"(?:[A-Z][a-z]+ ?){2,5}")
_LONGEST_ENGLISH_ENDING = 3  # "Brazilian" for "Brazil", but not "Marseille" for "Mars"


def made_up_name(claim: str, evidence: Evidence, sources: Sequence[str]) -> str | None:
    """A word with a capital, not the first of its sentence, that is in none of the sources."""
    known = _words_in(sources, claim, evidence)
    is_german = not has_english_words(claim) and german.is_german(f"{evidence.said.text} {claim}")
    for start, end in sentences(claim):
        for before, word in pairwise(letter_runs(claim[start:end])):
            is_name = word[0].isupper() and fold(word) not in _NEVER_NAMES
            if is_german and fold(before) not in german.BEFORE_A_NAME:
                continue
            if is_name and not _is_known(fold(word), known, evidence):
                return word
    return None


def has_name(name: str, evidence: Evidence, sources: Sequence[str]) -> bool:
    """Whether each word of what is given as a name, with a capital or not, is in the sources."""
    text, known = fold(" ".join(sources)), _words_in(sources, name, evidence)
    return all(
        word in text if is_unspaced(word[0]) else _is_known(word, known, evidence)
        for word in letter_runs(fold(name))
    )


def _words_in(sources: Sequence[str], claim: str, evidence: Evidence) -> set[str]:
    """The words of the sources, and the other spellings of them that the claim may use."""
    known = {word for source in sources for word in letter_runs(fold(source))}
    quoted = letter_runs(fold(evidence.quote))
    # "Hanoi" is "Hà Nội", and "VS Code" is "vscode".
    known |= {*map("".join, pairwise(quoted))}
    pairs = pairwise(letter_runs(fold(claim)))
    known |= {word for pair in pairs if "".join(pair) in quoted for word in pair}
    known |= {*words(dates_written_out(evidence)), *_written_out(claim, evidence.quote)}
    known |= {code for sign, code in _CURRENCIES.items() if sign in fold(evidence.quote)}
    if evidence.english:
        return known | {day for day in TIME_WORDS if day[:3] in quoted}
    return known | TIME_WORDS | {"may"} | _LANGUAGES_AND_FAITHS


def _written_out(claim: str, quote: str) -> set[str]:
    """The words of the names that the quote gives by their initials, as "UK" or "NYC" do."""
    short = {word for word in letter_runs(quote) if word.isupper() and len(word) > 1}
    found = set()
    for name in _CAPITALS.findall(claim):
        initials = "".join(filter(str.isupper, name))
        if any(initials.endswith(word) or word.startswith(initials) for word in short):
            found |= {*words(name)}
    return found


def _is_known(word: str, known: set[str], evidence: Evidence) -> bool:
    if word in known or stems([word])[0] in stems(known):
        return True
    if any(_differ_in_ending(word, other, english=evidence.english) for other in known):
        return True
    # "Hangzhou" cannot be compared with 杭州.
    scripts = {_script(sign) for sign in evidence.quote if sign.isalpha()}
    return _script(word[0]) not in scripts if evidence.english else scripts != {_script(word[0])}


def _differ_in_ending(word: str, other: str, *, english: bool) -> bool:
    """As "Italian" and "Italy" do, or "Praha" and "v Praze"."""
    shared = len(commonprefix([word, other]))  # noqa: RUF071
    shorter, longer = sorted(map(len, (word, other)))
    if english:
        return shared >= max(4, shorter - 1) and longer - shorter <= _LONGEST_ENGLISH_ENDING
    return shared >= max(3, shorter - 2)


def _script(letter: str) -> str:
    return unicodedata.name(fold(letter)[:1] or letter, "").partition(" ")[0]
