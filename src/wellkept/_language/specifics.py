"""Whether the names, numbers and dates of a claim come from given texts, in any language.

These are what a model makes up or miscopies, and what code can compare without understanding.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import pairwise
from os.path import commonprefix
from typing import TYPE_CHECKING

from wellkept._language.dates import Mention, absolute_mentions, relative_mentions
from wellkept._language.meaning import is_english
from wellkept._language.support import Evidence
from wellkept._language.text import fold, is_unspaced, sentences, stems, words
from wellkept._language.word_lists import TIME_WORDS, words_of

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

_ISO_DATE = re.compile(r"\b\d{4}-\d\d-\d\d\b")
_NUMBER = re.compile(r"\d+(?:[.,]\d+|[ '’\u00a0\u202f]\d{3}(?!\d))*")
_THOUSANDS = re.compile(r"(?<=\d)(?:\D(?=\d{3}(?!\d))|,(?=\d\d,\d{3}))")
_FULL_HOUR = re.compile(r"(?<=\d):00\b")
_SCALE = re.compile(r" ?(k|thousand|mil|m|mio|million\w*|lakhs?|bn|billion)\b|[千万萬만億亿]")
_SCALES = {
    **dict.fromkeys(("k", "thousand", "mil", "千"), 10**3),
    **dict.fromkeys("万萬만", 10**4),
    **dict.fromkeys(("lakh", "lakhs"), 10**5),
    **dict.fromkeys("億亿", 10**8),
    **dict.fromkeys(("bn", "billion"), 10**9),
}
_AFTER_NOON = re.compile(r"\b(\d{1,2})(?:[:.]\d\d)? ?p\.?m\b")
_COUNTING_WORDS = {1: "a an once", 2: "twice twins both couple pair", 3: "triplets", 12: "dozen"}
_LONGEST_SPELLED = 9  # digits

_NEVER_NAMES = words_of("i user assistant am pm")
# German gives every noun a capital, so there only a word after one of these counts as a name.
_GERMAN = words_of("ich mein meine meinen meinem wir und nicht kein keine habe bin ist sind seit")
_BEFORE_A_GERMAN_NAME = words_of("in bei aus nach namens heisst heisse at named called")
_WORD = re.compile(r"[^\W\d_]+")


def made_up_name(claim: str, evidence: Evidence, sources: Sequence[str]) -> str | None:
    """A word with a capital, not the first of its sentence, that is in none of the sources."""
    known = {word for source in sources for word in _WORD.findall(fold(source))}
    known |= {*words(_dates_written_out(evidence))}
    if not evidence.english:  # a day or a month may be translated
        known |= TIME_WORDS | {"may"}
    is_german = not is_english(claim) and bool(_GERMAN.intersection(words(evidence.said.text)))
    for start, end in sentences(claim):
        found = _WORD.findall(claim[start:end])
        for before, word in pairwise(found):
            is_name = word[0].isupper() and fold(word) not in _NEVER_NAMES
            if is_german and fold(before) not in _BEFORE_A_GERMAN_NAME:
                continue
            if is_name and not _is_known(word, known, evidence):
                return str(word)
    return None


def has_name(name: str, evidence: Evidence, sources: Sequence[str]) -> bool:
    """Whether each word of what is given as a name, with a capital or not, is in the sources."""
    text = fold(" ".join(sources))
    known = set(_WORD.findall(text))
    return all(
        word in text if any(map(is_unspaced, word)) else _is_known(word, known, evidence)
        for word in _WORD.findall(fold(name))
    )


def made_up_number(claim: str, evidence: Evidence, sources: Sequence[str]) -> str | None:
    """A number or a date in digits that the sources give neither in digits nor in words."""
    text = fold(" \n ".join(sources))
    for day in _ISO_DATE.findall(claim):
        if day not in text and not _may_mean_day(evidence, day):
            return str(day)
    known = {*_values(text), *_values(_dates_written_out(evidence))}
    rest = _FULL_HOUR.sub("", _ISO_DATE.sub(" ", fold(claim)))
    for match in _NUMBER.finditer(rest):
        readings = {*_readings(match)}
        if not readings & known and not any(
            _is_spelled(value, text, english=evidence.english) for value in readings
        ):
            return match[0]
    return None


def _is_known(word: str, known: set[str], evidence: Evidence) -> bool:
    """Its ending may differ: "Brazilian" for "Brazil", or "Kraków" for "w Krakowie"."""
    word = fold(word)
    if word in known or stems([word])[0] in stems(known):
        return True
    least = 4 if evidence.english else 3
    if any(
        len(commonprefix([word, other])) >= max(least, min(len(word), len(other)) - 1)  # noqa: RUF071
        for other in known
    ):
        return True
    # "Hangzhou" cannot be compared with 杭州.
    return _script(word[0]) not in {_script(sign) for sign in evidence.quote if sign.isalpha()}


def _script(letter: str) -> str:
    return unicodedata.name(fold(letter)[:1] or letter, "").partition(" ")[0]


def _mentions(evidence: Evidence) -> list[Mention]:
    text = evidence.quote
    return relative_mentions(text, evidence.said.at.date()) + absolute_mentions(text)


def _dates_written_out(evidence: Evidence) -> str:
    """A model may write out the day that "tomorrow" meant, or add the year to "in June"."""
    written = [
        f"{period.label} {period.first:%A %B} {period.first.day}"
        for _, period, any_year in _mentions(evidence)
        if not any_year
    ]
    if not evidence.english or TIME_WORDS.intersection(words(evidence.quote)):
        written += [f"({evidence.said.at.year + step})" for step in (-1, 0, 1)]
    return " ".join(written)


def _may_mean_day(evidence: Evidence, written: str) -> bool:
    """A day that we cannot work out ourselves, as for "on Friday" or "mañana", must be near."""
    try:
        day = date.fromisoformat(written)
    except ValueError:
        return False
    is_near = abs(day - evidence.said.at.date()).days <= 366
    if mentions := _mentions(evidence):
        return any(
            is_near and f"{first:%m%d}" <= f"{day:%m%d}" <= f"{last:%m%d}"
            if any_year
            else first <= day <= last
            for _, (first, last, _label), any_year in mentions
        )
    if evidence.english:
        return is_near and bool((TIME_WORDS | {"day", "days"}) & {*words(evidence.quote)})
    return is_near or written[:4] in evidence.quote


def _values(text: str) -> Iterator[Decimal]:
    for match in _NUMBER.finditer(text):
        yield from _readings(match)
        if not _THOUSANDS.search(match[0]) or " " in match[0]:  # "9.30" may be a time
            yield from map(Decimal, re.findall(r"\d+", match[0]))
    yield from (Decimal(hour) + 12 for hour in _AFTER_NOON.findall(text))


def _readings(number: re.Match[str]) -> Iterator[Decimal]:
    """`1.450` and `1,450` are 1450, `2,5` is 2.5, and `3k` is both 3 and 3000."""
    whole, *rest = re.split(r"\D", _THOUSANDS.sub("", number[0]))
    value = Decimal(f"{whole}.{''.join(rest)}")
    yield value
    if scale := _SCALE.match(number.string, number.end()):
        yield value * _SCALES.get(scale[0].strip(), 10**6)


def _is_spelled(value: Decimal, text: str, *, english: bool) -> bool:
    if value != value.to_integral_value() or value.adjusted() >= _LONGEST_SPELLED:
        return False
    number = int(value)
    # "A hundred and five" is "one hundred five".
    spoken = " ".join(word for word in words(text) if word != "and")
    spoken = f" {spoken} | {re.sub(r'(?<![a-z])a ', 'one ', spoken)} "
    for form in (*_spellings(number, english=english), *_COUNTING_WORDS.get(number, "").split()):
        form = " ".join(words(form))
        if form and (form if is_unspaced(form[0]) else f" {form} ") in spoken:
            return True
    return False


def _spellings(number: int, *, english: bool) -> Iterator[str]:
    from unicode_rbnf import FormatPurpose, RbnfEngine
    from unicode_rbnf.engine import RbnfError

    for language in ["en"] if english else RbnfEngine.get_supported_languages():
        for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL, FormatPurpose.YEAR):
            try:
                spelled = _speller(language).format_number(number, purpose)
            except (RbnfError, ValueError):  # not every language has each kind of numeral
                continue
            yield from spelled.text_by_ruleset.values()


@cache
def _speller(language: str) -> "RbnfEngine":
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language)
