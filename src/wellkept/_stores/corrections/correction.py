"""A correction, and its record, whose `state` is the field and whose `parent` is the entity.

The input is kept only in `hidden_text`, for search, and in the payload's `private`, for its author.
"""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from wellkept._core import labels
from wellkept._core.checks import Checks, require
from wellkept._core.frozen import freeze
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import CommonPayload, Name, Payload
from wellkept._core.records import Record, Visibility
from wellkept._runtime.access import Access
from wellkept._stores.arguments import scalar_texts
from wellkept._stores.results import as_result
from wellkept._stores.wording import shown

CorrectionOrigin = Literal["person", "model"]


class PrivateInput(Payload, frozen=True):
    input: Any = None


class CorrectionPayload(CommonPayload, kw_only=True, frozen=True):
    original: Any
    corrected: Any
    reason: str | None
    entity_key: Name | None
    origin: CorrectionOrigin
    private: PrivateInput = PrivateInput()

    @property
    def entity_names(self) -> list[str]:
        """How a text may name the key: `vendor:acme` also as `acme`, but `order:7` not as `7`."""
        if self.entity_key is None:
            return []
        last = re.split("[:/]", self.entity_key)[-1]
        return [self.entity_key, last] if any(map(str.isalpha, last)) else [self.entity_key]

    def to_text(self, field: str) -> str:
        """Joined by stop words, so that no query matches a correction by its wording alone."""
        subject = f"{field} for {self.entity_key}" if self.entity_key else field
        text = f"{subject} should be {_quoted(self.corrected)}, not {_quoted(self.original)}."
        if self.reason:
            text += f" Why: {self.reason}"
        return text if self.origin == "person" else f"Unconfirmed: {text}"


def _check_parent(record: Record, _check: Checks) -> None:
    entity_key = CORRECTION.read(record).entity_key
    require(bool(record.parent) == bool(entity_key), "Its parent is not its entity.")


CORRECTION: RecordKind[CorrectionPayload] = RecordKind(
    name="correction",
    payload=CorrectionPayload,
    searchable=True,
    search_heading="Corrections",
    restore=RestoreRules(requires=("state",), check=_check_parent, joined_text=True),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Correction:
    id: str
    text: str  # as search and context show it
    input: Any  # None for everyone but its author
    field: str
    original: Any
    corrected: Any
    reason: str | None
    entity_key: str | None
    origin: CorrectionOrigin
    visibility: Visibility
    private_to_project: bool = False
    author: str | None
    recorded_at: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class RegressionCase:
    id: str
    input: Any
    field: str
    expected: Any
    rejected: Any
    reason: str | None
    entity_key: str | None


def to_correction(access: Access, record: Record) -> Correction:
    given, author = freeze(own_input(access, record)), access.author_name(record)
    payload = CORRECTION.read(record)
    return as_result(Correction, record, payload, input=given, field=record.state, author=author)


def own_input(access: Access, record: Record) -> Any:
    """The one way to a correction's input. No grant opens it to others."""
    return CORRECTION.read(record).private.input if access.wrote(record) else None


def is_by_person(record: Record) -> bool:
    return CORRECTION.read(record).origin == "person"


def origin_label(origin: CorrectionOrigin) -> str:
    return labels.metadata({"correction_origin": origin})[0]


def flattened(value: Any) -> str:
    """The texts and numbers in a JSON value, without its keys, which all inputs share."""
    return "\n".join(scalar_texts(value, booleans=True))


def _quoted(value: Any) -> str:
    return f'"{shown(value)}"' if isinstance(value, str) else shown(value)
