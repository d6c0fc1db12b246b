"""The clients' tools: which of them are captured, and how each reports its outcome."""

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

SHELL_TOOLS = (
    *("Bash", "PowerShell", "Shell", "run_shell_command"),
    *("exec_command", "shell", "shell_command", "local_shell"),
)
EDIT_TOOLS = (
    *("Edit", "MultiEdit", "Write", "NotebookEdit", "StrReplace", "Delete"),
    *("apply_patch", "replace", "write_file"),
)
PLAN_TOOLS = (
    *("TodoWrite", "TaskCreate", "TaskUpdate", "write_todos"),
    *("update_plan", "create_goal", "update_goal"),
)
CAPTURED_TOOLS = (*SHELL_TOOLS, *EDIT_TOOLS, *PLAN_TOOLS)
PATH_ARGUMENTS = ("file_path", "notebook_path", "path")

_OUTPUT_FIELDS = ("stdout", "stderr", "output", "llmContent", "text", "message", "error")
# Claude Code and Codex put it before the output, and Gemini CLI after it.
_EXIT_CODE = re.compile(
    r"\A(?:(?:Chunk ID|Wall time): .*\n){0,2}(?:Exit code:?|Process exited with code) (-?\d{1,9})$"
    r"|^Exit Code: (-?\d{1,9})$(?=(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*\Z)",
    re.MULTILINE,
)
_WRAPPING = re.compile(
    r"\A<untrusted_context>\n|\n</untrusted_context>\Z|\nProcess Group PGID: \d+(?=\n<|\Z)"
)
_RECORDED_CODE = re.compile(rb'"exit_code": ?(-?\d+)')
_TRANSCRIPT_TAIL = 4 * 2**20
_TRANSCRIPT_WAITS = (0, 0.02, 0.05)


class Outcome(NamedTuple):
    output: str
    failed: bool | None  # None if the client does not say


def read_outcome(response: Any) -> Outcome:
    """Of a tool's result, which is a text, a list of parts or an object, perhaps as JSON text."""
    if isinstance(response, str) and response.startswith("{"):
        with suppress(ValueError):
            if {*_OUTPUT_FIELDS, "exitCode"} & (parsed := json.loads(response)).keys():
                response = parsed
    output = _WRAPPING.sub("", _text_of(response).strip())
    fields = response if isinstance(response, dict) else {}
    if isinstance(metadata := fields.get("metadata"), dict):
        fields = metadata | fields
    if isinstance(code := fields.get("exit_code", fields.get("exitCode")), int):
        return with_exit_code(output, code)
    if fields.get("error") or fields.get("interrupted") or fields.get("success") is False:
        return Outcome(output, True)
    if stated := _EXIT_CODE.search(output):
        return Outcome(output, int(stated[1] or stated[2]) != 0)
    return Outcome(output, None)


def with_exit_code(output: str, code: int) -> Outcome:
    return Outcome(f"Exit code {code}\n{output}" if code else output, code != 0)


def _text_of(value: Any) -> str:
    if isinstance(value, dict):
        if isinstance(task := value.get("task"), dict):  # worded as in Claude Code's transcripts
            return f"Task #{task.get('id')} created"
        value = [value.get(name) for name in _OUTPUT_FIELDS]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text_of, value)))
    return value if isinstance(value, str) else ""


def exit_code_in_transcript(path: object, call_id: str) -> int | None:
    """Codex gives its hooks a command's output alone, and writes the exit code at the same time."""
    if not call_id or not isinstance(path, str) or not Path(path).is_file():
        return None
    for wait in _TRANSCRIPT_WAITS:
        time.sleep(wait)
        with suppress(OSError), Path(path).open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL))
            for line in reversed(file.read().splitlines()):
                # Quotes inside the command's own output are escaped, so it cannot match.
                if call_id.encode() in line and (code := _RECORDED_CODE.search(line)):
                    return int(code[1])
    return None
