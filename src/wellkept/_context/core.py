"""Tier 1: who the user is. A session freezes it, so that the system prompt stays cacheable."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from wellkept._context.offers import Offer, Turn
from wellkept._context.packing import Block
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._stores.facts.statement import IDENTITY, PINNED, PROFILE
from wellkept._stores.sessions.state import SessionState

TITLE = "About the user"

_SMALL_BUDGET = 200  # up to here the core may take everything; of a larger budget, half


@dataclass(frozen=True, slots=True)
class Core:
    block: Block
    left_out: list[Offer]
    changes: list[Offer]  # since it was frozen; they go in tier 2


def build_core(turn: Turn, budget: int, state: SessionState | None) -> Core:
    facts = _core_facts(turn)
    if state is None or state.core is None:
        return _fresh(turn, budget, facts)
    return _frozen(turn, budget, state, facts)


def freeze_core(turn: Turn, session_id: str, budget: int) -> None:
    """Keep the core as it is now, unless another caller just did."""
    with turn.access.write("user") as writer:
        session = writer.first("session", key=session_id)
        state = SessionState.of(session)
        if state.core is None:
            facts = _core_facts(turn)
            state.core = _fresh(turn, budget, facts).block.text()
            state.core_ids = [fact.id for fact in facts]
            state.save(writer, session_id, session)


def _core_facts(turn: Turn) -> list[Record]:
    """The user's own facts only: what others can write never reaches a system prompt."""
    access, most = turn.access, turn.access.settings.core_facts
    if not access.runtime.enabled("facts"):
        return []
    profile = access.find("fact", "user", label=PROFILE, valid_at=turn.now)
    chosen = _top(access, turn, PINNED, most)
    return profile + chosen + _top(access, turn, IDENTITY, most - len(chosen))


def _top(access: Access, turn: Turn, label: str, most: int) -> list[Record]:
    return access.find(
        "fact",
        "user",
        label=label,
        valid_at=turn.now,
        order="importance",
        descending=True,
        limit=most,
    )


def _offer(turn: Turn, fact: Record) -> Offer:
    if PROFILE in fact.labels:
        reason = "in the profile"
    else:
        reason = "pinned" if PINNED in fact.labels else "an identity fact"
    return replace(turn.offer(fact, reason, 0), order=(PROFILE not in fact.labels, fact.serial))


def _fresh(turn: Turn, budget: int, facts: list[Record]) -> Core:
    share = max(budget // 2, min(budget, _SMALL_BUDGET))
    block = Block(share, turn.access.runtime.count_tokens, [TITLE])
    offers = [_offer(turn, fact) for fact in facts]
    return Core(block, [offer for offer in offers if not block.place(TITLE, offer)], [])


def _frozen(turn: Turn, budget: int, state: SessionState, facts: list[Record]) -> Core:
    lines = blocks.items(state.core or "")
    known = {fact.id: fact for fact in facts}
    if missing := [one for one in lines if one not in known]:
        known |= {fact.id: fact for fact in turn.access.find("fact", "user", ids=missing)}
    shown = [known[one] for one in lines if one in known]  # the others have expired
    block = Block(budget, turn.access.runtime.count_tokens, [TITLE])
    offers = [replace(_offer(turn, fact), order=()) for fact in shown]
    left_out = [offer for offer in offers if not block.place(TITLE, offer, lines[offer.id])]
    return Core(block, left_out, list(_changes(turn, state, facts, shown)))


def _changes(
    turn: Turn, state: SessionState, facts: list[Record], shown: list[Record]
) -> Iterator[Offer]:
    reason = "a core fact that changed during the session"
    for fact in facts:
        if fact.id not in state.core_ids:
            yield turn.offer(fact, reason, 0, note="updated")
    current_keys = {fact.key for fact in facts if fact.key}
    for fact in shown:
        if fact.holds_at(turn.now) or fact.key in current_keys:
            continue
        heir = fact.key and turn.access.first("fact", "user", key=fact.key, valid_at=turn.now)
        if heir:
            yield turn.offer(heir, reason, 0, note="updated")
        else:
            yield turn.offer(fact, reason, 0, note="no longer true")
