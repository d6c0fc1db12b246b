"""Commands that list and show goals, procedures, patterns and tool memory."""

from collections.abc import Sequence
from typing import Annotated, cast

import typer

from wellkept._cli.commands import Commands
from wellkept._cli.invocation import Invocation, Limit
from wellkept._cli.output import console, safe, say, show_table
from wellkept._core.plain import to_plain
from wellkept._stores.goals.results import GoalInfo, Step
from wellkept._stores.goals.rules import GoalStatus
from wellkept._stores.outcomes import evidence
from wellkept._stores.procedures.workflow import outline
from wellkept._stores.tool_memory.context import ToolContext
from wellkept._stores.wording import as_text, shown
from wellkept.errors import NotFound

commands = Commands()
_goals = commands.group("goals", "Plans and their progress.")
_procedures = commands.group("procedures", "Workflows that were learned from runs.")
_patterns = commands.group("patterns", "Approaches that worked, and warnings.")
_tools = commands.group("tool-memory", "The parameters that work for each tool.")

Query = Annotated[str | None, "Only those about this."]

_SIGNS = {
    "pending": ("[ ]", ""),
    "in-progress": ("[>]", "cyan"),
    "completed": ("[x]", "green"),
    "failed": ("[!]", "red"),
    "blocked": ("[-]", "yellow"),
}
_DEEPEST_DRAWN = 12
_BAR = 20
_NOTE_CHARS = 100


@_goals.add("list")
def list_goals(
    call: Invocation,
    status: Annotated[str | None, "pending, active, paused, completed or failed."] = None,
    query: Query = None,
    tag: Annotated[list[str] | None, "Only with this tag; repeatable."] = None,
    limit: Limit = None,
) -> None:
    """List goals, the latest change first."""
    wanted = cast(GoalStatus | None, status)
    found = call.scope.goals.list(status=wanted, query=query, tags=tag or (), limit=limit)
    rows = [(goal.id, goal.updated_at, goal.status, _progress(goal), goal.title) for goal in found]
    call.report_table(found, ("Id", "Date", "Status", "Progress", "Title"), rows, "goals")


@_goals.add("show")
def show_goal(
    call: Invocation, id: Annotated[str | None, typer.Argument(help="Else the active goal.")] = None
) -> None:
    """Print a goal as a tree, with its progress."""
    goal = call.scope.goals.active() if id is None else call.scope.goals.get(id)
    if goal is None:
        raise NotFound("There is no active goal. See `wellkept goals list`.")
    info, steps = goal.info(), goal.steps()
    call.report({**to_plain(info), "steps": steps}, lambda: _draw_goal(info, steps))


@_procedures.add("list")
def list_procedures(call: Invocation, query: Query = None, limit: Limit = None) -> None:
    """List procedures, or with --query those that would be recalled for a request."""
    store = call.scope.procedures
    if query is None:
        found = store.list(limit=limit)
    else:
        found = store.recall(query, limit=10 if limit is None else limit)
    rows = [
        (p.id, p.score.mean, p.score.count, p.trigger, " → ".join(step.tool for step in p.steps))
        for p in found
    ]
    call.report_table(found, ("Id", "Score", "Uses", "Trigger", "Steps"), rows, "procedures")


@_procedures.add("show")
def show_procedure(call: Invocation, id: str) -> None:
    """Print a procedure's steps."""
    procedure = call.scope.procedures.get(id)
    steps = [f"{place}. {outline([step])}" for place, step in enumerate(procedure.steps, start=1)]
    lines = [procedure.trigger, evidence(procedure.score), *steps]
    call.report(procedure, "\n".join(filter(None, lines)))


@_patterns.add("list")
def list_patterns(
    call: Invocation,
    query: Query = None,
    operation: Annotated[str | None, "Only for this operation."] = None,
    file_type: Annotated[list[str] | None, "Such as csv; repeatable."] = None,
    limit: Limit = None,
) -> None:
    """List patterns, by confidence and recency."""
    store = call.scope.patterns
    found = store.find(query, operation=operation, file_types=file_type or (), limit=limit)
    rows = [(p.id, p.type, p.confidence, p.occurrences, p.operation, p.approach) for p in found]
    columns = ("Id", "Type", "Confidence", "Seen", "Operation", "Approach")
    call.report_table(found, columns, rows, "patterns")


