"""Reading an object's fields, however their names are spelled and whatever they hold."""

import builtins
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from wellkept.errors import InvalidInput

_YES = frozenset({"true", "yes", "y", "1", "x", "on", "t"})
_NO = frozenset({"false", "no", "n", "0", "off", "f", ""})


def plain_name(name: str) -> str:
    """`createTime`, `Create Time` and `create_time` are one name."""
    # Not cached: a file's names are its user's text, which must not outlive an erase.
    plain = name[:100].casefold().replace("_", "")
    return plain if plain.isalnum() else re.sub(r"\W+", "", plain)


def plain_word(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip().rstrip(".:")


class Fields:
    """Methods take several names, and use the first that has a value. Null counts as absent."""

    def __init__(self, value: builtins.object, what: str = "It") -> None:
        if not isinstance(value, Mapping):
            raise InvalidInput(f"{what} must be an object, not {_described(value)}.")
        self.raw: Mapping[str, Any] = value
        self._values = {plain_name(key): item for key, item in value.items() if item is not None}

    def __contains__(self, name: str) -> bool:
        return plain_name(name) in self._values

    def get(self, *names: str) -> Any:
        for name in names:
            if (value := self._values.get(plain_name(name), "")) != "":
                return value
        return None

    def text(self, *names: str) -> str:
        return as_text(self.get(*names), names[0])

    def name(self, *names: str) -> str | None:
        """An id or a label, without the spaces around it."""
        return self.text(*names).strip() or None

    def required(self, *names: str) -> str:
        if value := self.name(*names):
            return value
        raise InvalidInput(f"It has no '{names[0]}'.")

    def word(self, *names: str) -> str:
        """One of a set of choices, such as a role."""
        return plain_word(self.text(*names))

    def flag(self, *names: str) -> bool:
        value = self.get(*names)
        word = "" if value is None else str(value).strip().casefold()
        if word not in _YES | _NO:
            raise InvalidInput(f"'{names[0]}' must be true or false.")
        return word in _YES

    def list(self, *names: str) -> builtins.list[Any]:
        value = self.get(*names)
        return value if isinstance(value, list) else [] if value is None else [value]

    def object(self, *names: str) -> "Fields":
        return Fields(self.get(*names) or {}, f"'{names[0]}'")

    def objects(self, name: str, what: str = "It") -> Iterator["Fields"]:
        return (Fields(value, what) for value in self.list(name))


def as_text(value: object, name: str) -> str:
    if isinstance(value, list | dict | bool):
        raise InvalidInput(f"'{name}' must be text, not {_described(value)}.")
    return "" if value is None else str(value)


def as_part(value: object, what: str = "A part") -> Fields:
    """A part of a message's content. Bare text stands for a part that has only a `text`."""
    return Fields({"text": value} if isinstance(value, str) else value, what)


def _described(value: object) -> str:
    kinds = {dict: "an object", list: "a list", str: "text", bool: "true or false"}
    return "null" if value is None else kinds.get(type(value), "a number")
