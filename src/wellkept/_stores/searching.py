"""Search across all stores."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core import checks, labels
from wellkept._core.frozen import FrozenDict, freeze
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.records import Visibility
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    id: str
    kind: str
    text: str
    score: float  # from 0 to 1
    signals: Mapping[str, float]  # what each signal added to the score's log-odds
    relevant: bool  # close enough for `context()` to offer it unasked
    at: datetime  # when it was said, or began to hold
    visibility: Visibility
    author: str | None
    session: str | None
    role: str | None
    name: str | None  # of a message's speaker
    metadata: Mapping[str, Any]


def search(
    access: Access,
    query: str,
    *,
    limit: int,
    offset: int,
    kinds: Collection[str] | None,
    as_of: datetime | None,
    session: str | None,
    since: datetime | None,
    until: datetime | None,
    category: str | None,
    metadata: Mapping[str, Any] | None,
    visibility: Visibility | None,
) -> list[Hit]:
    check, skipped = access.check, checks.count(offset, "offset")
    wanted = () if metadata is None else access.metadata(metadata)[1]
    if category is not None:
        wanted = (*wanted, labels.category(check.id(category, "category")))
    chosen = set(SEARCHABLE_KINDS)
    if kinds is not None:
        named = check.ids(kinds, "kinds")
        chosen = {checks.choice(kind, "Each of kinds", SEARCHABLE_KINDS) for kind in named}
    if session is not None:
        chosen &= {"message", "summary"}
    ranked = access.search(
        check.query(query),
        visibility,
        limit=checks.count(limit, "limit") + skipped,
        kinds=None if len(chosen) == len(SEARCHABLE_KINDS) else frozenset(chosen),
        as_of=access.time(as_of, "as_of"),
        session=check.optional_id(session, "session"),
        since=access.time(since, "since"),
        until=access.time(until, "until"),
        labels=wanted,
    )
    return [to_hit(access, one) for one in ranked[skipped:]]


def to_hit(access: Access, ranked: Ranked) -> Hit:
    record = ranked.record
    spoken = record.data if record.kind == "message" else {}
    return Hit(
        id=record.id,
        kind=record.kind,
        text=record.text,
        score=ranked.score,
        signals=FrozenDict(ranked.signals),
        relevant=ranked.relevant,
        at=record.valid_from,
        visibility=record.audience.visibility,
        author=access.author_name(record),
        session=record.parent if record.kind in ("message", "summary") else None,
        role=spoken.get("role"),
        name=spoken.get("name"),
        metadata=freeze(record.data.get("metadata", {})),
    )
