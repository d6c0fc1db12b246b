"""One goal's records, inside one transaction or snapshot.

The goal's own record has the steps' states, another has the plan, and each step has a record.
A step that was claimed and is not finished has LEASED as `Record.state` and its lease's end as
`Record.position`, so that an index finds the leases that have run out.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Unpack

from wellkept._core import labels
from wellkept._core.clock import to_micros
from wellkept._core.payloads import replace
from wellkept._core.records import Record, new_id
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.damage import damaged
from wellkept._storage.query import Filters
from wellkept._stores.goals import rules
from wellkept._stores.goals.drafts import NewStep, extend_plan, quoted
from wellkept._stores.goals.payloads import GOAL, GOAL_PLAN, GOAL_STEP, PlanPayload
from wellkept._stores.goals.results import GoalInfo, Step, to_info, to_step
from wellkept._stores.goals.rules import GoalStatus, Plan
from wellkept.errors import Conflict, NotFound

LEASED = "leased"
FINISHED = ("completed", "failed")

_CACHED_PLANS = 32


def status_label(status: str) -> str:
    return f"goal-status:{status}"


def tag_label(tag: str) -> str:
    return f"goal-tag:{tag}"


def number_of(step: Record) -> int:
    return GOAL_STEP.read(step).number


def _plans(_: Runtime) -> dict[str, Plan]:
    """Plans by their versions, which are never reused. They hold numbers and no content."""
    return {}


class StoredGoal:
    def __init__(self, access: Access, writer: Writer, record: Record) -> None:
        self._access = access
        self._writer = writer
        self.record = record
        payload = GOAL.read(record)
        self.states, self.status = payload.states, payload.status
        self._version = payload.plan_version
        self.plan = self._load_plan()
        self.now = writer.now

    def step(self, step_id: object, token: object = None) -> Record:
        """With a `token`, the claim that gave it must still hold."""
        name = self._access.check.id(step_id, "step_id")
        record = self._writer.first(GOAL_STEP.name, key=self._key(name))
        if record is None:
            raise NotFound(f"This goal has no step {quoted(name)}.")
        given = self._access.check.optional_id(token, "token")
        if given not in (None, GOAL_STEP.read(record).token):
            raise Conflict("That claim has ended: the step was finished or offered again.")
        return record

    def numbered(self, numbers: Sequence[int]) -> list[Record]:
        """These steps, in no particular order."""
        return self._writer.find(GOAL_STEP.name, label=list(map(self._number_label, numbers)))

    def all_steps(self) -> list[Record]:
        return sorted(self._writer.find(GOAL_STEP.name, parent=self.record.id), key=number_of)

    def leased(self, **filters: Unpack[Filters]) -> list[Record]:
        """The steps that were claimed and are unfinished, the first to run out first."""
        filters |= {"parent": self.record.id, "state": LEASED, "order": "position"}
        return self._writer.find(GOAL_STEP.name, **filters)

    def next_step(self) -> Record | None:
        """The step that a claim would get: one that was interrupted, else the first ready one."""
        if self.status not in ("pending", "active"):
            return None
        if interrupted := self.leased(max_position=to_micros(self.now), limit=1):
            return interrupted[0]
        number = self.plan.next_ready(self.states)
        return None if number is None else self.numbered([number])[0]

    def change(
        self, step: Record, state: str, *, lease_end: int | None = None, **changes: Any
    ) -> Record:
        """Without `lease_end`, the step leaves the queue of leases."""
        number = number_of(step)
        self.states = self.states[:number] + state + self.states[number + 1 :]
        payload = replace(GOAL_STEP.read(step), **changes)
        leased = "" if lease_end is None else LEASED
        return self._writer.update(step, payload=payload, state=leased, position=lease_end or 0)

    def add(self, drafts: Sequence[NewStep]) -> None:
        known = self.all_steps() if self.states else []
        plan = extend_plan(self.plan, [GOAL_STEP.read(step).id for step in known], drafts)
        statuses = rules.step_statuses(self.plan, self.states)
        for parent in {number for number in plan.parents[len(known) :] if 0 <= number < len(known)}:
            if statuses[parent] == "completed" or self.states[parent] == rules.FAILED:
                name = quoted(GOAL_STEP.read(known[parent]).id)
                raise Conflict(f"Step {name} is {statuses[parent]}, so it takes no children.")
            self.change(known[parent], rules.GROUP, token=None)
        numbers = range(len(known), len(plan.parents))
        self.states += "".join(
            rules.GROUP if number in plan.children else rules.WAITING for number in numbers
        )
        self._writer.insert([self._draft(step) for step in drafts])
        self._save_plan(plan)

    def save(self, wanted: GoalStatus | None = None) -> GoalInfo:
        """Store the states and the status that follows from them."""
        before = GOAL.read(self.record)
        unfinished: GoalStatus = "paused" if before.failed_in_pause else "active"
        wanted = wanted or (unfinished if self.status in FINISHED else self.status)
        self.status = rules.goal_status(self.plan, self.states, wanted)
        payload = replace(
            before,
            states=self.states,
            status=self.status,
            failed_in_pause=self.status == "failed" and wanted == "paused",
            changed=to_micros(self.now),
            plan_version=self._version,
        )
        found_by = (status_label(self.status), *map(tag_label, payload.tags))
        self.record = self._writer.update(self.record, payload=payload, labels=found_by)
        return to_info(self.record)

    def _key(self, step_id: str) -> str:
        return f"{self.record.id}/{step_id}"

    def _number_label(self, number: int) -> str:
        return f"goal-step:{self.record.id}/{number}"

    def _draft(self, step: NewStep) -> Record:
        return self._writer.draft(
            GOAL_STEP.name,
            text=step.description,
            key=self._key(step.payload.id),
            parent=self.record.id,
            payload=step.payload,
            labels=(labels.derived_from(self.record.id), self._number_label(step.payload.number)),
        )

    def _load_plan(self) -> Plan:
        if self._version is None:
            return Plan([], [], [])
        plan = self._access.runtime.service(_plans).get(self._version)
        if plan is None:
            if (record := self._writer.first(GOAL_PLAN.name, parent=self.record.id)) is None:
                raise damaged("The database", "a goal's plan is missing")
            stored = GOAL_PLAN.read(record)
            plan = self._cached(self._version, Plan(stored.parents, stored.needs, stored.orders))
        return plan

    def _save_plan(self, plan: Plan) -> None:
        payload = PlanPayload(parents=plan.parents, needs=plan.needs, orders=plan.orders)
        old = self._writer.first(GOAL_PLAN.name, parent=self.record.id)
        tie = old.labels if old else (labels.derived_from(self.record.id),)
        self._writer.save(GOAL_PLAN.name, old, parent=self.record.id, payload=payload, labels=tie)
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
    with access.write("user") as writer:  # which locks both of the user's audiences
        yield _opened(access, writer, goal_id)


@contextmanager
def reading(access: Access, goal_id: str) -> Iterator[StoredGoal]:
    with access.runtime.backend.read() as tables:
        yield _opened(access, Writer(tables, access.own, None, access.runtime.now()), goal_id)


def current_steps(access: Access, goal_id: str, limit: int) -> list[Step]:
    """Up to `limit` steps that are being worked on, then the one that a claim would get."""
    with reading(access, goal_id) as goal:
        ready = goal.next_step()
        claimed = (step for step in goal.leased(limit=limit) if GOAL_STEP.read(step).token)
        steps = [to_step(step, goal.plan, "in-progress") for step in claimed if step != ready]
        return [*steps, to_step(ready, goal.plan, "pending")] if ready else steps


def _opened(access: Access, writer: Writer, goal_id: str) -> StoredGoal:
    for audience in access.audiences("user"):
        if record := writer.on(audience).first(GOAL.name, ids=[goal_id]):
            return StoredGoal(access, writer.on(audience), record)
    raise not_found(GOAL.name)
