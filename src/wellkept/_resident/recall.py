"""What a hook gives the model: the opening when it is due, and what bears on the prompt."""

from collections.abc import Container, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from wellkept import Scope
from wellkept._context.standing import CORE_TITLE
from wellkept._context.statement_candidates import with_their_changes
from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._hooks.conversation import Seen
from wellkept._hooks.events import Event, cut
from wellkept._language.coding import (
    last_error,
    names_a_subject,
    shows_error_like,
    without_boilerplate,
)
from wellkept._language.cues import is_small_talk
from wellkept._language.text import normalised
from wellkept._resident.block import Block
from wellkept._resident.matches import Match, find_matches
from wellkept._resident.opening import add_opening, is_overridden
from wellkept._resident.turns import Turn, View, is_prompt, task_around
from wellkept._runtime.access import Access, access_of
from wellkept._statements.statement import NO_SESSION
from wellkept._stores.sessions.stored import MESSAGE
from wellkept._transfer.formats.injected import without_client_elements

# Claude Code and Cursor take 10,000 characters, and Codex 10,000 bytes.
_PROMPT_BYTES = 5000
_WITH_OPENING_BYTES = 9500
_QUERY_CHARS = 1200
_MOST_TASKS = 3
_TASKS_READ = 6
# Strengths, on the scale of the default embedder's cosines.
_FOR_A_MESSAGE = 0.66
_FOR_A_FURTHER_TASK = 0.8
_FOR_A_NOTE = 0.5
_SHARE_OF_BEST = 0.8
_SINCE = "Said since then"


class Recalled(NamedTuple):
    context: str
    keys: list[str]  # by which the same is left out later in the conversation


def recall(scope: Scope, event: Event, seen: Seen) -> Recalled:
    access, view = access_of(scope), View(event.session, seen["compacted_at"], event.at)
    prompt = without_boilerplate(blocks.strip(without_client_elements(event.text)))
    query = cut(prompt.strip(), _QUERY_CHARS)
    block = Block(seen["keys"], query)
    if seen["needs_opening"]:
        access.runtime.background.warm(partial(access.runtime.index.warm, access.readable))
        add_opening(block, scope, view)
    if query and not is_small_talk(query):
        block.most_bytes = _WITH_OPENING_BYTES if seen["needs_opening"] else _PROMPT_BYTES
        hits = find_matches(access, view, query, last_error(prompt)[:_QUERY_CHARS])
        _add_notes(block, access, view, [hit for hit in hits if _is_note(hit.record)])
        if names_a_subject(query):
            _add_tasks(block, access, query, [hit for hit in hits if not _is_note(hit.record)])
    return Recalled(block.render(), block.keys)


def _is_note(record: Record) -> bool:
    """A fact, or the copy of a sentence that the user said of themselves in some project."""
    return record.kind == "fact" or record.parent == NO_SESSION


def _add_notes(block: Block, access: Access, view: View, hits: Sequence[Match]) -> None:
    shown = []
    for note in (hit.record for hit in hits if hit.strength >= _FOR_A_NOTE):
        if note.kind == "fact":
            is_shown = not is_overridden(access, note) and block.add_fact("Facts", note)
        else:
            sources = access.find("message", ids=[*MESSAGE.read(note).sources])
            is_shown = not any(map(view.holds, sources)) and block.add_said(CORE_TITLE, note)
        shown += [note] * is_shown
    _add_changes(block, access, shown)


def _add_tasks(block: Block, access: Access, query: str, hits: Sequence[Match]) -> None:
    hits = [hit for hit in hits if hit.strength >= _FOR_A_MESSAGE]
    found = {hit.record.id for hit in hits}
    read: set[str] = set()
    least, tasks_read, tasks_shown = 0.0, 0, 0
    for hit in hits:
        if hit.strength < least or tasks_read == _TASKS_READ or tasks_shown == _MOST_TASKS:
            break
        if hit.record.id in read:
            continue
        turns = task_around(access, hit.record)
        tasks_read += 1
        matched = set(_evidence(turns, found, query))
        if hit.record.id not in matched:
            continue
        read.update(message.id for turn in turns for message in turn.messages)
        if not _may_be_shown(access, turns) or _is_the_same_question(query, turns):
            continue
        # What was shown before still sets the bar, or a repeated prompt would get worse matches.
        least = least or max(_SHARE_OF_BEST * hit.strength, _FOR_A_FURTHER_TASK)
        is_here = hit.record.audience == access.own
        title = "Earlier in this repository" if is_here else "From other conversations"
        if block.add_task(title, turns, matched):
            tasks_shown += 1
            _add_changes(block, access, [turn.prompt for turn in turns if turn.prompt])


def _evidence(turns: Sequence[Turn], found: Container[str], query: str) -> Iterator[str]:
    """Of the messages found. Looking round, and what went well, match many a prompt by chance."""
    for turn in turns:
        yield from (said.id for said in (turn.prompt, turn.reply) if said and said.id in found)
        for step in turn.steps:
            if step.call.id in found and step.is_work:
                yield step.call.id
            result = step.result
            if result is None or result.id not in found or not (step.is_work or step.reads_a_log):
                continue
            # A pipe into `tail` hides the exit code, and a log of a crash is read without one.
            if (step.is_work and step.failed is not False) or shows_error_like(result.text, query):
                yield result.id


def _may_be_shown(access: Access, turns: Sequence[Turn]) -> bool:
    """An imported chat has other people's words under the role of the user."""
    return all(_is_by_the_user(access, turn.prompt) for turn in turns if turn.prompt)


def _is_by_the_user(access: Access, message: Record) -> bool:
    return is_prompt(message) and MESSAGE.read(message).name in (None, access.author.user)


def _is_the_same_question(query: str, turns: Sequence[Turn]) -> bool:
    """And it got no answer then."""
    [prompt, *others] = [message for turn in turns for message in turn.messages]
    return not others and normalised(prompt.text) == normalised(query)


def _add_changes(block: Block, access: Access, shown: Sequence[Record]) -> None:
    """What the user said later that may have outdated these."""
    for candidate in with_their_changes(access, shown).values() if shown else ():
        for later in filter(None, (change.record for change in candidate.with_changes()[:-1])):
            if later.kind == "fact":
                block.add_fact(_SINCE, later)
            elif _is_by_the_user(access, later):
                block.add_said(_SINCE, later)
