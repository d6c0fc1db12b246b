"""What worked before, and what is left to do."""

from collections.abc import Iterator
from dataclasses import replace

from wellkept._context.candidates import ContextCandidate, PlainLine, candidate_for
from wellkept._context.section import Section, SectionRequest
from wellkept._core.records import Record
from wellkept._language.cues import has_no_content
from wellkept._language.progress import asks_to_continue, subject_terms
from wellkept._recall.request import Ranked
from wellkept._stores import outcomes, patterns
from wellkept._stores.goals.results import Step, goal_line, step_line, to_info
from wellkept._stores.goals.store import active_record
from wellkept._stores.goals.stored import current_steps
from wellkept._stores.procedures import store as procedures
from wellkept._stores.tool_memory.context import QUERY_CHARS, overlap, query_terms
from wellkept._stores.tool_memory.entries import entries_for_request
from wellkept._stores.tool_memory.payloads import TOOL_ENTRY

_SEARCHED = 10
_PATTERNS = 3
_TOOLS = 3
_LIKE_A_STEP = 0.25
_CLOSE_TO_GOAL = 0.4
_CLOSE_BY_MEANING = 0.3
_STEPS_UNDER_WAY = 2


def _goal(request: SectionRequest) -> Iterator[ContextCandidate]:
    record = active_record(request.access)
    if record is None:
        return
    steps = current_steps(request.access, record.id, _STEPS_UNDER_WAY)
    hits = request.relevant.get("goal", ())
    hit = next((hit for hit in hits if hit.record.id == record.id), None)
    message = request.message[:QUERY_CHARS]
    if _is_about_goal(message, record, steps, hit):
        reason = "the active goal, and relevant"
    elif asks_to_continue(message):
        reason = "the active goal, and the message asks to go on"
    else:
        return
    secrets = request.access.secrets
    lines = [goal_line(to_info(record), secrets), *(step_line(step, secrets) for step in steps)]
    text = ". Now ".join(lines)
    yield replace(
        candidate_for(record, reason, 0.5, hit=hit),
        content=PlainLine(record.recorded_at, text, keep_start=True),
    )


def _is_about_goal(message: str, goal: Record, steps: list[Step], hit: Ranked | None) -> bool:
    """One word in common is not enough: "Recommend a book" is not about "Book flights"."""
    asked, of_steps = subject_terms(message), [subject_terms(step.description) for step in steps]
    shared = asked & subject_terms(f"{goal.text} {goal.hidden_text}").union(*of_steps)
    if hit and hit.closeness is not None:
        has_common_word = query_terms(message) & query_terms(f"{goal.text} {goal.hidden_text}")
        # A common word raises the closeness by itself.
        if hit.closeness >= (_CLOSE_TO_GOAL if has_common_word else _CLOSE_BY_MEANING):
            return True
    is_candidate = hit or any(overlap(asked, step) >= _LIKE_A_STEP for step in of_steps)
    return bool(is_candidate) and (len(shared) > 1 or shared == asked)


def _procedure(request: SectionRequest) -> Iterator[ContextCandidate]:
    hits = request.relevant.get(procedures.PROCEDURE.name, ())
    for hit, group in procedures.rank_procedures(request.access, hits)[:1]:
        yield candidate_for(hit.record, "relevant", 1, hit=hit, note=outcomes.evidence(group.score))


def _patterns(request: SectionRequest) -> Iterator[ContextCandidate]:
    found = patterns.rank_patterns(request.access, request.relevant.get(patterns.PATTERN.name, ()))
    for place, (hit, pattern) in enumerate(found[:_PATTERNS], start=1):
        shown = replace(hit.record, text=patterns.shown_text(pattern))
        note = outcomes.evidence(pattern.score)
        yield candidate_for(shown, "relevant", 2 * place, hit=replace(hit, span=None), note=note)


def _tool_parameters(request: SectionRequest) -> Iterator[ContextCandidate]:
    if has_no_content(request.message[:QUERY_CHARS]):
        return
    found = entries_for_request(request.access, request.message, _TOOLS)
    for place, entry in enumerate(found, start=1):
        note = outcomes.evidence(entry.score)
        yield candidate_for(entry.record, "worked for a similar query", 3 * place, note=note)


ACTIVE_GOAL = Section(
    title="Active goal",
    position=520,
    needs_kinds=("goal",),
    candidates=_goal,
    search_limits=lambda _: {"goal": 3},
)
BEST_PROCEDURE = Section(
    title="A procedure that worked",
    position=550,
    needs_kinds=(procedures.PROCEDURE.name,),
    candidates=_procedure,
    search_limits=lambda _: {procedures.PROCEDURE.name: _SEARCHED},
)
PATTERNS = Section(
    title="Patterns",
    position=600,
    needs_kinds=(patterns.PATTERN.name,),
    candidates=_patterns,
    search_limits=lambda _: {patterns.PATTERN.name: _SEARCHED},
)
TOOL_PARAMETERS = Section(
    title="Tool parameters that worked",
    position=650,
    needs_kinds=(TOOL_ENTRY.name,),
    candidates=_tool_parameters,
)
