"""The date and time with which a message's line begins."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime, time
from typing import NamedTuple

from wellkept._transfer.options import DateOrder
from wellkept.errors import InvalidInput

MARKS = "\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\ufeff"
WITHOUT_MARKS = str.maketrans("", "", MARKS)

_FIRST_YEAR = 2009  # WhatsApp's own
_BUDDHIST_ERA = 543
_LONGEST_STAMP = 80

# The words for parts of the day, without spaces or dots. Each names twelve hours, by their first.
_DAY_PARTS = {
    word: first_hour
    for first_hour, words in {
        0: "am vorm morgens vormittags fm öö dop de ap sa pg πμ ص 上午 早上 清晨 凌晨 午前 "
        "오전 дп damanhã damadrugada delamañana delamadrugada inthemorning पूर्वाह्न सुबह",
        6: "mittags 中午 meiodia delmediodía noon दोपहर",
        12: "pm nachm nachmittags abends em ös odp du ip ch ptg μμ م 下午 傍晚 晚上 午後 "
        "오후 пп datarde delatarde intheafternoon intheevening अपराह्न शाम",
        18: "nachts danoite meianoite delanoche atnight midnight 午夜 रात",
    }.items()
    for word in words.split()
}
_ON_24_HOURS = frozenset({"", "kl", "klo", "à", "às", "alle", "ore", "om", "um", "at", "uhr", "u"})
_ON_24_HOURS |= {"h", "ч", "г", "р", "น", "в", "о", "alas", "ала", "pukul", "lúc"}

_GAP = rf"[\s{MARKS}]{{0,4}}"
_DATE = (
    rf"(?P<first>\d{{1,4}}){_GAP}(?P<mark>[/.-]){_GAP}(?P<second>\d{{1,2}}){_GAP}(?P=mark){_GAP}"
    r"(?P<third>\d{1,4})(?!\d)\.?(?:\s?(?:г|р|r|BE)\.?(?=,))?"
)
_WORDS = r"[^\d\[\]:,،–—-]{0,18}?"
_TIME = (
    rf"(?P<before>{_WORDS})(?P<hour>\d{{1,2}})(?:[:.]|\s?h\s?)(?P<minute>\d\d)"
    rf"(?:[:.](?P<seconds>\d\d))?(?P<after>{_WORDS}(?:(?<=meio)-dia|(?<=meia)-noite)?)"
)
_BETWEEN = rf"{_GAP}[,،，\s]{_GAP}"
_LAYOUTS = [
    re.compile(rf"{_GAP}{opening}{_GAP}{stamp}{closing}")
    for opening, closing in ((r"\[", r"\]\s?"), ("", r"\s[-–—](?:\s|$)"), ("", r":\s"))
    for stamp in (_DATE + _BETWEEN + _TIME, _TIME + _BETWEEN + _DATE)
]
_BRACKETED_LAYOUTS = (0, 1)
_ANDROID_LAYOUTS = (2, 3)


class WrittenDate(NamedTuple):
    first: str
    mark: str
    second: str
    third: str

    def __str__(self) -> str:
        return self.mark.join((self.first, self.second, self.third))

    def read(self, order: DateOrder) -> date | None:
        numbers = (self.first, self.second, self.third)
        written_year, month, day = (numbers[order.index(part)] for part in "ymd")
        year = int(written_year)
        if len(written_year) == 2:  # Thai phones count from another year
            year += 2000 if year < 52 else 2500
        year -= _BUDDHIST_ERA if year > 2500 else 0
        try:
            return date(year, int(month), int(day)) if _FIRST_YEAR <= year < 2100 else None
        except ValueError:
            return None


class Stamp(NamedTuple):
    layout: int
    date: WrittenDate
    time: time | None  # None if it is no time that we can read
    end: int  # where the rest of its line begins
    has_seconds: bool
    has_odd_words: bool  # beside its time, which may make it a line of someone's text

    @property
    def is_android(self) -> bool:
        return self.layout in _ANDROID_LAYOUTS

    @property
    def is_bracketed(self) -> bool:
        return self.layout in _BRACKETED_LAYOUTS


def find_stamp(line: str, like: Stamp | None = None) -> Stamp | None:
    """With `like`, only one of its layout: lines that were pasted from another phone are text."""
    for layout in [like.layout] if like else range(len(_LAYOUTS)):
        if found := _LAYOUTS[layout].match(line, 0, _LONGEST_STAMP):
            written = WrittenDate(*found.group("first", "mark", "second", "third"))
            if like and written.mark != like.date.mark:
                return None
            beside = (found[side].translate(WITHOUT_MARKS) for side in ("before", "after"))
            words = {re.sub(r"[\s.-]", "", word).casefold() for word in beside} - _ON_24_HOURS
            is_odd, has_seconds = bool(words - _DAY_PARTS.keys()), bool(found["seconds"])
            return Stamp(layout, written, _time(found, words), found.end(), has_seconds, is_odd)
    return None


def _time(found: re.Match[str], words: set[str]) -> time | None:
    hour = int(found["hour"])
    for word in sorted(words):
        if word in _DAY_PARTS and hour <= 12:
            hour = (_DAY_PARTS[word] + (hour - _DAY_PARTS[word]) % 12) % 24
        elif 0 < hour <= 12:
            return None
    try:
        return time(hour, int(found["minute"]), int(found["seconds"] or 0))
    except ValueError:
        return None


def date_order(dates: Collection[WrittenDate], given: DateOrder | None) -> DateOrder | None:
    """The order that makes dates of the most of them, or None if that does not settle it.

    They must be given as the file has them, oldest first.
    """
    orders: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
    next_year = datetime.now(UTC).year + 1
    days = {order: list(filter(None, (day.read(order) for day in dates))) for order in orders}
    fits = {order: sum(day.year <= next_year for day in days[order]) for order in orders}
    if not any(fits.values()):  # one of the two clocks is wrong
        fits = {order: len(days[order]) for order in orders}
    best = [order for order in orders if fits[order] == max(fits.values())]
    if given and (given in best or len(days[given]) == len(dates)):
        return given
    has_dots = all(day.mark == "." for day in dates)  # nobody puts the month first with dots
    if "ymd" in best[1:]:
        best.remove("ymd")
        in_order = {order for order in orders if days[order] == sorted(days[order])}
        if "ymd" in in_order and in_order.isdisjoint(best):
            return "ymd"
        # 24/05/12 and 24/05/13 may be a day apart, or a year.
        if len({day.first for day in dates}) == 1 < len({day.third for day in dates}):
            return "dmy" if has_dots else None
    return best[0] if len(best) == 1 or has_dots or days["dmy"] == days["mdy"] else None


def moment(stamp: Stamp, order: DateOrder) -> datetime:
    day = stamp.date.read(order)
    if day is None:
        raise InvalidInput(f"'{stamp.date}' is not a date in the order of the chat's others.")
    if stamp.time is None:
        raise InvalidInput("Its time cannot be read. Export it with the phone on a 24-hour clock.")
    return datetime.combine(day, stamp.time)
