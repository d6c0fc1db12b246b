"""Step 1 of a context: every read. It gives plain data, and nothing after it needs `Access`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wellkept._context.candidates import ContextCandidate, Omission, candidate_for
from wellkept._context.core import CoreCandidates, read_core
from wellkept._context.lines import LineFormatter
from wellkept._context.packing import room_for_hits
from wellkept._context.section import ContextRequest, Section
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.tokens import estimate_tokens
from wellkept._language.cues import is_small_talk
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import unpack
from wellkept._stores.sessions.window import load_window

_COURTESY_CHARS = 40


@dataclass(frozen=True, slots=True)
class CurrentSession:
    id: str
    state: SessionState
    history_budget: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Gathered:
    message: str
    intents: tuple[str, ...]  # the names of those that matched
    formatter: LineFormatter
    core: CoreCandidates
    sections: dict[str, list[ContextCandidate]]  # by title, in the order in which they are shown
    rejected_hits: list[Omission]
    in_history: set[str]  # the ids of what the session's history already shows
    stored_tokens: int


def gather(
    access: Access,
    message: str,
    budget: int,
    session: CurrentSession | None,
    sections: Sequence[Section],
) -> Gathered:
    runtime = access.runtime
    intents = {intent.name: intent for intent in runtime.intents if intent.matches(message)}
    with runtime.backend.read() as tables:
        sizes = tables.audiences.tokens(access.readable)
        reader = access.with_known_kinds(sizes)
        now, zone = runtime.now(), reader.zone()
        history = _history(access, session)
        history_lines = blocks.cited([unpack(record) for record in history if record.labels])
        core = read_core(reader, now, session.state if session else None, history_lines)
    history_ids = frozenset(record.id for record in history)

    sections = [
        section
        for section in sections
        if not section.needs_kinds or reader.may_have(*section.needs_kinds)
    ]
    limits: dict[str, int] = {}
    for section in sections:
        limits |= section.search_limits(access.settings)
    # The index knows sizes by our own counter only.
    knows_sizes = runtime.count_tokens is estimate_tokens
    room = room_for_hits(budget, history_lines.values()) if knows_sizes else None
    hits = access.search(message, zone=zone, kind_limits=limits, room=room, exclude_ids=history_ids)
    relevant, rejected_hits = _split_hits(hits, message)

    request = ContextRequest(
        access=reader,
        message=message,
        now=now,
        session=session.id if session else None,
        intents=intents,
        relevant=relevant,
    )
    by_title: dict[str, list[ContextCandidate]] = {section.title: [] for section in sections}
    with access.snapshot():
        for section in sections:
            by_title[section.title] += section.candidates(request)

    in_history = {*history_ids, *history_lines} - {change.id for change in core.changes}
    return Gathered(
        message=message,
        intents=tuple(intents),
        formatter=LineFormatter(access.author.tenant, zone, message),
        core=core,
        sections=by_title,
        rejected_hits=rejected_hits,
        in_history=in_history | _labelled_in(history, by_title.values()),
        stored_tokens=sum(sizes.values()),
    )


def _history(access: Access, session: CurrentSession | None) -> list[Record]:
    """The messages that the session's `history()` holds at that budget."""
    if session is None:
        return []
    return load_window(access, session.id, session.state, session.history_budget).messages


def _labelled_in(history: list[Record], sections: Iterable[list[ContextCandidate]]) -> set[str]:
    """The ids of the candidates that are no records, and whose label the history shows."""
    labelled = [candidate for section in sections for candidate in section if candidate.label]
    text = json.dumps([unpack(record) for record in history]) if labelled else ""
    return {candidate.id for candidate in labelled if f"[{candidate.label}] " in text}


def _split_hits(
    hits: Iterable[Ranked], message: str
) -> tuple[dict[str, list[Ranked]], list[Omission]]:
    """The relevant hits by kind, and the others."""
    relevant: dict[str, list[Ranked]] = defaultdict(list)
    rejected = []
    for hit in hits:
        record = hit.record
        if record.kind == "message" and record.text.strip() == message:
            reason = "the same as the message itself"
        elif not hit.relevant or _is_courtesy(hit):
            reason = "not relevant enough"
        else:
            relevant[record.kind].append(hit)
            continue
        rejected.append(Omission(candidate_for(record, reason, 0, hit=hit), "", reason))
    return relevant, rejected


def _is_courtesy(hit: Ranked) -> bool:
    """A message such as "Thanks!" matches many queries and says nothing, unless it is an answer."""
    record = hit.record
    return (
        record.kind == "message"
        and len(record.text) < _COURTESY_CHARS
        and not any(name.startswith("answers_") for name in hit.signals)
        and is_small_talk(record.text)
    )
