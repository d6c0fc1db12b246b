"""Checking that the records of a restored goal agree with each other."""

from wellkept._core import labels
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._runtime.writer import Writer
from wellkept._stores.goals import rules
from wellkept._stores.goals.payloads import GOAL, GOAL_PLAN, GOAL_STEP, PlanPayload
from wellkept._stores.goals.stored import LEASED
from wellkept.errors import InvalidInput, LimitExceeded


def require_consistent_goal(writer: Writer, goal: Record, settings: Settings) -> None:
    payload = GOAL.read(goal)
    states = payload.states
    if len(states) > settings.max_goal_steps:
        raise LimitExceeded(f"It has more than {settings.max_goal_steps:,} steps (max_goal_steps).")
    steps = writer.find(GOAL_STEP.name, parent=goal.id)
    plans = writer.find(GOAL_PLAN.name, parent=goal.id)
    if sorted(GOAL_STEP.read(step).number for step in steps) != list(range(len(states))):
        raise InvalidInput("Its steps are not all there.")
    if not len(plans) == bool(payload.plan_version) >= bool(states):
        raise InvalidInput("It must have exactly one plan.")
    if len({step.key for step in steps}) != len(steps):
        raise InvalidInput("Two of its steps have one id.")
    if any(labels.derived_from(goal.id) not in part.labels for part in (*plans, *steps)):
        raise InvalidInput("One of its parts is not tied to it.")
    for step in steps:
        _check_step(goal.id, step, states)
    for plan in plans:
        _check_plan(GOAL_PLAN.read(plan), states)


def _check_step(goal_id: str, record: Record, states: str) -> None:
    step = GOAL_STEP.read(record)
    number_labels = [label for label in record.labels if label.startswith("goal-step:")]
    is_labelled = number_labels == [f"goal-step:{goal_id}/{step.number}"]
    if not is_labelled or record.key != f"{goal_id}/{step.id}":
        raise InvalidInput("A step is mislabelled.")
    state = states[step.number]
    can_be_leased = state in (rules.RUNNING, rules.WAITING) and step.lease > 0
    if not (can_be_leased if record.state == LEASED else state != rules.RUNNING):
        raise InvalidInput("A step's lease is wrong.")


def _check_plan(plan: PlanPayload, states: str) -> None:
    highest = max([*plan.parents, *(step for needed in plan.needs for step in needed)], default=-1)
    fits = len(plan.parents) == len(plan.needs) == len(plan.orders) == len(states) > highest
    if not fits or rules.find_cycle(plan.parents, plan.needs):
        raise InvalidInput("Its plan does not fit its steps.")
    groups = {number for number, state in enumerate(states) if state == rules.GROUP}
    if groups != set(plan.parents) - {rules.TOP}:
        raise InvalidInput("Its plan does not fit its marks.")
