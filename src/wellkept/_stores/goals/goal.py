"""The handle on one goal. It holds no state, so it is right whoever else changes the goal."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from wellkept._core import checks
from wellkept._core.clock import to_micros
from wellkept._core.records import Record, new_id
from wellkept._runtime.access import Access
from wellkept._stores.goals import rules
from wellkept._stores.goals.drafts import quoted, read_steps
from wellkept._stores.goals.payloads import GOAL, GOAL_STEP
from wellkept._stores.goals.results import GoalInfo, Step, to_info, to_step, to_steps
from wellkept._stores.goals.rules import DONE, FAILED, GROUP, RUNNING, WAITING, GoalStatus
from wellkept._stores.goals.stored import FINISHED, LEASED, StoredGoal, editing, number_of, reading
from wellkept._stores.paging import page
from wellkept.errors import Conflict


class Goal:
    def __init__(self, access: Access, record: Record) -> None:
        self._access = access
        self._record = record  # as it was when the handle was made

    def __repr__(self) -> str:
        return f"Goal(id={self.id!r})"

    @property
    def id(self) -> str:
        return self._record.id

    @property
    def title(self) -> str:
        return self._record.text

    @property
    def status(self) -> GoalStatus:
        """Read from the database each time."""
        return self.info().status

    @property
    def progress(self) -> float:
        """The fraction of leaves that are done, read from the database each time."""
        return self.info().progress

    def info(self) -> GoalInfo:
        """The goal as it stands now."""
        return to_info(self._access.get(GOAL.name, self.id))

    def steps(self, *, limit: int | None = None, offset: int = 0) -> list[Step]:
        """The steps in order, each followed by its descendants."""
        with reading(self._access, self.id) as goal:
            return page(to_steps(goal.all_steps(), goal.plan, goal.states), limit, offset)

    def step(self, step_id: str) -> Step:
        """One step as it stands now."""
        with reading(self._access, self.id) as goal:
            return _described(goal, goal.step(step_id))

    def next_step(self) -> Step | None:
        """The step that `claim` would give, without taking it."""
        with reading(self._access, self.id) as goal:
            step = goal.next_step()
            return to_step(step, goal.plan, "pending") if step else None

    def claim(self, *, lease: timedelta | float | None = None) -> Step | None:
        """Take the next ready step for `lease` seconds. Nobody else gets it in that time."""
        default = self._access.settings.goal_lease
        span = checks.duration(default if lease is None else lease, "lease")
        with editing(self._access, self.id) as goal:
            step = goal.next_step()
            if step is None:
                return None
            token, before = new_id(), GOAL_STEP.read(step)
            step = goal.change(
                step,
                RUNNING,
                lease_end=to_micros(goal.now + span),
                lease=span.total_seconds(),
                token=token,
                attempts=before.attempts + 1,
                started=before.started or to_micros(goal.now),
            )
            goal.save("active")
            return to_step(step, goal.plan, "in-progress", token=token)

    def checkpoint(self, step_id: str, data: Any, token: str | None = None) -> Step:
        """Save how far a step has come, for whoever claims it next. It renews a lease."""
        saved = self._access.check.json(data, "data")
        with editing(self._access, self.id) as goal:
            step = goal.step(step_id, token)
            state = _workable_state(goal, step)
            lease_end = step.position if step.state == LEASED else None
            if state == RUNNING:
                lease_end = to_micros(goal.now + timedelta(seconds=GOAL_STEP.read(step).lease))
            step = goal.change(step, state, lease_end=lease_end, checkpoint=saved)
            goal.save()
            return to_step(step, goal.plan, "in-progress" if state == RUNNING else "pending")

    def complete(self, step_id: str, result: Any = None, token: str | None = None) -> Step:
        """Finish a step. One with children finishes with them, and may then be given a result."""
        saved = self._access.check.json(result, "result")
        with editing(self._access, self.id) as goal:
            step = goal.step(step_id, token)
            number = number_of(step)
            if goal.states[number] == GROUP and all(
                goal.states[descendant] in (GROUP, DONE) for descendant in goal.plan.subtree(number)
            ):
                step = goal.change(step, GROUP, result=saved)
                goal.save()
                return _described(goal, step)
            return to_step(_finish(goal, step, DONE, result=saved), goal.plan, "completed")

    def fail(self, step_id: str, error: str, token: str | None = None) -> Step:
        """Give up on a step. What depends on it is blocked until it is retried."""
        given: object = error
        if isinstance(given, BaseException):
            given = f"{type(given).__name__}: {given}"
        reason = self._access.check.text(given, "error", blank=True)
        with editing(self._access, self.id) as goal:
            step = goal.step(step_id, token)
            return to_step(_finish(goal, step, FAILED, error=reason), goal.plan, "failed")

    def retry(self, step_id: str | None = None) -> GoalInfo:
        """Offer a failed step again, or all in a group or in the goal. Checkpoints are kept."""
        with editing(self._access, self.id) as goal:
            among = goal.plan.sequence
            if step_id is not None:
                among = goal.plan.subtree(number_of(goal.step(step_id)))
            failed = [number for number in among if goal.states[number] == FAILED]
            if not failed:
                raise Conflict("Only a failed step can be retried, and there is none here.")
            for step in goal.numbered(failed):
                goal.change(step, WAITING, error=None, started=None, finished=None)
            return goal.save()

    def add_steps(self, steps: Sequence[Mapping[str, Any] | str]) -> GoalInfo:
        """Add steps as `create` takes them. They may name existing ones as parent or dependency."""
        with editing(self._access, self.id) as goal:
            if goal.status == "completed":
                raise Conflict("The goal is completed, so it takes no more steps. Create another.")
            goal.add(read_steps(self._access, steps, len(goal.states)))
            return goal.save()

    def pause(self) -> GoalInfo:
        """Offer no more steps until `resume`. Those that are under way can still be finished."""
        with editing(self._access, self.id) as goal:
            _require_unfinished(goal, "paused")
            return goal.save("paused")

    def resume(self, *, keep_claims: bool = False) -> GoalInfo:
        """Go on after a pause. On an active goal it means a crash: every claim is ended.

        With `keep_claims` it only ends a pause, so it is safe to repeat while workers run.
        """
        ends_claims = not checks.flag(keep_claims, "keep_claims")
        with editing(self._access, self.id) as goal:
            _require_unfinished(goal, "resumed")
            for step in goal.leased() if ends_claims and goal.status == "active" else ():
                goal.change(step, WAITING, lease_end=0, token=None)
            return goal.save("active")


def info_when_found(goal: Goal) -> GoalInfo:
    """The goal as it stood when the handle was made. This reads nothing from the database."""
    return to_info(goal._record)  # noqa: SLF001


def _workable_state(goal: StoredGoal, step: Record) -> str:
    """The state of a step that can be worked on now."""
    number, name = number_of(step), quoted(GOAL_STEP.read(step).id)
    state = goal.states[number]
    if state == GROUP:
        raise Conflict(f"Step {name} has children and follows them. Work on those.")
    if state == DONE:
        raise Conflict(f"Step {name} is already completed.")
    if state == FAILED:
        raise Conflict(f"Step {name} has failed. Retry it first.")
    if state == WAITING and goal.plan.is_held_back(goal.states, number):
        raise Conflict(f"Step {name} depends on steps that are not completed. Do those first.")
    return state


def _finish(goal: StoredGoal, step: Record, state: str, **changes: Any) -> Record:
    _workable_state(goal, step)
    step = goal.change(step, state, token=None, finished=to_micros(goal.now), **changes)
    goal.save("active" if goal.status == "pending" else None)
    return step


def _described(goal: StoredGoal, step: Record) -> Step:
    number = number_of(step)
    if goal.states[number] == GROUP:
        return to_steps(goal.all_steps(), goal.plan, goal.states)[goal.plan.sequence.index(number)]
    return to_step(step, goal.plan, rules.step_statuses(goal.plan, goal.states)[number])


def _require_unfinished(goal: StoredGoal, done_to_it: str) -> None:
    if goal.status in FINISHED:
        advice = " Retry its failed steps." if goal.status == "failed" else ""
        raise Conflict(f"The goal is {goal.status}, so it cannot be {done_to_it}.{advice}")
