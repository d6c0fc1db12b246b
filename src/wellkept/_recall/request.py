"""What a search asks, and what it gets."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from wellkept._core.records import Record


class Room(NamedTuple):
    """How much of the hits can be shown, in estimated tokens."""

    total: int
    each: int  # what a hit costs beside its text
    longest: int  # a text counts for no more


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    query: str
    now: datetime
    limit: int = 10
    kinds: frozenset[str] | None = None
    exclude_kinds: frozenset[str] = frozenset()
    # Records that held then. Without it: those that hold now, and messages of any date.
    as_of: datetime | None = None
    session: str | None = None  # the record's `parent`
    since: datetime | None = None  # since <= valid_from <= until
    until: datetime | None = None
    labels: tuple[str, ...] = ()  # all must be present
    exclude_ids: frozenset[str] = frozenset()
    zone: tzinfo = UTC  # in which the query's dates are read
    # The best N of each kind named here, and no other kind, in place of `limit` overall.
    kind_limits: Mapping[str, int] | None = None
    room: Room | None = None  # with `kind_limits`: no more messages than would fill it
    relevant_only: bool = False

    def wants(self, kind: str) -> bool:
        return (
            kind not in self.exclude_kinds
            and (self.kinds is None or kind in self.kinds)
            and (self.kind_limits is None or self.kind_limits.get(kind, 0) > 0)
        )


@dataclass(slots=True)  # not frozen, which is slow to build
class Ranked:
    record: Record
    _: KW_ONLY
    score: float  # from 0 to 1
    relevant: bool  # worth showing to a model unasked
    signals: Mapping[str, float]  # each signal's part in the score's log-odds
    span: tuple[int, int] | None = None  # the best passage of a long text
    closeness: float | None = None  # in meaning, as a cosine; None without vectors

    def __post_init__(self) -> None:
        if self.span and self.span[0] >= len(self.record.text):
            self.span = None  # it lies in the hidden text
