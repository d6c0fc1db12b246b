"""Making the messages of a tool's call and its result, in the form of chat completions."""

import json
from collections.abc import Sequence
from typing import Any

from wellkept._messages.parts import Json


def assistant_message(text: str = "", calls: Sequence[tuple[str, str, Any]] = ()) -> Json:
    """A call is its id, its tool's name and its arguments."""
    message: Json = {"role": "assistant", "content": text or None}
    if calls:
        message["tool_calls"] = [tool_call(*call) for call in calls]
    return message


def tool_call(call_id: str, name: str, arguments: Any) -> Json:
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False, default=str)
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def tool_message(call_id: str, text: str, *, is_error: bool = False) -> Json:
    return {"role": "tool", "tool_call_id": call_id, "content": marked(text, is_error=is_error)}


def marked(result: str, *, is_error: bool) -> str:
    """For a form that has no flag for an error."""
    return f"Error: {result}" if is_error and not result.startswith("Error") else result
