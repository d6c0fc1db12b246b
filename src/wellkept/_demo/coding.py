"""Marta's work with coding agents. It is stored and recalled by the code that serves the hooks."""

from typing import Any, NamedTuple

from wellkept import Memory, Scope
from wellkept._demo.stories import MINUTE, Story
from wellkept._hooks.conversation import Seen, nothing_seen
from wellkept._hooks.events import Event, Kind
from wellkept._memory import runtime_of
from wellkept._resident.capture import capture, injection, own_scope
from wellkept._resident.recall import recall

PIPELINE = "shipments-pipeline-3f9a1c07be52"
_SLIDES = "talk-slides-8d20e6b41a7c"
_NO_YAML = "ModuleNotFoundError: No module named 'yaml'"


class _Turn(NamedTuple):
    prompt: str
    steps: list[dict[str, Any]]
    reply: str


def _ran(command: str, output: str, *, failed: bool = False) -> dict[str, Any]:
    return {"tool": "Bash", "arguments": {"command": command}, "text": output, "failed": failed}


def _edited(path: str, old: str, new: str) -> dict[str, Any]:
    arguments = {"file_path": path, "old_string": old, "new_string": new}
    return {"tool": "Edit", "arguments": arguments, "text": "", "failed": False}


_FIRST_FIX = _Turn(
    "The tests won't even start, can you look?",
    [
        _ran("pytest -q", f"ERROR tests/test_config.py\n{_NO_YAML}", failed=True),
        _ran("uv add pyyaml", "Installed 1 package: pyyaml"),
        _ran("pytest -q", "48 passed in 3.1s"),
    ],
    "PyYAML was missing from the dependencies. I added it with uv, and all tests pass.",
)
_RULE = _Turn("Always run the tests with `pytest -x` in this repo.", [], "Noted.")
_LATE_SCANS = _Turn(
    "Scans that arrive a day late are dropped by the loader. Widen the watermark.",
    [
        _edited("loader/watermark.py", "LATENESS = hours(6)", "LATENESS = hours(48)"),
        _ran("pytest -x tests/test_watermark.py", "7 passed in 0.4s"),
    ],
    "The loader now waits 48 hours for late scans.",
)
_SAME_ERROR = _Turn(
    f"On my new laptop I get {_NO_YAML}",
    [_ran("uv sync", "Installed 31 packages"), _ran("pytest -x", "55 passed in 3.4s")],
    "PyYAML is among the dependencies already, so this laptop only needed `uv sync`.",
)
_EXPORT = _Turn(
    "Export the slides as a PDF",
    [_ran("marp slides.md --pdf", "slides.md => slides.pdf")],
    "They are in slides.pdf, on 19 pages.",
)
_CONVERSATIONS = (
    (34, PIPELINE, "claude-code", [_FIRST_FIX, _RULE]),
    (19, PIPELINE, "codex", [_LATE_SCANS]),
    (4, _SLIDES, "claude-code", [_EXPORT]),
    (1, PIPELINE, "claude-code", [_SAME_ERROR]),
)


def conversations(memory: Memory, user: str) -> Story:
    for days_ago, project, client, turns in _CONVERSATIONS:
        scope, seen = own_scope(memory, "default", user, project), nothing_seen()
        common = Event("start", client, f"{client}-{days_ago}", project, at=0)
        for number, turn in enumerate(turns):
            yield days_ago - 5 * number * MINUTE
            seen["needs_opening"] = number == 0
            _play(memory, scope, common, seen, turn)


def _play(memory: Memory, scope: Scope, common: Event, seen: Seen, turn: _Turn) -> None:
    def event(kind: Kind, **fields: Any) -> Event:
        return common._replace(kind=kind, at=runtime_of(memory).now().timestamp(), **fields)

    given, prompt = {}, event("prompt", text=turn.prompt)
    for when, asking in (("start", event("start")), ("prompt", prompt)):
        given[when], keys = recall(scope, asking, seen)
        seen.update({"keys": [*seen["keys"], *keys], "needs_opening": False})
    capture(scope, prompt)
    capture(scope, injection(prompt, given))
    for step in turn.steps:
        capture(scope, event("tool", **step))
    capture(scope, event("reply", text=turn.reply))
