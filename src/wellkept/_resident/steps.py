"""What a tool call did, in the agent's own words: a command, an edit or a change of plan."""

import re
import shlex
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from wellkept._core.records import Record
from wellkept._hooks.tools import EDIT_TOOLS, PATH_ARGUMENTS, PLAN_TOOLS, SHELL_TOOLS

_GOAL = "goal"  # Codex keeps one for a conversation, beside its plan
_NEW_TEXT = ("new_string", "content", "contents", "new_source")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_LOOKS_ONLY = re.compile(
    r"\s*(?:ls|cat|head|tail|grep|rg|find|fd|pwd|wc|tree|which|echo|sort|nl|cd|sed -n"
    r"|git (?:status|diff|log|show|branch|blame|grep|ls-files))(?:\s[^>]*)?"
)
_LOG_FILE = re.compile(r"\.(?:log|out|err)\b|\blogs?/")
_QUOTED_OR_DISCARDED = re.compile(r"""'[^']*'|"[^"]*"|2>&1|2?> ?/dev/null""")


class Step(NamedTuple):
    call: Record
    tool: str
    arguments: dict[str, Any]
    result: Record | None = None
    failed: bool | None = None

    @property
    def command(self) -> str:
        given = self.arguments.get("command", self.arguments.get("cmd"))
        if isinstance(given, list):
            words = [str(word) for word in given]
            given = words[2] if words[1:2] == ["-lc"] and words[2:] else shlex.join(words)
        return given if self.tool in SHELL_TOOLS and isinstance(given, str) else ""

    @property
    def edits(self) -> dict[str, str]:
        """The new text by path. The old is left out, since the agent did not write it."""
        if self.tool not in EDIT_TOOLS and not self.command.startswith("apply_patch"):
            return {}
        if path := _first_text(self.arguments, *PATH_ARGUMENTS):
            edits = _objects(self.arguments.get("edits")) or [self.arguments]
            return {path: "\n".join(_first_text(edit, *_NEW_TEXT) for edit in edits)}
        patch = self.command or _first_text(self.arguments, "command", "input", "raw_arguments")
        _, *parts = _PATCHED_FILE.split(patch)
        return {
            path: "\n".join(line[1:] for line in change.split("\n") if line.startswith("+"))
            for path, change in zip(parts[::2], parts[1::2], strict=True)
        }

    @property
    def is_work(self) -> bool:
        """Whether it changed or ran something, and did not only look round."""
        if self.edits:
            return not self.failed
        commands = re.split(r"&&|\|\|?|;|\n", _QUOTED_OR_DISCARDED.sub("", self.command))
        return not all(_LOOKS_ONLY.fullmatch(command) for command in filter(str.strip, commands))

    @property
    def reads_a_log(self) -> bool:
        return bool(_LOG_FILE.search(self.command))

    def is_among(self, ids: Collection[str]) -> bool:
        return self.call.id in ids or (self.result is not None and self.result.id in ids)


def unfinished_tasks(steps: Iterable[Step]) -> Iterator[tuple[Record, str]]:
    """What is left of the agent's to-do list, each with the call that wrote it."""
    tasks: dict[str, tuple[Record, str]] = {}
    for step in steps:
        if step.tool not in PLAN_TOOLS or step.failed:
            continue
        arguments = step.arguments
        if step.tool == "TaskCreate":
            number = re.search(r"#(\w+)", step.result.text if step.result else "")
            tasks[number[1] if number else step.call.id] = step.call, _title(arguments)
        elif step.tool == "create_goal":
            tasks[_GOAL] = step.call, _title(arguments)
        elif step.tool in ("TaskUpdate", "update_goal"):
            if _is_over(arguments):
                tasks.pop(str(arguments.get("taskId", _GOAL)), None)
        else:
            listed = enumerate(_objects(arguments.get("todos", arguments.get("plan"))))
            tasks = {_GOAL: tasks[_GOAL]} if _GOAL in tasks else {}
            tasks |= {str(n): (step.call, _title(task)) for n, task in listed if not _is_over(task)}
    return (task for task in tasks.values() if task[1])


def _title(task: dict[str, Any]) -> str:
    return _first_text(task, "subject", "content", "step", "objective", "description")


def _is_over(task: dict[str, Any]) -> bool:
    return task.get("status") in ("complete", "completed", "cancelled", "deleted")


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _first_text(fields: dict[str, Any], *names: str) -> str:
    return next((value for name in names if isinstance(value := fields.get(name), str)), "")
