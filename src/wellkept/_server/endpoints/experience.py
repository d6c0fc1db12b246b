"""Tool memory, patterns, procedures and goals."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from wellkept._server.endpoint import Group
from wellkept._stores.goals import Goals
from wellkept._stores.goals.goal import Goal
from wellkept._stores.goals.results import GoalInfo
from wellkept._stores.patterns import Patterns
from wellkept._stores.procedures import Procedures
from wellkept._stores.tool_memory import ToolMemory

tool_memory = Group("Tool memory", lambda caller: caller.scope.tool_memory)
patterns = Group("Patterns", lambda caller: caller.scope.patterns)
procedures = Group("Procedures", lambda caller: caller.scope.procedures)
goals = Group("Goals", lambda caller: caller.scope.goals)
goal = Group("Goals", lambda caller, id: caller.scope.goals.get(id))


def _as_info(method: Callable[..., Goal | None]) -> Callable[..., GoalInfo | None]:
    """A goal is a live handle, so HTTP sends its description."""

    @wraps(method)
    def described(*arguments: Any, **named: Any) -> GoalInfo | None:
        handle = method(*arguments, **named)
        return handle.info() if handle else None

    return described


ENDPOINTS = (
    tool_memory("GET /tool-memory", ToolMemory.list),
    tool_memory("GET /tool-memory/{tool}", ToolMemory.stats),
    tool_memory("DELETE /tool-memory/{tool}", ToolMemory.clear),
    tool_memory("POST /tool-memory/{tool}/uses", ToolMemory.record),
    tool_memory("GET /tool-memory/{tool}/uses", ToolMemory.history),
    tool_memory("GET /tool-memory/{tool}/entries", ToolMemory.entries),
    tool_memory("POST /tool-memory/{tool}/best", ToolMemory.best, reads=True),
    tool_memory("POST /tool-memory/{tool}/choose", ToolMemory.choose, reads=True),
    patterns("POST /patterns", Patterns.record),
    patterns("GET /patterns", Patterns.list),
    patterns("POST /search/patterns", Patterns.find, reads=True),
    patterns("POST /patterns/render", Patterns.render, reads=True),
    patterns("GET /patterns/{id}", Patterns.get),
    patterns("POST /patterns/{id}/apply", Patterns.apply),
    patterns("POST /patterns/{id}/share", Patterns.share),
    procedures("POST /procedures", Procedures.record),
    procedures("GET /procedures", Procedures.list),
    procedures("POST /search/procedures", Procedures.recall, reads=True),
    procedures("GET /procedures/{id}", Procedures.get),
    procedures("POST /procedures/{id}/outcomes", Procedures.record_outcome),
    goals("POST /goals", _as_info(Goals.create), returns=GoalInfo),
    goals("GET /goals", Goals.list),
    goals("GET /goals/active", _as_info(Goals.active), returns=GoalInfo | None),
    goal("GET /goals/{id}", Goal.info),
    goal("POST /goals/{id}/claim", Goal.claim),
    goal("POST /goals/{id}/pause", Goal.pause),
    goal("POST /goals/{id}/resume", Goal.resume),
    goal("POST /goals/{id}/retry", Goal.retry),
    goal("GET /goals/{id}/next-step", Goal.next_step),
    goal("GET /goals/{id}/steps", Goal.steps),
    goal("POST /goals/{id}/steps", Goal.add_steps),
    goal("GET /goals/{id}/steps/{step_id}", Goal.step),
    goal("POST /goals/{id}/steps/{step_id}/checkpoint", Goal.checkpoint),
    goal("POST /goals/{id}/steps/{step_id}/complete", Goal.complete),
    goal("POST /goals/{id}/steps/{step_id}/fail", Goal.fail),
)
