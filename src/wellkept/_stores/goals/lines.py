"""Goals and steps as lines for a model."""

from wellkept._stores.goals.results import GoalInfo, Step
from wellkept._stores.wording import shown

_CHARS = 300


def goal_line(goal: GoalInfo) -> str:
    title = shown(goal.title, _CHARS)
    return f"{title} ({goal.status}, {goal.steps_done} of {goal.steps_total} steps done)"


def step_line(step: Step) -> str:
    details = {
        "under": step.parent,
        "after": ", ".join(step.depends_on) or None,
        "checkpoint": None if step.status == "completed" else step.checkpoint,
        "result": step.result,
        "error": step.error,
    }
    given = (
        f"; {name}: {shown(value, _CHARS)}" for name, value in details.items() if value is not None
    )
    return f"step {step.id} ({step.status}): {shown(step.description, _CHARS)}{''.join(given)}"
