"""What a conversation starts with: the standing rules, the open goals and the last work."""

from wellkept import Scope
from wellkept._context.standing import CORE_TITLE
from wellkept._core import blocks, labels
from wellkept._core.records import Record
from wellkept._language.coding import continues_the_task
from wellkept._language.cues import is_small_talk
from wellkept._language.text import fingerprint, words
from wellkept._resident.block import Block, day_of, sentence_keys
from wellkept._resident.steps import unfinished_tasks
from wellkept._resident.turns import Turn, View, is_prompt, last_turns
from wellkept._runtime.access import Access, access_of
from wellkept._storage.query import Filters

_CORE_BUDGET = 2400  # tokens, of which the statements take a quarter
_RULES_BYTES = 4000
_OPENING_BYTES = 7000
_MOST_FACTS = 8
_MOST_PREFERENCES = 5
_MOST_GOALS = 2
_MOST_TASKS = 8
_SESSIONS_READ = 5
_TURNS_SHOWN = 3
_OPEN = "Still open"
_LAST_WORK = "Where the last work in this repository stopped"


def add_opening(block: Block, scope: Scope, view: View) -> None:
    access = access_of(scope)
    enabled = access.runtime.enabled
    own_turns = last_turns(access, view.session)
    said = (message for turn in own_turns for message in turn.messages)
    in_view = [message for message in filter(view.holds, said) if not view.is_the_prompt(message)]
    for prompt in filter(is_prompt, in_view):
        block.leave_out(sentence_keys(prompt.text))
    block.most_bytes = _RULES_BYTES
    _add_core(block, scope)
    if enabled("facts"):
        _add_facts(block, access)
    block.most_bytes = _OPENING_BYTES
    if enabled("goals"):
        _add_goals(block, scope)
    if in_view or not enabled("sessions"):  # a resumed one has the last work before it
        return
    compacted = [turn for turn in own_turns if not view.holds(turn.messages[0])]
    for turns in [compacted] if compacted else _last_conversations(access, view.session):
        _add_last_work(block, access, turns)


def _add_core(block: Block, scope: Scope) -> None:
    statements = scope.statements.list() if access_of(scope).runtime.enabled("statements") else []
    lines = []
    for title, id, line in blocks.titled_lines(scope.context("", budget=_CORE_BUDGET).core):
        # A line may show only the gist of its sentence, and a message may have several lines.
        said = (found.text for found in statements if found.source == id)
        keys = [key for text in said if _shows(line, text) for key in sentence_keys(text)] or [id]
        if not all(map(block.has_shown, keys)):
            lines.append((title, line, keys))
    for title, line, keys in lines:
        block.add(title, [line], *keys)


def _shows(line: str, sentence: str) -> bool:
    wanted = set(words(sentence))
    return len(wanted.intersection(words(line))) >= 0.8 * len(wanted)


def _add_facts(block: Block, access: Access) -> None:
    latest: Filters = {"valid_at": access.runtime.now(), "order": "importance", "descending": True}
    for fact in access.find("fact", access.own, **latest | {"limit": _MOST_FACTS}):
        block.add_fact("Facts about this repository", fact)
    latest |= {"label": labels.category("preference"), "limit": _MOST_PREFERENCES}
    for fact in access.find("fact", access.personal, **latest):
        if not is_overridden(access, fact):
            block.add_fact(CORE_TITLE, fact)


def is_overridden(access: Access, fact: Record) -> bool:
    """A repository's value for a key goes before the person's."""
    if fact.key is None or fact.audience == access.own:
        return False
    return bool(access.first("fact", access.own, key=fact.key, valid_at=access.runtime.now()))


def _add_goals(block: Block, scope: Scope) -> None:
    latest = scope.goals.list(limit=50)
    unfinished = [goal for goal in latest if goal.status in ("pending", "active", "paused")]
    for goal in unfinished[:_MOST_GOALS]:
        text = f"{goal.title} ({goal.status}, {goal.steps_done} of {goal.steps_total} steps done)"
        if step := scope.goals.get(goal.id).next_step():
            text += f". Next: {step.description}"
        record = access_of(scope).get(None, goal.id)
        block.add_new(_OPEN, block.line(record, "goal:", text), goal.id)


def _last_conversations(access: Access, session: str) -> list[list[Turn]]:
    """The latest, after the one before it in which work was done if it was only talk."""
    latest = access.find(
        "session", access.own, order="valid_from", descending=True, limit=_SESSIONS_READ
    )
    others = [str(found.key) for found in latest if found.key != session]
    chosen: list[list[Turn]] = []
    for other in others:
        turns = [*filter(_tells_something, last_turns(access, other))]
        if any(turn.steps for turn in turns):
            return [turns, *chosen]
        chosen = chosen or ([turns] if turns else [])
    return chosen


def _tells_something(turn: Turn) -> bool:
    said = turn.prompt.text if turn.prompt else ""
    return bool(turn.steps) or not is_small_talk(said) or continues_the_task(said)


def _add_last_work(block: Block, access: Access, turns: list[Turn]) -> None:
    tasks = [*unfinished_tasks(step for turn in turns for step in turn.steps)][:_MOST_TASKS]
    for call, title in tasks:
        block.add_new(_OPEN, block.line(call, "to do:", title), fingerprint(title))
    shown = ([*filter(_tells_something, turns)] or turns)[-_TURNS_SHOWN:]
    session = shown[0].messages[0].parent
    first = access.first("message", access.own, parent=session, order="position")
    if first and is_prompt(first) and first.valid_from < shown[0].messages[0].valid_from:
        label, text = f"{day_of(first.valid_from)} user, at the start:", block.unseen_part(first)
        if text:
            block.add_new(_LAST_WORK, block.line(first, label, text), first.id)
    block.add_task(_LAST_WORK, shown)
