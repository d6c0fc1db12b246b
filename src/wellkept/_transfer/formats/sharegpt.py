"""ShareGPT's conversations, as data sets hold them, with the tool calls that some add."""

import re
from collections.abc import Iterator

from wellkept._transfer.fields import Fields
from wellkept._transfer.formats import messages, reasons
from wellkept._transfer.formats.dialogue import Dialogue, digest, json_or_text, result_text
from wellkept._transfer.formats.html_text import html_text
from wellkept._transfer.items import Conversation, FileReading, Item
from wellkept._transfer.report import quoted
from wellkept.errors import InvalidInput

_ROLES = {**messages.ROLES, "bing": "assistant", "bard": "assistant"}
_CALLS = ("function_call", "function-call", "tool_call")
_RESULTS = ("observation", "tool", "function", "function_response", "function-response")
_INLINE_CALL = re.compile(r"<tool_call>(.*?)(?:</tool_call>|\Z)", flags=re.DOTALL)
_INLINE_RESULT = re.compile(r"<tool_response>(.*?)(?:</tool_response>|\Z)", flags=re.DOTALL)


def matches(fields: Fields) -> bool:
    turns = fields.get("conversations", "items")
    if turns == [] and "id" in fields and "conversations" in fields:
        return True
    first = turns[0] if isinstance(turns, list) and turns else None
    if not isinstance(first, dict):
        return False
    keys = {key.casefold() for key in first}
    is_plain = "conversations" in fields and {"role", "content"} <= keys
    return is_plain or ("from" in keys and bool({"value", "text"} & keys))


def read(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    dialogue, turns = Dialogue(reading), fields.list("conversations", "items")
    reading.skip(reasons.HIDDEN, bool(fields.get("system")))
    # A data set of preferences keeps the last reply apart, beside a worse one.
    if isinstance(chosen := fields.get("chosen"), str | dict):
        turns = [*turns, {"from": "gpt", "value": chosen} if isinstance(chosen, str) else chosen]
        reading.skip(reasons.OTHER_BRANCH, "rejected" in fields)
    for number, value in enumerate(turns, start=1):
        with reading.record(where := f"{place}, message {number}"):
            turn = Fields(value)
            dialogue.advance(turn.get("timestamp", "created_at"), where)
            _read_turn(turn, dialogue, reading)
    # Data sets number their rows from 0, and repeat ids and words.
    session = fields.name("id") or ""
    if not session or session.isdigit():
        session = f"{reading.session or 'sharegpt'}-{digest(session, turns)}"
    yield Conversation(
        place=place,
        session=reading.repeats.numbered(session),
        title=fields.name("title"),
        messages=dialogue.messages(),
    )


def _read_turn(turn: Fields, dialogue: Dialogue, reading: FileReading) -> None:
    speaker = turn.word("from", "role")
    text = result_text(turn.get("value", "content", "text"), reading)
    if speaker in _CALLS:
        _read_calls(text, dialogue)
    elif speaker in _RESULTS:
        for result in _INLINE_RESULT.findall(text) or [text]:
            dialogue.result(result.strip(), turn.name("tool_call_id"))
    elif speaker not in _ROLES:
        raise InvalidInput(f"The speaker {quoted(speaker)} is not human, gpt, system or a tool.")
    elif _ROLES[speaker] not in ("user", "assistant"):
        reading.skip(reasons.HIDDEN)
    elif not text.strip() and not turn.list("tool_calls"):
        reading.skip(reasons.EMPTY)
    elif _ROLES[speaker] == "user":
        dialogue.say("user", text)
    else:
        is_page = text.startswith('<div class="markdown')  # as the browser extension saved it
        dialogue.say(
            "assistant", html_text(text) if is_page else _INLINE_CALL.sub("", text).strip()
        )
        for calls in (*_INLINE_CALL.findall(text), *turn.list("tool_calls")):
            _read_calls(calls, dialogue)


def _read_calls(written: object, dialogue: Dialogue) -> None:
    value = json_or_text(written) if isinstance(written, str) else written
    for found in value if isinstance(value, list) else [value]:
        call = Fields(found if isinstance(found, dict) else {"arguments": found})
        function = call.object("function") if isinstance(call.get("function"), dict) else call
        dialogue.call(function.name("name"), function.get("arguments"), call.name("id"))
