"""Finds the days that English phrases name, such as "last Friday" or "May 2023"."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from wellkept._language.word_lists import NUMBER_WORDS


class Period(NamedTuple):
    first: date
    last: date
    label: str


class Mention(NamedTuple):
    phrase: str
    period: Period
    any_year: bool = False  # no year was given, so the period's own is a placeholder


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_DAY_OFFSETS = {"the day before yesterday": -2, "yesterday": -1, "last night": -1}
_DAY_OFFSETS |= {"the day after tomorrow": 2, "tomorrow": 1, "today": 0, "tonight": 0}
_DAY_OFFSETS |= {"this morning": 0, "this afternoon": 0, "this evening": 0}
_DIRECTIONS = {"last": -1, "this past": -1, "this": 0, "this coming": 1, "next": 1}
_COUNTS = NUMBER_WORDS | {"a": 1, "an": 1, "a couple of": 2, "a couple": 2}
_LEAP_YEAR = 2000

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs|rsday)?|fri(?:day)?|saturday|sunday"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNITS = r"(?P<unit>day|week|weekend|month|year)s?"
_AFTER_PREPOSITION = "|".join(
    f"(?<=\\b{word} )" for word in ("in", "of", "during", "since", "early", "late", "mid", "from")
)


def resolve_relative(text: str, said_at: datetime) -> list[tuple[str, str]]:
    """Pair each relative date in a text with the day, week, month or year that it meant."""
    found: dict[str, tuple[str, str]] = {}
    for phrase, period, _ in relative_mentions(text, said_at.date()):
        found.setdefault(phrase.lower(), (phrase, period.label))
    return list(found.values())


def relative_mentions(text: str, today: date) -> list[Mention]:
    lowered = text.lower()
    cues = {cue for cue in _CUES if cue in lowered}
    if not cues or (cues <= _DIRECTION_CUES and not _DIRECTED.search(lowered)):
        return []
    start, end = 0, len(text)
    if len(lowered) == end:  # a few capitals have two small letters
        start = max(min(map(lowered.find, cues)) - _LONGEST_PHRASE, 0)
        end = max(map(lowered.rfind, cues)) + _LONGEST_PHRASE
    rules = [rule for own, rule in _RELATIVE if not cues.isdisjoint(own)]
    return list(_mentions(text, today, rules, start, end))


def is_relative(text: str) -> bool:
    """Whether the meaning of a text depends on today's date, and so on the time zone."""
    return bool(relative_mentions(text, date(_LEAP_YEAR, 1, 1)))


def absolute_mentions(text: str) -> list[Mention]:
    if not _ABSOLUTE_CUE.search(text.lower()):
        return []
    return list(_mentions(text, date.min, _ABSOLUTE, 0, len(text)))


_Reader = Callable[[re.Match[str], date], Period]
_Rule = tuple[re.Pattern[str], _Reader]


def _mentions(
    text: str, today: date, rules: list[_Rule], start: int, stop: int
) -> Iterator[Mention]:
    matches = [
        (one, read) for pattern, read in rules for one in pattern.finditer(text, start, stop)
    ]
    end = 0
    for match, read in sorted(matches, key=lambda pair: (pair[0].start(), -pair[0].end())):
        if match.start() < end:
            continue
        end = match.end()
        try:
            period = read(match, today)
        except (ValueError, OverflowError):
            continue  # no such day in the calendar
        yield Mention(match[0], period, rules is _ABSOLUTE and not match.groupdict().get("year"))


def _days(first: date, count: int = 1) -> Period:
    last = first + timedelta(count - 1)
    return Period(first, last, f"{first} to {last}" if count > 1 else str(first))


