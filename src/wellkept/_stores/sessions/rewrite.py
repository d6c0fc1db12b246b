"""Changing stored conversations, mostly because something that they show was forgotten."""

from collections.abc import Collection, Mapping
from typing import Any

from wellkept._core import blocks
from wellkept._core.payloads import replace
from wellkept._core.records import Audience, Record
from wellkept._language.text import sentences
from wellkept._messages import parts
from wellkept._recall.analysis import recalled_calls
from wellkept._runtime.upgrading import THINKING
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Query
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MESSAGE, MessageBody, unpack, update_message


def hide_passage(writer: Writer, message: Record, quote: str | None) -> None:
    """Stop recalling the sentences around a quote, or the whole text. The transcript stays."""
    kept = without_passage(message.text, quote)
    payload, calls = MESSAGE.read(message), recalled_calls(message.data)
    if calls and (not kept or (quote or "").casefold() in calls.casefold()):
        payload = replace(payload, calls_hidden=True)
    update_message(writer, message, unpack(message), kept, payload)


def without_passage(text: str, quote: str | None) -> str:
    start = text.casefold().find(quote.casefold()) if quote else -1
    if not quote or start < 0 or len(text) != len(text.casefold()):
        return ""
    end = start + len(quote)
    others = (text[a:b] for a, b in sentences(text) if b <= start or a >= end)
    return "\n".join(other for other in others if quote.casefold() not in other.casefold())


def set_speaker(writer: Writer, message: Record, name: str | None, metadata: parts.Json) -> None:
    """Give a message to another speaker, or with no name to the user."""
    body = {key: value for key, value in unpack(message).items() if key != "name"}
    payload = MESSAGE.read(message)
    payload = replace(payload, name=name, metadata={**payload.metadata, **metadata})
    body |= {"name": name} if name else {}
    update_message(writer, message, body, message.text, payload)


def keep_external_key(writer: Writer, message: Record) -> None:
    """Keep a deleted message's key and nothing else, so that it is not imported again."""
    if message.key:
        empty = MessageBody(message={"role": unpack(message)["role"], "content": ""}, plain=False)
        fields: Fields = {"payload": empty, "author": message.author, "key": message.key}
        fields |= {"parent": message.parent, "position": message.position}
        writer.on(message.audience).create("forgotten", **fields)


def remove_items(writer: Writer, record: Record, record_ids: Collection[str]) -> None:
    """Take items out of the blocks in a message, or out of a session's frozen core."""
    if record.kind == "session":
        state = SessionState.of(record)
        core = blocks.without(state.core or "", record_ids)
        state.core = core if blocks.items(core) else ""
        state.save(writer, str(record.key), record)
    else:
        message, payload = blocks.without(unpack(record), record_ids), MESSAGE.read(record)
        payload = replace(payload, injected=_blocks_without(payload.injected, record_ids))
        update_message(writer, record, message, record.text, payload)


def add_injected(writer: Writer, prompt: Record, injected: Mapping[Any, str]) -> None:
    """Keep the blocks that a hook gave with a prompt, without what was forgotten since."""
    cited = blocks.cited_ids([*injected.values()])
    places = [*{prompt.audience, prompt.audience._replace(project="")}]
    alive = {record.id for record in writer.tables.records.find(Query(places, {"ids": cited}))}
    payload = MESSAGE.read(prompt)
    kept = _blocks_without({**injected, **payload.injected}, set(cited) - alive)
    update_message(writer, prompt, unpack(prompt), prompt.text, replace(payload, injected=kept))


def _blocks_without(injected: dict[Any, str], gone: Collection[str]) -> dict[Any, str]:
    left = blocks.without(injected, gone)
    return {when: block for when, block in left.items() if blocks.has_lines(block)}


def mark_rewritten(
    writer: Writer, audience: Audience, session_id: str, position: int, deleted: int
) -> None:
    """The session changed at `position`. Later thinking is void, and may quote what is gone."""
    writer = writer.on(audience)
    session = writer.first("session", key=session_id)
    if session is None:
        return
    for record in writer.find("message", parent=session_id, state=THINKING, min_position=position):
        stripped = parts.with_thinking_removed(unpack(record))
        update_message(writer, record, stripped, record.text, MESSAGE.read(record))
    state = SessionState.of(session)
    state.rewritten_before = state.next_position
    state.messages -= deleted
    state.save(writer, session_id, session)
