"""Forcing exchanges into a budget when even the latest turn is too large for it."""

import json
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from wellkept._core.tokens import TokenCounter, clip
from wellkept._messages import parts
from wellkept._messages.exchanges import Exchange
from wellkept._messages.parts import Json

_USEFUL_TEXT = 48  # tokens; rather than cut texts shorter than this, drop a whole exchange


def shortened(exchange: Exchange, count: TokenCounter) -> Exchange:
    """Enough of each text to tell what was done."""
    return _capped(_without_server_calls(exchange), _USEFUL_TEXT, count)


def with_results_within(exchange: Exchange, budget: int, count: TokenCounter) -> Exchange:
    """Cut the results to fit, and the calls too only if they take over half of the budget."""
    if not exchange.results or exchange.tokens(count) <= budget:
        return exchange
    keeps_calls = parts.message_tokens(exchange.message, count) <= budget // 2

    def cut(cap: int) -> Exchange:
        capped = _capped(_without_server_calls(exchange), cap, count)
        return replace(capped, message=exchange.message) if keeps_calls else capped

    return cut(max(1, _largest(budget, lambda cap: cut(cap).tokens(count) <= budget)))


def shrink(exchanges: list[Exchange], budget: int, count: TokenCounter) -> list[Exchange]:
    """Keep the latest turn's opening and its newest exchanges, with long texts cut short."""
    if not exchanges:
        return []
    starts = [n for n, exchange in enumerate(exchanges) if parts.starts_turn(exchange.message)]
    opening, *rest = exchanges[starts[-1] if starts else 0 :]

    def cost(chosen: list[Exchange], cap: int) -> int:
        return sum(_capped(exchange, cap, count).tokens(count) for exchange in chosen)

    kept: list[Exchange] = []
    room = budget - cost([opening], _USEFUL_TEXT)
    for exchange in reversed(rest):
        room -= cost([exchange], _USEFUL_TEXT)
        if room < 0:
            break
        kept.insert(0, exchange)
    kept.insert(0, opening)

    cap = _largest(budget, lambda cap: cost(kept, cap) <= budget)
    return [_capped(exchange, cap, count) for exchange in kept] if cap else []


def _largest(most: int, fits: Callable[[int], bool]) -> int:
    """The largest cap on one text that fits, or 0."""
    return bisect_left(range(1, most + 1), True, key=lambda cap: not fits(cap))


def _without_server_calls(exchange: Exchange) -> Exchange:
    """Their results cannot be cut, and within a turn a call without one would count as open."""
    if not isinstance(content := exchange.message.get("content"), list):
        return exchange
    kept = [block for block in content if block["type"] not in parts.SERVER_CALLS]
    return replace(exchange, message={**exchange.message, "content": kept})


def _capped(exchange: Exchange, cap: int, count: TokenCounter) -> Exchange:
    def value(item: Any) -> Any:
        """Arguments must stay JSON, so only the texts inside them are cut."""
        if isinstance(item, str):
            return clip(item, cap, count)
        if isinstance(item, dict):
            return {key: value(inner) for key, inner in item.items()}
        return [value(inner) for inner in item] if isinstance(item, list) else item

    def block(given: Json) -> Json:
        if given["type"] == "text":
            return {**given, "text": value(given["text"])}
        if given["type"] == "tool_use":
            return {**given, "input": value(given.get("input"))}
        if parts.message_tokens({"content": [given]}, count) <= cap:
            return given
        return {"type": "text", "text": f"[{given['type']} left out]"}

    def call(given: Json) -> Json:
        (found,) = parts.calls({"tool_calls": [given]})
        shorter = value(found.as_dict())
        if shorter == found.as_dict() or not given.get("function"):
            return given
        arguments = json.dumps(shorter, ensure_ascii=False)
        return {**given, "function": {**given["function"], "arguments": arguments}}

    def message(given: Json) -> Json:
        # Thinking is bound to what came before it, which is being changed.
        cut = parts.without_thinking(given)
        if content := cut.get("content"):
            cut["content"] = value(content) if isinstance(content, str) else [*map(block, content)]
        if cut.get("tool_calls"):
            cut["tool_calls"] = [*map(call, cut["tool_calls"])]
        return cut

    results = [*map(message, exchange.results)]
    return Exchange(message(exchange.message), results, exchange.follows_results)
