"""Making an audience consistent again after some of its records were lost."""

from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise

from wellkept._core.records import Audience, Record
from wellkept._core.settings import Settings
from wellkept._core.tokens import estimate_tokens
from wellkept._messages.parts import message_tokens, starts_turn
from wellkept._runtime.writer import Writer
from wellkept._storage.contract import Tables
from wellkept._storage.query import Query
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import unpack
from wellkept._transfer.restoring.goals import require_whole
from wellkept._transfer.restoring.kinds import KINDS, references
from wellkept.errors import InvalidInput

_DEPENDENT = ["link", *(name for name, kind in KINDS.items() if kind.parent)]


def tie_up(tables: Tables, audience: Audience) -> Counter[str]:
    """Delete what cannot stand without a lost record. Returns counts of that, by kind."""
    writer = Writer(tables, audience, None, datetime.now(UTC))
    deleted: Counter[str] = Counter()
    while doomed := [*_broken_goals(writer), *_orphans(writer)]:
        for record in doomed:
            writer.delete(record)
            deleted[record.kind] += 1
    in_sessions = Query([audience], {"kind": ["message", "summary"]})
    for session in tables.records.tally(in_sessions, "parent"):
        deleted.update(one.kind for one in _rejoin(writer, session))
        _recount(writer, session)
    return deleted


def _broken_goals(writer: Writer) -> list[Record]:
    broken = []
    for goal in writer.find("goal"):
        try:
            require_whole(writer, goal, Settings(max_goal_steps=len(goal.data["marks"])))
        except InvalidInput:
            broken.append(goal)
    return broken


def _orphans(writer: Writer) -> list[Record]:
    table, audiences = writer.tables.records, [writer.audience]
    present = table.tally(Query(audiences, {}), "id")
    return [
        record
        for record in table.find(Query(audiences, {"kind": _DEPENDENT}))
        if any(needed not in present for needed, _ in references(record))
    ]


def _rejoin(writer: Writer, session: str) -> list[Record]:
    """A damaged index can hide a conversation, and a writer then numbers it from 0 again.

    Returns the records that it deleted.
    """
    surplus = writer.find("session", key=session)[1:]
    messages = writer.find("message", parent=session)
    if not surplus and len({one.position for one in messages}) == len(messages):
        return []
    for before, first_again in pairwise(messages):
        if first_again.position <= before.position:
            summaries = writer.find("summary", parent=session)  # later ones are written anew
            surplus += [one for one in summaries if one.serial > first_again.serial]
            _renumber(writer, [one for one in messages if one.serial > before.serial], before)
            break
    for record in surplus:
        writer.delete(record)
    return surplus


def _renumber(writer: Writer, messages: list[Record], last: Record) -> None:
    """Let these follow `last`."""
    for message in messages:
        data = {**message.data, "offset": _offset_after(last)}
        last = writer.update(message, position=last.position + 1, data=data)


def _offset_after(message: Record) -> int:
    return int(message.data["offset"]) + message_tokens(unpack(message), estimate_tokens)


def _recount(writer: Writer, session: str) -> None:
    """Bring a conversation's own record into line with its messages, or make it again."""
    record = writer.first("session", key=session)
    messages = writer.find("message", parent=session, order="position")
    state = SessionState.of(record)
    is_behind = bool(messages) and state.next_position <= messages[-1].position
    if record and state.messages == len(messages) and not is_behind:
        return
    if is_behind:
        last = messages[-1]
        state.next_position, state.last_at = last.position + 1, last.valid_from.isoformat()
        state.offset = _offset_after(last)
        turns = (one.position for one in reversed(messages) if starts_turn(unpack(one)))
        state.last_turn = next(turns, 0)
    if (is_behind or not record) and (summaries := writer.find("summary", parent=session)):
        state.summarised_position = first = max(one.position for one in summaries) + 1
        state.next_position = max(state.next_position, first)
        later = (one.data["offset"] for one in messages if one.position >= first)
        state.summarised_offset = next(later, state.offset)
    state.messages, state.rewritten_before = len(messages), state.next_position
    state.save(writer, session, record)
