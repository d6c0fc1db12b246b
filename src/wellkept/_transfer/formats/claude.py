"""Claude's data export: conversations, memories and the list of accounts."""

import re
from collections.abc import Iterator

from wellkept._transfer.fields import Fields, as_part, as_text
from wellkept._transfer.formats import branches, reasons
from wellkept._transfer.formats.dialogue import Dialogue, digest, result_text
from wellkept._transfer.items import AccountNames, Conversation, FileReading, Item, Note
from wellkept.errors import InvalidInput

_ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
_NOT_DIALOGUE = {
    **dict.fromkeys(("thinking", "redacted_thinking"), reasons.THINKING),
    "injected_prompt_block": reasons.HIDDEN,
    "image": reasons.MEDIA,
}
_INLINE_THINKING = re.compile(r"<antThinking>.*?(?:</antThinking>\s*|\Z)", flags=re.DOTALL)
_PLACEHOLDER = re.compile(r"```\s*This block is not supported on your current device yet\.\s*```")
# The tools that write a document, and the arguments that may hold its text.
_WRITING_TOOLS = ("artifacts", "create_file", "str_replace")
_WRITTEN = ("content", "file_text", "new_str")
_MEMORY_KEYS = ("conversations_memory", "memory_files", "project_memories")


def matches(fields: Fields) -> bool:
    return "chat_messages" in fields


def read(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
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
        key: reading.time_or_none(message.get("created_at"), where)
        for key, (where, message) in messages.items()
    }
    path = branches.kept_branch(parents, times, fields.name("current_leaf_message_uuid"), reading)

    dialogue = Dialogue(reading, reading.time_or_none(fields.get("created_at"), place))
    for key in path:
        dialogue.at = times[key] or dialogue.at
        where, message = messages[key]
        with reading.record(where):
            _read_message(message, key, dialogue, reading)
    kept = dialogue.messages()
    yield Conversation(
        place=place,
        account=fields.object("account").name("uuid") or fields.name("account_uuid"),
        session=fields.name("uuid") or f"claude-{digest(kept[:1])}",
        title=fields.name("name"),
        messages=kept,
        is_whole=True,
    )


def _read_message(message: Fields, key: str, dialogue: Dialogue, reading: FileReading) -> None:
    role = _ROLES.get(message.word("sender"))
    if role is None:
        raise InvalidInput("Its 'sender' is neither human nor assistant.")
    blocks = message.list("content") or [_PLACEHOLDER.sub("", message.text("text"))]
    before = len(dialogue)
    for value in blocks:
        block = as_part(value, "A block")
        kind = block.word("type") or "text"
        if kind in ("text", "voice_note"):
            text = block.text("text")
            text = _INLINE_THINKING.sub("", text) if role == "assistant" else text
            dialogue.say(role, text.strip(), key)
        elif kind == "tool_use":
            _read_call(block, dialogue)
        elif kind == "tool_result":
            text, failed = result_text(block.get("content"), reading), block.flag("is_error")
            dialogue.result(text, block.name("tool_use_id"), block.name("name"), failed)
        else:
            reading.skip(_NOT_DIALOGUE.get(kind, reasons.UNKNOWN))
    for attachment in message.objects("attachments", "An attachment"):
        if content := attachment.text("extracted_content"):
            name = attachment.name("file_name") or "text"
            dialogue.say(role, f"[Attached: {name}]\n{content}".strip(), key)
    reading.skip(reasons.MEDIA, len(message.list("files")))
    reading.skip(reasons.EMPTY, len(dialogue) == before)


def _read_call(block: Fields, dialogue: Dialogue) -> None:
    tool, arguments = block.name("name") or "", block.get("input")
    is_writing = tool in _WRITING_TOOLS and isinstance(arguments, dict)
    if is_writing and (text := Fields(arguments).text(*_WRITTEN)):
        about = {k: v for k, v in arguments.items() if k not in (*_WRITTEN, "old_str")}
        dialogue.call(tool, about, block.name("id"), document=text)
    else:
        dialogue.call(tool, arguments, block.name("id"))


def matches_memories(fields: Fields) -> bool:
    return any(key in fields for key in _MEMORY_KEYS)


def read_memories(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    notes = {"claude/conversations.md": fields.text("conversations_memory")}
    for project, text in fields.object("project_memories").raw.items():
        notes[f"claude/projects/{project}.md"] = as_text(text, "memory")
    for number, value in enumerate(fields.list("memory_files"), start=1):
        with reading.record(f"{place}, memory file {number}"):
            file = Fields(value)
            path = (file.name("path") or "").lstrip("/").removeprefix("memories/")
            if not path:
                raise InvalidInput("It has no 'path'.")
            notes[path] = file.text("content")
    account = fields.name("account_uuid")
    for path, text in notes.items():
        if text.strip():
            yield Note(place=place, account=account, path=path, text=text)


def matches_user(fields: Fields) -> bool:
    return "uuid" in fields and ("email_address" in fields or "full_name" in fields)


def read_user(fields: Fields, place: str, _reading: FileReading) -> Iterator[Item]:
    names = tuple(filter(None, (fields.name("email_address"), fields.name("full_name"))))
    yield AccountNames(place=place, account=fields.name("uuid"), names=names)
