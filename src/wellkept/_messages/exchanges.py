"""Pairing tool calls with their results. An exchange is never split, so a history stays valid."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from wellkept._core.tokens import TokenCounter
from wellkept._messages import parts
from wellkept._messages.parts import Json


@dataclass(slots=True)
class Exchange:
    """A message and, if it calls tools, one result for each call."""

    message: Json
    results: list[Json] = field(default_factory=list)
    # True for user content that came in one message with the results before it.
    follows_results: bool = False

    def tokens(self, count: TokenCounter) -> int:
        return sum(
            parts.message_tokens(message, count) for message in (self.message, *self.results)
        )


def pair(messages: Iterable[Json]) -> list[Exchange]:
    """Group messages into exchanges. Calls with no result and results with no call are left out."""
    exchanges: list[Exchange] = []
    unanswered: dict[str, Exchange] = {}
    previous_role = None
    for message in messages:
        role = message["role"]
        if role == "assistant" and previous_role != "assistant":
            unanswered = {}
        previous_role = role
        results = parts.results(message)
        answered = False
        for result in results:
            if caller := unanswered.pop(parts.answered_id(result), None):
                caller.results.append(result)
                answered = True
        if not results:
            exchanges.append(Exchange(message))
            unanswered |= {call.id: exchanges[-1] for call in parts.calls(message)}
        elif role == "user" and (rest := [b for b in message["content"] if b not in results]):
            exchanges.append(Exchange({**message, "content": rest}, follows_results=answered))
    for exchange in exchanges:
        if len(parts.calls(exchange.message)) > len(exchange.results):
            exchange.message = _answered_calls_only(exchange)
    return exchanges


def _answered_calls_only(exchange: Exchange) -> Json:
    waiting = {parts.answered_id(result) for result in exchange.results}

    def keep(call: Json) -> bool:
        # Each result is used once, so a repeated id keeps only its first call.
        found = call["id"] in waiting
        waiting.discard(call["id"])
        return found

    message = dict(exchange.message)
    if isinstance(content := message.get("content"), list):
        message["content"] = [
            block for block in content if block["type"] != "tool_use" or keep(block)
        ]
    if calls := [call for call in message.pop("tool_calls", None) or () if keep(call)]:
        message["tool_calls"] = calls
    return message
