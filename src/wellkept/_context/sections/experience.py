"""What worked before, and what is left to do."""

from collections.abc import Iterator
from dataclasses import replace

from wellkept._context.candidates import ContextCandidate, PlainLine, candidate_for
from wellkept._context.section import ContextRequest, Section
from wellkept._language.cues import ASKS_TO_CONTINUE, has_no_content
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


def _goal(request: ContextRequest) -> Iterator[ContextCandidate]:
    record = active_record(request.access)
    if record is None:
        return
    with reading(request.access, record.id) as goal:
        offered = goal.offered()
        under_way = [one for one in goal.leased(_STEPS_UNDER_WAY) if one != offered]
        steps = [to_step(one, goal.plan, "in-progress") for one in under_way if one.data["token"]]
        steps += [to_step(offered, goal.plan, "pending")] if offered else []
    hit = next(
        (one for one in request.relevant.get("goal", ()) if one.record.id == record.id), None
    )
    asked = _asked(request)
    if hit or any(overlap(asked, query_terms(one.description)) >= _LIKE_A_STEP for one in steps):
        reason = "the active goal, and relevant"
    elif ASKS_TO_CONTINUE.search(request.message[:QUERY_CHARS]):
        reason = "the active goal, and the message asks to go on"
    else:
        return
    text = ". Now ".join([goal_line(to_info(record)), *map(step_line, steps)])
    yield replace(
        candidate_for(record, reason, 0.5, hit=hit),
        content=PlainLine(record.recorded_at, text, keep_start=True),
    )


def _procedure(request: ContextRequest) -> Iterator[ContextCandidate]:
    for hit, pool in procedures.ranked(request.access, request.relevant.get(procedures.KIND, ()))[
        :1
    ]:
        yield candidate_for(hit.record, "relevant", 1, hit=hit, note=outcomes.evidence(pool.score))


def _patterns(request: ContextRequest) -> Iterator[ContextCandidate]:
    found = [
        (hit, patterns.to_pattern(request.access, pool))
        for hit, pool in pooling.pools_of_hits(
            request.access, request.relevant.get(patterns.KIND, ())
        )
    ]
    found.sort(key=lambda one: -one[0].score * patterns.strength(one[1]))
    for place, (hit, pattern) in enumerate(found[:_PATTERNS], start=1):
        shown = replace(hit.record, text=patterns.shown_text(pattern))
        note = outcomes.evidence(pattern.score)
        yield candidate_for(shown, "relevant", 2 * place, hit=replace(hit, span=None), note=note)


def _tool_parameters(request: ContextRequest) -> Iterator[ContextCandidate]:
    """Only the user's own: an entry that a full table drops is not taken out of old blocks."""
    access, asked = request.access, _asked(request)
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
        context = read_context(access, request.message, task_type)
        pool = ToolMemory(access)._best(tool, request.message, context, {}, "user")
        if pool and pool.record.data["parameters"]:
            note = outcomes.evidence(pool.score)
            yield candidate_for(pool.record, "worked for a similar query", 3 * place, note=note)


def _asked(request: ContextRequest) -> set[str]:
    return set() if has_no_content(request.message[:QUERY_CHARS]) else query_terms(request.message)


SECTIONS = (
    Section(
        title="Active goal",
        store="goals",
        needs_kinds=("goal",),
        candidates=_goal,
        search_limits=lambda _: {"goal": 3},
    ),
    Section(
        title="A procedure that worked",
        store="procedures",
        needs_kinds=(procedures.KIND,),
        candidates=_procedure,
        search_limits=lambda _: {procedures.KIND: _SEARCHED},
    ),
    Section(
        title="Patterns",
        store="patterns",
        needs_kinds=(patterns.KIND,),
        candidates=_patterns,
        search_limits=lambda _: {patterns.KIND: _SEARCHED},
    ),
    Section(
        title="Tool parameters that worked",
        store="tool_memory",
        needs_kinds=(entries.ENTRY,),
        candidates=_tool_parameters,
    ),
)
