"""A search result, and the kinds that a search may name."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core import checks
from wellkept._core.frozen import FrozenDict, freeze
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.payloads import CommonPayload, decode
from wellkept._core.records import Visibility
from wellkept._recall.analysis import shown_text
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access
from wellkept._stores.files.passages import FILE_PASSAGE
from wellkept._stores.sessions.stored import MESSAGE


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
    private_to_project: bool = False
    author: str | None
    session: str | None
    role: str | None
    name: str | None  # of a message's speaker
    metadata: Mapping[str, Any]
    passage: str | None = None  # the best of a long file
    place: str | None = None  # of that passage, such as "page 3, Care > Descaling"
    invalidated_at: datetime | None = None  # when it stopped holding, or will


def checked_kinds(check: checks.Checks, kinds: object) -> set[str]:
    """The searchable kinds that a caller names, or all of them."""
    named = SEARCHABLE_KINDS if kinds is None else check.ids(kinds, "kinds")
    return {checks.choice(kind, "Each of kinds", SEARCHABLE_KINDS) for kind in named}


def to_hit(access: Access, ranked: Ranked) -> Hit:
    record, passage = ranked.record, ranked.passage
    message = MESSAGE.read(record) if record.kind == "message" else None
    # Spelled out, since `as_result` would take a twentieth of a search's time.
    return Hit(
        id=record.id,
        kind=record.kind,
        at=record.valid_from,
        invalidated_at=record.valid_to,
        visibility=record.audience.visibility,
        private_to_project=bool(record.audience.project),
        metadata=freeze((message or decode(record, CommonPayload)).metadata),
        text=shown_text(record),
        score=ranked.score,
        signals=FrozenDict(ranked.signals),
        relevant=ranked.relevant,
        author=access.author_name(record),
        session=(record.parent or None) if record.kind in ("message", "summary") else None,
        role=message.role if message else None,
        name=message.name if message else None,
        passage=passage.text if passage else None,
        place=(FILE_PASSAGE.read(passage).place or None) if passage else None,
    )