def _months(year: int, month: int, count: int = 1) -> Period:
    first, after = (
        date(year + (number - 1) // 12, (number - 1) % 12 + 1, 1)
        for number in (month, month + count)
    )
    return Period(first, after - timedelta(1), str(first)[: 4 if count == 12 else 7])


def _shifted(today: date, unit: str, steps: int) -> Period:
    monday = today - timedelta(today.weekday())
    if unit == "day":
        return _days(today + timedelta(steps))
    if unit == "week":
        return _days(monday + timedelta(7 * steps), 7)
    if unit == "weekend":
        return _days(monday + timedelta(7 * steps + 5), 2)
    if unit == "month":
        return _months(today.year, today.month + steps)
    return _months(today.year + steps, 1, 12)


def _named_day(match: re.Match[str], today: date) -> Period:
    return _shifted(today, "day", _DAY_OFFSETS[match[0].lower()])


def _adjacent(match: re.Match[str], today: date) -> Period:
    return _shifted(today, match["unit"].lower(), _DIRECTIONS[match["direction"].lower()])


def _weekday(match: re.Match[str], today: date) -> Period:
    ahead = (_WEEKDAYS.index(match["unit"][:3].lower()) - today.weekday()) % 7
    offsets = {-1: ahead - 7, 0: ahead, 1: ahead or 7}
    return _shifted(today, "day", offsets[_DIRECTIONS[match["direction"].lower()]])


def _counted(sign: int) -> _Reader:
    def read(match: re.Match[str], today: date) -> Period:
        count = _COUNTS.get(match["count"].lower()) or int(match["count"])
        return _shifted(today, match["unit"].lower(), sign * count)

    return read


def _calendar(match: re.Match[str], _today: date) -> Period:
    parts = match.groupdict()
    year = int(parts.get("year") or _LEAP_YEAR)
    if season := parts.get("season"):
        return _months(year, _SEASON_STARTS[season.lower()], 3)
    if not (name := parts.get("month")):
        return _months(year, 1, 12)
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1
    return _days(date(year, month, int(parts["day"]))) if parts.get("day") else _months(year, month)


def _rule(pattern: str, read: _Reader) -> _Rule:
    return re.compile(rf"\b(?:{pattern})\b", re.IGNORECASE | re.ASCII), read


# "The last week of May" and "my last year at school" are not counted from today.
_DIRECTION = (
    r"(?=last|this|next)"
    r"(?<!\bthe )(?<!\bmy )(?<!\bhis )(?<!\bher )(?<!\bour )(?<!\btheir )(?<!\byour )"
    rf"(?P<direction>{'|'.join(_DIRECTIONS)})"
)
_DIRECTION_CUES = frozenset(("last ", "this ", "next "))
# Those words are common, and seldom start a date.
_DIRECTED = re.compile(
    rf" (?:week|month|year|night|morning|afternoon|evening|{'|'.join(_WEEKDAYS)})"
)
_DAY_CUES = ("yesterday", "today", "tomorrow", "tonight", "last ", "this ")
# Each rule runs only around its cues, which are far quicker to find.
_RELATIVE: list[tuple[Iterable[str], _Rule]] = [
    (_DAY_CUES, _rule("|".join(_DAY_OFFSETS), _named_day)),
    (_DIRECTION_CUES, _rule(rf"{_DIRECTION} (?P<unit>weekend|week|month|year)", _adjacent)),
    (_DIRECTION_CUES, _rule(rf"{_DIRECTION} (?P<unit>{_WEEKDAY})", _weekday)),
    ([" ago"], _rule(rf"(?<![\d.,-]){_COUNT} {_UNITS} ago", _counted(-1))),
    (["from now", "today"], _rule(rf"{_COUNT} {_UNITS} from (?:now|today)", _counted(1))),
]
_CUES = frozenset(cue for cues, _ in _RELATIVE for cue in cues)
_LONGEST_PHRASE = 40
_ABSOLUTE_CUE = re.compile(rf"\b{_MONTH}\b|{_YEAR}")
_ABSOLUTE = [
    _rule(pattern, _calendar)
    for pattern in (
        rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH}\.? (?:the )?{_DAY}(?:(?:, ?| ){_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?P<season>{'|'.join(_SEASON_STARTS)}) (?:of )?{_YEAR}",
        rf"(?:{_AFTER_PREPOSITION})(?:{_MONTH}|{_YEAR})",
    )
]
