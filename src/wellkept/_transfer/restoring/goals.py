"""A goal lies in several records, which must agree."""

from wellkept._core import labels
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._runtime.writer import Writer
from wellkept._stores.goals import rules
from wellkept._stores.goals.stored import LEASED
from wellkept._transfer.restoring.kinds import require
from wellkept.errors import LimitExceeded

PARTS = PLAN, STEP = "goal_plan", "goal_step"


def require_whole(writer: Writer, goal: Record, settings: Settings) -> None:
    marks = goal.data["marks"]
    if len(marks) > settings.max_goal_steps:
        raise LimitExceeded(f"It has more than {settings.max_goal_steps:,} steps (max_goal_steps).")
    steps = sorted(writer.find(STEP, parent=goal.id), key=lambda one: one.data["number"])
    plans = writer.find(PLAN, parent=goal.id)
    numbers = range(len(marks))
    require([one.data["number"] for one in steps] == list(numbers), "Its steps are not all there.")
    require(len(plans) == bool(goal.data["plan"]) >= bool(marks), "It must have exactly one plan.")
    require(len({one.key for one in steps}) == len(steps), "Two of its steps have one id.")
    for part in (*plans, *steps):
        require(labels.derived_from(goal.id) in part.labels, "One of its parts is not tied to it.")
    for number, (step, mark) in enumerate(zip(steps, marks, strict=True)):
        found_by = [one for one in step.labels if one.startswith("goal-step:")]
        is_findable = found_by == [f"goal-step:{goal.id}/{number}"]
        require(
            is_findable and step.key == f"{goal.id}/{step.data['id']}", "A step is mislabelled."
        )
        is_leased = step.state == LEASED
        can_be = mark in (rules.RUNNING, rules.WAITING) if is_leased else mark != rules.RUNNING
        require(can_be and (not is_leased or "lease" in step.data), "A step's lease is wrong.")
    for plan in plans:
        parents, needs, orders = (plan.data[name] for name in ("parents", "needs", "orders"))
        named = [*parents, *(other for one in needs for other in one)]
        fits = len(parents) == len(needs) == len(orders) == len(marks) > max(named, default=-1)
        require(fits and not rules.find_cycle(parents, needs), "Its plan does not fit its steps.")
        groups = {number for number in numbers if marks[number] == rules.GROUP}
        require(groups == set(parents) - {rules.TOP}, "Its plan does not fit its marks.")
