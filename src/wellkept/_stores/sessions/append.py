"""Adding messages to a session, in one transaction."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, tzinfo
from typing import Any

from wellkept._core import blocks, checks
from wellkept._core.advice import advice
from wellkept._core.kinds import OWN_TOOLS
from wellkept._core.records import Record, new_id
from wellkept._core.secrets import redact
from wellkept._core.tracing import span
from wellkept._messages import parts
from wellkept._messages.parts import Json
from wellkept._messages.redacting import Redactor
from wellkept._messages.validate import checked_message
from wellkept._runtime.access import Access
from wellkept._runtime.hooks import SessionHooks
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Query
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MessagePayload, message_fields
from wellkept._stores.sessions.summaries import summarise_if_due
from wellkept._stores.use import reward_use
from wellkept.errors import InvalidInput

_MOST_OPEN_CALLS = 256


@dataclass(frozen=True, slots=True)
class Incoming:
    message: Json
    at: datetime | None = None  # may be naive
    metadata: Json = field(default_factory=dict)
    external_id: str | None = None
    key: str | None = None  # made from the external id
    prefix: str = ""  # this and `stop` are of a model's reply; see `MessagePayload`
    stop: str | None = None
    recallable: str | None = None  # what a forget had left of its words, if it is stored again


@dataclass(frozen=True, slots=True)
class Appended:
    records: list[Record]  # one for each message given
    new: list[Record]  # those that were not there before


def check_messages(access: Access, session_id: str, given: Any) -> list[Incoming]:
    """One message or several, as a caller gives them."""
    if isinstance(given, Mapping) or hasattr(given, "model_dump"):
        given = [given]
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InvalidInput(
            advice(
                "Pass a dict like {'role': 'user', 'content': 'Hi'}, or a list.",
                http='Send an object like {"role": "user", "content": "Hi"}, or a list.',
            )
        )
    return [
        check_incoming(access, session_id, message, f"Message {number}")
        for number, message in enumerate(given, start=1)
    ]


def check_incoming(access: Access, session_id: str, given: object, where: str) -> Incoming:
    message, extras = checked_message(given, access.check, where)
    at = external_id = key = None
    if "at" in extras:
        at = checks.parsed_time(extras["at"], f"The 'at' of {where.lower()}")
    metadata = access.check.json_object(extras.get("metadata"), "metadata")
    if "external_id" in extras:
        external_id = access.check.id(extras["external_id"], "external_id")
        key = external_key(session_id, external_id)
    return Incoming(message, at, metadata, external_id, key)


def external_key(session_id: str, external_id: str) -> str:
    return hashlib.sha256(json.dumps([session_id, external_id]).encode()).hexdigest()


def append(
    access: Access, session_id: str, incoming: Sequence[Incoming], *, title: str | None = None
) -> Appended:
    """Store the messages whose external id, if they have one, is new to this session."""
    with span("wellkept.add") as traced:
        traced["wellkept.messages"] = len(incoming)
        appended = _append(access, session_id, incoming, title)
        traced["wellkept.new_messages"] = len(appended.new)
    return appended


def _append(
    access: Access, session_id: str, incoming: Sequence[Incoming], title: str | None
) -> Appended:
    access.writable("user")
    if not incoming:
        return Appended([], [])
    if access.settings.redact_messages:
        redactor = Redactor()
        incoming = [replace(item, message=redactor.redacted(item.message)) for item in incoming]
        title = title and redact(title)
    cited = blocks.cited_ids([item.message for item in incoming])
    sources = [record.audience for record in access.find(None, ids=cited)] if cited else []
    # With those audiences locked, no forget can slip between the check below and the commit.
    with access.write("user", also=sources) as writer:
        incoming = _without_forgotten_items(access, writer, incoming, cited)
        session = writer.first("session", key=session_id)
        state = SessionState.of(session)
        known = _by_key(writer, [item.key for item in incoming if item.key])
        has_zones = all(item.at and item.at.utcoffset() is not None for item in incoming)
        zone = UTC if has_zones else access.zone()
        records, drafts = [], []
        for item in incoming:
            record = known.get(item.key or "")
            if record is None:
                record = _draft(access, writer, session_id, state, item, zone)
                drafts.append(record)
                known |= {item.key: record} if item.key else {}
            elif not access.reads(record):
                as_given = _draft(access, writer, session_id, copy(state), item, zone)
                record = replace(as_given, id=record.id, position=record.position)
            records.append(record)
        new = writer.insert(drafts)
        if new:
            state.title = title or state.title
            reward_use(writer, state, new)
            summarise_if_due(access, writer, session_id, state, new[-1])
            state.save(writer, session_id, session)
            for hook in access.runtime.service(SessionHooks).on_messages:
                hook(access, writer, new)
    return Appended(records, new)


def unsaved_messages(access: Access, incoming: Sequence[Incoming]) -> list[Record]:
    """The records that these would be in a new session. Nothing is stored."""
    session_id, state, zone = new_id(), SessionState.of(None), access.zone()
    with access.runtime.backend.read() as tables:
        writer = Writer(tables, access.own, access.author, access.runtime.now())
        return [_draft(access, writer, session_id, state, item, zone) for item in incoming]


def _draft(
    access: Access,
    writer: Writer,
    session_id: str,
    state: SessionState,
    incoming: Incoming,
    zone: tzinfo,
) -> Record:
    message = incoming.message
    at = checks.aware(incoming.at, zone) if incoming.at else writer.now.astimezone(zone)
    words = parts.own_words(message)
    text = words or parts.result_text(message, state.memory_calls)
    text = text if incoming.recallable is None else incoming.recallable
    payload = MessagePayload(
        message=message,
        plain=False,
        role="tool" if parts.results(message) and not words else message["role"],
        offset=state.offset,
        name=message.get("name") or None,
        utc_offset=int(offset.total_seconds()) if (offset := at.utcoffset()) else 0,
        metadata=incoming.metadata,
        external_id=incoming.external_id,
        prefix=incoming.prefix,
        stop=incoming.stop,
    )
    fields = message_fields(message, text, payload)
    fields |= {"key": incoming.key, "parent": session_id, "position": state.next_position}
    fields["valid_from"] = checks.in_utc(at)

    # What our own tools return is memory already, and must not come back as a new memory.
    ours = [call.id for call in parts.calls(message) if call.name in OWN_TOOLS]
    answered = set(map(parts.answered_id, parts.results(message)))
    unanswered = [call_id for call_id in [*state.memory_calls, *ours] if call_id not in answered]
    state.memory_calls = unanswered[-_MOST_OPEN_CALLS:]
    if parts.starts_turn(message):
        state.last_turn = state.next_position
    state.messages += 1
    state.next_position += 1
    state.offset += parts.message_tokens(message, access.runtime.count_tokens)
    state.last_at = fields["valid_from"].isoformat()
    return writer.draft("message", **fields)


def _by_key(writer: Writer, keys: list[str]) -> dict[str, Record]:
    """Forgotten messages count as known, so that an import does not bring them back."""
    found = [*writer.find("message", key=keys), *writer.find("forgotten", key=keys)] if keys else []
    return {str(record.key): record for record in found}


def _without_forgotten_items(
    access: Access, writer: Writer, incoming: Sequence[Incoming], cited: list[str]
) -> Sequence[Incoming]:
    if not cited:
        return incoming
    alive = writer.tables.records.find(Query(access.readable, {"ids": cited}))
    gone = set(cited) - {record.id for record in alive}
    return [replace(item, message=blocks.without(item.message, gone)) for item in incoming]
