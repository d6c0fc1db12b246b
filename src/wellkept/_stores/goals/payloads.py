"""The three kinds of record that make up a goal: the goal itself, its plan and its steps."""

import dataclasses
import re
from typing import Annotated, Any

from msgspec import Meta, field

from wellkept._core.checks import Checks
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import (
    LAST_MICROS,
    Amount,
    CommonPayload,
    Count,
    Micros,
    Name,
    Payload,
    Position,
    replace,
)
from wellkept._core.records import Record, new_id
from wellkept._stores.goals.rules import GoalStatus
from wellkept.errors import InvalidInput


class GoalPayload(CommonPayload, kw_only=True, frozen=True):
    priority: Count
    tags: tuple[str, ...]
    status: GoalStatus
    failed_in_pause: bool = False  # then a retry leaves it paused
    states: str = field(name="marks")  # one letter for each step; see `rules.py`
    plan_version: str | None = field(name="plan")
    changed: Micros  # `Record.updated_at` of earlier releases also moved when it was recalled


class PlanPayload(Payload, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """Each list has one item for each step, by the step's number."""

    parents: list[Annotated[int, Meta(ge=-1)]]
    needs: list[list[Count]]
    orders: list[int]


class StepPayload(CommonPayload, kw_only=True, frozen=True):
    number: Position
    id: Name
    parent: str | None
    depends_on: tuple[str, ...]
    estimated_duration: Amount | None
    token: str | None = None
    lease: Annotated[float, Meta(gt=0, le=365_000 * 86_400)] = 0  # seconds; 0 until claimed
    attempts: Annotated[int, Meta(ge=0)] = 0
    checkpoint: Any = None
    result: Any = None
    error: str | None = None
    started: Micros | None = None
    finished: Micros | None = None


def _check_states(record: Record, _check: Checks) -> None:
    # Not part of the type, or every change to a large goal would scan all its states again.
    if not re.fullmatch("[wrdfg]*", GOAL.read(record).states):
        raise InvalidInput("Its marks hold a letter that is not a step's state.")


def _with_new_plan_version(record: Record) -> Record:
    """Plans are cached by their version, so a file must not choose it."""
    goal = GOAL.read(record)
    if goal.plan_version is None:
        return record
    return dataclasses.replace(record, data=replace(goal, plan_version=new_id()).to_data())


GOAL: RecordKind[GoalPayload] = RecordKind(
    name="goal",
    payload=GoalPayload,
    searchable=True,
    restore=RestoreRules(check=_check_states, prepare=_with_new_plan_version, user_only=True),
)
GOAL_PLAN = RecordKind(
    name="goal_plan",
    payload=PlanPayload,
    sends_events=False,
    restore=RestoreRules(parent_kind=GOAL.name, user_only=True),
)
GOAL_STEP = RecordKind(
    name="goal_step",
    payload=StepPayload,
    sends_events=False,
    restore=RestoreRules(
        requires=("key",), parent_kind=GOAL.name, user_only=True, last_position=LAST_MICROS
    ),
)
