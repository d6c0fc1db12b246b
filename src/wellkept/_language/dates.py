"""Finds the days that English phrases name, such as "last Friday" or "May 2023"."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from wellkept._language.lazy_regex import lazy_regex
from wellkept._language.word_lists import NUMBER_WORDS, STOP_WORDS


class Period(NamedTuple):
    first: date
    last: date
    label: str


class Mention(NamedTuple):
    phrase: str
    period: Period
    any_year: bool = False  # no year was given, so the period's own is a placeholder


class AskedPeriods(NamedTuple):
    mentions: list[Mention]
    relative_phrases: list[str]  # such as "yesterday", which in a stored text meant another day
    looks_back: bool  # they may be when something was said, and not only when it is due


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_DAY_OFFSETS = {"the day before yesterday": -2, "yesterday": -1, "last night": -1}
_DAY_OFFSETS |= {"the day after tomorrow": 2, "tomorrow": 1, "today": 0, "tonight": 0}
_DAY_OFFSETS |= {"this morning": 0, "this afternoon": 0, "this evening": 0}
_DIRECTIONS = {"last": -1, "this past": -1, "this": 0, "this coming": 1, "next": 1}
_COUNTS = NUMBER_WORDS | {"a": 1, "an": 1, "a couple of": 2, "a couple": 2}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_FEW = 5  # at most
_LEAP_YEAR = 2000
_ORDINAL_WORDS = """
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth
    fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth twenty-first
    twenty-second twenty-third twenty-fourth twenty-fifth twenty-sixth twenty-seventh twenty-eighth
    twenty-ninth thirtieth thirty-first
