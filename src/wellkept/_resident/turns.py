"""Stored messages, read as turns: a prompt, the agent's steps and its reply."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from wellkept._core.records import Record
from wellkept._language.coding import continues_the_task
from wellkept._messages import parts
from wellkept._resident.steps import Step
from wellkept._runtime.access import Access
from wellkept._storage.query import Filters
from wellkept._stores.sessions.stored import MESSAGE, by_position, unpack

_FIRST_PAGE = 12
_MOST_MESSAGES = 600  # that are read in one direction
_MOST_ATTEMPTS = 4


@dataclass(slots=True)
class Turn:
    messages: list[Record] = field(default_factory=list)
    prompt: Record | None = None
    steps: list[Step] = field(default_factory=list)
    reply: Record | None = None

    @property
    def reply_text(self) -> str:
        return parts.own_words(unpack(self.reply)) if self.reply else ""


@dataclass(frozen=True, slots=True)
class View:
    """The part of a conversation that its model has before it."""

    session: str
    since: float  # its last compaction
    now: float

    def holds(self, record: Record) -> bool:
        is_of_it = record.kind == "message" and record.parent == self.session
        return is_of_it and record.valid_from.timestamp() >= self.since

    def is_the_prompt(self, message: Record) -> bool:
        """At a cold start, the prompt is stored before its recall."""
        return message.valid_from.timestamp() > self.now - 0.001


def is_prompt(message: Record) -> bool:
    return MESSAGE.read(message).role == "user"


def task_around(access: Access, message: Record) -> list[Turn]:
    """The turn of this message, with the other attempts at its task before and after it."""
    earlier, later, attempts = [], [], 0
    for found in _messages_from(access, message, backwards=True):
        earlier.append(found)
        if is_prompt(found):
            attempts += 1
            if attempts == _MOST_ATTEMPTS // 2 or not continues_the_task(found.text):
                break
    for found in islice(_messages_from(access, message, backwards=False), 1, None):
        if is_prompt(found):
            if attempts == _MOST_ATTEMPTS or not continues_the_task(found.text):
                break
            attempts += 1
        later.append(found)
    return as_turns([*reversed(earlier), *later])


def last_turns(access: Access, session: str) -> list[Turn]:
    newest = by_position(access, "message", session, descending=True, limit=_MOST_MESSAGES)
    # An import adds the turns from before the install after those that the hooks captured.
    return sorted(as_turns(reversed(newest)), key=lambda turn: turn.messages[0].valid_from)


def as_turns(messages: Iterable[Record]) -> list[Turn]:
    turns: list[Turn] = []
    open_calls: dict[str, int] = {}
    for record in messages:
        if not turns or is_prompt(record):
            turns.append(Turn(prompt=record if is_prompt(record) else None))
            open_calls = {}
        turn, message = turns[-1], unpack(record)
        turn.messages.append(record)
        if message["role"] == "assistant" and parts.own_words(message):
            turn.reply = record
        for call in parts.calls(message):
            open_calls[call.id] = len(turn.steps)
            turn.steps.append(Step(record, call.name, call.as_dict()))
        for result in parts.results(message):
            if (place := open_calls.get(parts.answered_id(result))) is not None:
                failed = result.get("is_error", MESSAGE.read(record).metadata.get("failed"))
                turn.steps[place] = turn.steps[place]._replace(result=record, failed=failed)
    return turns


def _messages_from(access: Access, first: Record, *, backwards: bool) -> Iterator[Record]:
    """In growing pages, since most turns are short."""
    bound: Filters = {"parent": first.parent, "order": "position", "descending": backwards}
    bound["max_position" if backwards else "min_position"] = first.position
    read, size = 0, _FIRST_PAGE
    while read < _MOST_MESSAGES:
        page = access.find("message", first.audience, **bound | {"offset": read, "limit": size})
        yield from page
        if len(page) < size:
            return
        read, size = read + size, size * 3
