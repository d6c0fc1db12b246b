"""Which days a model may write out for the words that it quotes."""

from datetime import date

from wellkept._language.dates import all_mentions
from wellkept._language.lazy_regex import lazy_regex
from wellkept._language.support import Evidence
from wellkept._language.text import words
from wellkept._language.word_lists import TIME_WORDS

_IN_DIGITS = lazy_regex(r"\b(\d\d?)[./-](\d\d?)[./-](\d{4})\b")


def dates_written_out(evidence: Evidence) -> str:
    """A model may write out the day that "tomorrow" meant, or add the year to "in June"."""
    written = [
        f"{period.label} {period.first:%A %B} {period.first.day}"
        for _, period, any_year in all_mentions(evidence.quote, evidence.said.at.date())
        if not any_year
    ]
    if not evidence.english or TIME_WORDS.intersection(words(evidence.quote)):
        written += [f"({evidence.said.at.year + step})" for step in (-1, 0, 1)]
    return " ".join(written)


def may_mean_day(evidence: Evidence, written: str) -> bool:
    """A day that we cannot work out ourselves, as for "on Friday" or "mañana", must be near."""
    try:
        day = date.fromisoformat(written)
    except ValueError:
        return False
    for first, second, year in _IN_DIGITS.findall(evidence.quote):
        # Whether the day or the month comes first is for the model to judge.
        if (int(year), {int(first), int(second)}) == (day.year, {day.month, day.day}):
            return True
    is_near = abs(day - evidence.said.at.date()).days <= 366
    if mentions := all_mentions(evidence.quote, evidence.said.at.date()):
        return any(
            is_near and f"{first:%m%d}" <= f"{day:%m%d}" <= f"{last:%m%d}"
            if any_year
            else first <= day <= last
            for _, (first, last, _label), any_year in mentions
        )
    if evidence.english:
        return is_near and bool((TIME_WORDS | {"day", "days"}) & {*words(evidence.quote)})
    return is_near or written[:4] in evidence.quote
