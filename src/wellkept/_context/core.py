"""Reading the core: the facts and statements about the user that go into the system prompt.

A session freezes its core, so that the system prompt stays cacheable. What changes after that is
shown among the recalled lines.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from wellkept._context.candidates import (
    ENDED,
    SURPLUS_PINS,
    ContextCandidate,
    Omission,
    candidate_for,
    split_pins,
)
from wellkept._context.filters import RecordFilter
from wellkept._context.projects import overridden
from wellkept._context.standing import core_title, facts_and_statements
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._statements.standing import Standing
from wellkept._stores.facts.fact import FACT, IDENTITY, PINNED, PROFILE
from wellkept._stores.learned import LearnedFrom
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.statements import UserStatements


@dataclass(frozen=True, slots=True)
class CoreCandidates:
    """Each is given with its section's title, the most important first."""

    candidates: list[tuple[str, ContextCandidate]]  # the facts, or all the lines of a frozen core
    statements: list[tuple[str, ContextCandidate]]  # that hold now
    changes: list[ContextCandidate]  # to the facts, since the core was frozen
    is_frozen: bool
    facts: list[Record]  # those that a new session's core would start with
    surplus: Sequence[Omission] = ()  # the pinned facts beyond the limit


def read_core(
    access: Access,
    now: datetime,
    state: SessionState | None,
    history_lines: Mapping[str, list[str]],
    standing: Sequence[Standing],
    wanted: RecordFilter,
    changes_in: UserStatements | None,
    learned: LearnedFrom,
) -> CoreCandidates:
    """`history_lines` has the lines for each record that the session's history shows."""
    stored, surplus = _core_facts(access, now)
    current, statements = facts_and_statements(
        access, stored, standing, wanted, changes_in, learned
    )
    if state is None or state.core is None:
        facts = [(core_title(fact), _candidate(fact)) for fact in current]
        return CoreCandidates(
            facts, statements, [], is_frozen=False, facts=current, surplus=surplus
        )

    frozen_lines = list(blocks.titled_lines(state.core))
    frozen_ids = [id for _, id, _ in frozen_lines]
    known = {fact.id: fact for fact in current}
    if missing := [id for id in (*frozen_ids, *history_lines) if id not in known]:
        known |= {fact.id: fact for fact in access.find("fact", "user", ids=missing)}
    if missing := [id for id in frozen_ids if id not in known]:
        known |= {message.id: message for message in access.find("message", "user", ids=missing)}
    candidates = [
        (title, replace(_candidate(known[id]), content=line, order=()))
        for title, id, line in frozen_lines
        if id in known  # the others have expired
    ]
    believed = [
        fact
        for fact in known.values()
        if fact.kind == "fact"
        and (fact.id in frozen_ids or {PROFILE, PINNED, IDENTITY} & {*fact.labels})
    ]
    changes = _changes(access, now, current, believed, {*state.core_ids}, history_lines)
    return CoreCandidates(
        candidates, statements, list(changes), is_frozen=True, facts=current, surplus=surplus
    )


def _core_facts(access: Access, now: datetime) -> tuple[list[Record], list[Omission]]:
    """The user's own facts only: what others can write never reaches a system prompt."""
    if not access.runtime.enabled("facts"):
        return [], []

    def most_important(label: str, limit: int) -> list[Record]:
        return access.find(
            "fact",
            "user",
            label=label,
            valid_at=now,
            order="importance",
            descending=True,
            limit=limit,
        )

    profile = access.find("fact", "user", label=PROFILE, valid_at=now)
    most = access.settings.core_facts
    pinned, surplus = split_pins(most_important(PINNED, most + SURPLUS_PINS), most)
    facts = profile + pinned + most_important(IDENTITY, most - len(pinned))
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
    access: Access,
    now: datetime,
    current: list[Record],
    believed: Iterable[Record],
    frozen_ids: Collection[str],
    history_lines: Mapping[str, list[str]],
) -> Iterator[ContextCandidate]:
    """Which of the facts that the model believes have ended, and which it has not yet seen."""
    current_keys = {fact.key for fact in current if fact.key}
    successors = []
    for fact in believed:
        if fact.holds_at(now) or fact.key in current_keys:
            continue
        if successor := fact.key and access.first("fact", "user", key=fact.key, valid_at=now):
            successors.append(successor)
        elif f"({ENDED})" not in history_lines.get(fact.id, [""])[-1]:
            ended = candidate_for(fact, "a core fact that stopped holding", 0, note=ENDED)
            yield replace(ended, is_news=True)
    for fact in (*current, *successors):
        if fact.id not in frozen_ids and fact.id not in history_lines:
            note = "updated" if FACT.read(fact).replaces else ""
            yield candidate_for(
                fact, "a core fact that the session's frozen core lacks", 0, note=note
            )
