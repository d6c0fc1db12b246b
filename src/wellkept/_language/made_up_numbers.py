"""Whether the numbers in a claim come from given texts, in digits or in any language's words."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from wellkept._language.lazy_regex import lazy_regex
from wellkept._language.made_up_dates import dates_written_out, may_mean_day
from wellkept._language.support import Evidence
from wellkept._language.text import fold, is_unspaced, words

if TYPE_CHECKING:
    from unicode_rbnf import RbnfEngine

_ISO_DATE = lazy_regex(r"\b\d{4}-\d\d-\d\d\b")
_NUMBER = lazy_regex(r"\d+(?:[.,]\d+|[ '’\u00a0\u202f]\d{3}(?!\d))*")
_THOUSANDS = lazy_regex(r"(?<=\d)(?:\D(?=\d{3}(?!\d))|,(?=\d\d,\d{3}))")
_FULL_HOUR = lazy_regex(r"(?<=\d):00\b")
_SCALE = lazy_regex(r" ?(k|thousand|grand|mil|m|mio|million\w*|lakhs?|bn|billion)\b|[千万萬만億亿]")
_SCALES = {
    **dict.fromkeys(("k", "thousand", "grand", "mil", "千"), 10**3),
    **dict.fromkeys("万萬만", 10**4),
    **dict.fromkeys(("lakh", "lakhs"), 10**5),
    **dict.fromkeys("億亿", 10**8),
    **dict.fromkeys(("bn", "billion"), 10**9),
}
_AFTER_NOON = lazy_regex(r"\b(\d{1,2})(?:[:.]\d\d)? ?p\.?m\b")
_LATE_HOUR = lazy_regex(r"\b(1[3-9]|2[0-3])(?:[:.h]\d\d\b| ?(?:h|uhr)\b)")
_COUNTING_WORDS = {
    1: "a an once",
    2: "twice twins both couple pair fortnight ii двое двоє dwoje dvoje",
    3: "triplets iii трое троє troje",
    4: "четверо czworo",
    10: "decade",
    12: "dozen noon midday midnight",
}
_LONGEST_SPELLED = 9  # digits
_LARGEST_COUNT = 20
_SHORT_YEAR = lazy_regex(r"(?<!\w)['’](\d\d)\b")
_HALF_OR_QUARTER = lazy_regex(
    r"\b(?:hal[bfv]|med?i[ao]|demie?|mezz[ao]|cuarto|quart(?:er|o)?|viertel|k[vw]art|половин\w+)\b|半"
)
_FRACTION = lazy_regex(r"(?<=\d)(?::(?:15|30|45)|[.,]5)\b")


def made_up_number(claim: str, evidence: Evidence, sources: Sequence[str]) -> str | None:
    """A number or a date in digits that the sources give neither in digits nor in words."""
    text = fold(" \n ".join(sources))
    for day in _ISO_DATE.findall(claim):
        if day not in text and not may_mean_day(evidence, day):
            return str(day)
    known = {*_values(text), *_values(dates_written_out(evidence))}
    rest = _FULL_HOUR.sub("", _ISO_DATE.sub(" ", fold(claim)))
    has_fraction = _HALF_OR_QUARTER.search(fold(evidence.quote))
    # "Half past six" is 6:30, and so is the German "halb sieben".
    hours = {int(hour) for hour in re.findall(r"\b(\d\d?):(?:30|45)\b", rest) if has_fraction}
    for match in _NUMBER.finditer(_FRACTION.sub("", rest) if has_fraction else rest):
        readings = {*_readings(match)}
        readings |= {value + 1 for value in readings if value in hours}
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


def _values(text: str) -> Iterator[Decimal]:
    for match in _NUMBER.finditer(text):
        yield from _readings(match)
        if not _THOUSANDS.search(match[0]) or " " in match[0]:  # "9.30" may be a time
            yield from map(Decimal, re.findall(r"\d+", match[0]))
    yield from (Decimal(hour) + 12 for hour in _AFTER_NOON.findall(text))
    yield from (Decimal(hour) - 12 for hour in _LATE_HOUR.findall(text))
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
