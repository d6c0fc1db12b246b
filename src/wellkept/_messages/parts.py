"""Reading the parts of a message, whichever provider's form it has."""

import json
import math
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from wellkept._core import blocks
from wellkept._core.tokens import TokenCounter

Json = dict[str, Any]

THINKING_BLOCKS = frozenset({"thinking", "redacted_thinking"})
REASONING_KEYS = ("reasoning", "reasoning_content", "reasoning_details")
SERVER_CALLS = ("server_tool_use", "mcp_tool_use")
MEDIA_BLOCKS = frozenset({"image", "image_url", "input_audio", "file", "document"})
SURROGATE = re.compile("[\ud800-\udfff]")  # half of a character

_DEEPEST_ARGUMENTS = 60
_INLINE_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", flags=re.DOTALL)
_ENCRYPTED = re.compile(r'"encrypted_content":"[^"]*"')  # its length says little of its tokens
_MESSAGE_TOKENS = 8
_BLOCK_TOKENS = 8
_MEDIA_TOKENS = 1600  # about the most that one image costs


class Call(NamedTuple):
    id: str
    name: str
    arguments: Any  # a dict in Anthropic's form; JSON text, perhaps malformed, in OpenAI's

    def valid_name(self) -> str:
        """A model may call a name that neither API takes back."""
        return re.sub(r"[^A-Za-z0-9_-]", "_", self.name)[:64] or "unnamed"

    def as_dict(self) -> Json:
        arguments = self.arguments
        if isinstance(arguments, str):
            try:
                arguments = json.loads(arguments or "{}", parse_constant=str)
            except (ValueError, RecursionError):
                return {"raw_arguments": arguments}
        if arguments is None:
            return {}
        is_usable = isinstance(arguments, dict) and (
            arguments is self.arguments or _is_sound(arguments, _DEEPEST_ARGUMENTS)
        )
        return arguments if is_usable else {"raw_arguments": self.arguments}


def _is_sound(value: object, depth: int) -> bool:
    """JSON text can spell what no request may hold: infinity, half a character, endless depth."""
    if isinstance(value, dict | list):
        inner = [*value, *value.values()] if isinstance(value, dict) else value
        return depth > 0 and all(_is_sound(item, depth - 1) for item in inner)
    if isinstance(value, str):
        return not SURROGATE.search(value)
    if isinstance(value, int):
        return value.bit_length() <= 4096
    return not isinstance(value, float) or math.isfinite(value)


def content_blocks(content: Any) -> list[Json]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return list(content or ())


def blocks_of(message: Json, *kinds: str) -> list[Json]:
    return [block for block in content_blocks(message.get("content")) if block["type"] in kinds]


def text_of(content: Any) -> str:
    return "\n".join(block["text"] for block in content_blocks(content) if block["type"] == "text")


def calls(message: Json) -> list[Call]:
    uses = blocks_of(message, "tool_use")
    found = [Call(block["id"], block["name"], block.get("input")) for block in uses]
    for call in message.get("tool_calls") or ():
        function = call.get("function") or call["custom"]
        arguments = function.get("arguments", function.get("input"))
        found.append(Call(call["id"], function["name"], arguments))
    return found


def results(message: Json) -> list[Json]:
    """A tool message itself, or the `tool_result` blocks of a user message."""
    return [message] if message["role"] == "tool" else blocks_of(message, "tool_result")


def answered_id(result: Json) -> str:
    return str(result["tool_call_id"] if result.get("role") == "tool" else result["tool_use_id"])


def own_words(message: Json) -> str:
    """What the speaker said: no thinking, no tool traffic and none of our blocks."""
    if message["role"] not in ("user", "assistant"):
        return ""
    text = text_of(message.get("content"))
    return blocks.strip(after_thinking(text) if message["role"] == "assistant" else text)


def after_thinking(text: str) -> str:
    """Some servers leave a model's thinking in its text, between tags."""
    return _INLINE_THINKING.sub("", text)


def result_text(message: Json, skipped_calls: Collection[str]) -> str:
    kept = (result for result in results(message) if answered_id(result) not in skipped_calls)
    return blocks.strip("\n".join(text_of(result.get("content")) for result in kept))


def starts_turn(message: Json) -> bool:
    """A user message does, unless it carries tool results or only our own context."""
    if message["role"] != "user" or results(message):
        return False
    return bool(own_words(message)) or not blocks.holds_block(text_of(message.get("content")))


def ends_turn(message: Json) -> bool:
    return message["role"] == "assistant" and not calls(message)


def without_thinking(message: Json) -> Json:
    stripped = {key: value for key, value in message.items() if key not in REASONING_KEYS}
    if isinstance(content := message.get("content"), list):
        stripped["content"] = [block for block in content if block["type"] not in THINKING_BLOCKS]
    return stripped


def with_thinking_removed(message: Json) -> Json:
    """Also that which a server left in the text."""
    stripped = without_thinking(message)
    if stripped["role"] == "assistant" and isinstance(text := stripped.get("content"), str):
        stripped["content"] = after_thinking(text)
    return stripped


def message_tokens(message: Json, count: TokenCounter) -> int:
    """What a message or a tool result costs, in either form."""
    # In Anthropic's form, a tool's message becomes a block inside another message.
    total = _MESSAGE_TOKENS * (2 if message.get("role") == "tool" else 1)
    for key in ("name", "tool_call_id", "tool_use_id", "tool_calls", "refusal", *REASONING_KEYS):
        if value := message.get(key):
            text = value if isinstance(value, str) else _dumped(value)
            total += count(_ENCRYPTED.sub("", text) if key in REASONING_KEYS else text)
    for block in content_blocks(message.get("content")):
        if block["type"] == "text":
            total += count(block["text"])
        elif block["type"] == "tool_result":
            total += message_tokens(block, count)
        elif block["type"] in MEDIA_BLOCKS and not is_text_document(block):
            total += _MEDIA_TOKENS
        else:
            shown = {key: value for key, value in block.items() if key != "signature"}
            total += _BLOCK_TOKENS + count(_dumped(shown))
    return total


def is_text_document(block: Json) -> bool:
    source = block.get("source")
    return isinstance(source, dict) and source.get("type") in ("text", "content")


def _dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
