"""How a mem0 memory lies in a record.

It is private to the user of its `user_id`, and holds its own history. So whatever removes the
record leaves nothing of it, while mem0's `delete` only closes it.
"""

import hashlib
from typing import Annotated, Any, Literal

from msgspec import Meta

from wellkept._core import checks, labels
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import Name, Payload
from wellkept._core.records import Record
from wellkept._messages.parts import Json
from wellkept.errors import InvalidInput

ChangeEvent = Literal["ADD", "UPDATE", "DELETE"]
LIVE, DELETED = "live", "deleted"
IDS = ("user_id", "agent_id", "run_id")
# Whose the memories without a `user_id` are. No id of mem0's may hold a space.
NO_USER = "mem0 without a user"
ANY = "mem0:"

_PROMOTED = ("actor_id", "role", "attributed_to", "created_at")


class Change(Payload, kw_only=True, frozen=True, forbid_unknown_fields=True):
    event: ChangeEvent
    text: str | None
    at: str


class Mem0Payload(Payload, kw_only=True, frozen=True, forbid_unknown_fields=True):
    ids: dict[Annotated[str, Meta(pattern=r"^(agent|run)_id\Z")], Name]
    metadata: dict[str, Any]
    expiration_date: str | None
    changes: Annotated[list[Change], Meta(min_length=1)]


def _check_restored(record: Record, _check: checks.Checks) -> None:
    payload = MEM0.read(record)
    if set(record.labels) != set(labels_of(record.id, payload)):
        raise InvalidInput("Its labels do not follow from its data.")
    is_live = checks.choice(record.state, "Its state", (LIVE, DELETED)) == LIVE
    if is_live != record.searchable:
        raise InvalidInput("It must be searchable until it is deleted, and no longer.")
    day = payload.expiration_date
    if day is not None and checks.parsed_time(day, "Its expiration_date").date().isoformat() != day:
        raise InvalidInput("Its expiration_date must be written as YYYY-MM-DD.")


MEM0 = RecordKind(
    name="mem0",
    payload=Mem0Payload,
    searchable=True,
    restore=RestoreRules(requires=("key", "state"), check=_check_restored, user_only=True),
)
KIND = MEM0.name


def label(memory_id: str) -> str:
    """mem0 asks by id alone, and only a label can be looked up across a tenant."""
    return f"mem0:{memory_id}"


def text_key(text: str) -> str:
    """The record's key, which texts share if they differ only in case and spacing."""
    return hashlib.sha256(" ".join(text.casefold().split()).encode()).hexdigest()


def labels_of(memory_id: str, payload: Mem0Payload) -> tuple[str, ...]:
    return (ANY, label(memory_id), *labels.metadata(payload.metadata | payload.ids))


def ids_of(record: Record) -> dict[str, str]:
    user = record.audience.name
    return ({} if user == NO_USER else {"user_id": user}) | MEM0.read(record).ids


def to_item(record: Record) -> Json:
    payload = MEM0.read(record)
    metadata, changes = dict(payload.metadata), payload.changes
    promoted = {key: metadata.pop(key) for key in _PROMOTED if key in metadata}
    if day := payload.expiration_date:
        promoted["expiration_date"] = day
    return {
        "id": record.id,
        "memory": record.text,
        "hash": hashlib.md5(record.text.encode(), usedforsecurity=False).hexdigest(),
        "metadata": metadata or None,
        "created_at": changes[0].at,
        "updated_at": changes[-1].at,
        **promoted,
        **ids_of(record),
    }


def fields_of(record: Record) -> Json:
    """What a filter can name."""
    item = to_item(record)
    return {"data": record.text} | item | (item["metadata"] or {}) | ids_of(record)


def to_history(record: Record) -> list[Json]:
    item, changes = to_item(record), MEM0.read(record).changes
    before = [None, *(change.text for change in changes)]
    return [
        {
            "id": f"{record.id}-{number + 1}",
            "memory_id": record.id,
            "old_memory": before[number],
            "new_memory": change.text,
            "event": change.event,
            "created_at": item["created_at"],
            "updated_at": change.at,
            "is_deleted": change.event == "DELETE",
            "actor_id": item.get("actor_id"),
            "role": item.get("role"),
        }
        for number, change in enumerate(changes)
    ]
