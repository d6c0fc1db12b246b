"""What a store can ask of the records table."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypedDict

from wellkept._core.records import Audience, Author

Order = Literal["serial", "position", "valid_from", "recorded_at", "updated_at", "importance"]
Kinds = str | Sequence[str] | None  # one, any of several, or all


class Filters(TypedDict, total=False):
    """Conditions on records, all of which must hold. `None` means no condition."""

    kind: Kinds
    ids: Sequence[str] | None
    key: str | Sequence[str] | None
    parent: str | None
    state: str | Sequence[str] | None
    label: str | Sequence[str] | None  # has any one of these
    label_part: str | None  # lies within one of its labels; no index serves this
    author: Author | None
    min_position: int | None
    max_position: int | None
    after_serial: int | None
    before_serial: int | None
    valid_at: datetime | None
    ended_by: datetime | None
    begins_after: datetime | None  # and holds for some time, unlike one replaced at its start
    began_before: datetime | None
    dated_after: datetime | None  # begins after it, even if it never holds
    updated_before: datetime | None
    expired_by: datetime | None
    order: Order  # "serial" unless given; ties go by serial
    descending: bool
    limit: int | None
    offset: int


@dataclass(frozen=True, slots=True)
class Query:
    audiences: Sequence[Audience]
    filters: Filters
    now: datetime | None = None  # records that expired by then are left out
