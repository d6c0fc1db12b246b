"""Checking the steps that a caller gives, and fitting them into a plan."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from wellkept._core import checks
from wellkept._core.advice import mapping
from wellkept._runtime.access import Access
from wellkept._stores.goals.payloads import StepPayload
from wellkept._stores.goals.rules import TOP, Plan, find_cycle
from wellkept.errors import InvalidInput, LimitExceeded

_KEYS = ("id", "description", "depends_on", "children", "parent", "order", "estimated_duration")
_NAMED = 5  # steps of a cycle, in the error


class NewStep(NamedTuple):
    description: str
    order: int | None
    payload: StepPayload


def read_steps(access: Access, steps: object, existing: int) -> list[NewStep]:
    """Flatten a tree of steps, parents first. A step without an id gets its number."""
    check, most = access.check, access.settings.max_goal_steps
    drafts: list[NewStep] = []
    waiting = _listed(steps, None, most)
    while waiting:
        given, parent = waiting.pop()
        if existing + len(drafts) + len(waiting) >= most:
            raise LimitExceeded(f"A goal has at most {most:,} steps (max_goal_steps). Split it.")
        step = {"description": given} if isinstance(given, str) else given
        if not isinstance(step, Mapping) or not set(step) <= set(_KEYS):
            raise InvalidInput(f"Each step must be a text, or {mapping()} of: {', '.join(_KEYS)}.")
        step = {name: value for name, value in step.items() if value is not None}
        if not {"id", "description"} & set(step):
            raise InvalidInput("Each step needs an id or a description.")
        if parent is not None and step.get("parent", parent) != parent:
            raise InvalidInput("A step among another's children cannot name a different parent.")
        number, estimate = existing + len(drafts), step.get("estimated_duration")
        if estimate is not None:
            estimate = checks.duration(estimate, "estimated_duration").total_seconds()
        payload = StepPayload(
            number=number,
            id=(name := check.id(step.get("id", str(number + 1)), "A step's id")),
            parent=check.optional_id(step.get("parent", parent), "A step's parent"),
            depends_on=tuple(check.ids(step.get("depends_on", ()), "depends_on")),
            estimated_duration=estimate,
        )
        description = check.text(step.get("description", name), "A step's description")
        order = checks.optional_count(step.get("order"), "A step's order")
        drafts.append(NewStep(description, order, payload))
        waiting += _listed(step.get("children", ()), name, most)
    return drafts


def extend_plan(plan: Plan, ids: Sequence[str], drafts: Sequence[NewStep]) -> Plan:
    """The plan of the steps `ids`, with the drafts added."""
    names = [*ids, *(draft.payload.id for draft in drafts)]
    numbers: dict[str, int] = {}
    for number, name in enumerate(names):
        if numbers.setdefault(name, number) != number:
            raise InvalidInput(f"Two steps have the id {quoted(name)}. Give each its own.")

    def number_of(name: str, step: StepPayload) -> int:
        if name not in numbers:
            raise InvalidInput(f"Step {quoted(step.id)} names the unknown step {quoted(name)}.")
        return numbers[name]

    parents, needs, orders = list(plan.parents), list(plan.needs), list(plan.orders)
    last = max(orders, default=0)
    for _, order, step in drafts:
        parents.append(TOP if step.parent is None else number_of(step.parent, step))
        needs.append([number_of(name, step) for name in step.depends_on])
        orders.append(last + 1 if order is None else order)
        last = max(last, orders[-1])
    if cycle := find_cycle(parents, needs):
        named = ", ".join(quoted(names[step]) for step in cycle[:_NAMED])
        raise InvalidInput(f"These steps form a cycle, so none could start: {named}.")
    return Plan(parents, needs, orders)


def quoted(step_id: str) -> str:
    """An error may reach a model outside any block, so it gets only a short, escaped part."""
    return repr(step_id[:40]).replace("<", "&lt;")


def _listed(steps: object, parent: str | None, most: int) -> list[tuple[Any, str | None]]:
    """Last first. One more than `most` is enough to be refused."""
    if not isinstance(steps, list | tuple):
        raise InvalidInput("steps, and a step's children, must be a list.")
    return [(step, parent) for step in reversed(steps[: most + 1])]
