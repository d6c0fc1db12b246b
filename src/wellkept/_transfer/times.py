"""Times as files spell them.

dateutil parses them. The code around it refuses what dateutil would guess, such as a missing year
or the order of day and month.
"""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo

from dateutil import parser

from wellkept._core.advice import option
from wellkept._transfer.options import DateOrder
from wellkept._transfer.report import quoted
from wellkept.errors import InvalidInput

_NUMBER = re.compile(r"\d{1,20}([.,]\d+)?")
_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)")
_YEAR_FIRST = re.compile(r"(\d{4})\s*[年년]\s*(\d{1,2})\s*[月월]\s*(\d{1,2})\s*[日일]")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)  # noqa: DTZ001
_DEFAULTS = (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001


class TimeParser:
    """Reads the times of one file. Its first pass learns the order of day and month."""

    def __init__(self, order: DateOrder | None) -> None:
        self.given = order
        self._seen: set[DateOrder] = set()
        self._ambiguous: str | None = None

    def read(self, value: object, place: str) -> datetime | None:
        """The result is naive if the file names no zone."""
        text = " ".join(str(value).split())
        if value is None or not text:
            return None
        try:
            moment = _from_number(text) if _NUMBER.fullmatch(text) else self._parsed(text, place)
            if 2 <= moment.year <= 9998:
                return moment
        except InvalidInput:
            raise
        except (ValueError, ArithmeticError):
            pass
        raise InvalidInput(f"{quoted(text)} is not a time. Write it like 2024-05-07 14:30.")

    def require_known_order(self, file: str) -> None:
        if self._ambiguous and not self.given and len(self._seen) != 1:
            raise ambiguous_date(file, self._ambiguous)

    def _parsed(self, text: str, place: str) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(text)
        if len(text) > 80:
            raise ValueError
        spelled = _DAY_AND_MONTH.sub(lambda date: self._in_iso_order(date, place), text)
        spelled = _YEAR_FIRST.sub(r"\1-\2-\3 ", spelled)
        # dateutil reads "GMT+2" as POSIX does, which is the opposite of what people mean.
        spelled = re.sub(r"(?:GMT|UTC) ?(?=[+-]\d)|\(.*\)$", "", spelled)
        first, second = (
            parser.parse(spelled, default=default, tzinfos=_zone) for default in _DEFAULTS
        )
        # dateutil fills in what is missing, and takes 2024-13-05 for the 13th of May.
        iso = re.match(r"\d{4}[/.-](\d{1,2})[/.-]", spelled)
        if first != second or (iso and int(iso[1]) != first.month):
            raise ValueError
        return first

    def _in_iso_order(self, date: re.Match[str], place: str) -> str:
        first, second, year = int(date[1]), int(date[3]), int(date[4])
        if self.given == "ymd":
            if len(date[4]) != 2:
                raise ValueError
            return f"{2000 + first}-{second:02}-{year:02}"
        if len(date[4]) == 2:
            year += 2000 if year < 69 else 1900
        order: DateOrder | None = self.given
        if order is None and (first > 12) != (second > 12):
            order = "dmy" if first > 12 else "mdy"
            self._seen.add(order)
        elif order is None and date[2] == ".":  # nobody puts the month first with dots
            order = "dmy"
        elif order is None:
            if first != second and first <= 12:
                self._ambiguous = self._ambiguous or f"{place}: {quoted(date[0])}"
            order = next(iter(self._seen), "dmy")
        day, month = (first, second) if order == "dmy" else (second, first)
        return f"{year:04}-{month:02}-{day:02}"


def ambiguous_date(file: str, where: str, *, or_year: bool = False) -> InvalidInput:
    return InvalidInput(
        f"{file}, {where} could have the day or the month first. "
        f"Say which with {option('date_order', 'dmy')} or {option('date_order', 'mdy')}"
        f"{', or ymd if the year is first' if or_year else ''}."
    )


def _from_number(text: str) -> datetime:
    number = float(text.replace(",", "."))
    if text.isdigit() and len(text) in (8, 14) and text.startswith(("19", "20")):
        return datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
    if 10_000 <= number < 80_000:  # a spreadsheet's count of days
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    if number < 1e8:
        raise ValueError
    while number >= 1e11:  # milliseconds, microseconds or nanoseconds
        number /= 1000
    return _EPOCH + timedelta(seconds=number)


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is None and name:
        raise InvalidInput(f"The time zone {quoted(name)} is ambiguous. Write it like +05:30.")
    return None if offset is None else timezone(timedelta(seconds=offset))
