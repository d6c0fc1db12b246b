"""One goal's records, inside one transaction or snapshot.

The goal's own record has the marks, another has the plan, and each step has one for its texts.
A step that was claimed and is not finished has the state LEASED, and its lease's end as its
position, so that an index finds the leases that have run out.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from wellkept._core import labels
from wellkept._core.clock import to_micros
from wellkept._core.records import Record, new_id
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.damage import damaged
from wellkept._stores.goals import rules
from wellkept._stores.goals.drafts import Draft, extended, quoted
from wellkept._stores.goals.rules import GoalStatus, Plan
from wellkept.errors import Conflict, NotFound

GOAL, PLAN, STEP = "goal", "goal_plan", "goal_step"
LEASED = "leased"
FINISHED = ("completed", "failed")

_CACHED_PLANS = 32


def status_label(status: str) -> str:
    return f"goal-status:{status}"


def tag_label(tag: str) -> str:
    return f"goal-tag:{tag}"


def _plans(_: Runtime) -> dict[str, Plan]:
    """Plans by their versions, which are never reused. They hold numbers and no content."""
    return {}


class StoredGoal:
    def __init__(self, access: Access, writer: Writer, record: Record) -> None:
        self._access = access
        self._writer = writer
        self.record = record
        self.marks: str = record.data["marks"]
        self.status: GoalStatus = record.data["status"]
        self._version: str | None = record.data["plan"]
        self.plan = self._load_plan()

    @property
    def now(self) -> datetime:
        return self._writer.now

    def step(self, step_id: object) -> Record:
        name = self._access.check.id(step_id, "step_id")
        record = self._writer.first(STEP, key=self._key(name))
        if record is None:
            raise NotFound(f"This goal has no step {quoted(name)}.")
        return record

    def numbered(self, numbers: Sequence[int]) -> list[Record]:
        """These steps, in no particular order."""
        return self._writer.find(STEP, label=[self._number_label(one) for one in numbers])

    def all_steps(self) -> list[Record]:
        records = self._writer.find(STEP, parent=self.record.id)
        return sorted(records, key=lambda one: one.data["number"])

    def leased(self, limit: int | None = None) -> list[Record]:
        parent = self.record.id
        return self._writer.find(STEP, parent=parent, state=LEASED, order="position", limit=limit)

    def offered(self) -> Record | None:
        """The step that a claim would get: one that was interrupted, else the first ready one."""
        if self.status not in ("pending", "active"):
            return None
        ended = to_micros(self.now)
        interrupted = self._writer.first(
            STEP, parent=self.record.id, state=LEASED, max_position=ended, order="position"
        )
        if interrupted or (number := self.plan.next_ready(self.marks)) is None:
            return interrupted
        return self.numbered([number])[0]

    def change(
        self, step: Record, mark: str, *, lease_end: int | None = None, **data: Any
    ) -> Record:
        """Without `lease_end`, the step leaves the queue of leases."""
        self.marks = rules.marked(self.marks, step.data["number"], mark)
        state = "" if lease_end is None else LEASED
        changed = {**step.data, **data}
        return self._writer.update(step, data=changed, state=state, position=lease_end or 0)

    def add(self, drafts: Sequence[Draft]) -> None:
        known = self.all_steps() if self.marks else []
        plan = extended(self.plan, [one.data["id"] for one in known], drafts)
        statuses = rules.step_statuses(self.plan, self.marks)
        for parent in {one for one in plan.parents[len(known) :] if 0 <= one < len(known)}:
            if statuses[parent] == "completed" or self.marks[parent] == rules.FAILED:
                name = quoted(known[parent].data["id"])
                raise Conflict(f"Step {name} is {statuses[parent]}, so it takes no children.")
            self.change(known[parent], rules.GROUP, token=None)
        numbers = range(len(known), len(plan.parents))
        self.marks += "".join(
            rules.GROUP if one in plan.children else rules.WAITING for one in numbers
        )
        self._writer.insert([self._draft(*pair) for pair in zip(numbers, drafts, strict=True)])
        self._save_plan(plan)

    def save(self, wanted: GoalStatus | None = None) -> None:
        """Store the marks and the status that follows from them."""
        wanted = wanted or ("active" if self.status in FINISHED else self.status)
        self.status = rules.goal_status(self.plan, self.marks, wanted)
        # `updated_at` will not do for the latest change: use in a reply moves it too.
        data = {"marks": self.marks, "status": self.status, "changed": to_micros(self.now)}
        data = {**self.record.data, **data, "plan": self._version}
        found_by = (status_label(self.status), *map(tag_label, self.record.data["tags"]))
        self.record = self._writer.update(self.record, data=data, labels=found_by)

    def _key(self, step_id: str) -> str:
        return f"{self.record.id}/{step_id}"

    def _number_label(self, number: int) -> str:
        return f"goal-step:{self.record.id}/{number}"

    def _draft(self, number: int, step: Draft) -> Record:
        kept = ("id", "parent", "depends_on", "estimated_duration")
        return self._writer.draft(
            STEP,
            text=step.description,
            key=self._key(step.id),
            parent=self.record.id,
            data={"number": number, **{name: getattr(step, name) for name in kept}},
            labels=(labels.derived_from(self.record.id), self._number_label(number)),
        )

    def _load_plan(self) -> Plan:
        if self._version is None:
            return Plan([], [], [])
        plan = self._access.runtime.service(_plans).get(self._version)
        if plan is None:
            if (record := self._writer.first(PLAN, parent=self.record.id)) is None:
                raise damaged("The database", "a goal's plan is missing")
            plan = self._cached(self._version, Plan(**record.data))
        return plan

    def _save_plan(self, plan: Plan) -> None:
        data = {"parents": plan.parents, "needs": plan.needs, "orders": plan.orders}
        if old := self._writer.first(PLAN, parent=self.record.id):
            self._writer.update(old, data=data)
        else:
            tie = (labels.derived_from(self.record.id),)
            self._writer.create(PLAN, parent=self.record.id, data=data, labels=tie)
        self._version = new_id()
        self.plan = self._cached(self._version, plan)

    def _cached(self, version: str, plan: Plan) -> Plan:
        plans = self._access.runtime.service(_plans)
        for oldest in list(plans)[:-_CACHED_PLANS]:
            plans.pop(oldest, None)
        plans[version] = plan
        return plan


@contextmanager
def editing(access: Access, goal_id: str) -> Iterator[StoredGoal]:
    with access.write("user") as writer:
        yield _opened(access, writer, goal_id)


@contextmanager
def reading(access: Access, goal_id: str) -> Iterator[StoredGoal]:
    with access.runtime.backend.read() as tables:
        yield _opened(access, Writer(tables, access.own, None, access.runtime.now()), goal_id)


def _opened(access: Access, writer: Writer, goal_id: str) -> StoredGoal:
    record = writer.first(GOAL, ids=[goal_id]) if access.own in access.readable else None
    if record is None:
        raise not_found(GOAL)
    return StoredGoal(access, writer, record)
