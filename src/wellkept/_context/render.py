"""Step 3 of a context, which is pure: the chosen lines as text, with an account of each."""

from collections import Counter
from dataclasses import replace

from wellkept._context.candidates import OUTDATED, PARTLY_OUTDATED, ContextCandidate, Omission
from wellkept._context.gather import Gathered
from wellkept._context.packing import ChosenLine, estimated_tokens
from wellkept._context.result import Context, ContextItem, ContextStats, Tier
from wellkept._context.select import NO_ROOM, SEPARATOR, SelectedBlock
from wellkept._core.frozen import FrozenDict
from wellkept._language.text import keywords
from wellkept._statements.changes import LIKELY

_KEYWORD_CHARS = 4000
_MAY_CHANGE = "A later statement may change it"


def render(gathered: Gathered, core_block: SelectedBlock, recalled_block: SelectedBlock) -> Context:
    budget, count = gathered.query.budget, gathered.count_tokens
    core_lines, recalled_lines = list(core_block.lines), list(recalled_block.lines)
    omitted = [_omitted(gathered, omission, "recalled") for omission in recalled_block.omitted]
    omitted += [_omitted(gathered, omission, "core") for omission in core_block.omitted]
    while True:
        core, _ = core_block.layout.arrange(core_lines)
        recalled, texts = recalled_block.layout.arrange(recalled_lines)
        text = SEPARATOR.join(filter(None, [core, recalled]))
        tokens = count(text) if text else 0
        if tokens <= budget:
            break
        # A plugged-in counter may give more for the whole than for its lines.
        dropped = (recalled_lines or core_lines).pop()
        omission = Omission(dropped.candidate, dropped.section, NO_ROOM)
        omitted.append(_omitted(gathered, omission, "recalled"))

    recalled_lines = [
        line if text == line.text else line._replace(text=text, tokens=count(text))
        for line, text in zip(recalled_lines, texts, strict=True)
    ]
    shown: dict[str, ContextItem] = {}
    for item in (
        *(_with_doubtful_changes(_shown(line, "core"), core_lines) for line in core_lines),
        *(_shown(line, "recalled") for line in recalled_lines),
    ):
        # One message can have a line in the core and another line elsewhere.
        name = item.id if item.id not in shown else f"{item.id}-{len(shown)}"
        shown[name] = replace(item, id=name) if name != item.id else item
    items = tuple(shown.values())
    left_out = tuple({item.id: item for item in omitted if item.id not in shown}.values())
    by_section: Counter[str] = Counter()
    for item in items:
        by_section[item.section] += item.tokens
    stats = ContextStats(
        budget=budget,
        items=len(items),
        omitted=len(left_out),
        by_tier=FrozenDict({"core": 0, "recalled": 0, **Counter(item.tier for item in items)}),
        by_kind=FrozenDict(Counter(item.kind for item in items)),
        tokens_by_section=FrozenDict(by_section),
        keywords=tuple(keywords(gathered.query.message[:_KEYWORD_CHARS])),
        intents=gathered.intents,
        stored_tokens=gathered.stored_tokens,
        tokens_saved=max(0, gathered.stored_tokens - tokens),
    )
    return Context(
        core=core,
        recalled=recalled,
        text=text,
        tokens=tokens,
        items=items,
        omitted=left_out,
        stats=stats,
    )


def _shown(line: ChosenLine, tier: Tier) -> ContextItem:
    candidate, section, text, tokens = line
    return _item(candidate, section, candidate.reason, _why_marked(candidate), tier, text, tokens)


def _with_doubtful_changes(item: ContextItem, core: list[ChosenLine]) -> ContextItem:
    """A fact's doubtful change is in the core as a line of its own."""
    later = [line.candidate.id for line in core if item.id in line.candidate.may_change]
    if not later:
        return item
    changed_by = tuple(dict.fromkeys([*item.changed_by, *later]))
    return replace(item, changed_by=changed_by, detail=item.detail or f"{_MAY_CHANGE}.")


def _omitted(gathered: Gathered, omission: Omission, tier: Tier) -> ContextItem:
    candidate, section, reason, detail = omission
    text = gathered.formatter.preview(candidate)
    if reason == NO_ROOM and candidate.changes:
        detail = "It is shown only together with what may have changed it."
    needed = estimated_tokens(candidate, text, gathered.query.budget, gathered.count_tokens)
    return _item(candidate, section, reason, detail, tier, text, 0, needed)


def _why_marked(candidate: ContextCandidate) -> str:
    probability = candidate.change_probability
    likely = f" ({min(probability, 0.99):.0%} likely)" if probability else ""
    if candidate.note == PARTLY_OUTDATED:
        return "One of the facts that came from it has ended."
    if candidate.note != OUTDATED:
        return f"{_MAY_CHANGE}{likely}." if candidate.changes else ""
    if probability >= LIKELY or (probability and not candidate.changes):
        return f"A later statement replaces or ends it{likely}."
    return "The fact that came from it has ended."


def _item(
    candidate: ContextCandidate,
    section: str,
    reason: str,
    detail: str,
    tier: Tier,
    text: str,
    tokens: int,
    tokens_needed: int = 0,
) -> ContextItem:
    hit = candidate.hit
    return ContextItem(
        id=candidate.id,
        kind=candidate.kind,
        reason=reason,
        tier=tier,
        section=section,
        text=text,
        tokens=tokens,
        score=hit.score if hit else None,
        signals=FrozenDict(hit.signals if hit else candidate.signals or {}),
        sources=(candidate.id,) if candidate.kind in ("message", "fact") else (),
        detail=detail,
        changed_by=tuple(dict.fromkeys(change.id for change in candidate.changes)),
        tokens_needed=tokens_needed,
    )
