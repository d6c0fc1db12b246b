"""Step 1 of a context: every read. It gives plain data, and nothing after it needs `Access`."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from wellkept._context.candidates import ContextCandidate, Omission, RecalledCandidates, records_of
from wellkept._context.core import CoreCandidates, read_core
from wellkept._context.filters import NO_FILTER, RecordFilter
from wellkept._context.hits import split_hits
from wellkept._context.learned import join_with_learned
from wellkept._context.lines import LineFormatter
from wellkept._context.message import analyze_message
from wellkept._context.packing import longest_text, most_lines
from wellkept._context.projects import join_choices, overridden
from wellkept._context.reader import ContextReader
from wellkept._context.section import Section, SectionRequest
from wellkept._context.statement_candidates import apply_statements
from wellkept._context.statement_choice import choose_statements
from wellkept._context.turns import Turn, stored_turns
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.tokens import TokenCounter
from wellkept._language.coverage import reading_each_text_once
from wellkept._runtime.access import Access
from wellkept._statements.standing import standing_of
from wellkept._statements.view import carried_sentences
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import unpack
from wellkept._stores.sessions.window import load_window
from wellkept._stores.statements import UserStatements


@dataclass(frozen=True, slots=True, kw_only=True)
class ContextQuery:
    """The checked arguments of one call."""

    message: str
    budget: int
    filter: RecordFilter
    session_id: str | None
    history_budget: int = 0  # of the session's window
    recent: Sequence[Turn] | None  # in place of the session's last turns
    history: Sequence[Record] | None = None  # in place of the session's window


@dataclass(frozen=True, slots=True, kw_only=True)
class Gathered:
    query: ContextQuery
    count_tokens: TokenCounter
    formatter: LineFormatter
    intents: tuple[str, ...]  # the names of those that matched
    core: CoreCandidates
    recalled: RecalledCandidates
    omitted: list[Omission]  # what was found, but is not worth showing
    in_history: set[str]  # the ids of the messages and notes that the session's history shows
    history_lines: dict[str, list[str]]  # the lines in the history's blocks, by record id
    stored_tokens: int


def gather(
    access: Access, query: ContextQuery, state: SessionState, sections: Sequence[Section]
) -> Gathered:
    runtime = access.runtime
    with runtime.backend.read() as tables:
        sizes = tables.audiences.tokens(access.readable)
        access = access.with_known_kinds(sizes)
        zone, history = access.zone(), _history(access, query, state)
    history_lines = blocks.cited([unpack(record) for record in history if record.labels])
    history_texts = {record.id: record.text for record in history}
    seen = _seen_lines(state, history_lines)

    statements = UserStatements(access, query.filter.as_of)
    reader = ContextReader.of(access, statements, query.filter)
    turns = stored_turns(history) if query.recent is None else query.recent
    message = analyze_message(
        access, query.message, turns, reader.now.astimezone(zone), embed=statements.any_by_the_user
    )
    wanted = query.filter.within(*message.recap_period) if message.recap_period else query.filter
    intents = {intent.name: intent for intent in runtime.intents if intent.matches(message.text)}

    sections = [s for s in sections if not s.needs_kinds or access.may_have(*s.needs_kinds)]
    limits: dict[str, int] = {}
    for section in sections:
        limits |= section.search_limits(access.settings)
    hits = access.search(  # a context's one search, for all its sections
        message.text,
        wanted.visibility,
        kind_limits=limits,
        zone=zone,
        exclude_ids=frozenset(history_texts),
        vector=message.vector,
        conversation=message.conversation,
        by_passage=True,
        **wanted.for_search(),
    )
    relevant, omitted = split_hits(hits, message)
    request = SectionRequest(
        access=access,
        message=message.text,
        now=reader.now,
        session=query.session_id,
        intents=intents,
        relevant=relevant,
        omitted=omitted,
    )
    recalled = _candidates(sections, request, wanted)

    with statements.views() as views:
        standing = standing_of(views) if access.settings.core_statements else []
        of_each = [
            choose_statements(
                view,
                message,
                records_of(recalled.messages_and_facts()),
                count=most_lines(query.budget),
                in_history=history_texts,
                seen=seen | history_texts,
                is_filtered=replace(wanted, as_of=None) != NO_FILTER,
            )
            for view in views
        ]
        chosen = join_choices(of_each, carried_sentences(views))
    with access.snapshot(), reading_each_text_once():
        core = read_core(reader, standing, state, history_lines)
        # From here on a message or a fact joins only if it has a section, and fits a recap's time.
        kinds = frozenset(filter(wanted.admits_kind, recalled.titles_by_kind()))
        reader = reader._replace(wanted=replace(wanted, kinds=kinds))
        omitted += apply_statements(reader, message, chosen, recalled, longest_text(query.budget))
        said_twice = join_with_learned(reader, recalled, core, seen)
        hidden = overridden(access, records_of(recalled.in_sections()), reader.now)
        omitted += recalled.drop(hidden, "this project has its own value")

    return Gathered(
        query=query,
        count_tokens=runtime.count_tokens,
        formatter=LineFormatter(access.author.tenant, zone, access.secrets, message.text),
        intents=tuple(intents),
        core=core,
        recalled=recalled,
        omitted=omitted + said_twice,
        in_history={*history_texts} | _labelled_in(history, recalled),
        history_lines=history_lines,
        stored_tokens=sum(sizes.values()),
    )


def _history(access: Access, query: ContextQuery, state: SessionState) -> Sequence[Record]:
    """The messages that the session's `history()` holds at that budget, unless they are given."""
    if query.history is not None or not query.session_id:
        return query.history or []
    return load_window(access, query.session_id, state, query.history_budget).messages


def _seen_lines(state: SessionState, history_lines: dict[str, list[str]]) -> dict[str, str]:
    """By record id, the lines for it that the model has before it in this session."""
    seen = {id: " ".join(lines) for id, lines in history_lines.items()}
    for _, id, line in blocks.titled_lines(state.core or ""):
        seen[id] = f"{seen.get(id, '')} {line}"
    return seen


def _candidates(
    sections: Sequence[Section], request: SectionRequest, wanted: RecordFilter
) -> RecalledCandidates:
    by_title: dict[str, list[ContextCandidate]] = {section.title: [] for section in sections}
    with request.access.snapshot():
        for section in sections:
            found = section.candidates(request)
            by_title[section.title] += [new for new in found if _passes(new, wanted)]
    return RecalledCandidates(by_title)


def _passes(candidate: ContextCandidate, wanted: RecordFilter) -> bool:
    record = candidate.record
    if record is not None:
        return wanted.admits(record)
    # A line that is no record has no time, label or visibility to go by.
    return wanted.admits_kind(candidate.kind) and replace(wanted, kinds=None) == NO_FILTER


def _labelled_in(history: Sequence[Record], recalled: RecalledCandidates) -> set[str]:
    """The ids of the candidates that are no records, and whose label the history shows."""
    labelled = [candidate for candidate in recalled.in_sections() if candidate.label]
    text = json.dumps([unpack(record) for record in history]) if labelled else ""
    return {candidate.id for candidate in labelled if f"[{candidate.label}] " in text}
