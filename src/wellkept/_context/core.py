"""Tier 1: who the user is. A session freezes it, so that the system prompt stays cacheable."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from wellkept._context.offers import Offer, Turn
from wellkept._context.packing import Block
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._stores.facts.statement import IDENTITY, PINNED, PROFILE
from wellkept._stores.sessions.state import SessionState

TITLE = "About the user"

_ENDED = "no longer true"
_SMALL_BUDGET = 200  # up to here the core may take everything; of a larger budget, half


@dataclass(frozen=True, slots=True)
class Core:
    block: Block
    left_out: list[Offer]
    changes: list[Offer]  # since it was frozen; they go in tier 2


def build_core(
    turn: Turn, budget: int, state: SessionState | None, told: Mapping[str, str]
) -> Core:
    """`told` has the latest line for each record that the session's history shows."""
    facts = _core_facts(turn)
    if state is None or state.core is None:
        return _fresh(turn, budget, facts)
    return _frozen(turn, budget, state, facts, told)


def freeze_core(turn: Turn, session_id: str, budget: int) -> None:
    """Keep the core as it is now, unless another caller just did."""
    with turn.access.write("user") as writer:
        session = writer.first("session", key=session_id)
        state = SessionState.of(session)
        if state.core is None:
            facts = _core_facts(turn)
            state.core = _fresh(turn, budget, facts).block.text()
            state.core_ids = list(blocks.items(state.core))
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


def _frozen(
    turn: Turn, budget: int, state: SessionState, facts: list[Record], told: Mapping[str, str]
) -> Core:
    lines = blocks.items(state.core or "")
    known = {fact.id: fact for fact in facts}
    if missing := [one for one in (*lines, *told) if one not in known]:
        known |= {fact.id: fact for fact in turn.access.find("fact", "user", ids=missing)}
    shown = [known[one] for one in lines if one in known]  # the others have expired
    block = Block(budget, turn.access.runtime.count_tokens, [TITLE])
    offers = [replace(_offer(turn, fact), order=()) for fact in shown]
    left_out = [offer for offer in offers if not block.place(TITLE, offer, lines[offer.id])]
    was_core = (one for one in known.values() if {PROFILE, PINNED, IDENTITY} & {*one.labels})
    believed = {fact.id: fact for fact in (*shown, *was_core)}.values()
    return Core(block, left_out, list(_changes(turn, {*state.core_ids}, facts, believed, told)))


def _changes(
    turn: Turn,
    frozen_ids: set[str],
    facts: list[Record],
    believed: Iterable[Record],
    told: Mapping[str, str],
) -> Iterator[Offer]:
    """What the model must hear, beyond the frozen core and what it was told since."""
    reason, current = "a core fact that the session's frozen core lacks", [*facts]
    current_keys = {fact.key for fact in facts if fact.key}
    for fact in believed:
        if fact.holds_at(turn.now) or fact.key in current_keys:
            continue
        heir = fact.key and turn.access.first("fact", "user", key=fact.key, valid_at=turn.now)
        if heir:
            current.append(heir)
        elif f"({_ENDED})" not in told.get(fact.id, ""):
            yield turn.offer(fact, "a core fact that stopped holding", 0, note=_ENDED)
    for fact in current:
        if fact.id not in frozen_ids and fact.id not in told:
            yield turn.offer(fact, reason, 0, note="updated" if fact.data.get("replaces") else "")
