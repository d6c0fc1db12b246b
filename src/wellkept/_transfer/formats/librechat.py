"""LibreChat's export of one conversation: a tree, either nested or as a flat list."""

import re
from collections.abc import Iterator

from wellkept._transfer.fields import Fields, as_part
from wellkept._transfer.formats import branches, reasons
from wellkept._transfer.formats.dialogue import Dialogue, digest, result_text
from wellkept._transfer.items import Conversation, FileReading, Item

_LISTS = ("messagesTree", "messages")
_INLINE_THINKING = re.compile(r"\A\s*:::thinking\b.*?(?::::\s*|\Z)", flags=re.DOTALL)
_NOT_DIALOGUE = {
    "think": reasons.THINKING,
    **dict.fromkeys(("error", "agent_update", "summary"), reasons.NOTICES),
    **dict.fromkeys(("image_file", "image_url", "input_audio", "video_url"), reasons.MEDIA),
}


def matches(fields: Fields) -> bool:
    first = next(iter(_roots(fields)), None)
    if not isinstance(first, dict) or "role" in first:
        return False
    return "isCreatedByUser" in first or {"messageId", "parentMessageId", "sender"} <= first.keys()


def read(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    messages: dict[str, tuple[str, Fields]] = {}
    parents: dict[str, str | None] = {}
    waiting: list[tuple[object, str | None]] = [(root, None) for root in reversed(_roots(fields))]
    while waiting:
        value, above = waiting.pop()
        with reading.record(where := f"{place}, message {len(messages) + 1}"):
            message = Fields(value)
            key = message.name("messageId") or f"#{len(messages)}"
            parents.setdefault(key, above or message.name("parentMessageId"))
            messages.setdefault(key, (where, message))
            waiting += [(child, key) for child in reversed(message.list("children"))]
    times = {
        key: reading.time_or_none(message.get("createdAt", "updatedAt"), where)
        for key, (where, message) in messages.items()
    }
    path = branches.kept_branch(parents, times, None, reading)

    dialogue = Dialogue(reading, reading.time_or_none(fields.get("createdAt"), place))
    for key in path:
        dialogue.at = times[key] or dialogue.at
        where, message = messages[key]
        with reading.record(where):
            _read_message(message, key, dialogue, reading)
    kept = dialogue.messages()
    session = fields.name("conversationId") or f"librechat-{digest(kept[:1])}"
    yield Conversation(place=place, session=session, title=fields.name("title"), messages=kept)


def _roots(fields: Fields) -> list[object]:
    return next(filter(None, map(fields.list, _LISTS)), [])


def _read_message(message: Fields, key: str, dialogue: Dialogue, reading: FileReading) -> None:
    has_flag = "isCreatedByUser" in message
    is_user = message.flag("isCreatedByUser") if has_flag else message.word("sender") == "user"
    role = "user" if is_user else "assistant"
    if message.get("error") and not is_user:
        reading.skip(reasons.NOTICES)
        return
    parts = [as_part(value) for value in message.list("content") if value]
    for part in parts:
        kind = part.word("type") or "text"
        if kind == "text":
            dialogue.say(role, _text(part), key)
        elif kind == "tool_call":
            _read_call(part.object("tool_call"), dialogue, reading)
        else:
            reading.skip(_NOT_DIALOGUE.get(kind, reasons.UNKNOWN))
    if not any(map(_text, parts)):  # else `text` repeats the parts
        text = message.text("text")
        if not is_user:
            text, thoughts = _INLINE_THINKING.subn("", text)
            reading.skip(reasons.THINKING, thoughts)
        dialogue.say(role, text, key)
        reading.skip(reasons.EMPTY, not parts and not text.strip())
    reading.skip(reasons.MEDIA, len(message.list("files")))


def _text(part: Fields) -> str:
    """The Assistants API wraps it in an object."""
    if part.word("type") not in ("", "text"):
        return ""
    is_wrapped = isinstance(part.get("text"), dict)
    return (part.object("text").text("value") if is_wrapped else part.text("text")).strip()


def _read_call(call: Fields, dialogue: Dialogue, reading: FileReading) -> None:
    kind = call.word("type")
    details = call.object(kind) if isinstance(call.get(kind), dict) else call
    call_id = call.name("id")
    dialogue.call(details.name("name") or kind, details.get("args", "arguments", "input"), call_id)
    if (output := details.raw.get("output", details.raw.get("outputs"))) is not None:
        dialogue.result(result_text(output, reading), call_id)
