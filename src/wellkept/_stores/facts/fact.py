"""A fact, and how it lies in a record."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from msgspec import UNSET

from wellkept._core import labels
from wellkept._core.checks import Checks
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import Name
from wellkept._core.records import Record, Visibility
from wellkept._language.cues import MENTIONS_TIME_ZONE
from wellkept._language.text import fingerprint, normalised
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields
from wellkept._stores.facts.profile_fields import field_name, field_value
from wellkept._stores.results import as_result
from wellkept._stores.timeline import TimedPayload
from wellkept.errors import InvalidInput

DEFAULT_CATEGORY = "general"
PROFILE, PINNED, IDENTITY = "core:profile", "core:pinned", "core:identity"


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact:
    id: str
    text: str
    key: str | None
    category: str
    topic: str | None
    importance: float
    pinned: bool
    visibility: Visibility
    private_to_project: bool = False
    author: str | None
    source: str | None  # the id of the message that it came from; shown only to its author
    metadata: Mapping[str, Any]
    valid_from: datetime
    invalidated_at: datetime | None  # when it stopped holding
    recorded_at: datetime
    expires_at: datetime | None
    replaces: str | None
    replaced_by: str | None


class FactPayload(TimedPayload, kw_only=True, frozen=True):
    category: Name
    topic: str | None = None
    pinned: bool = False
    value: Any = UNSET  # only a field of the profile has one
    replaces: str | None = None
    continues: list[str] = []  # the fact that it was split from, and is forgotten with

    @property
    def is_profile_field(self) -> bool:
        return self.value is not UNSET


def fact_fields(text: str, key: str | None, payload: FactPayload) -> Fields:
    """The fields that follow from a fact's text, key and payload."""
    found = [text_label(text), labels.category(payload.category)]
    found += labels.metadata(payload.metadata)
    found += map(labels.derived_from, (*payload.sources, *payload.continues))
    if payload.is_profile_field:
        found.append(PROFILE)
    elif payload.pinned or payload.category.casefold() == "identity":
        found.append(PINNED if payload.pinned else IDENTITY)
    if MENTIONS_TIME_ZONE.search(f"{key} {text}"):
        found.append(hint("timezone"))
    return {
        "text": text,
        "key": key,
        "data": payload.to_data(),
        "labels": tuple(found),
        "parent": normalised(payload.topic) if payload.topic else None,
        "hidden_text": payload.topic or "",
        "searchable": True,
    }


def text_label(text: str) -> str:
    return f"same:{fingerprint(text)}"


def hint(name: str) -> str:
    """A label that intents look up as if it were a category."""
    return f"hint:{name}"


def _check_restored(record: Record, check: Checks) -> None:
    check.text(record.text, "Its text")
    check.optional_id(record.key, "Its key")
    payload = FACT.read(record)
    expected = fact_fields(record.text, record.key, payload)
    differing = set(record.labels) ^ set(expected["labels"])
    if record.parent != expected["parent"] or any(label.startswith("core:") for label in differing):
        raise InvalidInput("Its parent or its labels do not follow from its data.")
    if payload.is_profile_field:
        if (name := field_name(record.key)) is None:
            raise InvalidInput("Only a field of the profile has a value.")
        if field_value(check, name, payload.value) != payload.value:
            raise InvalidInput("Its value is not spelled as a profile spells it.")


FACT = RecordKind(
    name="fact",
    payload=FactPayload,
    searchable=True,
    search_heading="Facts",
    restore=RestoreRules(check=_check_restored, may_expire=True, reserved_labels=("core:",)),
)


def to_fact(access: Access, record: Record) -> Fact:
    payload = FACT.read(record)
    source = next(iter(payload.sources), None) if access.wrote(record) else None
    return as_result(Fact, record, payload, author=access.author_name(record), source=source)
