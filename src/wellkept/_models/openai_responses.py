"""A request in chat completions' form, sent through OpenAI's Responses API."""

from collections.abc import Mapping
from typing import Any

from wellkept._core.frozen import freeze
from wellkept._messages.parts import Json
from wellkept._messages.responses_form import flattened, from_output, to_input
from wellkept._models.contract import ModelReply, Stop, Usage

_INCOMPLETE: dict[object, Stop] = {"max_output_tokens": "truncated", "content_filter": "refused"}
# The arguments that are fields of another one here.
_NESTED = {
    "reasoning_effort": ("reasoning", "effort"),
    "verbosity": ("text", "verbosity"),
    "response_format": ("text", "format"),
}
_RENAMED = {
    "max_tokens": "max_output_tokens",
    "max_completion_tokens": "max_output_tokens",
    "messages": "input",
}


def responses_arguments(chat_arguments: Mapping[str, Any]) -> Json:
    """The arguments of `chat.completions.create` as those of `responses.create`."""
    arguments = {_RENAMED.get(name, name): value for name, value in chat_arguments.items()}
    for name, (outer, inner) in _NESTED.items():
        if name in arguments:
            arguments[outer] = {**arguments.get(outer, {}), inner: flattened(arguments.pop(name))}
    arguments["input"] = list(to_input(arguments["input"]))
    if "tool_choice" in arguments:
        arguments["tool_choice"] = flattened(arguments["tool_choice"])
    if "tools" in arguments:
        arguments["tools"] = [*map(_tool, arguments["tools"])]
    # As on chat completions, the server keeps nothing, so the reasoning travels with the history.
    arguments["include"] = [*arguments.get("include", ()), "reasoning.encrypted_content"]
    return {"store": False, **arguments}


def _tool(declared: Json) -> Json:
    """Here a function is strict by default, which would make its optional arguments required."""
    tool: Json = flattened(declared)
    return {"strict": False, **tool} if tool["type"] == "function" else tool


def responses_reply(response: Json) -> ModelReply:
    given = from_output(response.get("output") or ())
    message = {key: value for key, value in given.items() if value or key == "content"}
    stop: Stop = "tool_calls" if given["tool_calls"] else "done"
    if response.get("status", "completed") != "completed":
        stop = _INCOMPLETE.get((response.get("incomplete_details") or {}).get("reason"), "other")
    counts = response.get("usage") or {}
    cached = counts.get("input_tokens_details") or {}
    usage = Usage(
        input_tokens=counts.get("input_tokens") or 0,
        output_tokens=counts.get("output_tokens") or 0,
        cache_read_tokens=cached.get("cached_tokens") or 0,
        cache_write_tokens=cached.get("cache_write_tokens") or 0,
    )
    stop = "refused" if given["refusal"] else stop
    return ModelReply(message=freeze(message), stop=stop, usage=usage)
