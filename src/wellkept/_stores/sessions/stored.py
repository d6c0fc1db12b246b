"""How a message lies in a record.

The record's text is the part that may be recalled. Its data holds the message as it was given.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal, Unpack

from msgspec import Meta

from wellkept._core import blocks, labels
from wellkept._core.checks import Checks
from wellkept._core.frozen import freeze
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import CommonPayload, replace
from wellkept._core.records import Record
from wellkept._messages.parts import Json
from wellkept._messages.validate import checked_message
from wellkept._recall.analysis import recalled_calls
from wellkept._runtime.access import Access
from wellkept._runtime.upgrading import thinking_state, upgraded
from wellkept._runtime.writer import Fields, Writer
from wellkept._statements.statement import NO_SESSION
from wellkept._storage.query import Filters
from wellkept._stores.results import as_result
from wellkept.errors import InvalidInput


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    id: str
    session: str  # empty for a sentence that followed the user out of a project
    position: int
    role: str
    name: str | None
    text: str  # what search can find of it, beside its tool calls
    at: datetime
    raw: Mapping[str, Any]  # as it was given
    metadata: Mapping[str, Any]
    external_id: str | None
    private_to_project: bool = False
    # What a coding agent's hooks gave its model: with this "prompt", and at a "start" before it.
    injected: Mapping[str, str] = field(default_factory=dict)


class MessageBody(CommonPayload, kw_only=True, frozen=True):
    message: Json
    plain: bool  # its content is the record's text, and is not stored a second time


class MessagePayload(MessageBody, kw_only=True, frozen=True):
    # A user's message that holds only the results of tools has the role "tool" here.
    role: Literal["user", "assistant", "system", "developer", "tool"]
    offset: Annotated[int, Meta(ge=0)]  # the tokens in the session's messages before it
    name: str | None = None
    utc_offset: Annotated[int, Meta(gt=-86_400, lt=86_400)] = 0  # the speaker's, in seconds
    external_id: str | None = None
    prefix: str = ""  # of a model's reply: a digest of the request that it answers
    stop: str | None = None  # of a model's reply: why it ended
    calls_hidden: bool = False  # something in its tool calls was forgotten
    injected: dict[Literal["start", "prompt"], str] = {}  # blocks; see `Message`


def is_carried(record: Record) -> bool:
    """Whether it is a sentence that followed the user out of a project; see `carrying`."""
    return record.kind == "message" and record.parent == NO_SESSION


def _check_restored(record: Record, check: Checks) -> None:
    if not is_carried(record):
        check.id(record.parent, "Its session")
    _, extras = checked_message(unpack(record), check, "Its message")
    if extras:
        raise InvalidInput("Its message holds fields that belong to the record.")


MESSAGE = RecordKind(
    name="message",
    payload=MessagePayload,
    searchable=True,
    search_heading="Past messages",
    part_of_parent=True,
    restore=RestoreRules(
        check=_check_restored,
        prepare=upgraded,
        user_only=True,
        editable=False,
        joined_text=True,
        reserved_labels=("cites:",),
    ),
)
# What stays of a forgotten message that had an external id, so that it is not imported again.
FORGOTTEN = RecordKind(
    name="forgotten",
    payload=MessageBody,
    sends_events=False,
    restore=RestoreRules(
        requires=("key", "parent"),
        check=_check_restored,
        same_if_same_key=True,
        user_only=True,
        editable=False,
    ),
)


def message_fields(message: Json, text: str, payload: MessagePayload) -> Fields:
    """The fields that follow from a message, its recallable text and the rest of its payload."""
    plain = bool(text) and message.get("content") == text
    body = {**message, "content": None} if plain else message
    cited = map(labels.cites, blocks.cited_ids([message, payload.injected]))
    origins = map(labels.derived_from, payload.sources)
    data = replace(payload, message=body, plain=plain).to_data()
    return {
        "text": text,
        "searchable": bool(text.strip() or recalled_calls(data)),
        "data": data,
        "state": thinking_state(message),
        "labels": (*labels.metadata(payload.metadata), *cited, *origins),
    }


def update_message(
    writer: Writer, record: Record, message: Json, text: str, payload: MessagePayload
) -> Record:
    """Store a changed message. One that was edited away stays out of search."""
    fields = message_fields(message, text, payload)
    fields["searchable"] = fields["searchable"] and record.searchable
    return writer.update(record, **fields)


def by_position(
    access: Access, kind: str, session_id: str | None, /, **filters: Unpack[Filters]
) -> list[Record]:
    """A session's messages or its summaries."""
    return access.find(kind, access.own, **filters | {"parent": session_id, "order": "position"})


def _body(record: Record) -> MessageBody:
    return (FORGOTTEN if record.kind == FORGOTTEN.name else MESSAGE).read(record)


def unpack(record: Record) -> Json:
    body = _body(record)
    return {**body.message, "content": record.text} if body.plain else body.message


def to_message(record: Record) -> Message:
    body = _body(record)
    given = {"session": record.parent, "role": body.message["role"], "raw": freeze(unpack(record))}
    if record.kind == FORGOTTEN.name:  # adding it again answers with what stays of it
        given |= {"name": None, "external_id": None, "injected": freeze({})}
    return as_result(Message, record, body, **given)


def speaker(record: Record) -> str:
    """A name alone could pass a tool's or the assistant's words off as the user's."""
    payload = MESSAGE.read(record)
    if not payload.name:
        return payload.role
    return payload.name if payload.role == "user" else f"{payload.role} {payload.name}"
