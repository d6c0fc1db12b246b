"""Goals and steps as callers see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core.clock import from_micros
from wellkept._core.frozen import freeze
from wellkept._core.records import Record
from wellkept._stores.goals import rules
from wellkept._stores.goals.rules import GoalStatus, Plan, StepStatus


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
    data, marks = goal.data, goal.data["marks"]
    return GoalInfo(
        id=goal.id,
        title=goal.text,
        request=goal.hidden_text or None,
        status=data["status"],
        progress=rules.progress(marks),
        steps_done=marks.count(rules.DONE),
        steps_total=rules.leaves(marks),
        priority=data["priority"],
        tags=tuple(data["tags"]),
        created_at=goal.recorded_at,
        updated_at=from_micros(data["changed"]),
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
    data = record.data
    started, finished = times or (data.get("started"), data.get("finished"))
    return Step(
        id=data["id"],
        description=record.text,
        status=status,
        parent=data["parent"],
        children=tuple(children),
        depth=plan.depths[data["number"]],
        depends_on=tuple(data["depends_on"]),
        checkpoint=freeze(data.get("checkpoint")),
        result=freeze(data.get("result")),
        error=data.get("error"),
        attempts=data.get("attempts", 0),
        estimated_duration=data["estimated_duration"],
        actual_duration=None if started is None or finished is None else (finished - started) / 1e6,
        started_at=None if started is None else from_micros(started),
        finished_at=None if finished is None else from_micros(finished),
        lease_until=from_micros(record.position) if data.get("token") else None,
        token=token,
    )


def to_steps(records: Sequence[Record], plan: Plan, marks: str) -> list[Step]:
    """Every step in the tree's order, given their records by number. A group spans its leaves."""
    statuses = rules.step_statuses(plan, marks)
    times = [(one.data.get("started"), one.data.get("finished")) for one in records]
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
            children=[records[child].data["id"] for child in plan.children.get(step, ())],
            times=times[step],
        )
        for step in plan.sequence
    ]
