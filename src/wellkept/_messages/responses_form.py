"""Chat completions' messages as the items of OpenAI's Responses API, and back."""

from collections.abc import Iterable, Iterator
from typing import Any

from wellkept._messages import parts
from wellkept._messages.parts import Json

# Where a message keeps its reasoning items. A forget removes them, as it does all thinking.
REASONING = "reasoning_details"


def to_input(messages: Iterable[Json]) -> Iterator[Json]:
    for message in messages:
        role, content = message["role"], message.get("content")
        if role == "tool":
            answer = {"call_id": message["tool_call_id"], "output": parts.text_of(content)}
            yield {"type": "function_call_output", **answer}
        elif role == "assistant":
            yield from filter(_is_reasoning_item, message.get(REASONING) or ())
            if text := parts.text_of(content) or message.get("refusal"):
                yield {"role": role, "content": text}
            yield from map(_call_item, parts.calls(message))
        elif isinstance(content, list):
            yield {"role": role, "content": [*map(_input_part, content)]}
        else:
            yield {"role": role, "content": content}


def _call_item(call: parts.Call) -> Json:
    named = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
    return {"type": "function_call", **named}


def from_output(items: Iterable[Json]) -> Json:
    """All that one response said, as one assistant's message."""
    said: list[Json] = []
    calls, reasoning = [], []
    for item in items:
        if item["type"] == "message":
            said += item["content"]
        elif item["type"] == "function_call":
            function = {"name": item["name"], "arguments": item["arguments"]}
            calls.append({"id": item["call_id"], "type": "function", "function": function})
        elif _is_reasoning_item(item):
            reasoning.append({key: item[key] for key in item if key != "status"})
    return {
        "role": "assistant",
        "content": "".join(part.get("text", "") for part in said) or None,
        "refusal": "".join(part.get("refusal", "") for part in said),
        "tool_calls": calls,
        REASONING: reasoning,
    }


def without_reasoning_items(message: Json) -> Json:
    """Chat completions cannot take them back."""
    if not any(map(_is_reasoning_item, message.get(REASONING) or ())):
        return message
    return {key: value for key, value in message.items() if key != REASONING}


def flattened(declared: Any) -> Any:
    """A tool, a choice of one or a reply's format, without chat completions' inner object."""
    if not isinstance(declared, dict) or declared.get("type") not in declared:
        return declared
    return {"type": declared["type"], **declared[declared["type"]]}


def _is_reasoning_item(item: object) -> bool:
    """The server stores nothing for us, so an item without its content is of no use."""
    return (
        isinstance(item, dict)
        and item.get("type") == "reasoning"
        and bool(item.get("encrypted_content"))
    )


def _input_part(part: Json) -> Json:
    kind = part["type"]
    if kind == "text":
        return {"type": "input_text", "text": part["text"]}
    if kind == "image_url":
        image = part[kind] if isinstance(part[kind], dict) else {"url": part[kind]}
        detail = image.get("detail", "auto")
        return {"type": "input_image", "image_url": image["url"], "detail": detail}
    return {"type": "input_file", **part[kind]} if kind == "file" else part
