"""Exchanges as Anthropic's `messages`."""

import re
from collections.abc import Iterable
from typing import Any

from wellkept._messages import parts
from wellkept._messages.exchanges import Exchange
from wellkept._messages.parts import Json

# The API wants a user to speak first.
OPENING: Json = {"role": "user", "content": "(The conversation begins.)"}

_DATA_URL = re.compile(r"data:([^;,]+);base64,(.*)", flags=re.DOTALL)


def to_anthropic(exchanges: Iterable[Exchange]) -> list[Json]:
    """System prompts are left out: they go in the request's `system` field."""
    messages: list[Json] = []
    used_ids: set[str] = set()
    results_are_last = False
    for exchange in exchanges:
        role = exchange.message["role"]
        if role not in ("user", "assistant"):
            continue
        ids = {call.id: _fresh_id(call.id, used_ids) for call in parts.calls(exchange.message)}
        content = _message_content(exchange.message, ids)
        if _says_nothing(content):
            continue
        if exchange.follows_results and results_are_last:
            messages[-1]["content"] += parts.content_blocks(content)
        else:
            messages.append({"role": role, "content": content})
        if results_are_last := bool(exchange.results):
            answers = [_result(result, ids) for result in exchange.results]
            messages.append({"role": "user", "content": answers})
    if messages and messages[0]["role"] != "user":
        messages.insert(0, dict(OPENING))
    return _with_server_tools_paired(messages)


def _with_server_tools_paired(messages: list[Json]) -> list[Json]:
    """The server's own calls pair up inside the assistant's turns. The latest may still be open."""
    spoken = [
        block
        for message in messages
        if message["role"] == "assistant"
        for block in parts.content_blocks(message["content"])
    ]
    called = {block.get("id") for block in spoken if block["type"] in parts.SERVER_CALLS}
    answered = {block["tool_use_id"] for block in spoken if "tool_use_id" in block}
    if called == answered:
        return messages
    latest = max((n for n, message in enumerate(messages) if parts.starts_turn(message)), default=0)

    def is_paired(block: Json, place: int) -> bool:
        if block["type"] in parts.SERVER_CALLS:
            return place > latest or block.get("id") in answered
        return "tool_use_id" not in block or block["tool_use_id"] in called

    kept = []
    for place, message in enumerate(messages):
        if message["role"] == "assistant" and isinstance(message["content"], list):
            content = [block for block in message["content"] if is_paired(block, place)]
            message = {**message, "content": content}
        if not _says_nothing(message["content"]):
            kept.append(message)
    return kept


def _says_nothing(content: Any) -> bool:
    return all(block["type"] in parts.THINKING_BLOCKS for block in parts.content_blocks(content))


def _fresh_id(call_id: str, used: set[str]) -> str:
    """Anthropic limits an id's characters and refuses a repeat; OpenAI does neither."""
    fresh = base = re.sub(r"[^A-Za-z0-9_-]", "_", call_id) or "call"
    while fresh in used:
        fresh = f"{base}_{len(used)}" if fresh == base else f"{fresh}_"
    used.add(fresh)
    return fresh


def _message_content(message: Json, ids: dict[str, str]) -> Any:
    content = _content(message.get("content") or message.get("refusal"))
    if not ids:
        return content
    converted = [
        {**block, **_use(parts.Call(block["id"], block["name"], block.get("input")), ids)}
        if block["type"] == "tool_use"
        else block
        for block in parts.content_blocks(content)
    ]
    calls = parts.calls({"tool_calls": message.get("tool_calls")})
    return converted + [_use(call, ids) for call in calls]


def _use(call: parts.Call, ids: dict[str, str]) -> Json:
    name = call.valid_name()
    return {"type": "tool_use", "id": ids[call.id], "name": name, "input": call.as_dict()}


def _content(content: Any) -> Any:
    """Text stays text. Blank text, which the API refuses, is dropped."""
    if isinstance(content, str):
        return content if content.strip() else []
    converted = (_block(block) for block in content or ())
    return [block for block in converted if block["type"] != "text" or block["text"].strip()]


def _block(block: Json) -> Json:
    kind = block["type"]
    body = block.get(kind)
    if kind == "refusal":
        return {"type": "text", "text": str(body or "")}
    if kind == "image_url":
        url = str(body.get("url") if isinstance(body, dict) else body)
        return {"type": "image", "source": _inline_source(url) or {"type": "url", "url": url}}
    if kind == "file" and isinstance(body, dict):
        source = _inline_source(str(body.get("file_data")))
        if source and source["media_type"] == "application/pdf":
            return {"type": "document", "source": source}
    if kind in ("file", "input_audio", "video_url", "audio_url"):
        return {"type": "text", "text": f"[{kind} left out]"}
    return block


def _inline_source(url: str) -> Json | None:
    match = _DATA_URL.fullmatch(url)
    return {"type": "base64", "media_type": match[1], "data": match[2]} if match else None


def _result(result: Json, ids: dict[str, str]) -> Json:
    block: Json = {"type": "tool_result"} if result.get("role") == "tool" else dict(result)
    block["tool_use_id"] = ids[parts.answered_id(result)]
    if (content := result.get("content")) is not None:
        block["content"] = content if isinstance(content, str) else _content(content)
    return block
