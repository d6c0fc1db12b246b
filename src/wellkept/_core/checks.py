"""Checks on arguments. Messages name the argument and the limit, never the content."""

import inspect
import math
from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any, TypeVar

from wellkept._core.advice import advice, setting
from wellkept._core.settings import Settings
from wellkept.errors import InvalidInput, LimitExceeded

_Choice = TypeVar("_Choice")

_LARGEST_COUNT = 2**53
_LONGEST_LIFETIME = timedelta(days=365 * 1000)
# A message's JSON may hold images and several texts, each within the limit on one text.
_TEXTS_IN_JSON = 32


class Checks:
    """The checks that depend on the configured limits."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def id(self, value: object, name: str) -> str:
        if not isinstance(value, str) or not value:
            raise InvalidInput(f"{name} must be non-empty text.")
        if len(value) > self._settings.max_id_length:
            raise LimitExceeded(
                f"{name} is longer than {self._settings.max_id_length} characters"
                f"{setting('max_id_length')}."
            )
        _encoded_size(value, name)
        return str.__str__(value)

    def optional_id(self, value: object, name: str) -> str | None:
        return None if value is None else self.id(value, name)

    def text(self, value: object, name: str, *, blank: bool = False) -> str:
        if not isinstance(value, str):
            raise InvalidInput(f"{name} must be text, not {type(value).__name__}.")
        most = self._settings.max_text_bytes
        if len(value) > most or _encoded_size(value, name) > most:
            raise LimitExceeded(
                f"{name} is larger than {most:,} bytes{setting('max_text_bytes')}. Split it."
            )
        if not blank and not value.strip():
            raise InvalidInput(f"{name} must not be blank.")
        return str.__str__(value)

    def query(self, value: object, name: str = "query") -> str:
        """Any text may be searched for: nothing is stored, so broken characters are dropped."""
        if isinstance(value, str) and len(value) <= self._settings.max_text_bytes:
            value = value.encode(errors="ignore").decode()
        return self.text(value, name, blank=True)

    def json(self, value: object, name: str) -> Any:
        """Return a deep copy in plain JSON types, which later changes to `value` do not reach."""
        deepest = self._settings.max_json_depth
        room = self._settings.max_text_bytes * _TEXTS_IN_JSON

        def copy(item: object, depth: int) -> Any:
            nonlocal room
            room -= 32 + (len(item) if isinstance(item, str) else 0)
            if room < 0:
                limit = setting(f"{_TEXTS_IN_JSON} times max_text_bytes")
                raise LimitExceeded(f"{name} is too large{limit}. Split it.")
            if isinstance(item, str):
                return self.text(item, f"A text in {name}", blank=True)
            if isinstance(item, float) and not math.isfinite(item):
                raise InvalidInput(f"{name} holds NaN or infinity, which JSON cannot.")
            if isinstance(item, int) and item.bit_length() > 4096:
                raise InvalidInput(f"{name} holds a number too long for JSON. Pass it as text.")
            if item is None or isinstance(item, bool):
                return item
            if isinstance(item, int | float):  # a subclass, such as NumPy's, becomes plain
                return int(item) if isinstance(item, int) else float(item)
            if not isinstance(item, Mapping | list | tuple):
                raise InvalidInput(f"{name} must be JSON, but holds a {type(item).__name__}.")
            if depth >= deepest:
                raise LimitExceeded(
                    f"{name} is deeper than {deepest} levels{setting('max_json_depth')}."
                )
            if not isinstance(item, Mapping):
                return [copy(nested, depth + 1) for nested in item]
            if not all(isinstance(key, str) for key in item):
                raise InvalidInput(f"{name} must be JSON, so its keys must be text.")
            return {copy(key, depth): copy(nested, depth + 1) for key, nested in item.items()}

        return copy(value, 0)

    def json_object(self, value: object, name: str) -> dict[str, Any]:
        """Like `json`, for a dict. `None` gives an empty one."""
        if value is not None and not isinstance(value, Mapping):
            raise InvalidInput(
                f"{name} must be "
                + advice(f"a dict, not {type(value).__name__}.", http="a JSON object.")
            )
        return dict(self.json(value or {}, name))

    def ids(self, values: object, name: str) -> list[str]:
        """One id or several, without repeats."""
        if isinstance(values, str):
            values = [values]
        if not isinstance(values, Collection) or isinstance(values, Mapping | bytes):
            raise InvalidInput(f"{name} must be a list of texts.")
        return list(dict.fromkeys(self.id(value, f"Each of {name}") for value in values))


def _encoded_size(text: str, name: str) -> int:
    try:
        return len(text) if text.isascii() else len(text.encode())
    except UnicodeEncodeError as error:
        raise InvalidInput(
            f"{name} has a lone surrogate at character {error.start}, which is not valid text. "
            + advice("Repair it with .encode(errors='replace').decode().", http="Send whole pairs.")
        ) from None


def require(condition: object, message: str) -> None:
    if not condition:
        raise InvalidInput(message)


def count(value: object, name: str, *, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise InvalidInput(f"{name} must be a whole number of {least} or more.")
    return min(value, _LARGEST_COUNT)


def optional_count(value: object, name: str) -> int | None:
    return None if value is None else count(value, name)


def number(value: object, name: str, *, most: float = 1e300) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= most:
        bounds = "of 0 or more" if most == 1e300 else f"from 0 to {most:g}"
        raise InvalidInput(f"{name} must be a number {bounds}.")
    return float(value)


def fraction(value: object, name: str) -> float:
    return number(value, name, most=1)


def flag(value: object, name: str) -> bool:
    if not isinstance(value, bool):
        raise InvalidInput(f"{name} must be True or False.")
    return value


def is_async(function: object) -> bool:
    """Also true of an object whose `__call__` is."""
    return any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))


def choice(value: object, name: str, options: Collection[_Choice]) -> _Choice:
    for option in options:
        if option == value:
            return option
    raise InvalidInput(f"{name} must be one of: {', '.join(map(str, options))}.")


def duration(value: object, name: str) -> timedelta:
    """A positive timedelta, or a number of seconds."""
    if not isinstance(value, timedelta):
        value = timedelta(seconds=number(value, name, most=_LONGEST_LIFETIME.total_seconds()))
    if not timedelta() < value <= _LONGEST_LIFETIME:
        raise InvalidInput(f"{name} must be longer than nothing and shorter than 1,000 years.")
    return value


def parsed_time(value: object, name: str) -> datetime:
    """A datetime, a date or ISO 8601 text, as a datetime that may still be naive."""
    if isinstance(value, str):
        try:
            value = datetime.fromisoformat(value.strip())
        except ValueError:
            raise InvalidInput(f"{name} must be a time like 2024-05-07T14:30:00+02:00.") from None
    if not isinstance(value, date):
        raise InvalidInput(f"{name} must be a datetime, not {type(value).__name__}.")
    if not 2 <= value.year <= 9998:  # the first and last years overflow in another zone
        raise InvalidInput(f"{name} must lie between the years 2 and 9998.")
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def aware(moment: datetime, zone: tzinfo = UTC) -> datetime:
    return moment.replace(tzinfo=zone) if moment.utcoffset() is None else moment


def in_utc(moment: datetime) -> datetime:
    return aware(moment).astimezone(UTC)
