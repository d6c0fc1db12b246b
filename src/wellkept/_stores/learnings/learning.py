"""A learning, and its record, whose `state` is the origin."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, cast, get_args

from wellkept._core import checks, labels
from wellkept._core.checks import Checks
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import replace
from wellkept._core.records import Record, Visibility
from wellkept._language.text import fingerprint
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores.results import as_result
from wellkept._stores.timeline import Sources, TimedPayload
from wellkept.errors import Conflict, InvalidInput, PermissionDenied

# From the most trusted to the least. "model" is a model's tool call.
Origin = Literal["person", "code", "model", "extraction"]
ORIGINS: tuple[Origin, ...] = get_args(Origin)


class LearningPayload(TimedPayload, kw_only=True, frozen=True):
    overruled_by: str | None = None  # the id of a correction that contradicts it


def _check_learning(record: Record, check: Checks) -> None:
    check.text(record.text, "Its text")
    origin = checks.choice(record.state, "Its state", ORIGINS)
    if origin == "extraction" and record.audience.visibility != "user":
        raise InvalidInput("An extracted learning cannot be shared.")


LEARNING = RecordKind(
    name="learning",
    payload=LearningPayload,
    searchable=True,
    search_heading="Learnings",
    restore=RestoreRules(requires=("key",), check=_check_learning, same_if_same_key=True),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Learning:
    id: str
    text: str
    visibility: Visibility
    private_to_project: bool = False
    origin: Origin
    author: str | None
    source: str | None  # the id of the message that it was extracted from
    recorded_at: datetime
    retired_at: datetime | None
    overruled_by: str | None  # the id of a correction that contradicts it
    replaced_by: str | None  # the id of the learning that it was merged into


def to_learning(access: Access, record: Record, overruled_by: str | None = None) -> Learning:
    payload = LEARNING.read(record)
    return as_result(
        Learning,
        record,
        payload,
        origin=record.state,
        author=access.author_name(record),
        source=next(iter(payload.sources), None) if access.wrote(record) else None,
        retired_at=record.valid_to,
        overruled_by=payload.overruled_by or overruled_by,
    )


def save_learning(
    writer: Writer, text: str, *, origin: Origin, sources: Sources | None = None
) -> Record:
    """Store a checked text once. Extraction cannot bring back one that was retired."""
    if origin == "extraction" and writer.audience.visibility != "user":
        raise PermissionDenied("Extraction writes only at 'user' visibility.")
    key = fingerprint(text)
    same = writer.find("learning", key=key, descending=True)
    known = next((record for record in same if record.valid_to is None), None)
    if known is None and same and origin == "extraction":
        known = same[0]
    if known is None:
        fields = _origin_fields(origin, sources or {}, LearningPayload())
        return writer.create("learning", **fields | {"text": text, "key": key, "searchable": True})
    if known.author != writer.author:
        return writer.co_sign(known)
    best, old = min(origin, cast(Origin, known.state), key=ORIGINS.index), LEARNING.read(known)
    # Once it has been saved on purpose, it no longer depends on a message.
    sources = {**old.sources, **(sources or {})} if best == "extraction" else {}
    if (best, sources) == (known.state, old.sources):
        return known
    return writer.update(known, **_origin_fields(best, sources, old))


def reword(writer: Writer, learning: Record, text: str, origin: Origin) -> Record:
    """Give it a checked text. It then no longer rests on a message."""
    key = fingerprint(text)
    if learning.valid_to:
        raise Conflict("This learning is retired. Save a new one.")
    if any(
        other.id != learning.id for other in writer.find("learning", key=key, valid_at=writer.now)
    ):
        raise Conflict("Another learning has that text. Retire this one instead.")
    fields = _origin_fields(origin, {}, LEARNING.read(learning))
    return writer.update(learning, **fields | {"text": text, "key": key})


def _origin_fields(origin: Origin, sources: Sources, payload: LearningPayload) -> Fields:
    tied = tuple(map(labels.derived_from, sources))
    return {"state": origin, "payload": replace(payload, sources=dict(sources)), "labels": tied}
