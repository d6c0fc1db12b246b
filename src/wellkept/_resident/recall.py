"""What a hook gives the model: the opening when it is due, and what bears on the prompt."""

from collections.abc import Sequence
from typing import NamedTuple

from wellkept import Scope
from wellkept._context.recall import with_their_changes
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._hooks.conversation import Seen
from wellkept._hooks.events import Event, cut
from wellkept._language.cues import is_small_talk
from wellkept._language.text import fingerprint, normalised
from wellkept._recall.request import Ranked
from wellkept._resident.block import Block, day_of
from wellkept._resident.opening import add_opening
from wellkept._resident.turns import Turn, is_prompt, task_around
from wellkept._runtime.access import Access, access_of
from wellkept._stores.sessions.stored import MESSAGE

# Claude Code and Cursor take 10,000 characters, and Codex 10,000 bytes.
_PROMPT_BYTES = 5000
_WITH_OPENING_BYTES = 9500
_QUERY_CHARS = 1200
_LIMITS = {"message": 30, "fact": 5}
_MOST_TASKS = 3
_TASKS_READ = 6
# Strengths, on the scale of the default embedder's cosines.
_FOR_A_MESSAGE = 0.6
_FOR_A_FACT = 0.5
_SHARE_OF_BEST = 0.75


class Recalled(NamedTuple):
    context: str
    keys: list[str]  # by which the same is left out later in the conversation


def recall(scope: Scope, event: Event, seen: Seen) -> Recalled:
    query = cut(blocks.strip(event.text), _QUERY_CHARS)
    block = Block(seen["keys"], query)
    if seen["needs_opening"]:
        add_opening(block, scope, event.session, is_compacted=bool(seen["compacted_at"]))
    if query and not is_small_talk(query):
        block.most_bytes = _WITH_OPENING_BYTES if seen["needs_opening"] else _PROMPT_BYTES
        access = access_of(scope)

        def is_in_view(record: Record) -> bool:
            is_of_this = record.kind == "message" and record.parent == event.session
            return is_of_this and record.valid_from.timestamp() >= seen["compacted_at"]

        hits = access.search(query, kind_limits=_LIMITS)
        hits = [hit for hit in hits if hit.relevant and not is_in_view(hit.record)]
        hits.sort(key=strength, reverse=True)
        _add_facts(block, [hit for hit in hits if hit.record.kind == "fact"])
        _add_tasks(block, access, query, [hit for hit in hits if hit.record.kind == "message"])
    return Recalled(block.render(), block.keys)


def strength(hit: Ranked) -> float:
    return 1.4 * hit.keywords if hit.closeness is None else hit.closeness + 0.5 * hit.keywords


def _add_facts(block: Block, hits: Sequence[Ranked]) -> None:
    for fact in (hit.record for hit in hits if strength(hit) >= _FOR_A_FACT):
        block.add_new("Facts", block.line(fact, day_of(fact.valid_from), fact.text), fact.id)


def _add_tasks(block: Block, access: Access, query: str, hits: Sequence[Ranked]) -> None:
    hits = [hit for hit in hits if strength(hit) >= _FOR_A_MESSAGE]
    matched = {hit.record.id for hit in hits}
    read: set[str] = set()
    least, tasks_read, tasks_shown = 0.0, 0, 0
    for hit in hits:
        if strength(hit) < least or tasks_read == _TASKS_READ or tasks_shown == _MOST_TASKS:
            break
        if hit.record.id in read:
            continue
        turns = task_around(access, hit.record)
        tasks_read += 1
        if not _is_evidence(hit.record, turns):
            continue
        read.update(message.id for turn in turns for message in turn.messages)
        if not _may_be_shown(access, turns) or _adds_nothing(block, query, turns):
            continue
        # What was shown before still sets the bar, or a repeated prompt would get worse matches.
        least = least or _SHARE_OF_BEST * strength(hit)
        is_here = hit.record.audience == access.own
        title = "Earlier in this repository" if is_here else "From other conversations"
        if block.add_task(title, turns, matched):
            tasks_shown += 1
            _add_changes(block, access, turns)


def _is_evidence(message: Record, turns: Sequence[Turn]) -> bool:
    """Looking round, and the output of what went well, match many a prompt by chance."""
    for step in (step for turn in turns for step in turn.steps):
        if step.result and step.result.id == message.id:
            return step.is_work and step.failed is not False
        if step.call.id == message.id and step.is_work:
            return True
    return any(
        spoken.id == message.id for turn in turns for spoken in (turn.prompt, turn.reply) if spoken
    )


def _may_be_shown(access: Access, turns: Sequence[Turn]) -> bool:
    """An imported chat has other people's words under the role of the user."""
    return all(_is_by_the_user(access, turn.prompt) for turn in turns if turn.prompt)


def _is_by_the_user(access: Access, message: Record) -> bool:
    return is_prompt(message) and MESSAGE.read(message).name in (None, access.author.user)


def _adds_nothing(block: Block, query: str, turns: Sequence[Turn]) -> bool:
    """No work was done, and the prompt is this one, or a rule that the model has."""
    prompt = turns[0].prompt
    if not prompt or len(turns) > 1 or any(step.is_work for step in turns[0].steps):
        return False
    if normalised(prompt.text) == normalised(query):
        return turns[0].reply is None
    return block.has_shown(prompt.id) or block.has_shown(fingerprint(prompt.text))


def _add_changes(block: Block, access: Access, turns: Sequence[Turn]) -> None:
    """What the user said later that may have outdated these prompts."""
    prompts = [turn.prompt for turn in turns if turn.prompt]
    for candidate in with_their_changes(access, prompts).values():
        for change in candidate.with_changes()[:-1]:
            if (later := change.record) and (
                later.kind == "fact" or _is_by_the_user(access, later)
            ):
                line = block.line(later, day_of(later.valid_from), later.text)
                block.add_new("Said since then", line, later.id)
