"""Building a context: the core, then one search, then the sections' offers under one budget."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from wellkept._context import core
from wellkept._context.offers import Offer, Turn
from wellkept._context.packing import Block, Placed, room_for_hits
from wellkept._context.result import Context, ContextItem, ContextStats, Tier
from wellkept._context.sections import SECTIONS
from wellkept._core import blocks
from wellkept._core.frozen import FrozenDict
from wellkept._core.records import Record
from wellkept._core.tokens import estimate_tokens
from wellkept._recall.question import is_small_talk
from wellkept._recall.request import Ranked
from wellkept._recall.text import keywords
from wellkept._runtime.access import Access
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import unpack
from wellkept._stores.sessions.window import load_window

_CHANGES = "More about the user"
_SEPARATOR = "\n\n"
_PREVIEW_CHARS = 200
_COURTESY_CHARS = 40
_KEYWORD_CHARS = 4000

_NO_ROOM = "no room in the budget"
_IN_HISTORY = "already in the session's history"


def build_context(
    access: Access, message: str, budget: int, session_id: str | None, history_budget: int
) -> Context:
    runtime = access.runtime
    message = blocks.strip(message).strip()
    intents = {intent.name: intent for intent in runtime.intents if intent.matches(message)}

    def new_turn(reader: Access) -> Turn:
        now, zone = runtime.now(), reader.zone()
        return Turn(
            access=reader, message=message, now=now, zone=zone, session=session_id, intents=intents
        )

    state = _session_state(access, session_id) if session_id else None
    if session_id and state and state.core is None and _may_freeze(access):
        core.freeze_core(new_turn(access), session_id, budget)
        state = _session_state(access, session_id)
    with runtime.backend.read() as tables:
        sizes = tables.audiences.tokens(access.readable)
        turn = new_turn(access.surveyed(sizes))
        window = _window(access, session_id, state, history_budget)
        told = blocks.cited([unpack(one) for one in window if one.labels])
        first = core.build_core(turn, budget, state, told)
    said = frozenset(one.id for one in window)
    held = {*said, *told} - {offer.id for offer in first.changes}
    in_core = {one.offer.id for one in first.block.placed}

    sections = [
        one
        for one in SECTIONS
        if runtime.enabled(one.store) and (not one.needs or turn.access.may_have(*one.needs))
    ]
    limits = {kind: n for one in sections for kind, n in one.searches(access.settings).items()}
    # The index knows sizes by our own counter only.
    fits = room_for_hits(budget, told.values()) if runtime.count_tokens is estimate_tokens else None
    hits = access.search(message, zone=turn.zone, kind_limits=limits, room=fits, exclude_ids=said)
    relevant, omitted = _sort_hits(turn, hits)
    turn = replace(turn, relevant=relevant)
    with access.snapshot():
        offers = [(section.title, offer) for section in sections for offer in section.offers(turn)]
    offers = [(_CHANGES, offer) for offer in first.changes] + [
        (title, offer) for title, offer in offers if offer.id not in in_core
    ]

    if labelled := [offer for _, offer in offers if offer.label]:
        history = json.dumps([unpack(one) for one in window])
        held |= {offer.id for offer in labelled if f"[{offer.label}] " in history}

    core_text = first.block.text()
    room = budget - (runtime.count_tokens(core_text + _SEPARATOR) if core_text else 0)
    second = Block(room, runtime.count_tokens, [_CHANGES, *(one.title for one in sections)])
    omitted += _pack(second, offers, held)
    omitted += [_omitted(offer, core.TITLE, _NO_ROOM, "core") for offer in first.left_out]
    return _finish(turn, budget, first.block, second, omitted, sum(sizes.values()))


def _session_state(access: Access, session_id: str) -> SessionState:
    return SessionState.of(access.first("session", "user", key=session_id))


def _may_freeze(access: Access) -> bool:
    return "user" in access.grants.write and access.own in access.readable


def _window(
    access: Access, session_id: str | None, state: SessionState | None, budget: int
) -> list[Record]:
    """The messages that `history(budget=budget)` holds."""
    return load_window(access, session_id, state, budget).messages if session_id and state else []


def _sort_hits(
    turn: Turn, hits: Iterable[Ranked]
) -> tuple[dict[str, list[Ranked]], list[ContextItem]]:
    relevant: dict[str, list[Ranked]] = defaultdict(list)
    omitted = []
    for hit in hits:
        record = hit.record
        if record.kind == "message" and record.text.strip() == turn.message:
            reason = "the same as the message itself"
        elif not hit.relevant or _is_courtesy(hit):
            reason = "not relevant enough"
        else:
            relevant[record.kind].append(hit)
            continue
        omitted.append(_omitted(turn.offer(record, reason, 0, hit=hit), "", reason))
    return relevant, omitted


def _is_courtesy(hit: Ranked) -> bool:
    """A message such as "Thanks!" is near much and says nothing, unless it is an answer."""
    record = hit.record
    return (
        record.kind == "message"
        and len(record.text) < _COURTESY_CHARS
        and not any(name.startswith("answers_") for name in hit.signals)
        and is_small_talk(record.text)
    )


def _pack(block: Block, offers: list[tuple[str, Offer]], held: set[str]) -> list[ContextItem]:
    omitted = []
    seen: set[str] = set()
    for title, offer in sorted(offers, key=lambda pair: pair[1].rank):
        if offer.id in seen:
            continue
        seen.add(offer.id)
        if offer.id in held:
            omitted.append(_omitted(offer, title, _IN_HISTORY))
        elif not block.place(title, offer):
            omitted.append(_omitted(offer, title, _NO_ROOM))
    return omitted


def _finish(
    turn: Turn,
    budget: int,
    first: Block,
    second: Block,
    omitted: list[ContextItem],
    stored_tokens: int,
) -> Context:
    while True:
        texts = first.text(), second.text()
        text = _SEPARATOR.join(filter(None, texts))
        tokens = turn.access.runtime.count_tokens(text) if text else 0
        if tokens <= budget:
            break
        # A plugged-in counter may give more for the whole than for its lines.
        dropped = (second.placed or first.placed).pop()
        omitted.append(_omitted(dropped.offer, dropped.section, _NO_ROOM))

    shown = {one.offer.id: _shown(one, "core") for one in first.placed}
    shown |= {one.offer.id: _shown(one, "recalled") for one in second.placed}
    items = tuple(shown.values())
    left_out = tuple({one.id: one for one in omitted if one.id not in shown}.values())
    by_section: Counter[str] = Counter()
    for item in items:
        by_section[item.section] += item.tokens
    stats = ContextStats(
        budget=budget,
        items=len(items),
        omitted=len(left_out),
        by_tier=FrozenDict({"core": 0, "recalled": 0, **Counter(one.tier for one in items)}),
        by_kind=FrozenDict(Counter(one.kind for one in items)),
        tokens_by_section=FrozenDict(by_section),
        keywords=tuple(keywords(turn.message[:_KEYWORD_CHARS])),
        intents=tuple(turn.intents),
        stored_tokens=stored_tokens,
        tokens_saved=max(0, stored_tokens - tokens),
    )
    return Context(
        core=texts[0],
        recalled=texts[1],
        text=text,
        tokens=tokens,
        items=items,
        omitted=left_out,
        stats=stats,
    )


def _shown(placed: Placed, tier: Tier) -> ContextItem:
    offer = placed.offer
    return _item(offer, placed.section, offer.reason, tier, placed.line, placed.tokens)


def _omitted(offer: Offer, section: str, reason: str, tier: Tier = "recalled") -> ContextItem:
    return _item(offer, section, reason, tier, offer.preview[:_PREVIEW_CHARS], 0)


def _item(
    offer: Offer, section: str, reason: str, tier: Tier, text: str, tokens: int
) -> ContextItem:
    return ContextItem(
        id=offer.id,
        kind=offer.kind,
        reason=reason,
        tier=tier,
        section=section,
        text=text,
        tokens=tokens,
        score=offer.hit.score if offer.hit else None,
        signals=FrozenDict(offer.hit.signals if offer.hit else {}),
    )