"""
_ORDINALS = {word: number for number, word in enumerate(_ORDINAL_WORDS.split(), start=1)}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_WEEKDAY = r"mon(?:day)?|tue(?:s|sday)?|wed(?:nesday)?|thu(?:rs|rsday)?|fri(?:day)?|saturday|sunday"
_ORDINAL = "|".join(_ORDINALS).replace("-", "[ -]")
_DAY = rf"(?P<day>\d{{1,2}}(?:st|nd|rd|th)?|{_ORDINAL})"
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


def all_mentions(text: str, today: date) -> list[Mention]:
    return relative_mentions(text, today) + absolute_mentions(text)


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


def asked_periods(question: str, today: date) -> AskedPeriods:
    """The periods that a question names. Its tense tells which Tuesday "on Tuesday" means."""
    absolute, relative = absolute_mentions(question), relative_mentions(question, today)
    if not (absolute or relative or _LOOSE_CUE.search(question.lower())):
        return AskedPeriods([], [], looks_back=False)
    is_past = bool(_PAST_TENSE.search(question))
    phrases = [mention.phrase for mention in relative]
    phrases += ["earlier"] if relative and _EARLIER.search(question) else []
    # Beside another date, as in "the Friday before 4 May", these do not count from today.
    if not absolute and all(phrase.lower() in ("this weekend", "earlier") for phrase in phrases):
        rules = _LOOKING_BACK if is_past else _LOOKING_AHEAD
        relative = list(_mentions(question, today, rules, 0, len(question))) or relative
    has_ended = any(mention.period.last < today for mention in relative)
    return AskedPeriods([*absolute, *relative], phrases, bool(absolute) or has_ended or is_past)


def names_a_period(question: str) -> bool:
    """Whether its meaning depends on the time zone."""
    return bool(asked_periods(question, date(_LEAP_YEAR, 1, 1)).mentions)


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
        (match, read) for pattern, read in rules for match in pattern.finditer(text, start, stop)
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
        return _shifted(today, match["unit"].lower(), sign * _count_of(match))

    return read


def _count_of(match: re.Match[str]) -> int:
    return _COUNTS.get(match["count"].lower()) or int(match["count"])


def _calendar(match: re.Match[str], _today: date) -> Period:
    parts = match.groupdict()
    year = int(parts.get("year") or _LEAP_YEAR)
    if season := parts.get("season"):
        return _months(year, _SEASON_STARTS[season.lower()], 3)
    if not (name := parts.get("month")):
        return _months(year, 1, 12)
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1
    return _days(date(year, month, _day_of(match))) if parts.get("day") else _months(year, month)


def _day_of(match: re.Match[str]) -> int:
    day = match["day"].lower()
    return _ORDINALS.get(day.replace(" ", "-")) or int(day.rstrip("stndrh"))


def _nearest(direction: int) -> _Reader:
    """Reads a weekday, a day of the month or the weekend as the last such one, or the next."""

    def read(match: re.Match[str], today: date) -> Period:
        days = [today + timedelta(direction * steps) for steps in range(62)]
        if match["day"]:
            return _days(days[[day.day for day in days].index(_day_of(match))])
        if match["weekday"]:
            # Who asks "What did I say on Monday?" on a Monday means a week ago.
            days = days[1:] if direction < 0 else days
            weekday = _WEEKDAYS.index(match["weekday"][:3].lower())
            return _days(next(day for day in days if day.weekday() == weekday))
        return _shifted(next(day for day in days if day.weekday() >= 5), "weekend", 0)

    return read


def _recent(match: re.Match[str], today: date) -> Period:
    """Reads "a few days ago" as a range, and "the past week" as the days up to today."""
    length = _UNIT_DAYS[(match["unit"] or "day").lower()]
    if not match["past"]:
        return _days(today - timedelta(_FEW * length), (_FEW - 2) * length + 1)
    count = _FEW if match["few"] else _count_of(match) if match["count"] else 1
    return _days(today - timedelta(count * length), count * length + 1)


def _rule(pattern: str, read: _Reader) -> _Rule:
    return lazy_regex(rf"\b(?:{pattern})\b", re.IGNORECASE | re.ASCII), read


# "The last week of May" and "my last year at school" are not counted from today.
_DIRECTION = (
    r"(?=last|this|next)"
    r"(?<!\bthe )(?<!\bmy )(?<!\bhis )(?<!\bher )(?<!\bour )(?<!\btheir )(?<!\byour )"
    rf"(?P<direction>{'|'.join(_DIRECTIONS)})"
)
_DIRECTION_CUES = frozenset(("last ", "this ", "next "))
# Those words are common, and seldom start a date.
_DIRECTED = lazy_regex(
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
_ABSOLUTE_CUE = lazy_regex(rf"\b{_MONTH}\b|{_YEAR}")
_ABSOLUTE = [
    _rule(pattern, _calendar)
    for pattern in (
        rf"{_YEAR}-(?P<month>\d\d)(?:-(?P<day>\d\d))?",
        rf"(?=\d|\w+(?:[ -]\w+)? of ){_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH}\.? (?:the )?{_DAY}(?:(?:, ?| ){_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?P<season>{'|'.join(_SEASON_STARTS)}) (?:of )?{_YEAR}",
        rf"(?:{_AFTER_PREPOSITION})(?:{_MONTH}|{_YEAR})",
    )
]

# Only a question is read by these. In a statement they may point either way.
_PAST_TENSE = lazy_regex(
    r"\b(?:did|was|were|had|said|told|earlier|ago|past|the last|other day"
    r"|(?<!\bis )(?<!'s )(?<!\bare )(?!plann|schedul|book)[a-z]{2,}[a-df-z]ed)\b",
    re.IGNORECASE,
)
_EARLIER = lazy_regex(r"\bearlier (?:today|this)\b", re.IGNORECASE)
_LOOSE_CUE = lazy_regex(r"day|week|month|year|the \d|on the ")
_NO_NOUN_FOLLOWS = rf"(?= *(?:[^\w ]|$)| (?:{'|'.join(sorted(STOP_WORDS - {'of'}))})\b)"
_NEAREST = (
    r"(?:(?<!every )(?<!each )(?P<weekday>(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
    r"|(?:(?:over|at|on|during) the|this) weekend"
    rf"|(?:on the |the (?=\d+[snrt])){_DAY}{_NO_NOUN_FOLLOWS})(?! (?:of|before|after)\b)"
)
_RECENT = (
    r"(?:(?P<past>(?:in|over|during|for|from) the last|the past) "
    rf"(?:(?P<few>few |couple of )|{_COUNT} )?"
    r"|(?:a few|several) (?=\w+ ago))(?P<unit>day|week|month|year)s?(?! of)|the other day"
)
_LOOKING_BACK = [_rule(_NEAREST, _nearest(-1)), _rule(_RECENT, _recent)]
_LOOKING_AHEAD = [_rule(_NEAREST, _nearest(1))]
