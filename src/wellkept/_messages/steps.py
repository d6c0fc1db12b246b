"""Keeping the steps of a long tool loop within their room.

A cut costs a miss in the prompt cache, so each one frees as much as it can. Where the cuts fall
follows from the steps alone, replayed from the first, and needs no stored state.
"""

from wellkept._core.tokens import TokenCounter
from wellkept._messages import parts
from wellkept._messages.exchanges import Exchange
from wellkept._messages.recall_call import is_recall
from wellkept._messages.shrink import shortened, with_results_within


def opening_length(turn: list[Exchange]) -> int:
    """How many exchanges come before the model's: the user's message and what it recalled."""

    def is_models(message: parts.Json) -> bool:
        return message["role"] == "assistant" and not any(map(is_recall, parts.calls(message)))

    return next((n for n, exchange in enumerate(turn) if is_models(exchange.message)), len(turn))


def within(steps: list[Exchange], room: int, count: TokenCounter) -> list[Exchange]:
    """At a cut, the steps before the newest are shortened, and the oldest of those left out."""
    room_for_old = room // 4
    steps = [with_results_within(step, room - room_for_old, count) for step in steps]
    old: list[tuple[Exchange, int]] = []
    first_whole = used = 0
    for place, step in enumerate(steps):
        cost = step.tokens(count)
        if used + cost > room:
            for earlier in steps[first_whole:place]:
                old.append((short := shortened(earlier, count), short.tokens(count)))
            first_whole, used = place, sum(tokens for _, tokens in old)
            while used > room_for_old:
                used -= old.pop(0)[1]
        used += cost
    return [step for step, _ in old] + steps[first_whole:]
