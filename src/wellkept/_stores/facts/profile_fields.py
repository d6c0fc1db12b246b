"""A field of the profile is a fact with the key `profile.<name>` and a value."""

import json
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from wellkept._core.checks import Checks
from wellkept._stores.wording import as_text
from wellkept.errors import InvalidInput

STANDARD_FIELDS = ("name", "role", "company", "timezone", "language")
PROFILE_PREFIX = "profile."

_TYPE_NAMES: dict[type, str] = {
    int: "a number, such as 38",
    float: "a number, such as 38",
    bool: "true or false",
    list: 'a list, such as ["one", "two"]',
    dict: 'an object, such as {"name": "value"}',
}


def field_name(key: str | None) -> str | None:
    """The field that a fact's key names, if it names one."""
    return key.removeprefix(PROFILE_PREFIX) if key and key.startswith(PROFILE_PREFIX) else None


def field_value(check: Checks, name: str, value: object) -> Any:
    """The checked value, spelled as the profile stores it."""
    check.id(name, "A field's name")
    value = check.text(value, name) if name in STANDARD_FIELDS else check.json(value, name)
    if name == "timezone":
        value = _zone_names().get(str(value).strip().casefold())
        if value is None:
            raise InvalidInput("timezone must be an IANA name, such as 'Asia/Kolkata' or 'UTC'.")
    return value


def field_text(name: str, value: object) -> str:
    label = name.replace("_", " ")
    return f"{label[:1].upper()}{label[1:]}: {as_text(value)}"


def value_in(name: str, text: str) -> str:
    """Both `Company: Acme` and `Acme` give `Acme`."""
    label, colon, value = text.partition(":")
    is_labelled = colon and label.casefold() == name.replace("_", " ").casefold()
    return value.strip() if is_labelled else text


def typed_like(held: object, text: str) -> Any:
    """For a field that holds 38, the text `39` is a number. A text of another type stays a text."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    wanted = _TYPE_NAMES.get(type(held))
    return value if wanted and wanted == _TYPE_NAMES.get(type(value)) else text


def require_same_type(held: object, value: object) -> None:
    wanted = _TYPE_NAMES.get(type(held))
    if wanted and wanted != _TYPE_NAMES.get(type(value)):
        raise InvalidInput(f"This field of the profile must stay {wanted}.")


@cache
def _zone_names() -> dict[str, str]:
    return {name.casefold(): name for name in available_timezones() - {"localtime"}}
