"""A session's history, ready to send."""

from dataclasses import dataclass, replace

from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.tokens import clip
from wellkept._messages import parts, steps
from wellkept._messages.anthropic_form import OPENING, to_anthropic
from wellkept._messages.exchanges import Exchange, pair
from wellkept._messages.openai_form import to_openai
from wellkept._messages.parts import Json
from wellkept._messages.shrink import shrink
from wellkept._models.contract import Format
from wellkept._runtime.access import Access
from wellkept._storage.query import Filters
from wellkept._stores.sessions.extractive import quotes
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import by_position, unpack
from wellkept._stores.sessions.window import Window, latest_turn, load_window

_RECAP_TITLE = "Earlier in this conversation"
_UNSUMMARISED_READ = 50
_LEAST_FOR_STEPS = 5  # a fifth of the room, for which earlier turns make way


@dataclass(frozen=True, slots=True)
class TurnHistory:
    messages: list[Json]
    earlier: list[Record]
    turn: list[Record]


def turn_history(
    access: Access,
    session_id: str,
    state: SessionState,
    form: Format,
    *,
    budget: int,
    room: int | None,
) -> TurnHistory:
    """The latest turn, after what fits `budget` of those before it. Call it in a snapshot.

    A turn grows only at its end, until all the messages would pass `room`. The user's own is never
    cut. Thinking is left in, for the caller to check.
    """
    turn = latest_turn(access, session_id)
    if not turn:
        return TurnHistory([], [], [])
    count, exchanges = access.runtime.count_tokens, pair(map(unpack, turn))
    begun = steps.opening_length(exchanges)
    opening, taken = exchanges[:begun], exchanges[begun:]
    if room is not None:
        least = room // _LEAST_FOR_STEPS
        budget = max(0, min(budget, room - least - _tokens(access, opening, form)))
    window = load_window(access, session_id, state, budget, before=turn[0])
    head = pair([*map(unpack, window.prompts), *_recap(access, session_id, window)])
    fixed = _fitted(access, budget, head, pair(map(unpack, window.messages)), form) + opening
    if room is not None and taken:
        taken = steps.within(taken, max(least, room - _tokens(access, fixed, form)), count)
    return TurnHistory(_in_form(fixed + taken, form), window.messages, turn)


def build_history(access: Access, session_id: str, budget: int | None, form: Format) -> list[Json]:
    with access.snapshot():
        state = SessionState.read(access, session_id)
        window = load_window(access, session_id, state, budget)
        head = pair([*map(unpack, window.prompts), *_recap(access, session_id, window)])
    messages = [
        parts.without_thinking(message) if record.position < window.thinking_from else message
        for record, message in zip(window.messages, map(unpack, window.messages), strict=True)
    ]
    exchanges = pair(messages)
    if budget is not None:
        exchanges = _fitted(access, budget, head, exchanges, form)
    return _in_form(exchanges, form)


def _in_form(exchanges: list[Exchange], form: Format) -> list[Json]:
    return to_anthropic(exchanges) if form == "anthropic" else to_openai(exchanges)


def _tokens(access: Access, exchanges: list[Exchange], form: Format) -> int:
    count = access.runtime.count_tokens
    return sum(parts.message_tokens(message, count) for message in _in_form(exchanges, form))


def _fitted(
    access: Access, budget: int, head: list[Exchange], body: list[Exchange], form: Format
) -> list[Exchange]:
    """Converting a message changes its size a little, so the last word is the converted one's."""
    count, room = access.runtime.count_tokens, budget
    while room > 0:
        chosen = _within(access, room, head, body)
        excess = _tokens(access, chosen, form) - budget
        if excess <= 0:
            return chosen
        room = min(room - 1, sum(exchange.tokens(count) for exchange in chosen) - excess)
    return []


def _within(
    access: Access, budget: int, head: list[Exchange], body: list[Exchange]
) -> list[Exchange]:
    """The window goes by the counts made when messages were stored. This goes by the text."""
    count = access.runtime.count_tokens
    speakers = [exchange.message["role"] for exchange in head + body]
    if next((role for role in speakers if role in ("user", "assistant")), None) == "assistant":
        budget -= parts.message_tokens(OPENING, count)
    costs = [exchange.tokens(count) for exchange in body]
    room = budget - sum(exchange.tokens(count) for exchange in head)
    if sum(costs) <= room:
        return head + body
    body = [replace(said, message=parts.without_thinking(said.message)) for said in body]
    starts = [n for n, exchange in enumerate(body) if parts.starts_turn(exchange.message)] or [0]
    for start in starts:
        if sum(costs[start:]) <= room:
            return head + body[start:]
    # The latest turn matters more than the recap.
    prompts = [exchange for exchange in head if exchange.message["role"] != "user"]
    room = budget - sum(prompt.tokens(count) for prompt in prompts)
    return prompts + shrink(body, room, count)


def _recap(access: Access, session_id: str, window: Window) -> list[Json]:
    """One message that stands in for those before the cut, newest material first to fit."""
    if not window.recap_tokens or not window.cut:
        return []
    count = access.runtime.count_tokens
    frame = {"role": "user", "content": blocks.render({_RECAP_TITLE: [""]})}
    room = window.recap_tokens - parts.message_tokens(frame, count)
    share = room // 3 if window.summaries else room
    lines = _quoted(access, session_id, window, share)
    room -= sum(count(line) + 1 for line in lines)
    zone = access.zone()
    for summary in window.summaries:
        text = access.secrets.text(summary.text)
        line = blocks.item(summary.id, f"{summary.valid_from.astimezone(zone).date()} {text}")
        if count(line) >= room and summary is not window.summaries[0]:
            break
        line = clip(line, room - 1, count)
        if summary.text and line.startswith(f"[{summary.id}] "):
            lines.insert(0, line)
            room -= count(line) + 1
    text = blocks.render({_RECAP_TITLE: lines})
    return [{"role": "user", "content": text}] if text else []


def _quoted(access: Access, session_id: str, window: Window, room: int) -> list[str]:
    """Lines from the messages between the last summary and the cut."""
    first = window.summaries[0].position + 1 if window.summaries else 0
    between: Filters = {"min_position": first, "max_position": window.cut - 1, "descending": True}
    messages = by_position(access, "message", session_id, **between | {"limit": _UNSUMMARISED_READ})
    count = access.runtime.count_tokens
    prefix = count(blocks.item(messages[0].id, "")) + 4 if messages else 0
    chosen = quotes(messages, room, lambda text: prefix + count(text), access.secrets)
    lines = [blocks.item(quote.message_id, quote.text) for quote in chosen]
    while sum(count(line) + 1 for line in lines) > room and lines:
        lines.pop(0)
    return lines
