"""Reading what a caller got from a provider themselves."""

from collections.abc import Mapping
from dataclasses import replace

from wellkept._messages import parts
from wellkept._models.anthropic import anthropic_reply
from wellkept._models.contract import ModelReply, plain_response
from wellkept._models.openai import openai_reply
from wellkept.errors import InvalidInput

_EXPECTED = (
    "Pass what messages.create() or chat.completions.create() returned, or the assistant's message."
)


def read_response(response: object) -> ModelReply:
    """Take either SDK's response, its JSON, a bare assistant message or a `ModelReply`."""
    try:
        reply = response if isinstance(response, ModelReply) else _reply(response)
        if reply.message["role"] != "assistant":
            raise InvalidInput(_EXPECTED)
        content = parts.content_blocks(reply.message.get("content"))
        kinds = [block["type"] if isinstance(block, Mapping) else block.type for block in content]
    except (AttributeError, LookupError, TypeError):
        raise InvalidInput(_EXPECTED) from None
    if reply.stop not in ("done", "tool_calls"):
        return reply
    calls_tools = "tool_use" in kinds or reply.message.get("tool_calls")
    return replace(reply, stop="tool_calls" if calls_tools else "done")


def _reply(response: object) -> ModelReply:
    given = plain_response(response)
    if "choices" in given:
        return openai_reply(given)
    if "stop_reason" in given:
        return anthropic_reply(given)
    return ModelReply(message=given)
