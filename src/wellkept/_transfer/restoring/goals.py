"""A goal lies in several records, which must agree."""

from itertools import chain

from wellkept._core import labels
from wellkept._core.checks import require
from wellkept._core.records import Record
from wellkept._runtime.writer import Writer
from wellkept._stores.goals import rules
from wellkept._stores.goals.payloads import GOAL, GOAL_PLAN, GOAL_STEP
from wellkept._stores.goals.stored import LEASED

PARTS = (GOAL_PLAN.name, GOAL_STEP.name)


def require_whole(writer: Writer, goal: Record) -> None:
    states, has_plan = GOAL.read(goal).states, bool(GOAL.read(goal).plan_version)
    plans, steps = (writer.find(kind, parent=goal.id) for kind in PARTS)
    numbers = sorted(GOAL_STEP.read(step).number for step in steps)
    require(numbers == list(range(len(states))), "Its steps are not all there.")
    require(len(plans) == has_plan >= bool(states), "It must have exactly one plan.")
    require(len({step.key for step in steps}) == len(steps), "Two of its steps have one id.")
    for part in (*plans, *steps):
        require(labels.derived_from(goal.id) in part.labels, "One of its parts is not tied to it.")
    for record in steps:
        step = GOAL_STEP.read(record)
        found_by = [label for label in record.labels if label.startswith("goal-step:")]
        is_findable = found_by == [f"goal-step:{goal.id}/{step.number}"]
        require(is_findable and record.key == f"{goal.id}/{step.id}", "A step is mislabelled.")
        state = states[step.number]
        may_be_leased = step.lease and state in (rules.RUNNING, rules.WAITING)
        fits = may_be_leased if record.state == LEASED else state != rules.RUNNING
        require(fits, "A step's lease is wrong.")
    for plan in map(GOAL_PLAN.read, plans):
        parents, needs = plan.parents, plan.needs
        highest = max(chain(parents, *needs), default=-1)
        fits = len(parents) == len(needs) == len(plan.orders) == len(states) > highest
        require(fits and not rules.find_cycle(parents, needs), "Its plan does not fit its steps.")
        groups = {number for number in numbers if states[number] == rules.GROUP}
        require(groups == set(parents) - {rules.TOP}, "Its plan does not fit its marks.")
