"""Items of OpenAI's Responses API as stored messages.

The message holds what search and `history()` can use, and the item itself under a key of its own.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from wellkept._messages import parts
from wellkept._messages.making import assistant_message, tool_message
from wellkept._messages.parts import Json
from wellkept._messages.recall_call import is_recall
from wellkept._messages.responses_form import REASONING
from wellkept.errors import InvalidInput

_ITEM = "responses_item"
_SPEAKERS = ("user", "assistant", "system", "developer")
_CALLS = ("function_call", "custom_tool_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output")


def to_message(item: object) -> Json:
    if not isinstance(item, Mapping):
        raise InvalidInput(f"Each item must be a dict, not {type(item).__name__}.")
    if item.get("type") == "reasoning":
        return {**assistant_message(), _ITEM: None, REASONING: [item]}
    return {**(to_chat(item) or assistant_message()), _ITEM: item}


def to_chat(item: Mapping[str, Any]) -> Json | None:
    """Its words or its tool traffic, if it has any."""
    kind, call_id, name = item.get("type", "message"), item.get("call_id"), item.get("name")
    if kind == "message" and item.get("role") in _SPEAKERS:
        return {"role": item["role"], "content": _words(item.get("content"))}
    if not isinstance(call_id, str):
        return None
    if kind in _CALLS and isinstance(name, str):
        arguments = item.get("arguments", item.get("input", ""))
        return assistant_message(calls=[(call_id, name, arguments)])
    return tool_message(call_id, _words(item.get("output"))) if kind in _OUTPUTS else None


def to_item(message: Json) -> Json | None:
    """Of a message that was stored some other way, only its words make an item."""
    if _ITEM in message:
        item: Json | None = message.get(REASONING, [message[_ITEM]])[0]
        return item
    text = parts.text_of(message.get("content"))
    is_said = text and message["role"] in _SPEAKERS
    return {"role": message["role"], "content": text} if is_said else None


def to_items(messages: Iterable[Json]) -> Iterator[Json]:
    lost_reasoning = False
    for message in messages:
        item = to_item(message)
        if item is None:
            lost_reasoning |= _ITEM in message
            continue
        lost_reasoning &= message["role"] == "assistant"
        yield without_id(item) if lost_reasoning else item


def without_id(item: Json) -> Json:
    """The API refuses an item that it knows by id, if the reasoning before it is missing."""
    needs_none = item.get("type") in ("message", *_CALLS)
    return {key: item[key] for key in item if key != "id"} if needs_none else item


def mend_start(window: list[Json]) -> None:
    """In place, make a history's last items valid without those before them.

    The SDK does so itself, but not through a wrapping session or with an input callback.
    """
    others = (item for item in window if not str(item.get("type")).endswith("_output"))
    called = {None, *(item.get("call_id") for item in others)}
    window[:] = [item for item in window if item.get("call_id") in called]
    for item in window:
        if item.get("type") == "reasoning" or item.get("role") == "user":
            return
        if item.get("type") in ("message", *_CALLS):  # its reasoning may lie before the window
            item.pop("id", None)


def with_recall_as_text(items: list[Any]) -> list[Any]:
    """Each call that carries recalled memory, with its result, becomes a user's message."""
    ours = {call.id for item in items for call in parts.calls(to_message(item)) if is_recall(call)}
    return [
        {"role": "user", "content": item["output"]} if item.get("call_id") in ours else item
        for item in items
        if item.get("call_id") not in ours or "output" in item
    ]


def _words(content: Any) -> str:
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    blocks = (block for block in content if isinstance(block, Mapping))
    texts = (block.get("text") or block.get("refusal") for block in blocks)
    return "\n".join(text for text in texts if isinstance(text, str))
