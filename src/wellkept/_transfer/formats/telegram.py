"""Telegram Desktop's `result.json`: one chat or a whole account, in one object of any size."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from wellkept._transfer.fields import Fields, as_text
from wellkept._transfer.formats import reasons
from wellkept._transfer.formats.dialogue import digest
from wellkept._transfer.formats.people import FORWARDED, PeoplesMessages
from wellkept._transfer.items import Conversation, FileReading, Item
from wellkept._transfer.json_stream import EACH, JsonPath, JsonStream
from wellkept._transfer.sources import Unreadable

_CHATS: tuple[JsonPath, ...] = ((), (EACH,), ("chats", "list", EACH), ("left_chats", "list", EACH))
_OPENED = {(*chat, "messages")[:depth] for chat in _CHATS for depth in range(len(chat) + 2)}
_SIGN = re.compile(r'"type"\s*:\s*"(?:message|service)"|"(?:personal_information|from_id)"\s*:')
_EXAMINED = 200  # values
_MEDIA = ("photo", "file", "media_type", "poll", "location_information", "contact_information")


def matches(start: str) -> bool:
    if not _SIGN.search(start):
        return False
    with suppress(Unreadable):
        values = JsonStream(iter([start]), lambda _place, _reason: None).inside(_OPENED)
        for path, _, value in islice(values, _EXAMINED):
            if path == ("personal_information",) and isinstance(value, dict):
                return "user_id" in value
            if _is_message(path):
                return isinstance(value, dict) and _looks_like_a_message(value)
    return False


def _looks_like_a_message(value: dict[str, Any]) -> bool:
    is_dated = "date" in value or "date_unixtime" in value
    has_role = "role" in value or ("from_id" not in value and value.get("from") == "user")
    kind = value.get("type", "from_id" in value and "message")
    return kind in ("message", "service", "unsupported") and is_dated and not has_role


def read(pieces: Iterator[str], reading: FileReading) -> Iterator[Item]:
    """A chat's name may come after its messages, so the first pass keeps it for the second."""
    chat_path, chat = None, PeoplesMessages()
    for path, place, value in JsonStream(pieces, reading.problem).inside(_OPENED):
        if _is_message(path):
            if path[:-2] != chat_path:
                chat_path, chat = path[:-2], PeoplesMessages()
            about = reading.learned.setdefault((reading.source, chat_path), {})
            with reading.record(place):
                yield from _read_message(Fields(value), place, about, chat, reading)
        elif path and path[-1] in ("id", "name", "type") and isinstance(value, str | int):
            reading.learned.setdefault((reading.source, path[:-1]), {})[path[-1]] = str(value)
        elif isinstance(value, dict | list):
            reading.skip("parts of an account that are not chats, such as contacts")


def _is_message(path: JsonPath) -> bool:
    return path[-2:-1] == ("messages",)


def _read_message(
    message: Fields, place: str, about: dict[str, str], chat: PeoplesMessages, reading: FileReading
) -> Iterator[Item]:
    kind = message.word("type") or "message"
    if kind != "message":
        reading.skip(reasons.NOTICES if kind == "service" else reasons.UNKNOWN)
        return
    pieces = message.list("text") or message.list("text_entities")
    text = "".join(
        Fields(piece).text("text") if isinstance(piece, dict) else as_text(piece, "text")
        for piece in pieces
    )
    if not text.strip():
        reading.skip(reasons.MEDIA if any(name in message for name in _MEDIA) else reasons.EMPTY)
        return
    at = reading.time_or_none(message.get("date_unixtime", "date"), place)
    key = message.name("id") or digest(at, text)
    opening = about.setdefault("opening", digest(at, text))
    chat_id = about.get("id") or digest(about.get("name"), opening)
    # A message without a name would be taken for the user's own.
    sender = message.name("from", "author") or f"Deleted account {message.text('from_id')}".strip()
    said = chat.next(sender, text, at, key)
    if FORWARDED in message.raw:
        said["metadata"][FORWARDED] = message.name(FORWARDED) or "unknown"
    is_saved = about.get("type") == "saved_messages"
    title = about.get("name") or ("Saved Messages" if is_saved else None)
    yield Conversation(place=place, session=f"telegram-{chat_id}", title=title, messages=[said])
