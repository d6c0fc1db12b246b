"""A run's tool calls as a workflow: the tools in order, and the names of their arguments."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from wellkept._core import checks
from wellkept._core.secrets import redact
from wellkept.errors import InvalidInput

_MOST_ARGUMENTS = 32
_NAME_CHARS = 64


@dataclass(frozen=True, slots=True, kw_only=True)
class ProcedureStep:
    tool: str
    arguments: tuple[str, ...]  # names, never values
    repeats: bool  # it was called several times in a row


class Call(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    success: bool


def read_calls(check: checks.Checks, calls: object) -> list[Call]:
    if not isinstance(calls, list | tuple) or not all(
        isinstance(call, Mapping) and set(call) <= set(Call._fields) for call in calls
    ):
        raise InvalidInput("calls must be a list of dicts of tool, arguments and success, no more.")
    return [
        Call(
            check.id(call.get("tool"), "Each call's tool"),
            check.json_object(call.get("arguments"), "Each call's arguments"),
            checks.flag(call.get("success", True), "Each call's success"),
        )
        for call in calls
    ]


def steps_of(calls: Iterable[Call]) -> list[ProcedureStep]:
    """Looking up three orders and looking up four are the same workflow."""
    steps = []
    for tool, group in groupby(calls, key=lambda call: call.tool):
        run = list(group)
        names = (redact(name)[:_NAME_CHARS] for call in run for name in call.arguments)
        steps.append(ProcedureStep(tool=tool, arguments=_distinct(names), repeats=len(run) > 1))
    return steps


def merged(old: Sequence[ProcedureStep], new: Sequence[ProcedureStep]) -> list[ProcedureStep]:
    return [
        ProcedureStep(
            tool=step.tool,
            arguments=_distinct([*step.arguments, *other.arguments]),
            repeats=step.repeats or other.repeats,
        )
        for step, other in zip(old, new, strict=True)
    ]


def outline(steps: Iterable[ProcedureStep]) -> str:
    return " → ".join(
        f"{step.tool}({', '.join(step.arguments)}){' repeated' if step.repeats else ''}"
        for step in steps
    )


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))[:_MOST_ARGUMENTS]
