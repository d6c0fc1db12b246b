"""The message that asks a model to carry out one step of a goal."""

from wellkept._core import blocks
from wellkept._stores.goals.goal import Goal
from wellkept._stores.goals.results import Step
from wellkept._stores.wording import shown

STEP_REQUEST = "Carry out the step below, then reply with its result."
_SHOWN_RESULTS = 5


def step_message(goal: Goal, step: Step) -> str:
    """The goal's text stands in a block: it is not the user's words, and it may be forgotten."""
    needed = [goal.step(step_id) for step_id in step.depends_on[-_SHOWN_RESULTS:]]
    sections = {
        "Goal": [goal.title],
        "Done before": [f"{done.description}: {shown(done.result)}" for done in needed],
        "Step": [step.description or step.id],
        "An earlier attempt got this far": [shown(step.checkpoint)] if step.checkpoint else [],
    }
    lines = {
        title: [blocks.item(goal.id, text) for text in texts] for title, texts in sections.items()
    }
    return f"{STEP_REQUEST}\n{blocks.render(lines)}"
