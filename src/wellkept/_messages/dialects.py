"""What some providers demand of chat completions' tool calls, beyond what OpenAI does.

A history breaks these rules when it holds a call that the model did not make: ours that carries
recalled memory, one of another model, or one whose thinking was dropped.
"""

import hashlib
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wellkept._messages.parts import Json

# Google documents this as the stand-in for a call that Gemini did not write.
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_MISTRAL_ID = re.compile(r"[A-Za-z0-9]{9}")


class Dialect(NamedTuple):
    names: str  # a pattern for its models' names and its hosts
    refusal: str  # a pattern for its complaint, which gives it away under any other name
    adapt: Callable[[Sequence[Json]], list[Json]]


def _for_gemini(messages: Sequence[Json]) -> list[Json]:
    """The first call of each message needs a thought signature."""

    def signed(first: Json, *others: Json) -> list[Json]:
        return [{"extra_content": _NO_SIGNATURE, **first}, *others]

    return [
        {**message, "tool_calls": signed(*calls)}
        if (calls := message.get("tool_calls"))
        else message
        for message in messages
    ]


def _for_deepseek(messages: Sequence[Json]) -> list[Json]:
    """A message with calls needs its reasoning, which may be empty."""
    return [
        {"reasoning_content": "", **message} if message.get("tool_calls") else message
        for message in messages
    ]


def _for_mistral(messages: Sequence[Json]) -> list[Json]:
    """Ids have nine letters or digits, and the user cannot speak straight after a tool."""

    def short(call_id: str) -> str:
        fits = _MISTRAL_ID.fullmatch(call_id)
        return call_id if fits else hashlib.sha256(call_id.encode()).hexdigest()[:9]

    adapted: list[Json] = []
    for message in messages:
        if calls := message.get("tool_calls"):
            message = {**message, "tool_calls": [{**c, "id": short(c["id"])} for c in calls]}
        elif message["role"] == "tool":
            message = {**message, "tool_call_id": short(message["tool_call_id"])}
        elif message["role"] == "user" and adapted and adapted[-1]["role"] == "tool":
            adapted.append({"role": "assistant", "content": "(No reply was given.)"})
        adapted.append(message)
    return adapted


_DIALECTS = (
    Dialect(r"gemini|googleapis\.com", r"thought.?signature", _for_gemini),
    Dialect(
        r"deepseek", r"reasoning_content.*(?:pass|miss)|miss.*reasoning_content", _for_deepseek
    ),
    Dialect(
        r"(?:mis|mix|minis|magis|codes|devs|pix|vox)tral",
        r"length of 9|role 'user' after role 'tool'",
        _for_mistral,
    ),
)


def dialect_named(name: str) -> Dialect | None:
    """By a model's name or a server's host."""
    return next((known for known in _DIALECTS if re.search(known.names, name, re.I)), None)


def dialect_refusing(complaint: str) -> Dialect | None:
    return next((known for known in _DIALECTS if re.search(known.refusal, complaint, re.I)), None)
