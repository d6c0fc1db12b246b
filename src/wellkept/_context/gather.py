"""Step 1 of a context: every read. It gives plain data, and nothing after it needs `Access`."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from wellkept._context.candidates import ContextCandidate, Omission
from wellkept._context.core import CoreCandidates, read_core
from wellkept._context.filters import NO_FILTER, RecordFilter
from wellkept._context.hits import split_hits
from wellkept._context.learned import LearnedLines
from wellkept._context.lines import LineFormatter
from wellkept._context.message import AnalyzedMessage, analyze_message
from wellkept._context.packing import longest_text, most_lines
from wellkept._context.projects import choose_from_each, drop_overridden_facts
from wellkept._context.recall import TITLES, apply_statements
from wellkept._context.section import ContextRequest, Section
from wellkept._context.sentences import choose_statements
from wellkept._context.turns import Turn, last_turns, stored_turns
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._language.coverage import reading_each_text_once
from wellkept._recall.request import Ranked
from wellkept._runtime.access import Access
from wellkept._statements.standing import standing_of
from wellkept._stores.learned import LearnedFrom
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import unpack
from wellkept._stores.sessions.window import load_window
from wellkept._stores.statements import UserStatements


@dataclass(frozen=True, slots=True)
class CurrentSession:
    id: str
    state: SessionState
    history_budget: int


@dataclass(frozen=True, slots=True, kw_only=True)
class ContextQuery:
    """The checked arguments of one call."""

    message: str
    budget: int
    filter: RecordFilter
    recent: Sequence[Turn] | None  # in place of the session's last turns
    history: Sequence[Record] | None = None  # in place of the session's window


@dataclass(frozen=True, slots=True, kw_only=True)
class Gathered:
    message: str
    intents: tuple[str, ...]  # the names of those that matched
    formatter: LineFormatter
    core: CoreCandidates
    corrections: list[ContextCandidate]  # of statements that the model has seen
    sections: dict[str, list[ContextCandidate]]  # by title, in the order in which they are shown
    rejected_hits: list[Omission]
    in_history: set[str]  # the ids of the messages and notes that the session's history shows
    history_lines: dict[str, list[str]]  # the lines in the history's blocks, by record id
    stored_tokens: int


def gather(
    access: Access, query: ContextQuery, session: CurrentSession | None, sections: Sequence[Section]
) -> Gathered:
    runtime, state = access.runtime, session.state if session else None
    with runtime.backend.read() as tables:
        sizes = tables.audiences.tokens(access.readable)
        access = access.with_known_kinds(sizes)
        now, zone = query.filter.as_of or runtime.now(), access.zone()
        history = _history(access, session) if query.history is None else list(query.history)
    history_lines = blocks.cited([unpack(record) for record in history if record.labels])
    history_ids = frozenset(record.id for record in history)

    statements = UserStatements(access, query.filter.as_of)
    turns = last_turns(
        stored_turns(history) if query.recent is None else query.recent, query.message
    )
    message = analyze_message(
        access, query.message, turns, now.astimezone(zone), embed=statements.any_by_the_user
    )
    wanted = query.filter.within(*message.recap_of) if message.recap_of else query.filter
    intents = {intent.name: intent for intent in runtime.intents if intent.matches(message.text)}

    sections = [s for s in sections if not s.needs_kinds or access.may_have(*s.needs_kinds)]
    hits = _search(access, message, wanted, sections, zone=zone, exclude_ids=history_ids)
    relevant, rejected_hits = split_hits(hits, message)
    request = ContextRequest(
        access=access,
        message=message.text,
        now=now,
        session=session.id if session else None,
        intents=intents,
        relevant=relevant,
    )
    by_title = _candidates(sections, request, wanted)

    found = [candidate for title in TITLES.values() for candidate in by_title.get(title, ())]
    with statements.views() as views:
        standing = standing_of(views) if access.settings.core_statements else []
        choose = partial(
            choose_statements,
            message=message,
            count=most_lines(query.budget),
            in_history=history_ids,
            seen=_seen(state, history, history_lines),
            is_filtered=replace(wanted, as_of=None) != NO_FILTER,
        )
        records = [record for candidate in found if (record := candidate.record)]
        chosen = choose_from_each(views, records, choose)
    with access.snapshot(), reading_each_text_once():
        learned = LearnedFrom(access, now)
        core = read_core(
            access, now, state, history_lines, standing, query.filter, statements, learned
        )
        max_chars = longest_text(query.budget)
        corrections, useless = apply_statements(
            access, message, chosen, by_title, wanted, max_chars
        )
        in_core = [*core.changes, *(candidate for _, candidate in core.statements)]
        lines = LearnedLines(access, statements, learned, wanted, now)
        lines.apply(by_title, corrections, in_core, core.facts, _seen(state, [], history_lines))
        useless += drop_overridden_facts(access, by_title, now)

    return Gathered(
        message=message.text,
        intents=tuple(intents),
        formatter=LineFormatter(access.author.tenant, zone, access.secrets, message.text),
        core=core,
        corrections=corrections,
        sections=by_title,
        rejected_hits=rejected_hits + request.omitted + useless + lines.omitted,
        in_history={*history_ids} | _labelled_in(history, by_title.values()),
        history_lines=history_lines,
        stored_tokens=sum(sizes.values()),
    )


def _history(access: Access, session: CurrentSession | None) -> list[Record]:
    """The messages that the session's `history()` holds at that budget."""
    if session is None:
        return []
    return load_window(access, session.id, session.state, session.history_budget).messages


def _seen(
    state: SessionState | None, history: list[Record], history_lines: dict[str, list[str]]
) -> dict[str, str]:
    """By record id, the text of it that the model has before it in this session."""
    seen = {id: " ".join(lines) for id, lines in history_lines.items()}
    for _, id, line in blocks.titled_lines((state and state.core) or ""):
        seen[id] = f"{seen.get(id, '')} {line}"
    return seen | {record.id: record.text for record in history}


def _search(
    access: Access,
    message: AnalyzedMessage,
    wanted: RecordFilter,
    sections: Sequence[Section],
    **options: object,
) -> list[Ranked]:
    """A context's one search, for all its sections. `options` are fields of a `Request`."""
    limits: dict[str, int] = {}
    for section in sections:
        limits |= section.search_limits(access.settings)
    options |= {"vector": message.vector, "conversation": message.conversation, "by_passage": True}
    return access.search(
        message.text, wanted.visibility, kind_limits=limits, **wanted.for_search(), **options
    )


def _candidates(
    sections: Sequence[Section], request: ContextRequest, wanted: RecordFilter
) -> dict[str, list[ContextCandidate]]:
    by_title: dict[str, list[ContextCandidate]] = {section.title: [] for section in sections}
    with request.access.snapshot():
        for section in sections:
            found = section.candidates(request)
            by_title[section.title] += [new for new in found if _passes(new, wanted)]
    return by_title


def _passes(candidate: ContextCandidate, wanted: RecordFilter) -> bool:
    record = candidate.record
    if record is not None:
        return wanted.admits(record)
    # A line that is no record has no time, label or visibility to go by.
    return wanted.admits_kind(candidate.kind) and replace(wanted, kinds=None) == NO_FILTER


def _labelled_in(history: list[Record], sections: Iterable[list[ContextCandidate]]) -> set[str]:
    """The ids of the candidates that are no records, and whose label the history shows."""
    labelled = [candidate for section in sections for candidate in section if candidate.label]
    text = json.dumps([unpack(record) for record in history]) if labelled else ""
    return {candidate.id for candidate in labelled if f"[{candidate.label}] " in text}
