"""Keeping a history of LangChain's messages clear of what was forgotten."""

from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from wellkept._core import blocks
from wellkept._messages import parts

# The system prompt is not in a graph's state, so one message notes which items its core showed.
_CORE_IDS = "wellkept_core"
_THINKING_BLOCKS = {*parts.THINKING_BLOCKS, "reasoning", "reasoning_content"}
# OpenAI refuses an item that it knows by id, if the reasoning before it is missing.
_NAMED_BLOCKS = ("text", "function_call")
_THINKING_FIELDS = {*parts.REASONING_KEYS, "thinking_blocks", "__openai_function_call_ids__"}


def cleaned(messages: Sequence[BaseMessage], gone: Collection[str], core: str) -> list[BaseMessage]:
    """Without the items that are gone, and without the thinking after the first change.

    That thinking may quote them, and Claude refuses it once the text before it is different.
    """
    core_ids = list(blocks.items(core))
    noted = [m.response_metadata[_CORE_IDS] for m in messages if _CORE_IDS in m.response_metadata]
    has_changed = any(ids != core_ids for ids in noted)
    kept = []
    for place, message in enumerate(messages, start=1):
        if gone and (content := blocks.without(message.content, gone)) != message.content:
            message, has_changed = message.model_copy(update={"content": content}), True
        if has_changed and isinstance(message, AIMessage):
            message = _without_thinking(message)
        is_first_note = core_ids and not noted and place == len(messages)
        if is_first_note or _CORE_IDS in message.response_metadata:
            metadata = {**message.response_metadata, _CORE_IDS: core_ids}
            message = message.model_copy(update={"response_metadata": metadata})
        kept.append(message)
    return kept


def _without_thinking(message: AIMessage) -> AIMessage:
    def unnamed(block: Any) -> Any:
        is_named = isinstance(block, dict) and block.get("type") in _NAMED_BLOCKS
        return {key: block[key] for key in block if key != "id"} if is_named else block

    content = message.content
    if isinstance(content, str):
        content = parts.after_thinking(content)
    else:
        content = [
            unnamed(block)
            for block in content
            if isinstance(block, str) or block.get("type") not in _THINKING_BLOCKS
        ]
    fields = {k: v for k, v in message.additional_kwargs.items() if k not in _THINKING_FIELDS}
    return message.model_copy(update={"content": content, "additional_kwargs": fields})
