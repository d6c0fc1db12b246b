"""Stand-ins for your own tests. They need no key, no network and no download."""

import hashlib
import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellkept._core import checks
from wellkept._core.records import new_id
from wellkept._core.tokens import estimate_tokens
from wellkept._messages.making import tool_call
from wellkept._models.contract import FORMATS, Format, ModelReply, ModelRequest, Usage
from wellkept.errors import InvalidInput, ModelError

__all__ = ["HashEmbedder", "ScriptedModel", "tool_calls"]

_Answer = str | Mapping[str, Any] | ModelReply | BaseException
_Step = _Answer | Callable[[ModelRequest], _Answer]


class ScriptedModel:
    """A chat model that gives the replies in order, and then `default` if there is one.

    A reply is text, a dict (given as JSON text), `tool_calls(...)`, a `ModelReply`, an exception
    to raise, or a function that makes one of those from the request. `requests` lists each one.
    """

    name = "scripted"

    def __init__(
        self,
        replies: Iterable[_Step] = (),
        *,
        default: _Step | None = None,
        format: Format = "openai",
    ) -> None:
        if isinstance(replies, str | Mapping) or not isinstance(replies, Iterable):
            raise InvalidInput("replies must be a list, such as ['Hello.'].")
        self.format: Format = checks.choice(format, "format", FORMATS)
        self.requests: list[ModelRequest] = []
        self._replies = deque(replies)
        self._default = default

    def complete(self, request: ModelRequest) -> ModelReply:
        self.requests.append(request)
        step: _Step | None
        try:
            step = self._replies.popleft()
        except IndexError:
            step = self._default
        answer = step(request) if callable(step) else step
        if answer is None:
            raise ModelError(f"The script has no reply for request {len(self.requests)}.")
        if isinstance(answer, BaseException):
            raise answer
        reply = answer if isinstance(answer, ModelReply) else _text_reply(request, answer)
        if request.on_text:
            for word in re.findall(r"\S+\s*|\s+", reply.text):
                request.on_text(word)
        return reply


def tool_calls(*calls: tuple[str, Mapping[str, Any]], text: str | None = None) -> ModelReply:
    """A reply that calls tools: `tool_calls(("memory_search", {"query": "tea"}))`."""
    made = [tool_call(f"call_{new_id()}", name, json.dumps(given)) for name, given in calls]
    message = {"role": "assistant", "content": text, "tool_calls": made}
    return ModelReply(message=message, stop="tool_calls")


def _text_reply(request: ModelRequest, answer: str | Mapping[str, Any]) -> ModelReply:
    text = answer if isinstance(answer, str) else json.dumps(answer)
    sent = request.system + json.dumps(request.messages, ensure_ascii=False)
    usage = Usage(input_tokens=estimate_tokens(sent), output_tokens=estimate_tokens(text))
    return ModelReply(message={"role": "assistant", "content": text}, usage=usage)


class HashEmbedder:
    """The same vectors on every machine. Texts are alike as far as they share words."""

    def __init__(self, dimensions: int = 256) -> None:
        self._dimensions = checks.count(dimensions, "dimensions", least=1)
        self.name = f"hash-{dimensions}"

    def embed(self, texts: Sequence[str], *, query: bool = False) -> NDArray[np.float32]:
        vectors = np.zeros((len(texts), self._dimensions), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w+", text.casefold()):
                bits = hashlib.shake_128(word.encode()).digest(self._dimensions)
                vector += np.frombuffer(bits, np.uint8) - np.float32(127.5)
        return vectors