@_patterns.add("show")
def show_pattern(call: Invocation, id: str) -> None:
    """Print all that is known of a pattern."""
    pattern = call.scope.patterns.get(id)
    fields = {
        "Type": pattern.type,
        "Operation": pattern.operation,
        "Approach": pattern.approach,
        "Insight": pattern.insight,
        "Input": pattern.input_signature,
        "File types": ", ".join(pattern.file_types) or None,
        "Confidence": pattern.confidence,
        "Outcomes": evidence(pattern.score),
        **{f"Mean {name}": value for name, value in pattern.metrics.items()},
        "First seen": pattern.first_seen,
        "Last seen": pattern.last_seen,
        "Visibility": pattern.visibility,
    }
    rows = [(name, value) for name, value in fields.items() if value is not None]
    call.report(pattern, lambda: show_table(("Field", "Value"), rows))


@_tools.add("list")
def list_tools(call: Invocation, limit: Limit = None) -> None:
    """List each tool's uses, mean score and best parameters."""
    found = call.scope.tool_memory.list(limit=limit)
    rows = [
        (t.tool, t.uses, t.mean, _short(t.best_parameters), _context(t.best_context)) for t in found
    ]
    columns = ("Tool", "Uses", "Mean", "Best parameters", "Best context")
    call.report_table(found, columns, rows, "tool calls were recorded")


@_tools.add("show")
def show_tool(call: Invocation, tool: str, limit: Limit = None) -> None:
    """List the parameter sets that were tried for a tool."""
    if call.scope.tool_memory.stats(tool) is None:
        raise NotFound("No call of that tool was recorded. See `wellkept tool-memory list`.")
    found = call.scope.tool_memory.entries(tool, limit=limit)
    rows = [(e.score, e.mean, e.uses, _short(e.parameters), _context(e.context)) for e in found]
    columns = ("Score", "Mean", "Uses", "Parameters", "Context")
    call.report_table(found, columns, rows, "parameter sets")


def _progress(goal: GoalInfo) -> str:
    return f"{goal.steps_done}/{goal.steps_total} ({int(goal.progress * 100)}%)"


def _draw_goal(goal: GoalInfo, steps: Sequence[Step]) -> None:
    filled, screen = int(goal.progress * _BAR), console()
    say(goal.title, "bold")
    say(f"{'█' * filled}{'░' * (_BAR - filled)} {_progress(goal)}, {goal.status}")
    last_child = {step.parent: step.id for step in steps}
    guides: list[str] = []
    for step in steps:
        is_last = last_child[step.parent] == step.id
        del guides[step.depth :]
        stem = "".join(guides[:_DEEPEST_DRAWN]) + ("└── " if is_last else "├── ")
        guides.append("    " if is_last else "│   ")
        notes = {
            "depth": step.depth if step.depth > _DEEPEST_DRAWN else None,
            "after": ", ".join(step.depends_on) or None,
            "checkpoint": None if step.status == "completed" else step.checkpoint,
            "error": step.error,
        }
        noted = "".join(f"  ({name}: {_short(v)})" for name, v in notes.items() if v is not None)
        sign, style = _SIGNS[step.status]
        title = step.id if step.id == step.description else f"{step.id}: {step.description}"
        screen.print(safe(f"{stem}{sign} {' '.join(title.split())}{noted}", style), soft_wrap=True)


def _short(value: object) -> str | None:
    return None if value is None else shown(" ".join(as_text(value).split()), _NOTE_CHARS)


def _context(context: ToolContext | None) -> str | None:
    if context is None:
        return None
    parts = [context.task_type, f"{context.query_length} query", f"{context.complexity} complexity"]
    parts += [f"{context.data_volume} data"] if context.data_volume else []
    parts += [f"after {context.previous_tools[-1]}"] if context.previous_tools else []
    return ", ".join(parts)
