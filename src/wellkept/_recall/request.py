"""What a search asks, and what it gets."""

from collections.abc import Collection, Mapping
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

import numpy as np

from wellkept._core.records import Record, Validity
from wellkept._recall.arrays import Floats

FILE, FILE_PASSAGE = "file", "file_passage"


def kind_asked_for(kind: str) -> str:
    """Whoever asks for files is asking for their passages too."""
    return FILE if kind == FILE_PASSAGE else kind


class ConversationTopic(NamedTuple):
    """The turns before a query, which say what it is about where it does not say so itself."""

    terms: Mapping[str, float]  # each with its emphasis
    vector: Floats | None
    weight: float  # beside the query's own 1

    def other_terms(self, own: Collection[str]) -> dict[str, float]:
        """Those that the query lacks, with their emphasis beside its own terms' 1."""
        share = min(self.weight, 1)
        return {term: share * weight for term, weight in self.terms.items() if term not in own}

    def with_vector(self, vector: Floats) -> Floats:
        if self.vector is None:
            return vector
        joined = vector + self.weight * self.vector
        return joined / max(float(np.linalg.norm(joined)), 1e-9)


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    query: str
    now: datetime
    limit: int = 10
    kinds: frozenset[str] | None = None
    exclude_kinds: frozenset[str] = frozenset()
    # Records that held then. Without it: those that hold now, and messages of any date.
    as_of: datetime | None = None
    validity: Validity = "holding"  # or else those that had ended then, had yet to begin, or all
    session: str | None = None  # the record's `parent`
    since: datetime | None = None  # since <= valid_from <= until
    until: datetime | None = None
    labels: tuple[str, ...] = ()  # all must be present
    exclude_ids: frozenset[str] = frozenset()
    zone: tzinfo = UTC  # in which the query's dates are read
    # The best N of each kind named here, and no other kind, in place of `limit` overall.
    kind_limits: Mapping[str, int] | None = None
    relevant_only: bool = False
    # A long file gives a hit for each passage, with that passage's text, and not one for all of it.
    by_passage: bool = False
    vector: Floats | None = None  # the query's, if the caller has made it already
    conversation: ConversationTopic | None = None

    @property
    def is_filtered(self) -> bool:
        """Whether it asks for only a part of the current records of a kind."""
        by_time = self.as_of or self.since or self.until or self.validity != "holding"
        return bool(by_time or self.labels or self.session is not None)

    def wants(self, kind: str) -> bool:
        kind = kind_asked_for(kind)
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
    keyword_share: float = 0.0  # the share of the query's words that it has, by their weight
    passage: Record | None = None  # by which a long file was found

    def __post_init__(self) -> None:
        if self.span and self.span[0] >= len(self.record.text):
            self.span = None  # it lies in the hidden text
