"""Reading the core: the facts and statements about the user that go into the system prompt.

A session freezes its core, so that the system prompt stays cacheable. What changes after that is
shown among the recalled lines.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from wellkept._context.candidates import (
    ENDED,
    ContextCandidate,
    Omission,
    TitledCandidate,
    candidate_for,
    in_order,
)
from wellkept._context.projects import overridden
from wellkept._context.reader import ContextReader, own_records
from wellkept._context.standing import core_title, facts_and_statements
from wellkept._core import blocks
from wellkept._core.records import Record, Visibility
from wellkept._runtime.access import Access
from wellkept._statements.standing import Standing
from wellkept._stores.facts.fact import FACT, IDENTITY, PINNED, PROFILE
from wellkept._stores.paging import newest_first
from wellkept._stores.sessions.state import SessionState

_SURPLUS_PINS = 50  # of the pinned facts beyond the limit, so many are listed as left out


@dataclass(frozen=True, slots=True)
class CoreCandidates:
    """The most important first."""

    candidates: Sequence[TitledCandidate]  # the facts, or all the lines of a frozen core
    statements: Sequence[TitledCandidate] = ()  # that hold now
    facts: Sequence[Record] = ()  # those that a new session's core would start with
    surplus: Sequence[Omission] = ()  # the pinned facts beyond the limit
    changes: Sequence[ContextCandidate] = ()  # to the facts, since the core was frozen
    is_frozen: bool = False


def read_core(
    reader: ContextReader,
    standing: Sequence[Standing],
    state: SessionState,
    history_lines: Mapping[str, list[str]],
) -> CoreCandidates:
    """`history_lines` has the lines for each record that the session's history shows."""
    access = reader.access
    stored, surplus = _core_facts(access, reader.now)
    current, statements = facts_and_statements(reader, stored, standing)
    if state.core is None:
        facts = [(core_title(fact), _candidate(fact)) for fact in current]
        return CoreCandidates(facts, statements, current, surplus)

    frozen_ids = {id for _, id, _ in blocks.titled_lines(state.core)}
    other_ids = {*frozen_ids, *history_lines} - {fact.id for fact in current}
    others = access.find("fact", "user", ids=[*other_ids]) if other_ids else []
    believed = [
        fact
        for fact in others
        if fact.id in frozen_ids or {PROFILE, PINNED, IDENTITY} & {*fact.labels}
    ]
    changes = [*_changes(reader, current, believed, {*state.core_ids}, history_lines)]
    lines = frozen_lines(access, state, [*current, *others])
    return CoreCandidates(lines, statements, current, surplus, changes, is_frozen=True)


def frozen_lines(
    access: Access, state: SessionState, known: Iterable[Record] = ()
) -> list[TitledCandidate]:
    """Those whose records have not expired. `known` are records that were read already."""
    lines = [*blocks.titled_lines(state.core or "")]
    records = own_records(access, (id for _, id, _ in lines), known)
    return [
        (title, replace(_candidate(records[id]), content=line, order=()))
        for title, id, line in lines
        if id in records
    ]


def pinned_facts(
    access: Access, visibility: Visibility, now: datetime
) -> tuple[list[Record], list[Omission]]:
    """The most important first: those to show, and the rest."""
    most = access.settings.core_facts
    pinned = most_important(access, visibility, PINNED, now, most + _SURPLUS_PINS)
    reason = f"only {most} pinned facts are shown"
    detail = "The most important go first, and then the newest. The setting is core_facts."
    rest = in_order(pinned[most:], "pinned")
    return pinned[:most], [Omission(candidate, "", reason, detail) for candidate in rest]


def most_important(
    access: Access, visibility: Visibility | None, label: str | list[str], now: datetime, limit: int
) -> list[Record]:
    """Of the facts that hold now and have the label, or one of the labels."""
    order = newest_first("importance", limit)
    return access.find("fact", visibility, label=label, valid_at=now, **order)


def _core_facts(access: Access, now: datetime) -> tuple[list[Record], list[Omission]]:
    """The user's own facts only: what others can write never reaches a system prompt."""
    if not access.runtime.enabled("facts"):
        return [], []
    profile = access.find("fact", "user", label=PROFILE, valid_at=now)
    pinned, surplus = pinned_facts(access, "user", now)
    room = access.settings.core_facts - len(pinned)
    facts = profile + pinned + most_important(access, "user", IDENTITY, now, room)
    hidden = overridden(access, facts, now)
    return [fact for fact in facts if fact.id not in hidden], surplus


def _candidate(fact: Record) -> ContextCandidate:
    if fact.kind == "message":
        reason = "a standing statement of the user's"
    elif PROFILE in fact.labels:
        reason = "in the profile"
    else:
        reason = "pinned" if PINNED in fact.labels else "an identity fact"
    candidate = candidate_for(fact, reason, 0)
    candidate.order = (PROFILE not in fact.labels, fact.serial)
    return candidate


def _changes(
    reader: ContextReader,
    current: list[Record],
    believed: Iterable[Record],
    frozen_ids: Collection[str],
    history_lines: Mapping[str, list[str]],
) -> Iterator[ContextCandidate]:
    """Which of the facts that the model believes have ended, and which it has not yet seen."""
    access, now = reader.access, reader.now
    current_keys = {fact.key for fact in current if fact.key}
    successors = []
    for fact in believed:
        if fact.holds_at(now) or fact.key in current_keys:
            continue
        if successor := fact.key and access.first("fact", "user", key=fact.key, valid_at=now):
            successors.append(successor)
        elif f"({ENDED})" not in history_lines.get(fact.id, [""])[-1]:
            ended = candidate_for(fact, "a core fact that stopped holding", 0, note=ENDED)
            yield replace(ended, show_again=True)
    for fact in (*current, *successors):
        if fact.id not in frozen_ids and fact.id not in history_lines:
            note = "updated" if FACT.read(fact).replaces else ""
            reason = "a core fact that the session's frozen core lacks"
            yield candidate_for(fact, reason, 0, note=note)
