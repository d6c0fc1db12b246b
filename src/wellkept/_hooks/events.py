"""What each client sends to a hook, as one kind of event, and the answer that each expects."""

import json
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from wellkept._hooks import tools
from wellkept._hooks.repository import Repository

Kind = Literal["start", "prompt", "tool", "reply", "compaction", "injection"]

KIND_OF_EVENT: dict[str, Kind] = {
    **dict.fromkeys(("SessionStart", "sessionStart"), "start"),
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt"), "prompt"),
    **dict.fromkeys(("PostToolUse", "AfterTool", "postToolUse"), "tool"),
    **dict.fromkeys(("PostToolUseFailure", "postToolUseFailure"), "tool"),
    **dict.fromkeys(("Stop", "AfterAgent", "afterAgentResponse"), "reply"),
    **dict.fromkeys(("PreCompress", "preCompact"), "compaction"),
}

_PRIVATE = re.compile(r"\[private\]|<private>", re.IGNORECASE)
_BY_A_MACHINE = re.compile(r"\s*<(?:task-notification|system-reminder|subagent_notification)>")
_OUR_CONTEXT = re.compile(r"\A\s*<hook_context>.*?</hook_context>\s*", re.DOTALL)
_SURROGATE_OR_NUL = re.compile("[\0\ud800-\udfff]")
_SENT_CHARS = 64_000  # far more than is stored, so that no secret is cut before it is redacted
_MOST_ITEMS = 50
_DEEPEST = 4


class Event(NamedTuple):
    kind: Kind
    client: str
    session: str
    project: str
    at: float
    id: str = ""  # the client's own, of the turn or the call, if it gives one
    text: str = ""  # a prompt, a reply or a tool's output
    tool: str = ""
    arguments: Any = None
    failed: bool | None = None

    def with_texts(self, change: Callable[[str], str]) -> "Event":
        return self._replace(text=change(self.text), arguments=_changed(self.arguments, change))


class HookInput:
    """A hook's standard input. A field of the wrong type counts as missing."""

    def __init__(self, given: bytes, client: str) -> None:
        fields = json.loads(given.decode("utf-8-sig", "replace"))
        if not isinstance(fields, dict):
            raise ValueError("The input is not a JSON object.")
        self._fields: dict[str, Any] = fields
        self.name = self.text("hook_event_name")
        # Cursor also runs the hooks in Claude Code's settings.
        self.client = "cursor" if "conversation_id" in fields else client
        self.session = _storable(self.text("conversation_id", "session_id"))[:200]
        if self.name not in KIND_OF_EVENT or not self.session.strip():
            raise ValueError("The input names no known event, or no conversation.")
        self.kind = KIND_OF_EVENT[self.name]

    def text(self, *names: str) -> str:
        """The first of these fields that holds a text."""
        values = map(self._fields.get, names)
        return next((value for value in values if value and isinstance(value, str)), "")

    @property
    def directory(self) -> str:
        match self._fields.get("workspace_roots"):
            case [str(first), *_]:
                return first
        return self.text("cwd") or "."

    @property
    def prompt(self) -> str:
        """What the user typed: nothing if a program wrote it."""
        is_typed = self.text("source") in ("", "user", "sdk") and not self.text("agent_id")
        return typed_words(self.text("prompt")) if is_typed else ""

    def event(self, repository: Repository) -> Event | None:
        """Nothing if it is of no use to us."""
        event = Event(self.kind, self.client, self.session, repository.project, time.time())
        turn = self.text("prompt_id", "turn_id", "generation_id", "timestamp")
        match self.kind:
            case "prompt":
                event = event._replace(id=turn, text=self.prompt)
            case "reply":
                reply = self.text("last_assistant_message", "prompt_response", "text")
                event = event._replace(id=turn, text=reply)
            case "tool":
                return self._tool_event(event, repository)
            case "compaction":
                # Gemini CLI sends the automatic one before every request, compacting or not.
                is_certain = self.client != "gemini" or self.text("trigger") == "manual"
                return event if is_certain else None
            case "start":
                return event
        return bounded(event) if event.text.strip() else None

    def _tool_event(self, event: Event, repository: Repository) -> Event | None:
        tool, call = self.text("tool_name"), self.text("tool_use_id", "timestamp")
        if tool not in tools.CAPTURED_TOOLS:
            return None
        response = self._fields.get("tool_response", self._fields.get("tool_output"))
        outcome = tools.read_outcome(response)
        if self.name.endswith("Failure"):
            outcome = tools.Outcome(self.text("error", "error_message"), True)
        elif self.client == "codex" and tool in tools.SHELL_TOOLS:
            code = tools.exit_code_in_transcript(self._fields.get("transcript_path"), call)
            outcome = outcome if code is None else tools.with_exit_code(outcome.output, code)
        elif self.client == "claude-code" or outcome.failed is None:
            outcome = outcome._replace(failed=False)
        event = event._replace(id=call, tool=tool)
        return tool_event(event, self._fields.get("tool_input"), outcome, repository.checkout)

    def answer(self, context: str) -> str:
        """What the hook prints. Codex ignores an answer that has a key it does not know."""
        answer: dict[str, Any] = {}
        if self.client == "cursor":
            answer |= {"continue": True} if self.kind == "prompt" else {}
            answer |= {"additional_context": context} if context else {}
        elif context:
            output = {"hookEventName": self.name, "additionalContext": context}
            answer = {"hookSpecificOutput": output}
        return json.dumps(answer) if answer else ""


def typed_words(prompt: str) -> str:
    """Gemini CLI puts the start's context before a prompt that it was given as an argument."""
    return "" if _BY_A_MACHINE.match(prompt) else _OUR_CONTEXT.sub("", prompt).strip()


def is_private(prompt: str) -> bool:
    return bool(_PRIVATE.search(prompt))


def tool_event(event: Event, arguments: Any, outcome: tools.Outcome, checkout: Path) -> Event:
    """Paths become relative, so that they hold in every worktree."""
    arguments = dict(arguments) if isinstance(arguments, dict) else {"command": arguments}
    for name, value in arguments.items():
        if isinstance(value, str) and name in tools.PATH_ARGUMENTS:
            arguments[name] = value.removeprefix(f"{checkout}/")
        elif isinstance(value, str):
            arguments[name] = value.replace(f" File: {checkout}/", " File: ")  # in a patch
    return bounded(event._replace(arguments=arguments, text=outcome.output, failed=outcome.failed))


def bounded(event: Event) -> Event:
    event = event._replace(id=_storable(event.id[:200]))
    return event.with_texts(lambda text: _storable(cut(text, _SENT_CHARS)))


def cut(text: str, most: int, from_the_middle: str = "") -> str:
    """The start and the end, which is where a failure usually shows."""
    if len(text) <= most:
        return text
    head = most // 3
    return "\n[… cut …]\n".join(filter(None, (text[:head], from_the_middle, text[head - most :])))


def _storable(text: str) -> str:
    return _SURROGATE_OR_NUL.sub("\ufffd", text)


def _changed(value: Any, change: Callable[[str], str], depth: int = _DEEPEST) -> Any:
    """A small copy of a JSON value, with each of its texts changed."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list) and depth:
        return [_changed(item, change, depth - 1) for item in value[:_MOST_ITEMS]]
    if isinstance(value, dict) and depth:
        pairs = [*value.items()][:_MOST_ITEMS]
        return {_storable(key[:100]): _changed(item, change, depth - 1) for key, item in pairs}
    return value if isinstance(value, int | float) and abs(value) < 2**53 else None
