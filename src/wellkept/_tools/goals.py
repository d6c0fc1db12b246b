"""Tools to create, view and update a goal. Each row has the goal's id, so `forget` finds it."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from wellkept._runtime.access import Access
from wellkept._stores.goals.goal import Goal
from wellkept._stores.goals.results import Step, goal_line, step_line
from wellkept._stores.goals.store import Goals
from wellkept._tools.listing import Listing, Row
from wellkept._tools.operation import Argument, InPlace, Limit, Offset, operation
from wellkept.errors import InvalidInput, NotFound

Action = Literal["start", "checkpoint", "complete", "fail", "retry", "add_steps", "pause", "resume"]
GoalId = Annotated[str | None, Argument("Leave it out for the active goal.")]


@dataclass(kw_only=True)
class _Step:
    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}

    id: str | None = None
    description: str
    depends_on: Annotated[list[str] | None, Argument("Ids of steps.")] = None
    parent: Annotated[str | None, Argument("The id of the step that it is part of.")] = None


NewStep = Annotated[_Step, InPlace()]


@operation("write", keeps_secrets=True, only_adds=True)
def create_goal(
    access: Access,
    title: str,
    steps: list[NewStep],
    request: Annotated[str | None, Argument("What the user asked for.")] = None,
) -> Listing:
    """Save the plan for a task of several steps, so that it can be picked up again later."""
    goal = Goals(access).create(title, _without_blanks(steps), request=request)
    return _progress(access, goal, "Created.")


@operation("read")
def view_goal(
    access: Access,
    id: GoalId = None,
    query: Annotated[
        str | None, Argument("To list matching goals instead, paused and finished too.")
    ] = None,
    limit: Limit = 30,
    offset: Offset = 0,
) -> Listing:
    """Show a goal and its steps, with their checkpoints, results and errors."""
    goals, secrets = Goals(access), access.secrets
    if not id and (query or goals.active() is None):
        found = goals.list(query=query or None, limit=limit + 1, offset=offset)
        rows = [Row("Goals", info.id, goal_line(info, secrets)) for info in found]
        return Listing(rows, footer="" if query else "No goal is active.")
    goal = _goal(access, id)
    with access.snapshot():
        rows = [Row("Goal", goal.id, goal_line(goal.info(), secrets))]
        rows += [
            Row("Steps", goal.id, step_line(step, secrets))
            for step in goal.steps(limit=offset + limit)
        ]
    return Listing(rows[offset:])


@operation("write", keeps_secrets=True)
def update_goal(
    access: Access,
    action: Action,
    id: GoalId = None,
    step_id: Annotated[str | None, Argument(coerce_numbers_to_str=True)] = None,
    note: Annotated[str | None, Argument("The step's checkpoint, result or error.")] = None,
    steps: Annotated[list[NewStep] | None, Argument("For add_steps.")] = None,
) -> Listing:
    """Record progress on a goal. start takes the next ready step.
    checkpoint, complete and fail need a step_id. retry offers failed steps again."""
    goal = _goal(access, id)
    if action == "start":
        started = goal.claim()
        return _progress(access, goal, "Started." if started else "No step is ready.", started)
    if action in ("checkpoint", "complete", "fail") and not step_id:
        raise InvalidInput(f"{action} needs a step_id. view_goal shows the steps.")
    if action in ("checkpoint", "fail") and not note:
        raise InvalidInput(f"{action} needs a note that says what happened.")
    if action == "add_steps" and not steps:
        raise InvalidInput("add_steps needs steps.")
    {
        "checkpoint": lambda: goal.checkpoint(str(step_id), note),
        "complete": lambda: goal.complete(str(step_id), note or None),
        "fail": lambda: goal.fail(str(step_id), str(note)),
        "retry": lambda: goal.retry(step_id or None),
        "add_steps": lambda: goal.add_steps(_without_blanks(steps or [])),
        "pause": goal.pause,
        "resume": goal.resume,
    }[action]()
    return _progress(access, goal, "Updated.")


def _goal(access: Access, id: str | None) -> Goal:
    goals = Goals(access)
    goal = goals.get(id.strip("[] ")) if id else goals.active()
    if goal is None:
        raise NotFound("There is no active goal. Find one's id with view_goal, or create one.")
    return goal


def _without_blanks(steps: list[NewStep]) -> list[dict[str, Any]]:
    # Models often send an empty text for an argument that they mean to leave out.
    return [{name: value for name, value in asdict(step).items() if value} for step in steps]


def _progress(access: Access, goal: Goal, footer: str, started: Step | None = None) -> Listing:
    rows = [Row("Goal", goal.id, goal_line(goal.info(), access.secrets))]
    if step := started or goal.next_step():
        rows.append(Row("Started" if started else "Next", goal.id, step_line(step, access.secrets)))
    return Listing(rows, footer)
