"""Goals, with their plans and steps."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from wellkept._context.sections import experience
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.goals.goal import Goal
from wellkept._stores.goals.payloads import GOAL, GOAL_PLAN, GOAL_STEP
from wellkept._stores.goals.results import GoalInfo
from wellkept._stores.goals.store import Goals
from wellkept._tools import goals as tools

_goals = RouteGroup("Goals", Goals)
_goal = RouteGroup("Goals", lambda access, id: Goals(access).get(id))


def _as_info(method: Callable[..., Goal | None]) -> Callable[..., GoalInfo | None]:
    """A goal is a live handle, so HTTP sends its description."""

    @wraps(method)
    def described(*arguments: Any, **named: Any) -> GoalInfo | None:
        handle = method(*arguments, **named)
        return handle.info() if handle else None

    return described


GOALS = MemoryKind(
    name="goals",
    store=Goals,
    records=[GOAL, GOAL_PLAN, GOAL_STEP],
    sections=[experience.ACTIVE_GOAL],
    tools=[tools.create_goal, tools.view_goal, tools.update_goal],
    routes=[
        _goals("POST /goals", _as_info(Goals.create), returns=GoalInfo),
        _goals("GET /goals", Goals.list),
        _goals("GET /goals/active", _as_info(Goals.active), returns=GoalInfo | None),
        _goal("GET /goals/{id}", Goal.info),
        _goal("POST /goals/{id}/claim", Goal.claim),
        _goal("POST /goals/{id}/pause", Goal.pause),
        _goal("POST /goals/{id}/resume", Goal.resume),
        _goal("POST /goals/{id}/retry", Goal.retry),
        _goal("GET /goals/{id}/next-step", Goal.next_step),
        _goal("GET /goals/{id}/steps", Goal.steps),
        _goal("POST /goals/{id}/steps", Goal.add_steps),
        _goal("GET /goals/{id}/steps/{step_id}", Goal.step),
        _goal("POST /goals/{id}/steps/{step_id}/checkpoint", Goal.checkpoint),
        _goal("POST /goals/{id}/steps/{step_id}/complete", Goal.complete),
        _goal("POST /goals/{id}/steps/{step_id}/fail", Goal.fail),
    ],
    display={
        GOAL: Display(
            "target",
            "orange",
            view="goals?goal={id}",
            also_forgotten="Its steps and checkpoints go too.",
        )
    },
)
