"""Claude's data export: conversations, memories and the list of accounts."""

import re
from collections.abc import Iterator
from itertools import pairwise

from wellkept._transfer.fields import Fields
from wellkept._transfer.formats import branches, reasons
from wellkept._transfer.formats.dialogue import chat_message, digest, time_or_none
from wellkept._transfer.items import AccountNames, Conversation, FileReading, Item, Note
from wellkept._transfer.json_stream import Element
from wellkept.errors import InvalidInput

_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
_NOT_DIALOGUE = {
    **dict.fromkeys(("thinking", "redacted_thinking"), reasons.THINKING),
    **dict.fromkeys(("tool_use", "tool_result"), "tool calls and their results"),
    "injected_prompt_block": reasons.HIDDEN,
    "image": reasons.MEDIA,
}
_INLINE_THINKING = re.compile(r"<antThinking>.*?(?:</antThinking>\s*|\Z)", flags=re.DOTALL)
_PLACEHOLDER = re.compile(r"```\s*This block is not supported on your current device yet\.\s*```")
_MEMORY_KEYS = ("conversations_memory", "memory_files", "project_memories")


def matches(fields: Fields) -> bool:
    return "chat_messages" in fields


def read(fields: Fields, element: Element, reading: FileReading) -> Iterator[Item]:
    place = element.place
    messages: dict[str, tuple[str, Fields]] = {}
    parents: dict[str, str | None] = {}
    previous = None
    for number, value in enumerate(fields.list("chat_messages"), start=1):
        with reading.record(where := f"{place}, message {number}"):
            message = Fields(value)
            key = message.name("uuid") or f"#{number}"
            parent = message.name("parent_message_uuid") or previous  # older exports are a list
            messages[key], previous = (where, message), key
            parents.setdefault(key, parent)
    times = {
        key: time_or_none(reading, message.get("created_at"), where)
        for key, (where, message) in messages.items()
    }
    _bridge_gaps(parents)
    path = branches.branch(parents, times, fields.name("current_leaf_message_uuid"))
    reading.skip(reasons.OTHER_BRANCH, len(messages) - len(path))

    at, kept = time_or_none(reading, fields.get("created_at"), place), []
    for key in path:
        at = times[key] or at
        where, message = messages[key]
        with reading.record(where):
            role = _ROLES.get(message.word("sender"))
            if role is None:
                raise InvalidInput("Its 'sender' is neither human nor assistant.")
            if text := _dialogue(message, role, reading):
                kept.append(chat_message(role, text, at, key))
            else:
                reading.skip(reasons.EMPTY)
    yield Conversation(
        place=place,
        account=fields.object("account").name("uuid") or fields.name("account_uuid"),
        session=fields.name("uuid") or f"claude-{digest(kept[:1])}",
        title=fields.name("name"),
        messages=kept,
    )


def _bridge_gaps(parents: dict[str, str | None]) -> None:
    """A message whose parent is missing follows the one before it in the list."""
    for before, key in pairwise(list(parents)):
        parent = parents[key] or ""
        if parent not in parents and not parent.startswith("00000000-"):
            parents[key] = before


def _dialogue(message: Fields, role: str, reading: FileReading) -> str:
    texts = []
    blocks = message.list("content") or [_PLACEHOLDER.sub("", message.text("text"))]
    for value in blocks:
        block = Fields({"text": value} if isinstance(value, str) else value, "A block")
        kind = block.word("type") or "text"
        if kind in ("text", "voice_note"):
            texts.append(block.text("text"))
        else:
            reading.skip(_NOT_DIALOGUE.get(kind, reasons.UNKNOWN))
    if role == "assistant":
        texts = [_INLINE_THINKING.sub("", text) for text in texts]
    for attachment in (Fields(raw, "An attachment") for raw in message.list("attachments")):
        if content := attachment.text("extracted_content"):
            texts.append(f"[Attached: {attachment.name('file_name') or 'text'}]\n{content}")
    reading.skip(reasons.MEDIA, len(message.list("files")))
    return "\n\n".join(filter(None, map(str.strip, texts)))


def matches_memories(fields: Fields) -> bool:
    return any(key in fields for key in _MEMORY_KEYS)


def read_memories(fields: Fields, element: Element, reading: FileReading) -> Iterator[Item]:
    notes = {"claude/conversations.md": fields.text("conversations_memory")}
    for project, text in fields.object("project_memories").raw.items():
        notes[f"claude/projects/{project}.md"] = Fields({"memory": text}).text("memory")
    for number, value in enumerate(fields.list("memory_files"), start=1):
        with reading.record(f"{element.place}, memory file {number}"):
            file = Fields(value)
            path = (file.name("path") or "").lstrip("/").removeprefix("memories/")
            if not path:
                raise InvalidInput("It has no 'path'.")
            notes[path] = file.text("content")
    account = fields.name("account_uuid")
    for path, text in notes.items():
        if text.strip():
            yield Note(place=element.place, account=account, path=path, text=text)


def matches_user(fields: Fields) -> bool:
    return "uuid" in fields and ("email_address" in fields or "full_name" in fields)


def read_user(fields: Fields, element: Element, _reading: FileReading) -> Iterator[Item]:
    names = tuple(filter(None, (fields.name("email_address"), fields.name("full_name"))))
    yield AccountNames(place=element.place, account=fields.name("uuid"), names=names)
