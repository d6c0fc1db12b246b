"""Goals and steps as lines for a model."""

import json

from wellkept._stores.goals.results import GoalInfo, Step

_CHARS = 300


def goal_line(goal: GoalInfo) -> str:
    return f"{_cut(goal.title)} ({goal.status}, {goal.steps_done} of {goal.steps_total} steps done)"


def step_line(step: Step) -> str:
    details = {
        "under": step.parent,
        "after": ", ".join(step.depends_on) or None,
        "checkpoint": None if step.status == "completed" else step.checkpoint,
        "result": step.result,
        "error": step.error,
    }
    shown = "".join(
        f"; {name}: {_cut(value)}" for name, value in details.items() if value is not None
    )
    return f"step {step.id} ({step.status}): {_cut(step.description)}{shown}"


def _cut(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _CHARS else f"{text[:_CHARS]}…"
