"""What a tool call and a turn have come to, and a call's result as a model reads it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from wellkept._core.frozen import freeze
from wellkept._core.plain import to_plain
from wellkept._core.secrets import redact
from wellkept._messages import parts
from wellkept._messages.making import tool_message
from wellkept._messages.parts import Json
from wellkept._models.contract import Stop, Usage

TurnStop = Stop | Literal["max_steps", "timeout", "tool_failures"]

_LONGEST_ERROR = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolRun:
    id: str  # of the call
    name: str
    arguments: Mapping[str, Any]  # with any that tool memory filled in
    content: str  # what the model is told
    is_error: bool = False
    duration_ms: float = 0.0
    retries: int = 0
    error: Exception | None = field(default=None, compare=False)  # that the function raised


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    text: str  # of the model's last message
    stop: TurnStop
    steps: int  # the model's responses in this turn
    tool_runs: tuple[ToolRun, ...]
    usage: Usage
    cleared_tokens: int  # that context clearing saved, over all the steps

    def __str__(self) -> str:
        return self.text

    @property
    def finished(self) -> bool:
        """False while the model waits for another request."""
        return self.stop not in ("tool_calls", "paused")


NO_REPLY = Reply(text="", stop="paused", steps=0, tool_runs=(), usage=Usage(), cleared_tokens=0)


def run_of(call: parts.Call, content: str, **details: Any) -> ToolRun:
    given = freeze(call.as_dict())
    return ToolRun(id=call.id, name=call.name, arguments=given, content=content, **details)


def not_run(call: parts.Call, reason: str) -> ToolRun:
    return run_of(call, reason, is_error=True)


def result_messages(request: Json, runs: Iterable[ToolRun]) -> list[Json]:
    """The results, in the form of the message that asked for them."""
    if request.get("tool_calls"):
        return [tool_message(run.id, run.content, is_error=run.is_error) for run in runs]
    blocks = [
        {"type": "tool_result", "tool_use_id": run.id, "content": run.content}
        | ({"is_error": True} if run.is_error else {})
        for run in runs
    ]
    return [{"role": "user", "content": blocks}] if blocks else []


def as_text(outcome: object) -> str:
    if isinstance(outcome, Exception):
        # Errors like to quote connection strings, and this one is both sent and stored.
        return redact(f"{type(outcome).__name__}: {outcome}"[: 8 * _LONGEST_ERROR])[:_LONGEST_ERROR]
    if outcome is None or isinstance(outcome, str):
        return "Done." if outcome is None else outcome
    try:
        return json.dumps(to_plain(outcome), ensure_ascii=False, default=_dumped)
    except (TypeError, ValueError, RecursionError):
        return str(outcome)


def _dumped(value: object) -> object:
    dump = getattr(value, "model_dump", None)
    return dump(mode="json") if callable(dump) else str(value)
