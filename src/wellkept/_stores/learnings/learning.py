"""A learning, and how it lies in a record: its origin is the state."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, cast, get_args

from wellkept._core import checks, labels
from wellkept._core.checks import Checks
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import (
    CommonPayload,
    Micros,
)
from wellkept._core.records import Record, Visibility
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores.timeline import Sources, with_sources
from wellkept._stores.wording import fingerprint
from wellkept.errors import InvalidInput, PermissionDenied

# From the most trusted to the least. "model" is a model's tool call.
Origin = Literal["person", "code", "model", "extraction"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)


class LearningPayload(CommonPayload, kw_only=True, frozen=True):
    revisions: tuple[tuple[Micros, Micros, Micros | None], ...] = ()
    overruled_by: str | None = None
    replaced_by: str | None = None


def _check_learning(record: Record, check: Checks) -> None:
    check.text(record.text, "Its text")
    origin = checks.choice(record.state, "Its state", ORIGINS)
    if origin == "extraction" and record.audience.visibility != "user":
        raise InvalidInput("An extracted learning cannot be shared.")


LEARNING = RecordKind(
    name="learning",
    payload=LearningPayload,
    searchable=True,
    restore=RestoreRules(requires=("key",), check=_check_learning),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Learning:
    id: str
    text: str
    visibility: Visibility
    origin: Origin
    author: str | None
    source: str | None  # the id of the message that it was extracted from
    recorded_at: datetime
    retired_at: datetime | None
    overruled_by: str | None  # the id of a correction that contradicts it
    replaced_by: str | None  # the id of the learning that it was merged into


def to_learning(access: Access, record: Record, overruled_by: str | None = None) -> Learning:
    return Learning(
        id=record.id,
        text=record.text,
        visibility=record.audience.visibility,
        origin=cast(Origin, record.state),
        author=access.author_name(record),
        source=next(iter(record.data.get("sources", ())), None) if access.wrote(record) else None,
        recorded_at=record.recorded_at,
        retired_at=record.valid_to,
        overruled_by=record.data.get("overruled_by", overruled_by),
        replaced_by=record.data.get("replaced_by"),
    )


def save_learning(
    writer: Writer, text: str, *, origin: Origin, sources: Sources | None = None
) -> Record:
    """Store a checked text once. Extraction cannot bring back one that was retired."""
    if origin == "extraction" and writer.audience.visibility != "user":
        raise PermissionDenied("Extraction writes only at 'user' visibility.")
    key = fingerprint(text)
    same = writer.find("learning", key=key, descending=True)
    known = next((one for one in same if one.valid_to is None), None)
    if known is None and same and origin == "extraction":
        known = same[0]
    if known is None:
        fields = _tied(with_sources({}, sources))
        fields |= {"text": text, "key": key, "state": origin, "searchable": True}
        return writer.create("learning", **fields)
    if known.author != writer.author:
        return writer.co_sign(known)
    best = min(origin, cast(Origin, known.state), key=ORIGINS.index)
    # Once someone vouches for it, it no longer depends on a message.
    unsourced = {name: value for name, value in known.data.items() if name != "sources"}
    data = with_sources(known.data, sources) if best == "extraction" else unsourced
    if (best, data) == (known.state, known.data):
        return known
    fields = _tied(data)
    fields["state"] = best
    return writer.update(known, **fields)


def _tied(data: dict[str, Any]) -> Fields:
    return {"data": data, "labels": tuple(map(labels.derived_from, data.get("sources", ())))}
