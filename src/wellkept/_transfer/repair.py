"""Making text storable: the library refuses lone surrogates, and texts over its size limit."""

import json
from typing import Any

from wellkept._core.plain import map_texts
from wellkept._messages.parts import MEDIA_BLOCKS, SURROGATE, Json
from wellkept._transfer.report import Tally

SPLIT = "texts over the size limit split into parts"


def without_surrogates(value: Any, tally: Tally | None = None) -> Any:
    """A JSON value with U+FFFD for each half of a character, as cutting an emoji leaves."""

    def repaired(text: str) -> str:
        text, count = (text, 0) if text.isascii() else SURROGATE.subn("\ufffd", text)
        if count and tally:
            tally.repaired["broken characters replaced"] += count
        return text

    return map_texts(value, repaired)


def split(text: str, most_bytes: int) -> list[str]:
    """Parts that join to the text again, cut after a line or a word where there is one."""
    parts: list[str] = []
    start = 0
    while True:
        part = text[start : start + most_bytes].encode()[:most_bytes].decode(errors="ignore")
        if start + len(part) >= len(text):
            return [*parts, part]
        half = len(part) // 2
        cut = part.rfind("\n", half) + 1 or part.rfind(" ", half) + 1 or len(part) or 1
        parts.append(text[start : start + cut])
        start += cut


def storable_messages(message: Json, most_bytes: int, tally: Tally) -> list[Json]:
    """One message, or several in place of one that is too long."""
    message = without_surrogates(message, tally)
    if isinstance(calls := message.get("tool_calls"), list):
        message["tool_calls"] = [_storable_call(call, most_bytes, tally) for call in calls]
    content = message["content"]
    if isinstance(content, list):
        blocks = [part for block in content for part in _storable_blocks(block, most_bytes, tally)]
        return [{**message, "content": blocks}]
    if not isinstance(content, str) or len(parts := split(content, most_bytes)) == 1:
        return [message]
    tally.repaired[SPLIT] += 1
    if message["role"] == "tool" or message.get("tool_calls"):  # a call has exactly one result
        return [{**message, "content": [{"type": "text", "text": part} for part in parts]}]
    first = message["external_id"]
    return [
        {**message, "content": part, "external_id": f"{first}#{n}" if n > 1 else first}
        for n, part in enumerate(parts, start=1)
    ]


def _storable_call(call: Any, most_bytes: int, tally: Tally) -> Any:
    function = call.get("function") if isinstance(call, dict) else None
    arguments = function.get("arguments") if isinstance(function, dict) else None
    if not function or not isinstance(arguments, str) or len(arguments.encode()) <= most_bytes:
        return call
    tally.repaired["arguments of tool calls cut to the size limit"] += 1
    start = json.dumps({"cut_short": arguments[: most_bytes // 8]}, ensure_ascii=False)
    return {**call, "function": {**function, "arguments": start}}


def _storable_blocks(block: Any, most_bytes: int, tally: Tally) -> list[Any]:
    kind = block.get("type") if isinstance(block, dict) else None
    if kind == "text" and isinstance(block.get("text"), str):
        parts = split(block["text"], most_bytes)
        tally.repaired[SPLIT] += len(parts) > 1
        return [{**block, "text": part} for part in parts]
    if kind == "tool_result" and isinstance(block.get("content"), str | list):
        [result] = storable_messages(
            {"role": "tool", "content": block["content"]}, most_bytes, tally
        )
        return [{**block, "content": result["content"]}]
    if isinstance(kind, str) and kind in MEDIA_BLOCKS and len(str(block)) > most_bytes:
        tally.repaired["images and files over the size limit left out of their message"] += 1
        return [{"type": "text", "text": f"[{kind} left out]"}]
    return [block]
