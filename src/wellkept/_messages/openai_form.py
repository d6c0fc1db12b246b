"""Exchanges as the `messages` of OpenAI's chat completions."""

import json
import re
from collections.abc import Iterable
from typing import Any

from wellkept._messages import parts
from wellkept._messages.exchanges import Exchange
from wellkept._messages.making import tool_call
from wellkept._messages.parts import Json

_PASSED_ON = ("refusal", "audio", *parts.REASONING_KEYS)
_ANTHROPIC_ONLY = frozenset({"document", "search_result", "container_upload"})


def to_openai(exchanges: Iterable[Exchange]) -> list[Json]:
    messages: list[Json] = []
    for exchange in exchanges:
        message = _message(exchange.message)
        if any(message.get(key) for key in ("content", "tool_calls", "refusal", "audio")):
            messages.append(message)
            messages += map(_result, exchange.results)
    return messages


def _message(given: Json) -> Json:
    role = given["role"]
    message = {"role": role, "content": _content(given.get("content"), role)}
    if given.get("name"):
        message["name"] = re.sub(r"[\s<|\\/>]", "_", given["name"])[:64]
    message |= {key: given[key] for key in _PASSED_ON if given.get(key) and role == "assistant"}
    uses = parts.calls({"content": given.get("content")})
    if calls := [*map(_call, uses), *map(_own_call, given.get("tool_calls") or ())]:
        message["tool_calls"] = calls
    return message


def _call(call: parts.Call) -> Json:
    return tool_call(call.id, call.valid_name(), call.as_dict())


def _own_call(call: Json) -> Json:
    if function := call.get("function"):
        found = parts.Call(call["id"], function["name"], function.get("arguments"))
        if found.name != found.valid_name() or not _is_json_object(found.arguments):
            return {**call, **_call(found)}
    return {"type": "function", **call}


def _is_json_object(text: Any) -> bool:
    """Ollama refuses a whole history in which some arguments are anything else."""
    try:
        return isinstance(json.loads(text, parse_constant=int), dict)
    except (TypeError, ValueError, RecursionError):
        return False


def _content(content: Any, role: str) -> Any:
    if not isinstance(content, list):
        return content
    if role == "user":
        return [_user_part(block) for block in content]
    if all(block["type"] in ("text", "refusal") and len(block) == 2 for block in content):
        return content or None
    return parts.text_of(content) or None


def _user_part(block: Json) -> Json:
    kind, source = block["type"], block.get("source")
    if kind == "text":
        return {"type": "text", "text": block["text"]}
    if kind not in _ANTHROPIC_ONLY and kind != "image":
        return block
    if isinstance(source, dict):
        inline = f"data:{source.get('media_type')};base64,{source.get('data')}"
        url = {"base64": inline, "url": source.get("url")}.get(str(source.get("type")))
        if kind == "image" and url:
            return {"type": "image_url", "image_url": {"url": url}}
        if source.get("type") == "base64":
            return {"type": "file", "file": {"filename": "document.pdf", "file_data": inline}}
        if source.get("type") == "text":
            return {"type": "text", "text": str(source.get("data"))}
    return {"type": "text", "text": f"[{kind} left out]"}


def _result(result: Json) -> Json:
    content = result.get("content") or ""
    message = {"role": "tool", "tool_call_id": parts.answered_id(result)}
    if result.get("role") == "tool":
        named = {"name": result["name"]} if result.get("name") else {}
        return {**message, **named, "content": _content(content, "tool") or ""}
    text = "\n".join(
        block["text"] if block["type"] == "text" else f"[{block['type']} left out]"
        for block in parts.content_blocks(content)
    )
    return {**message, "content": f"Error: {text}" if result.get("is_error") else text}
