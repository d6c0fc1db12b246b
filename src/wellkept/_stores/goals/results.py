"""Goals and steps as callers see them, and as lines for a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core.clock import from_micros
from wellkept._core.records import Record
from wellkept._core.secret_filter import SecretFilter
from wellkept._stores.goals import rules
from wellkept._stores.goals.payloads import GOAL, GOAL_STEP
from wellkept._stores.goals.rules import GoalStatus, Plan, StepStatus
from wellkept._stores.results import as_result
from wellkept._stores.wording import shown

_CHARS = 300


@dataclass(frozen=True, slots=True, kw_only=True)
class GoalInfo:
    """A goal as it stood when it was read."""

    id: str
    title: str
    request: str | None
    status: GoalStatus
    progress: float  # the fraction of its leaves that are done
    steps_done: int  # these two count leaves
    steps_total: int
    priority: int
    tags: tuple[str, ...]
    created_at: datetime
    updated_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    id: str
    description: str
    status: StepStatus
    parent: str | None
    children: tuple[str, ...]
    depth: int
    depends_on: tuple[str, ...]
    checkpoint: Any
    result: Any
    error: str | None
    attempts: int  # how often it was claimed
    estimated_duration: float | None  # both in seconds
    actual_duration: float | None
    started_at: datetime | None
    finished_at: datetime | None
    lease_until: datetime | None
    token: str | None  # only on the step that `claim` returns


def to_info(goal: Record) -> GoalInfo:
    payload = GOAL.read(goal)
    done = payload.states.count(rules.DONE)
    leaves = len(payload.states) - payload.states.count(rules.GROUP)
    return as_result(
        GoalInfo,
        goal,
        payload,
        title=goal.text,
        request=goal.hidden_text or None,
        progress=done / leaves if leaves else 0.0,
        steps_done=done,
        steps_total=leaves,
        updated_at=from_micros(payload.changed),
    )


def to_step(
    record: Record,
    plan: Plan,
    status: StepStatus,
    *,
    token: str | None = None,
    children: Sequence[str] = (),
    times: tuple[int | None, int | None] | None = None,
) -> Step:
    payload = GOAL_STEP.read(record)
    started, finished = times or (payload.started, payload.finished)
    return as_result(
        Step,
        record,
        payload,
        description=record.text,
        status=status,
        children=tuple(children),
        depth=plan.depths[payload.number],
        actual_duration=None if started is None or finished is None else (finished - started) / 1e6,
        started_at=None if started is None else from_micros(started),
        finished_at=None if finished is None else from_micros(finished),
        lease_until=from_micros(record.position) if payload.token else None,
        token=token,
    )


def to_steps(records: Sequence[Record], plan: Plan, states: str) -> list[Step]:
    """Every step in the tree's order, given their records by number. A group spans its leaves."""
    statuses = rules.step_statuses(plan, states)
    payloads = [GOAL_STEP.read(record) for record in records]
    times = [(payload.started, payload.finished) for payload in payloads]
    for step in reversed(plan.sequence):
        if spans := [times[child] for child in plan.children.get(step, ())]:
            starts = [start for start, _ in spans if start is not None]
            ends = [end for _, end in spans if end is not None]
            over = statuses[step] in ("completed", "failed")
            times[step] = min(starts, default=None), max(ends) if over else None
    return [
        to_step(
            records[step],
            plan,
            statuses[step],
            children=[payloads[child].id for child in plan.children.get(step, ())],
            times=times[step],
        )
        for step in plan.sequence
    ]


def goal_line(goal: GoalInfo, secrets: SecretFilter) -> str:
    title = shown(secrets.text(goal.title), _CHARS)
    return f"{title} ({goal.status}, {goal.steps_done} of {goal.steps_total} steps done)"


def step_line(step: Step, secrets: SecretFilter) -> str:
    details = {
        "under": step.parent,
        "after": ", ".join(step.depends_on) or None,
        "checkpoint": None if step.status == "completed" else step.checkpoint,
        "result": step.result,
        "error": step.error,
    }
    given = (
        f"; {name}: {shown(secrets.json(value), _CHARS)}"
        for name, value in details.items()
        if value is not None
    )
    description = shown(secrets.text(step.description), _CHARS)
    return f"step {step.id} ({step.status}): {description}{''.join(given)}"
