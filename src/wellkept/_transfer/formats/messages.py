"""Plain messages: one after another, or in objects that each hold a conversation."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from wellkept._transfer.fields import Fields, as_part, plain_word
from wellkept._transfer.formats import reasons
from wellkept._transfer.formats.dialogue import digest
from wellkept._transfer.items import Conversation, FileReading, Item
from wellkept._transfer.report import quoted
from wellkept.errors import InvalidInput

ROLE = ("role", "sender", "from", "author", "speaker", "type")
CONTENT = ("content", "text", "message", "value", "body", "parts")
_SESSION = ("session", "session_id", "conversation_id", "conversation", "thread_id", "chat_id")
_TIME = ("at", "timestamp", "created_at", "create_time", "time", "datetime", "date", "ts")
_LISTS = ("messages", "conversation", "history", "turns")
_NESTED = ("children", "replies")
_PROVIDER_KEYS = ("tool_calls", "tool_call_id", "refusal")
ROLES = {
    **{role: role for role in ("user", "assistant", "system", "developer", "tool")},
    **dict.fromkeys(("human", "customer"), "user"),
    **dict.fromkeys(("ai", "bot", "model", "gpt", "chatgpt", "claude", "agent"), "assistant"),
}


def matches(fields: Fields) -> bool:
    has_content = any(name in fields for name in (*CONTENT, "tool_calls"))
    if "memory" in fields or not has_content:
        return False
    return "role" in fields or "speaker" in fields or _role_word(fields) in ROLES


def matches_conversation(fields: Fields) -> bool:
    """Other tools' exports have lists of `messages` too, in which no role can be found."""
    values = fields.get(*_LISTS)
    if not isinstance(values, list):
        return False
    listed = (Fields(value) for value in values if isinstance(value, dict))
    return not values or any("role" in message or matches(message) for message in listed)


def read(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    session = fields.name(*_SESSION) or reading.default_session
    if reading.array > 1 and not fields.name(*_SESSION):  # a conversation on each line
        session = f"{session}-{reading.array}"
    yield from _read_message(fields, place, reading, session, None, None)


def read_conversation(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    values = fields.list(*_LISTS)
    names = [name for name in (*_SESSION, "id", "uuid") if name not in _LISTS]
    session = fields.name(*names) or session_by_opening(values, reading)
    if account := fields.name("user_id"):
        reading.accounts[session] = account
    title, began = fields.name("title", "name"), fields.get(*_TIME)
    for name, other in fields.raw.items():
        if _holds_other_messages(other, values):
            reading.problem(place, f"The messages in its {quoted(name)} were not read.")
    for number, value in enumerate(values, start=1):
        with reading.record(where := f"{place}, message {number}"):
            yield from _read_message(Fields(value), where, reading, session, title, began)


def _holds_other_messages(value: object, read: list[Any]) -> bool:
    first = value[0] if isinstance(value, list) and value and value != read else None
    if not isinstance(first, dict) or first in read:
        return False
    return matches(fields := Fields(first)) or matches_conversation(fields)


def session_by_opening(values: list[Any], reading: FileReading) -> str:
    """A conversation with no id is known by how it begins, wherever it stands in its file."""
    opening = []
    for fields in (Fields(value) for value in values if isinstance(value, dict)):
        opening.append(fields.get(*CONTENT))
        if ROLES.get(_role_word(fields)) not in ("system", "developer"):
            break
    return f"{reading.default_session}-{reading.repeats.numbered(digest(opening))}"


def _read_message(
    fields: Fields, place: str, reading: FileReading, session: str, title: str | None, began: object
) -> Iterator[Item]:
    word, name = _role_word(fields), fields.name("name")
    if word in ROLES:
        role = ROLES[word]
    elif "speaker" in fields and "role" not in fields:
        role, name = "user", fields.name("speaker")
    else:
        found = f"The role {quoted(word)} is not known" if word else "It has no 'role'"
        raise InvalidInput(f"{found}. Use user, assistant, system or tool.")
    if name is None and fields.word("speaker") not in ROLES:
        name = fields.name("speaker")
    for nested in _NESTED:
        if any(isinstance(reply, dict) for reply in fields.list(nested)):
            reading.problem(place, f"The messages nested in its '{nested}' are in no known format.")
    message = {key: fields.get(key) for key in _PROVIDER_KEYS if key in fields}
    content = _content(fields.get(*CONTENT))
    if not message and not (content.strip() if isinstance(content, str) else content):
        if not any(key in fields for key in CONTENT) and "content" not in fields.raw:
            raise InvalidInput("It has no 'content'.")
        reading.skip(reasons.EMPTY)
        return
    message |= {"role": role, "content": content or ("" if role == "tool" else None)}
    message |= {"name": name} if name else {}
    stamp = fields.get(*_TIME)
    if "date" in fields and "time" in fields:
        stamp = f"{fields.text('date')} {fields.text('time')}"
    at = reading.times.read(stamp or began, place)
    # Other ids may be mere row numbers, so they tell messages apart only along with the words.
    identity = (session, role, name, content, message.get("tool_calls"), fields.name("id", "uuid"))
    external_id = fields.name("external_id") or message_id(reading, identity, at)
    message |= {"at": at, "metadata": fields.get("metadata"), "external_id": external_id}
    if account := fields.name("user_id"):
        reading.accounts[session] = account
    account = reading.accounts.get(session)
    yield Conversation(
        place=place, account=account, session=session, title=title, messages=[message]
    )


def _role_word(fields: Fields) -> str:
    value = fields.get(*ROLE)
    if isinstance(value, dict):
        value = Fields(value).get("role")
    return plain_word(value) if isinstance(value, str) else ""


def _content(value: object) -> object:
    if isinstance(value, dict):
        value = [value]
    if isinstance(value, list):
        return [_block(block) for block in value]
    return str(value) if type(value) in (int, float) else value


def _block(value: object) -> object:
    block = as_part(value, "A block")
    if block.word("type") in ("", "text", "input_text", "output_text") and "text" in block:
        return {"type": "text", "text": block.text("text")}
    return value


def message_id(reading: FileReading, identity: object, at: datetime | None) -> str:
    return reading.repeats.numbered(digest((identity, at and str(at))))
