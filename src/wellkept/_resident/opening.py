"""What a conversation starts with: the standing rules, the open goals and the last work."""

from wellkept import Scope
from wellkept._core import blocks
from wellkept._language.coding import continues_the_task
from wellkept._language.cues import is_small_talk
from wellkept._language.text import fingerprint
from wellkept._resident.block import Block, day_of
from wellkept._resident.steps import unfinished_tasks
from wellkept._resident.turns import Turn, is_prompt, last_turns
from wellkept._runtime.access import Access, access_of

_CORE_BUDGET = 2400  # tokens, of which the statements take a quarter
_RULES_BYTES = 4000
_OPENING_BYTES = 7000
_MOST_FACTS = 8
_MOST_GOALS = 2
_MOST_TASKS = 8
_SESSIONS_READ = 5
_TURNS_SHOWN = 3
_OPEN = "Still open"
_LAST_WORK = "Where the last work in this repository stopped"


def add_opening(block: Block, scope: Scope, session: str, *, is_compacted: bool) -> None:
    access = access_of(scope)
    block.most_bytes = _RULES_BYTES
    _add_rules(block, scope)
    block.most_bytes = _OPENING_BYTES
    _add_goals(block, scope)
    if not is_compacted and access.first("message", access.own, parent=session, min_position=1):
        return  # it was resumed, so the model has the last work before it
    for turns in _last_conversations(access, session, is_compacted=is_compacted):
        _add_last_work(block, access, turns)


def _add_rules(block: Block, scope: Scope) -> None:
    access = access_of(scope)
    core = list(blocks.titled_lines(scope.context("", budget=_CORE_BUDGET).core))
    unseen = [(title, id, line) for title, id, line in core if not block.has_shown(id)]
    for title, id, line in unseen:  # a message may have several lines
        block.add(title, [line], id)
    facts = access.find(
        "fact",
        access.own,
        valid_at=access.runtime.now(),
        order="importance",
        descending=True,
        limit=_MOST_FACTS,
    )
    for fact in facts:
        line = block.line(fact, day_of(fact.valid_from), fact.text)
        block.add_new("Facts about this repository", line, fact.id)


def _add_goals(block: Block, scope: Scope) -> None:
    latest = scope.goals.list(limit=50)
    unfinished = [goal for goal in latest if goal.status in ("pending", "active", "paused")]
    for goal in unfinished[:_MOST_GOALS]:
        text = f"{goal.title} ({goal.status}, {goal.steps_done} of {goal.steps_total} steps done)"
        if step := scope.goals.get(goal.id).next_step():
            text += f". Next: {step.description}"
        record = access_of(scope).get(None, goal.id)
        block.add_new(_OPEN, block.line(record, "goal:", text), goal.id)


def _last_conversations(access: Access, session: str, *, is_compacted: bool) -> list[list[Turn]]:
    """The latest, after the one before it in which work was done if it was only talk."""
    latest = access.find(
        "session", access.own, order="valid_from", descending=True, limit=_SESSIONS_READ
    )
    others = [str(found.key) for found in latest if found.key != session]
    chosen: list[list[Turn]] = []
    for candidate in [session, *others] if is_compacted else others:
        turns = [turn for turn in last_turns(access, candidate) if _tells_something(turn)]
        if any(turn.steps for turn in turns) or (turns and candidate == session):
            return [turns, *chosen]
        chosen = chosen or ([turns[-1:]] if turns else [])
    return chosen


def _tells_something(turn: Turn) -> bool:
    said = turn.prompt.text if turn.prompt else ""
    return bool(turn.steps) or not is_small_talk(said) or continues_the_task(said)


def _add_last_work(block: Block, access: Access, turns: list[Turn]) -> None:
    tasks = [*unfinished_tasks(step for turn in turns for step in turn.steps)][:_MOST_TASKS]
    for call, title in tasks:
        block.add_new(_OPEN, block.line(call, "to do:", title), fingerprint(title))
    shown = turns[-_TURNS_SHOWN:]
    session = shown[0].messages[0].parent
    first = access.first("message", access.own, parent=session, order="position")
    if first and is_prompt(first) and first.valid_from < shown[0].messages[0].valid_from:
        line = block.line(first, f"{day_of(first.valid_from)} user, at the start:", first.text)
        block.add_new(_LAST_WORK, line, first.id)
    block.add_task(_LAST_WORK, shown)
