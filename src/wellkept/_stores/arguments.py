"""Reading the lists, choices and JSON values that callers pass to a store."""

from collections.abc import Iterator, Sequence
from typing import Any, get_args

from wellkept._core import checks
from wellkept.errors import InvalidInput


def checked_list(values: object, name: str) -> Sequence[object]:
    if isinstance(values, str | bytes) or not isinstance(values, Sequence):
        raise InvalidInput(f"{name} must be a list of texts.")
    return values


def optional_choice(value: object, name: str, literal_type: object) -> Any:
    return None if value is None else checks.choice(value, name, get_args(literal_type))


def scalar_texts(value: Any, *, booleans: bool = False) -> Iterator[str]:
    """The texts and numbers in a JSON value, without its keys."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from scalar_texts(item, booleans=booleans)
    elif isinstance(value, bool):
        yield from [str(value).lower()] if booleans else []
    elif value is not None:
        yield str(value)
