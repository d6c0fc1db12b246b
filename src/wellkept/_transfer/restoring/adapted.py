"""What the adapters' records must hold to be restored from an export."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from wellkept._core import checks
from wellkept._core.records import Record
from wellkept._stores.adapted import items, mem0
from wellkept._transfer.restoring.shapes import Closed, Name
from wellkept.errors import InvalidInput


class StoreItem(Closed):
    key: str
    value: dict[str, Any]
    ttl: float | None


class _Change(Closed):
    event: Literal["ADD", "UPDATE", "DELETE"]
    text: str | None
    at: str


class Mem0(Closed):
    ids: dict[Literal["agent_id", "run_id"], Name]
    metadata: dict[str, Any]
    expiration_date: str | None
    changes: Annotated[list[_Change], Field(min_length=1)]


def check_store_item(record: Record, check: checks.Checks) -> None:
    place = items.place_of(check, items.namespace_of(record), record.data["key"])
    if record.key != place["key"] or set(record.labels) != set(place["labels"]):
        raise InvalidInput("Its key or its labels do not follow from its namespace.")
    if record.data["ttl"] is not None:
        checks.duration(record.data["ttl"], "Its ttl")


def check_mem0(record: Record, _check: checks.Checks) -> None:
    if set(record.labels) != set(mem0.labels_of(record.id, mem0.MEM0.read(record))):
        raise InvalidInput("Its labels do not follow from its data.")
    is_live = checks.choice(record.state, "Its state", (mem0.LIVE, mem0.DELETED)) == mem0.LIVE
    if is_live != record.searchable:
        raise InvalidInput("It must be searchable until it is deleted, and no longer.")
    if (day := record.data["expiration_date"]) is not None:
        parsed: date = checks.parsed_time(day, "Its expiration_date").date()
        if parsed.isoformat() != day:
            raise InvalidInput("Its expiration_date must be written as YYYY-MM-DD.")
