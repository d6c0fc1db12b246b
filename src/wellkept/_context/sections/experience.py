"""What worked before, and what is left to do."""

import re
from collections.abc import Iterator
from dataclasses import replace

from wellkept._context.offers import Offer, Section, Turn
from wellkept._recall.english import PLEASANTRIES
from wellkept._recall.text import keywords
from wellkept._stores import outcomes, patterns, pooling
from wellkept._stores.goals.lines import goal_line, step_line
from wellkept._stores.goals.results import to_info, to_step
from wellkept._stores.goals.store import active_record
from wellkept._stores.goals.stored import reading
from wellkept._stores.procedures import store as procedures
from wellkept._stores.tool_memory import ToolMemory, choosing, entries
from wellkept._stores.tool_memory.context import (
    QUERY_CHARS,
    overlap,
    query_terms,
    read_context,
    stored_context,
)

_SEARCHED = 10
_PATTERNS = 3
_TOOLS = 3
_ENTRIES_COMPARED = 30
_LIKE_AN_EXAMPLE = 0.4  # share of terms in common
_LIKE_A_STEP = 0.25
_STEPS_UNDER_WAY = 2
_ASKS_TO_GO_ON = re.compile(
    r"\b(?:continue|resume|proceed|(?:carry|go|keep) (?:on|going)|next steps?|le(?:ft|ave) off"
    r"|where (?:were|are) we|what(?:['’]s| is| comes) (?:next|left|remaining)|left to do"
    r"|what should (?:i|we|you) do next|(?:we|you|i) (?:been )?working on"
    r"|(?:the|my|our|your|any|current) (?:goals?|plan|task|progress)"
    r"|what(?:['’]s| is) the status(?! of))\b",
    re.IGNORECASE,
)


def _goal(turn: Turn) -> Iterator[Offer]:
    record = active_record(turn.access)
    if record is None:
        return
    with reading(turn.access, record.id) as goal:
        offered = goal.offered()
        under_way = [one for one in goal.leased(_STEPS_UNDER_WAY) if one != offered]
        steps = [to_step(one, goal.plan, "in-progress") for one in under_way if one.data["token"]]
        steps += [to_step(offered, goal.plan, "pending")] if offered else []
    hit = next((one for one in turn.relevant.get("goal", ()) if one.record.id == record.id), None)
    asked = _asked(turn)
    if hit or any(overlap(asked, query_terms(one.description)) >= _LIKE_A_STEP for one in steps):
        reason = "the active goal, and relevant"
    elif _ASKS_TO_GO_ON.search(turn.message[:QUERY_CHARS]):
        reason = "the active goal, and the message asks to go on"
    else:
        return
    text = ". Now ".join([goal_line(to_info(record)), *map(step_line, steps)])
    yield replace(
        turn.offer(record, reason, 0.5, hit=hit),
        render=lambda chars: f"{record.recorded_at.astimezone(turn.zone).date()} {text[:chars]}",
    )


def _procedure(turn: Turn) -> Iterator[Offer]:
    for hit, pool in procedures.ranked(turn.access, turn.relevant.get(procedures.KIND, ()))[:1]:
        yield turn.offer(hit.record, "relevant", 1, hit=hit, note=outcomes.evidence(pool.score))


def _patterns(turn: Turn) -> Iterator[Offer]:
    found = [
        (hit, patterns.to_pattern(turn.access, pool))
        for hit, pool in pooling.pools_of_hits(turn.access, turn.relevant.get(patterns.KIND, ()))
    ]
    found.sort(key=lambda one: -one[0].score * patterns.strength(one[1]))
    for place, (hit, pattern) in enumerate(found[:_PATTERNS], start=1):
        shown = replace(hit.record, text=patterns.shown_text(pattern))
        note = outcomes.evidence(pattern.score)
        yield turn.offer(shown, "relevant", 2 * place, hit=replace(hit, span=None), note=note)


def _tool_parameters(turn: Turn) -> Iterator[Offer]:
    """Only the user's own: an entry that a full table drops is not taken out of old blocks."""
    access, asked = turn.access, _asked(turn)
    if not asked:
        return
    candidates = access.find(
        entries.ENTRY,
        "user",
        label=[entries.term_label(term) for term in asked],
        order="updated_at",
        descending=True,
        limit=_ENTRIES_COMPARED,
    )
    alike = {
        (str(one.parent), stored_context(one.data).task_type): 0
        for one in candidates
        if choosing.query_overlap(one, asked) >= _LIKE_AN_EXAMPLE
    }
    for place, (tool, task_type) in enumerate(list(alike)[:_TOOLS], start=1):
        context = read_context(access, turn.message, task_type)
        pool = ToolMemory(access)._best(tool, turn.message, context, {}, "user")
        if pool and pool.record.data["parameters"]:
            note = outcomes.evidence(pool.score)
            yield turn.offer(pool.record, "worked for a similar query", 3 * place, note=note)


def _asked(turn: Turn) -> set[str]:
    is_small_talk = PLEASANTRIES.issuperset(keywords(turn.message[:QUERY_CHARS]))
    return set() if is_small_talk else query_terms(turn.message)


SECTIONS = (
    Section(
        title="Active goal",
        store="goals",
        needs=("goal",),
        offers=_goal,
        searches=lambda _: {"goal": 3},
    ),
    Section(
        title="A procedure that worked",
        store="procedures",
        needs=(procedures.KIND,),
        offers=_procedure,
        searches=lambda _: {procedures.KIND: _SEARCHED},
    ),
    Section(
        title="Patterns",
        store="patterns",
        needs=(patterns.KIND,),
        offers=_patterns,
        searches=lambda _: {patterns.KIND: _SEARCHED},
    ),
    Section(
        title="Tool parameters that worked",
        store="tool_memory",
        needs=(entries.ENTRY,),
        offers=_tool_parameters,
    ),
)
