"""Making an audience consistent again after some of its records were lost."""

from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise

from wellkept._core.kinds import restore_rules
from wellkept._core.payloads import replace
from wellkept._core.records import Audience, Record
from wellkept._core.tokens import estimate_tokens
from wellkept._messages.parts import message_tokens, starts_turn
from wellkept._runtime.writer import Writer
from wellkept._storage.contract import Tables
from wellkept._storage.query import Query
from wellkept._stores.files.passages import FILE_PASSAGE, index_restored
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MESSAGE, unpack
from wellkept._transfer.restoring.goals import require_whole
from wellkept.errors import InvalidInput


def make_consistent(tables: Tables, audience: Audience) -> Counter[str]:
    """Delete what cannot stand without a lost record. Returns counts of that, by kind."""
    writer = Writer(tables, audience, None, datetime.now(UTC), locked=[audience])
    deleted: Counter[str] = Counter()
    while to_delete := [*_broken_goals(writer), *_orphans(writer)]:
        for record in to_delete:
            writer.delete(record)
            deleted[record.kind] += 1
    _index_files(writer)
    in_sessions = Query([audience], {"kind": ["message", "summary"]})
    for session in filter(None, tables.records.tally(in_sessions, "parent")):
        deleted.update(record.kind for record in _rejoin(writer, session))
        _recount(writer, session)
    return deleted


def _index_files(writer: Writer) -> None:
    """Passages follow from their file, so lost ones are made again and those of a lost file go."""
    files = writer.tables.records.tally(Query([writer.audience], {"kind": "file"}), "id")
    for passage in writer.find(FILE_PASSAGE.name):
        if passage.parent not in files:
            writer.delete(passage)
    for id in files:
        for file in writer.find("file", ids=[id]):
            index_restored(writer, file)


def _broken_goals(writer: Writer) -> list[Record]:
    broken = []
    for goal in writer.find("goal"):
        try:
            require_whole(writer, goal)
        except InvalidInput:
            broken.append(goal)
    return broken


def _orphans(writer: Writer) -> list[Record]:
    table, audiences = writer.tables.records, [writer.audience]
    present = table.tally(Query(audiences, {}), "id")
    return [
        record
        for kind in table.kinds(writer.audience)
        if (rules := restore_rules(kind)) and (rules.parent_kind or kind == "link")
        for record in table.find(Query(audiences, {"kind": kind}))
        if any(needed not in present for needed, _ in rules.needed_records(record))
    ]


def _rejoin(writer: Writer, session: str) -> list[Record]:
    """A damaged index can hide a conversation, and a writer then numbers it from 0 again.

    Returns the records that it deleted.
    """
    surplus = writer.find("session", key=session)[1:]
    messages = writer.find("message", parent=session)
    if not surplus and len({message.position for message in messages}) == len(messages):
        return []
    for before, first_again in pairwise(messages):
        if first_again.position <= before.position:
            summaries = writer.find("summary", parent=session)  # later ones are written anew
            surplus += [summary for summary in summaries if summary.serial > first_again.serial]
            _renumber(writer, [later for later in messages if later.serial > before.serial], before)
            break
    for record in surplus:
        writer.delete(record)
    return surplus


def _renumber(writer: Writer, messages: list[Record], last: Record) -> None:
    """Let these follow `last`."""
    for message in messages:
        payload = replace(MESSAGE.read(message), offset=_offset_after(last))
        last = writer.update(message, position=last.position + 1, payload=payload)


def _offset_after(message: Record) -> int:
    return MESSAGE.read(message).offset + message_tokens(unpack(message), estimate_tokens)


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
        turns = (message.position for message in reversed(messages) if starts_turn(unpack(message)))
        state.last_turn = next(turns, 0)
    if (is_behind or not record) and (summaries := writer.find("summary", parent=session)):
        state.summarised_position = first = max(summary.position for summary in summaries) + 1
        state.next_position = max(state.next_position, first)
        later = (MESSAGE.read(message).offset for message in messages if message.position >= first)
        state.summarised_offset = next(later, state.offset)
    state.messages, state.rewritten_before = len(messages), state.next_position
    state.save(writer, session, record)
