"""Chatbot UI's export, from version 2 on. Version 1 is a list of plain conversations."""

from collections.abc import Iterator

from wellkept._transfer.fields import Fields
from wellkept._transfer.formats import reasons
from wellkept._transfer.formats.dialogue import Dialogue, digest, result_text
from wellkept._transfer.items import Conversation, FileReading, Item
from wellkept.errors import InvalidInput


def matches(fields: Fields) -> bool:
    history = fields.get("history")
    if not isinstance(history, list) or not history:
        return "folders" in fields and "version" in fields and "history" in fields.raw
    return any(isinstance(chat, dict) and "messages" in chat for chat in history)


def read(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    reading.skip("templates of prompts", len(fields.list("prompts")))
    for number, value in enumerate(fields.list("history"), start=1):
        with reading.record(where := f"{place}, conversation {number}"):
            yield _conversation(Fields(value), where, reading)


def _conversation(chat: Fields, place: str, reading: FileReading) -> Conversation:
    dialogue = Dialogue(reading)
    reading.skip(reasons.HIDDEN, bool(chat.get("prompt")))
    for number, value in enumerate(chat.list("messages"), start=1):
        with reading.record(f"{place}, message {number}"):
            message = Fields(value)
            role, text = message.word("role"), result_text(message.get("content"), reading)
            if role == "system" or not text.strip():
                reading.skip(reasons.HIDDEN if role == "system" else reasons.EMPTY)
            elif role in ("user", "assistant"):
                dialogue.say(role, text)
            else:
                raise InvalidInput("Its 'role' is not user, assistant or system.")
    messages, session = dialogue.messages(), chat.name("id") or ""
    if not session or session.isdigit():  # early versions count from 1 in every browser
        session = f"chatbot-ui-{digest(session, chat.get('name'), messages[:1])}"
    return Conversation(place=place, session=session, title=chat.name("name"), messages=messages)
