"""Which of a session's messages a budget leaves room for.

The cut lies on a fixed grid of token offsets, half a budget apart. So it stays where it is while
the session grows, until the budget is full, and needs no stored state.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from wellkept._core.records import Record
from wellkept._messages import parts
from wellkept._runtime.access import Access
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MESSAGE, by_position, unpack
from wellkept._stores.sessions.summaries import SUMMARY, covered_by, extractive_fields

_PAGE = 64
_SUMMARIES_READ = 24
_PROMPTS_READ = 4
_OPENING_TOKENS = 16  # for the user message that Anthropic's form may need first
_SMALLEST_RECAP = 60


@dataclass(frozen=True, slots=True)
class Window:
    messages: list[Record]
    thinking_from: int = 0  # thinking before this position was written under another prefix
    prompts: Sequence[Record] = ()  # system prompts that open the session, if the cut passed them
    summaries: Sequence[Record] = ()  # of messages before the cut, newest first
    recap_tokens: int = 0
    cut: int = 0  # the position of the first message that the recap does not stand in for


def latest_turn(access: Access, session_id: str) -> list[Record]:
    """The messages from the user's last words on."""
    return _tail(access, session_id, math.inf, None)


def load_window(
    access: Access,
    session_id: str,
    state: SessionState,
    budget: int | None,
    *,
    before: Record | None = None,
) -> Window:
    """With `before`, the first message of a turn, it is the window as that turn found it."""
    end = MESSAGE.read(before).offset if before else state.offset
    last = before.position - 1 if before else None
    if before and not before.position:
        return Window(messages=[])
    if budget is None or end + _OPENING_TOKENS <= budget:
        everything = by_position(access, "message", session_id, max_position=last)
        return Window(everything, thinking_from=state.rewritten_before)

    recap_tokens = budget // 5
    if recap_tokens < _SMALLEST_RECAP or not access.runtime.enabled("summaries"):
        recap_tokens = 0
    prompts, prompt_tokens = _opening_prompts(access, session_id, budget // 2)
    room = max(1, budget - recap_tokens - prompt_tokens - _OPENING_TOKENS)
    step = max(1, room // 2)

    def cut_for(offset: int) -> int:
        fits = offset + _OPENING_TOKENS <= budget
        return 0 if fits else math.ceil((offset - room) / step) * step

    cut = cut_for(end)
    tail = _tail(access, session_id, cut, last)
    starts = [message for message in tail if parts.starts_turn(unpack(message))] or tail[:1]
    if not starts:
        return Window(messages=[])
    after_cut = (start for start in starts if MESSAGE.read(start).offset >= cut)
    first = next(after_cut, starts[-1]).position
    # A summary that arrives during a turn waits for the next one.
    this_turn = math.inf if parts.ends_turn(unpack(tail[-1])) else starts[-1].position
    this_turn = before.position if before else this_turn
    summaries = _summaries(access, session_id, first, this_turn) if recap_tokens else []
    first = max([first, *(summary.position + 1 for summary in summaries)])

    since = max((SUMMARY.read(summary).since for summary in summaries), default=0)
    stable = [message.position for message in tail if cut_for(MESSAGE.read(message).offset) == cut]
    thinking_from = max(
        state.rewritten_before,
        next((start.position for start in starts if start.position >= since), state.next_position),
        stable[0] if stable else state.next_position,
    )
    kept = [message for message in tail if message.position >= first]
    prompts = [prompt for prompt in prompts if prompt.position < first]
    return Window(kept, thinking_from, prompts, summaries, recap_tokens, first)


def _tail(access: Access, session_id: str, cut: float, last: int | None) -> list[Record]:
    """The messages from the cut on, and further back if no turn starts among them."""
    tail: list[Record] = []
    has_turn = False
    while page := by_position(
        access, "message", session_id, descending=True, max_position=last, limit=_PAGE
    ):
        for record in page:
            if has_turn and MESSAGE.read(record).offset < cut:
                return tail[::-1]
            tail.append(record)
            has_turn = has_turn or parts.starts_turn(unpack(record))
        last = page[-1].position - 1
    return tail[::-1]


def _opening_prompts(access: Access, session_id: str, most: int) -> tuple[list[Record], int]:
    prompts, tokens = [], 0
    for record in by_position(access, "message", session_id, limit=_PROMPTS_READ):
        if MESSAGE.read(record).role not in ("system", "developer"):
            break
        cost = parts.message_tokens(unpack(record), access.runtime.count_tokens)
        if tokens + cost > most:
            break
        prompts.append(record)
        tokens += cost
    return prompts, tokens


def _summaries(access: Access, session_id: str, first: int, this_turn: float) -> list[Record]:
    """Those before the cut, and the one across it if a model wrote it: the cut then moves on."""
    find = partial(by_position, access, "summary", session_id)
    before = find(descending=True, max_position=first - 1, limit=_SUMMARIES_READ)
    across = next(iter(find(min_position=first, limit=1)), None)
    shown = [
        summary if SUMMARY.read(summary).since <= this_turn else _as_first_written(access, summary)
        for summary in before
        if SUMMARY.read(summary).since <= this_turn or summary.state == "model"
    ]
    if across and across.state == "model" and SUMMARY.read(across).first < first:
        return [across, *shown] if SUMMARY.read(across).since <= this_turn else shown
    return shown


def _as_first_written(access: Access, summary: Record) -> Record:
    """A model rewrote it during this turn, which goes on with the extractive text it began with."""
    covered = access.find("message", access.own, **covered_by(summary))
    fields = extractive_fields(access.runtime, covered, since=0)
    return replace(summary, text=fields["text"], state=fields["state"], data=fields["data"])
