"""Our export format: a header, a line for each record, and a line that counts them."""

import json
import re
from datetime import datetime
from typing import Annotated, Any

from msgspec import NODEFAULT, Meta, Struct, structs

from wellkept._core import labels
from wellkept._core.payloads import Position
from wellkept._core.records import DEFAULT_IMPORTANCE, ID_LENGTH, Record, Visibility

FORMAT = "wellkept"
VERSION = 1


class Header(Struct, kw_only=True):
    version: Annotated[int, Meta(ge=1)]
    tenant: str
    user: str | None = None


class RecordLine(Struct, kw_only=True, forbid_unknown_fields=True):
    """A field that has its default is left out of the file."""

    id: Annotated[str, Meta(pattern=rf"^[a-z]{{{ID_LENGTH}}}\Z")]
    kind: str
    visibility: Visibility
    audience: str = ""
    project: str = ""  # the one that a user's record is private to
    author: str | None = None
    also_stated_by: tuple[str, ...] = ()
    serial: Position = 0
    text: str = ""
    hidden_text: str = ""
    searchable: bool = False
    data: dict[str, Any] = {}
    key: str | None = None
    parent: str | None = None
    position: Annotated[int, Meta(ge=0)] = 0
    state: str = ""
    labels: tuple[str, ...] = ()
    importance: Annotated[float, Meta(ge=0, le=1)] = DEFAULT_IMPORTANCE
    valid_from: str
    valid_to: str | None = None
    recorded_at: str
    updated_at: str
    expires_at: str | None = None


_DEFAULTS = {
    field.name: field.default if field.default_factory is NODEFAULT else field.default_factory()
    for field in structs.fields(RecordLine)
}
TIMES = ("valid_from", "valid_to", "recorded_at", "updated_at", "expires_at")
AS_STORED = ("text", "hidden_text", "searchable", "data", "key", "parent", "position", "state")

# JSON allows these raw, but some programs end a line at them, and a terminal obeys others.
_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]")


def header_line(tenant: str, user: str | None, at: datetime) -> str:
    whose = {"tenant": tenant, "user": user}
    return _line({"format": FORMAT, "version": VERSION, **whose, "exported_at": at.isoformat()})


def record_line(record: Record) -> str:
    others = [author.user for author in labels.writers(record.labels) if author != record.author]
    line = RecordLine(
        id=record.id,
        kind=record.kind,
        visibility=record.audience.visibility,
        audience=record.audience.name,
        project=record.audience.project,
        author=record.author.user if record.author else None,
        also_stated_by=tuple(others),
        serial=record.serial,
        labels=without_signatures(record.labels),
        importance=record.importance,
        **{name: getattr(record, name) for name in AS_STORED},
        **{name: (moment := getattr(record, name)) and moment.isoformat() for name in TIMES},
    )
    fields = structs.asdict(line)
    return _line({name: value for name, value in fields.items() if value != _DEFAULTS[name]})


def end_line(records: int) -> str:
    return _line({"end": True, "records": records})


def without_signatures(found: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(label for label in found if not label.startswith("by:"))


def _line(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"
