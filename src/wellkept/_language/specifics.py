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
_COUNTING_WORDS = {
    1: "a an once",
    2: "twice twins both couple pair fortnight",
    3: "triplets",
    12: "dozen",
}
_LONGEST_SPELLED = 9  # digits

_NEVER_NAMES = words_of("""
    i user assistant am pm tv pc diy ai it hr ceo cto cfo coo vp phd mba msc bsc gp icu
""")
_CURRENCIES = {"$": "usd", "dollar": "usd", "€": "eur", "euro": "eur", "£": "gbp", "pound": "gbp"}
_CAPITALS = re.compile(r"(?:[A-Z][a-z]+ ?){2,5}")
_SHORT_YEAR = re.compile(r"(?<!\w)['’](\d\d)\b")
_LARGEST_COUNT = 20
# German gives every noun a capital, so there only a word after one of these counts as a name.
_GERMAN = words_of("ich mein meine meinen meinem wir und nicht kein keine habe bin ist sind seit")
_BEFORE_A_GERMAN_NAME = words_of("in bei aus nach namens heisst heisse at named called")
_WORD = re.compile(r"[^\W\d_]+")


def made_up_name(claim: str, evidence: Evidence, sources: Sequence[str]) -> str | None:
    """A word with a capital, not the first of its sentence, that is in none of the sources."""
    known = {word for source in sources for word in _WORD.findall(fold(source))}
    known |= {*words(_dates_written_out(evidence))}
    known |= {code for sign, code in _CURRENCIES.items() if sign in fold(evidence.quote)}
    known |= _written_out(claim, evidence.quote)
    if not evidence.english:  # a day or a month may be translated
        known |= TIME_WORDS | {"may"}
    is_german = not is_english(claim) and not _GERMAN.isdisjoint(
        words(f"{evidence.said.text} {claim}")
    )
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


def changed_count(claim: str, evidence: Evidence) -> str | None:
    """A small number in words, where the quote has another: "three kids" for "two kids"."""
    said = words(evidence.quote)
    for count, thing in pairwise(words(claim)):
        others = {other for other, following in pairwise(said) if following == thing}
        if not others or count in said:
            continue
        for numerals in _small_numerals(english=evidence.english):
            given = {numerals[word] for word in said if word in numerals}
            if count in numerals and numerals[count] not in given and others & numerals.keys():
                return str(count)
    return None


@cache
def _small_numerals(*, english: bool) -> list[dict[str, int]]:
    """For each language, the value of each one-word numeral, and of the same in digits."""
    from unicode_rbnf import RbnfEngine

    return [
        {
            fold(form): number
            for number in range(2, _LARGEST_COUNT + 1)  # "one" is also an article or a pronoun
            for form in (str(number), *_spellings_in(language, number, "CARDINAL"))
        }
        for language in (["en"] if english else RbnfEngine.get_supported_languages())
    ]


def _written_out(claim: str, quote: str) -> set[str]:
    """The words of the names that the quote gives by their initials, as "UK" or "JS" do."""
    short = {word for word in _WORD.findall(quote) if word.isupper()}
    found = set()
    for name in _CAPITALS.findall(claim):
        initials = "".join(filter(str.isupper, name))
        if any(len(word) > 1 and initials.endswith(word) for word in short):
            found |= {*words(name)}
    return found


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
    yield from (Decimal(f"{age}{year}") for year in _SHORT_YEAR.findall(text) for age in (19, 20))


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
    from unicode_rbnf import RbnfEngine

    for language in ["en"] if english else RbnfEngine.get_supported_languages():
        for purpose in ("CARDINAL", "ORDINAL", "YEAR"):
            yield from _spellings_in(language, number, purpose)


def _spellings_in(language: str, number: int, purpose: str) -> list[str]:
    from unicode_rbnf import FormatPurpose
    from unicode_rbnf.engine import RbnfError

    try:
        spelled = _speller(language).format_number(number, FormatPurpose[purpose])
    except (RbnfError, ValueError):  # not every language has each kind of numeral
        return []
    return [*spelled.text_by_ruleset.values()]


@cache
def _speller(language: str) -> "RbnfEngine":
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language)
