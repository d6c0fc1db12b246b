"""Changing stored conversations, mostly because something that they show was forgotten."""

from collections.abc import Collection, Mapping
from typing import Any

from wellkept._core import blocks
from wellkept._core.payloads import replace
from wellkept._core.records import Audience, Record
from wellkept._language.text import sentences
from wellkept._messages import parts
from wellkept._recall.analysis import recalled_calls
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.upgrading import THINKING
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.query import Query
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MESSAGE, MessageBody, changed_fields, unpack
from wellkept._stores.sessions.summaries import (
    SUMMARY,
    covered_by,
    extractive_fields,
    run_summary_hooks,
)


def hide_passage(writer: Writer, message: Record, quote: str | None) -> None:
    """Stop recalling the sentences around a quote, or the whole text. The transcript stays."""
    kept = without_passage(message.text, quote)
    payload, calls = MESSAGE.read(message), recalled_calls(message.data)
    if calls and (not kept or (quote or "").casefold() in calls.casefold()):
        payload = replace(payload, calls_hidden=True)
    writer.update(message, **changed_fields(message, unpack(message), kept, payload))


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
    writer.update(message, **changed_fields(message, body, message.text, payload))


def keep_external_key(writer: Writer, message: Record) -> None:
    """Keep a deleted message's key and nothing else, so that it is not imported again."""
    if message.key:
        empty = MessageBody(message={"role": unpack(message)["role"], "content": ""}, plain=False)
        fields: Fields = {"payload": empty, "author": message.author, "key": message.key}
        fields |= {"parent": message.parent, "position": message.position}
        writer.on(message.audience).create("forgotten", **fields)


def summary_of(writer: Writer, message: Record) -> Record | None:
    summary = writer.on(message.audience).first(
        "summary", parent=message.parent, min_position=message.position, order="position"
    )
    return summary if summary and SUMMARY.read(summary).first <= message.position else None


def rebuild_summary(runtime: Runtime, writer: Writer, summary: Record) -> None:
    writer = writer.on(summary.audience)
    if covered := writer.find("message", **covered_by(summary)):
        fields = extractive_fields(runtime, covered, SUMMARY.read(summary).since)
        run_summary_hooks(runtime, writer, writer.update(summary, **fields))
    else:
        writer.delete(summary)


def remove_items(writer: Writer, record: Record, record_ids: Collection[str]) -> None:
    """Take items out of the blocks in a message, or out of a session's frozen core."""
    if record.kind == "session":
        state = SessionState.of(record)
        core = blocks.without(state.core or "", record_ids)
        state.core = core if blocks.items(core) else ""
        state.save(writer, str(record.key), record)
    else:
        message = blocks.without(unpack(record), record_ids)
        _replace_blocks(writer, record, message, MESSAGE.read(record).injected, record_ids)


def add_injected(writer: Writer, prompt: Record, injected: Mapping[Any, str]) -> None:
    """Keep the blocks that a hook gave with a prompt, without what was forgotten since."""
    cited = blocks.cited_ids([*injected.values()])
    places = [*{prompt.audience, prompt.audience._replace(project="")}]
    alive = {record.id for record in writer.tables.records.find(Query(places, {"ids": cited}))}
    every = {**injected, **MESSAGE.read(prompt).injected}
    _replace_blocks(writer, prompt, unpack(prompt), every, set(cited) - alive)


def _replace_blocks(
    writer: Writer,
    record: Record,
    message: parts.Json,
    injected: Mapping[Any, str],
    gone: Collection[str],
) -> None:
    left = blocks.without(dict(injected), gone).items()
    kept = {when: block for when, block in left if blocks.has_lines(block)}
    payload = replace(MESSAGE.read(record), injected=kept)
    writer.update(record, **changed_fields(record, message, record.text, payload))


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
        writer.update(record, **changed_fields(record, stripped, record.text, MESSAGE.read(record)))
    state = SessionState.of(session)
    state.rewritten_before = state.next_position
    state.messages -= deleted
    state.save(writer, session_id, session)
