"""LangGraph's conditions on an item's value and on a namespace."""

import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from wellkept.errors import InvalidInput

Test = Callable[[Any], bool]

_EQUALITIES = {"$eq": operator.eq, "$ne": operator.ne}
_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def fields_test(wanted: Mapping[str, Any]) -> Test:
    """A bad filter is refused here, whether or not any item would meet it."""
    tests = {name: _test(condition) for name, condition in wanted.items()}
    return lambda value: (
        isinstance(value, dict) and all(test(_field(value, name)) for name, test in tests.items())
    )


def _field(value: Any, name: str) -> Any:
    """The plain key or, failing that, a path with dots, as LangGraph's SQLite store reads it."""
    if name in value:
        return value[name]
    for key in name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _test(wanted: Any) -> Test:
    if isinstance(wanted, list):
        each = [*map(_test, wanted)]
        return lambda value: (
            isinstance(value, list)
            and len(value) == len(each)
            and all(test(item) for test, item in zip(each, value, strict=True))
        )
    if not isinstance(wanted, dict):
        return _comparison("$eq", wanted)
    if not any(name.startswith("$") for name in wanted):
        return fields_test(wanted)
    comparisons = [_comparison(name, operand) for name, operand in wanted.items()]
    return lambda value: all(test(value) for test in comparisons)


def _comparison(name: str, operand: Any) -> Test:
    if name in _EQUALITIES:
        return lambda value: bool(_EQUALITIES[name](value, operand))
    if name not in _ORDERS:
        raise InvalidInput(f"A filter's operators are: {', '.join([*_EQUALITIES, *_ORDERS])}.")
    compare, bound = _ORDERS[name], _number(operand)
    if bound is not None:
        return lambda value: (number := _number(value)) is not None and compare(number, bound)
    if not isinstance(operand, str):
        raise InvalidInput(f"{name} takes a number or a text.")
    return lambda value: isinstance(value, str) and compare(value, operand)


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return None


def has_end(namespace: Sequence[str], end: str, path: Sequence[str]) -> bool:
    """Whether it has this "prefix" or "suffix", in which `*` stands for any label."""
    if len(path) > len(namespace):
        return False
    part = namespace[: len(path)] if end == "prefix" else namespace[len(namespace) - len(path) :]
    return all(wanted in ("*", label) for wanted, label in zip(path, part, strict=True))
