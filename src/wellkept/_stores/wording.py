"""Turning callers' texts and values into a record's text."""

import json
from collections.abc import Mapping
from typing import Any

from wellkept._core import blocks
from wellkept._core.checks import Checks
from wellkept.errors import InvalidInput

_VALUE_CHARS = 2000


def own_words(check: Checks, value: object, name: str) -> str:
    """A checked text without our context blocks, which `forget` could not reach inside it."""
    text = blocks.strip(check.text(value, name))
    if not text:
        raise InvalidInput(f"{name} is recalled memory, so it is stored already.")
    return text


def optional_words(check: Checks, value: object, name: str) -> str | None:
    text = "" if value is None else blocks.strip(check.text(value, name, blank=True))
    return text if text.strip() else None


def own_json(check: Checks, value: object, name: str) -> Any:
    """A checked JSON value without our context blocks."""

    def stripped(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: stripped(inner) for key, inner in item.items()}
        if isinstance(item, list):
            return [stripped(inner) for inner in item]
        return blocks.strip(item) if isinstance(item, str) else item

    return stripped(check.json(value, name))


def checked_name(check: Checks, value: object, name: str) -> str:
    """A name on one line, with single spaces."""
    return " ".join(check.text(check.id(value, name), name).split())


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def shown(value: Any, most: int = _VALUE_CHARS) -> str:
    """A JSON value inside a sentence. The record's data keeps all of a long one."""
    text = as_text(value)
    return text if len(text) <= most else f"{text[:most]}…"


def listed(properties: Mapping[str, Any]) -> str:
    return "; ".join(f"{name}: {shown(value)}" for name, value in properties.items())


def merged(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    """Properties after an update, in which `None` removes one."""
    return {name: value for name, value in {**old, **new}.items() if value is not None}
