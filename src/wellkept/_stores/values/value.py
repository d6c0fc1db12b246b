"""A value, and how its record holds it.

`key` is its key, `parent` its lifetime, `position` its expiry, and `state` its version. The record
of a session value that lives in Redis has all of these, but no `data["value"]`.
"""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal, cast, get_args

from wellkept._core.frozen import freeze
from wellkept._core.records import Record, Visibility, new_id

Lifetime = Literal["session", "project", "longterm"]
LIFETIMES: tuple[Lifetime, ...] = get_args(Lifetime)

DURABLE_KIND = "value"
SESSION_KIND = "session_value"
KINDS = (DURABLE_KIND, SESSION_KIND)


@dataclass(frozen=True, slots=True, kw_only=True)
class Value:
    id: str
    key: str
    value: Any
    lifetime: Lifetime
    visibility: Visibility
    tags: tuple[str, ...]
    updated_at: datetime
    expires_at: datetime | None


def kind_of(lifetime: str | None) -> str:
    return SESSION_KIND if lifetime == "session" else DURABLE_KIND


def new_version(lifetime: str) -> str:
    """It names the lifetime, so that a reader knows from it alone whether to ask the cache."""
    return f"{lifetime}:{new_id()}"


def is_cached(version: str) -> bool:
    return version.startswith("project:")


def tag_label(tag: str) -> str:
    return f"value_tag:{tag}"


def lifetime_label(lifetime: str) -> str:
    return f"value_lifetime:{lifetime}"


def to_value(record: Record, content: Any) -> Value:
    return Value(
        id=record.id,
        key=str(record.key),
        value=freeze(content),
        lifetime=cast(Lifetime, record.parent),
        visibility=record.audience.visibility,
        tags=tuple(record.data["tags"]),
        updated_at=record.updated_at,
        expires_at=record.expires_at,
    )


def from_plain(plain: dict[str, Any]) -> Value:
    return Value(
        id=plain["id"],
        key=plain["key"],
        value=freeze(plain["value"]),
        lifetime=plain["lifetime"],
        visibility=plain["visibility"],
        tags=tuple(plain["tags"]),
        updated_at=datetime.fromisoformat(plain["updated_at"]),
        expires_at=plain["expires_at"] and datetime.fromisoformat(plain["expires_at"]),
    )
