"""mem0's filters, as a test of a memory's fields and the ids that they confine it to."""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from wellkept._core import checks
from wellkept._integrations.mem0.arguments import entity_id
from wellkept._messages.parts import Json
from wellkept._stores.adapted.mem0 import IDS
from wellkept.errors import InvalidInput

_Test = Callable[[Any], bool]

_ORDERS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
_OPERATORS = ("eq", "ne", *_ORDERS, "in", "nin", "contains", "icontains")


@dataclass(frozen=True, slots=True)
class Filter:
    passes: Callable[[Json], bool]
    ids: Mapping[str, frozenset[str]]  # whatever passes has one of these values for each name
    names_an_id: bool


def read(check: checks.Checks, filters: object, ids: Mapping[str, str]) -> Filter:
    given = check.json_object(filters, "filters")
    # Among the ids that were given as arguments, `*` is a name like any other.
    exactly = {name: {"eq": value} for name, value in ids.items()}
    found = _all([_conditions(check, given), _conditions(check, exactly)])
    if not found.names_an_id:
        raise InvalidInput(
            "Name at least one of user_id, agent_id and run_id, as in filters={'user_id': 'alice'}."
        )
    return found


def _conditions(check: checks.Checks, conditions: object) -> Filter:
    if not isinstance(conditions, dict):
        raise InvalidInput("Each condition under AND, OR and NOT must be a dict.")
    return _all([_condition(check, name, wanted) for name, wanted in conditions.items()])


def _condition(check: checks.Checks, name: str, wanted: Any) -> Filter:
    if name not in ("AND", "OR", "NOT"):
        return _field(check, name, wanted)
    if not isinstance(wanted, list) or (not wanted and name != "AND"):
        raise InvalidInput(f"{name} takes a list of conditions.")
    inner = [_conditions(check, conditions) for conditions in wanted]
    if name == "NOT":
        return Filter(lambda fields: not any(part.passes(fields) for part in inner), {}, False)
    return _all(inner) if name == "AND" else _any(inner)


def _all(filters: list[Filter]) -> Filter:
    ids: dict[str, frozenset[str]] = {}
    for part in filters:
        ids |= {name: values & ids.get(name, values) for name, values in part.ids.items()}
    is_named = any(part.names_an_id for part in filters)
    return Filter(lambda fields: all(part.passes(fields) for part in filters), ids, is_named)


def _any(filters: list[Filter]) -> Filter:
    ids = {
        name: frozenset(value for part in filters for value in part.ids[name])
        for name in IDS
        if all(name in part.ids for part in filters)
    }
    is_named = all(part.names_an_id for part in filters)
    return Filter(lambda fields: any(part.passes(fields) for part in filters), ids, is_named)


def _field(check: checks.Checks, name: str, wanted: Any) -> Filter:
    if wanted == "*":
        return Filter(lambda fields: _value(fields, name) is not None, {}, name in IDS)
    if not isinstance(wanted, dict):
        wanted = {"in" if isinstance(wanted, list) else "eq": wanted}
    if not wanted:
        raise InvalidInput(f"A condition needs one of: {', '.join(_OPERATORS)}.")
    ids = {}
    if name in IDS and isinstance(wanted.get("in"), list):
        wanted = wanted | {"in": [entity_id(check, value, name) for value in wanted["in"]]}
        ids[name] = frozenset(wanted["in"])
    if name in IDS and "eq" in wanted:
        wanted = wanted | {"eq": entity_id(check, wanted["eq"], name)}
        ids[name] = frozenset([wanted["eq"]])
    tests = [_test(*comparison) for comparison in wanted.items()]
    return Filter(lambda fields: all(t(_value(fields, name)) for t in tests), ids, name in IDS)


def _value(fields: Json, name: str) -> Any:
    """A dot reaches into a dict."""
    if name in fields:
        return fields[name]
    first, dot, rest = name.partition(".")
    return _value(fields[first], rest) if dot and isinstance(fields.get(first), dict) else None


def _test(name: str, operand: Any) -> _Test:
    checks.choice(name, "A filter's operator", _OPERATORS)
    if name in _ORDERS:
        bound = _ordinal(operand)
        if bound is None:
            raise InvalidInput(f"{name} takes a number, or a time like 2024-05-07T14:30:00Z.")
        return lambda value: any(
            type(item) is type(bound) and _ORDERS[name](item, bound)
            for item in map(_ordinal, _each(value))
        )
    if name in ("contains", "icontains"):
        if not isinstance(operand, str):
            raise InvalidInput(f"{name} takes a text.")
        fold: Callable[[str], str] = str.casefold if name == "icontains" else str
        return lambda value: any(
            isinstance(item, str) and fold(operand) in fold(item) for item in _each(value)
        )
    if name in ("in", "nin") and not isinstance(operand, list):
        raise InvalidInput(f"{name} takes a list.")
    options, is_wanted = operand if name in ("in", "nin") else [operand], name in ("eq", "in")
    return lambda value: any(item in options for item in (value, *_each(value))) == is_wanted


def _each(value: Any) -> list[Any]:
    """A list meets a condition if one of its elements does."""
    return value if isinstance(value, list) else [value]


def _ordinal(value: Any) -> Any:
    try:
        if isinstance(value, str):
            return checks.in_utc(checks.parsed_time(value, "A time"))
        return None if isinstance(value, bool) else float(value)
    except (InvalidInput, TypeError, OverflowError):
        return None
