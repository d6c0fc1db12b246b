"""A value, and how its record holds it.

`key` is its key, `parent` its lifetime, `position` its expiry, and `state` its version. The record
of a session value that lives in Redis has all of these, but its payload has no `value`.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Literal, get_args

from msgspec import UNSET

from wellkept._core import checks
from wellkept._core.checks import Checks
from wellkept._core.frozen import freeze
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import LAST_MICROS, CommonPayload
from wellkept._core.records import Record, Visibility, new_id
from wellkept._stores.results import as_result
from wellkept.errors import InvalidInput

Lifetime = Literal["session", "project", "longterm"]
LIFETIMES: tuple[Lifetime, ...] = get_args(Lifetime)

DURABLE_KIND = "value"
SESSION_KIND = "session_value"
KINDS = (DURABLE_KIND, SESSION_KIND)


class ValuePayload(CommonPayload, kw_only=True, frozen=True):
    tags: tuple[str, ...]
    value: Any = UNSET  # unset if it is in Redis


def _check_value(record: Record, check: Checks) -> None:
    check.id(record.key, "Its key")
    if (content := VALUE.read(record).value) is UNSET:
        raise InvalidInput("Its data.value is missing.")
    check.json(content, "Its value")
    if record.kind != kind_of(checks.choice(record.parent, "Its parent", LIFETIMES)):
        raise InvalidInput("Its kind does not fit its lifetime.")


_RULES = RestoreRules(
    requires=("key", "parent"),
    check=_check_value,
    unique_key_among=KINDS,
    # Values are cached by their version, so a file must not choose it.
    prepare=lambda record: replace(record, state=new_version(str(record.parent))),
    may_expire=True,
    last_position=LAST_MICROS,
)
VALUE: RecordKind[ValuePayload] = RecordKind(
    name=DURABLE_KIND, payload=ValuePayload, restore=_RULES
)
SESSION_VALUE = RecordKind(name=SESSION_KIND, payload=ValuePayload, restore=_RULES)


@dataclass(frozen=True, slots=True, kw_only=True)
class Value:
    id: str
    key: str
    value: Any
    lifetime: Lifetime
    visibility: Visibility
    private_to_project: bool = False
    tags: tuple[str, ...]
    updated_at: datetime
    expires_at: datetime | None


def kind_of(lifetime: str | None) -> str:
    return SESSION_KIND if lifetime == "session" else DURABLE_KIND


def new_version(lifetime: str) -> str:
    """It names the lifetime, so that a reader knows from it alone whether to ask the cache."""
    return f"{lifetime}:{new_id()}"


def to_value(record: Record, content: Any) -> Value:
    payload = VALUE.read(record)
    return as_result(Value, record, payload, value=freeze(content), lifetime=record.parent)
