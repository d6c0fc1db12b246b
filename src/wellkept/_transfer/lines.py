"""Our export format: a header, a line for each record, and a line that counts them."""

import json
import re
from datetime import datetime
from typing import Any

from wellkept._core import labels
from wellkept._core.records import DEFAULT_IMPORTANCE, Record

FORMAT = "wellkept"
VERSION = 1

# A field that has this value is left out.
DEFAULTS: dict[str, Any] = {
    "audience": "",
    "author": None,
    "also_stated_by": [],
    "text": "",
    "hidden_text": "",
    "searchable": False,
    "data": {},
    "key": None,
    "parent": None,
    "position": 0,
    "state": "",
    "labels": [],
    "importance": DEFAULT_IMPORTANCE,
    "valid_to": None,
    "expires_at": None,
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
    fields = {
        "id": record.id,
        "kind": record.kind,
        "visibility": record.audience.visibility,
        "audience": record.audience.name,
        "author": record.author and record.author.user,
        "also_stated_by": others,
        "serial": record.serial,
        **{name: getattr(record, name) for name in AS_STORED},
        "labels": without_signatures(record.labels),
        "importance": record.importance,
        **{name: (moment := getattr(record, name)) and moment.isoformat() for name in TIMES},
    }
    return _line({k: v for k, v in fields.items() if k not in DEFAULTS or v != DEFAULTS[k]})


def end_line(records: int) -> str:
    return _line({"end": True, "records": records})


def without_signatures(found: tuple[str, ...]) -> list[str]:
    return [label for label in found if not label.startswith("by:")]


def _line(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _ESCAPED.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"
