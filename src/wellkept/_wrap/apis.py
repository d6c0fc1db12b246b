"""Chat Completions, Responses and Messages: where each keeps its history, and how to add to it.

An item is one entry of a request's history, in that API's form. No method changes its arguments.
"""

from abc import ABC, abstractmethod
from typing import Any

from wellkept._integrations import responses
from wellkept._messages import parts
from wellkept._messages.making import assistant_message, tool_message
from wellkept._messages.parts import Json
from wellkept._models.openai import openai_reply
from wellkept._models.streams import Streamed, StreamedCompletion, StreamedMessage, StreamedResponse

LATEST_REPLY = "latest"
_SYSTEM_ROLES = ("system", "developer")
# OpenAI ran these itself, and takes them back only by id, after their reasoning.
_HOSTED_CALLS = {
    f"{tool}_call"
    for tool in ("web_search", "file_search", "code_interpreter", "image_generation", "mcp")
}


class Api(ABC):
    streamed: type[Streamed]
    history_key = "messages"
    binds_thinking = False  # it refuses thinking once the text before it is different

    def items(self, body: Json) -> list[Json]:
        return list(body.get(self.history_key) or ())

    def continued_reply(self, body: Json) -> str | None:
        """If the server holds the history: the id of the reply that it ends with."""
        return None

    @abstractmethod
    def to_chat(self, item: Json) -> list[Json]:
        """Its words and its tool traffic, as messages of chat completions."""

    @abstractmethod
    def reply_items(self, response: Json) -> list[Json]: ...

    @abstractmethod
    def with_recalled(self, item: Json, block: str) -> Json: ...

    @abstractmethod
    def with_core(self, body: Json, core: str) -> Json: ...

    @abstractmethod
    def without_thinking(self, items: list[Json]) -> list[Json]: ...


class ChatCompletions(Api):
    streamed = StreamedCompletion

    def to_chat(self, item: Json) -> list[Json]:
        text = parts.text_of(item.get("content"))
        if item["role"] == "assistant":
            return [assistant_message(text or item.get("refusal") or "", parts.calls(item))]
        if item["role"] == "tool":
            return [tool_message(item["tool_call_id"], text)]
        named = {"name": item["name"]} if item.get("name") else {}
        return [{"role": "user", "content": text, **named}] if item["role"] == "user" else []

    def reply_items(self, response: Json) -> list[Json]:
        return [dict(openai_reply(response).message)]

    def with_recalled(self, item: Json, block: str) -> Json:
        return _with_text(item, block, "text")

    def with_core(self, body: Json, core: str) -> Json:
        # Some models' templates take only one system message, at the start.
        first, *others = messages = body["messages"]
        if first["role"] in _SYSTEM_ROLES:
            return {**body, "messages": [_with_text(first, core, "text"), *others]}
        return {**body, "messages": [{"role": "system", "content": core}, *messages]}

    def without_thinking(self, items: list[Json]) -> list[Json]:
        def stripped(item: Json) -> Json:
            kept = parts.with_thinking_removed(item)
            # DeepSeek wants this field wherever it gave one.
            return {**kept, "reasoning_content": ""} if "reasoning_content" in item else kept

        return [*map(stripped, items)]


class Responses(Api):
    streamed = StreamedResponse
    history_key = "input"

    def items(self, body: Json) -> list[Json]:
        given = body.get("input")
        return (
            [{"role": "user", "content": given}] if isinstance(given, str) else super().items(body)
        )

    def continued_reply(self, body: Json) -> str | None:
        return body.get("previous_response_id") or (
            LATEST_REPLY if body.get("conversation") else None
        )

    def to_chat(self, item: Json) -> list[Json]:
        message = responses.to_chat(item)
        return [message] if message and message["role"] not in _SYSTEM_ROLES else []

    def reply_items(self, response: Json) -> list[Json]:
        has_ended = response.get("status", "completed") in ("completed", "incomplete")
        return list(response["output"]) if has_ended else []

    def with_recalled(self, item: Json, block: str) -> Json:
        return _with_text(item, block, "input_text")

    def with_core(self, body: Json, core: str) -> Json:
        # Instructions are not kept by the server, so what is forgotten can leave them.
        if body.get("instructions") or not body.get("prompt"):
            return {**body, "instructions": _joined(body.get("instructions"), core)}
        # They would take the place of a stored prompt's own.
        if body.get("previous_response_id"):
            return body
        return {**body, "input": [{"role": "developer", "content": core}, *self.items(body)]}

    def without_thinking(self, items: list[Json]) -> list[Json]:
        kept, lost_reasoning = [], False
        for item in items:
            kind = item.get("type", "message")
            lost_reasoning = kind == "reasoning" or (lost_reasoning and item.get("role") != "user")
            if not lost_reasoning:
                kept.append(item)
            elif kind != "reasoning" and kind not in _HOSTED_CALLS:
                kept.append(responses.without_id(item))
        return kept


class Messages(Api):
    streamed = StreamedMessage
    binds_thinking = True

    def continued_reply(self, body: Json) -> str | None:
        return (body.get("thread") or {}).get("previous_message_id")

    def to_chat(self, item: Json) -> list[Json]:
        text = parts.text_of(item["content"])
        if item["role"] == "assistant":
            # Citations split one sentence over several blocks, so nothing goes between them.
            blocks = parts.content_blocks(item["content"])
            said = "".join(block["text"] for block in blocks if block["type"] == "text")
            return [assistant_message(said, parts.calls(item))]
        results = [
            tool_message(parts.answered_id(result), parts.text_of(result.get("content")))
            for result in parts.results(item)
        ]
        speaks = item["role"] == "user" and (text or not results)
        return [*results, {"role": "user", "content": text}] if speaks else results

    def reply_items(self, response: Json) -> list[Json]:
        return [{"role": "assistant", "content": response["content"]}]

    def with_recalled(self, item: Json, block: str) -> Json:
        # Always a block of its own: a caller who moves a cache marker also changes text to blocks.
        return _with_text({**item, "content": parts.content_blocks(item["content"])}, block, "text")

    def with_core(self, body: Json, core: str) -> Json:
        if self.continued_reply(body):  # a thread keeps the system prompt that it began with
            return body
        system = _with_text({"content": body.get("system") or ""}, core, "text")
        return {**body, "system": system["content"]}

    def without_thinking(self, items: list[Json]) -> list[Json]:
        stripped = ((item, parts.without_thinking(item)) for item in items)
        return [new for old, new in stripped if new["content"] or new == old]


def _with_text(message: Json, text: str, part_type: str) -> Json:
    content = message["content"]
    if isinstance(content, str):
        return {**message, "content": _joined(content, text)}
    return {**message, "content": [*content, {"type": part_type, "text": text}]}


def _joined(own: Any, ours: str) -> str:
    return f"{own}\n\n{ours}" if own else ours


APIS: dict[str, Api] = {
    "/chat/completions": ChatCompletions(),
    "/responses": Responses(),
    "/v1/messages": Messages(),
}
