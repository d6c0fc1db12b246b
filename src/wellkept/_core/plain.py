"""Plain JSON values: results turned into them, their digests, and JSON schemas."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from datetime import date, timedelta
from typing import Any


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        names = (field.name for field in fields(value) if not field.name.startswith("_"))
        return {name: to_plain(getattr(value, name)) for name in names}
    if isinstance(value, Mapping):
        return {key: to_plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    return value.isoformat() if isinstance(value, date) else value


def map_texts(value: Any, change: Callable[[str], str]) -> Any:
    """A copy of a JSON value with each text changed, keys too."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {map_texts(key, change): map_texts(item, change) for key, item in value.items()}
    return [map_texts(item, change) for item in value] if isinstance(value, list) else value


def object_schema(**fields: Any) -> dict[str, Any]:
    shape = {"properties": fields, "required": [*fields], "additionalProperties": False}
    return {"type": "object", **shape}


def without_keyword(schema: Any, keyword: str, value_type: type) -> Any:
    """A copy of a JSON schema that lacks the keyword. Its type tells it from a property's name."""
    if isinstance(schema, list):
        return [without_keyword(item, keyword, value_type) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: without_keyword(value, keyword, value_type)
        for key, value in schema.items()
        if not (key == keyword and isinstance(value, value_type))
    }


def digest(*values: Any) -> str:
    """Stored keys are made of it, so it must never change."""
    text = json.dumps(values, sort_keys=True)
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()
