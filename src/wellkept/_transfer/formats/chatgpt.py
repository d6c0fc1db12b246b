"""ChatGPT's data export."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from wellkept._transfer.fields import Fields
from wellkept._transfer.formats import branches, reasons
from wellkept._transfer.formats.dialogue import chat_message, digest, time_or_none
from wellkept._transfer.items import Conversation, FileReading, Item
from wellkept._transfer.json_stream import Element
from wellkept._transfer.report import quoted
from wellkept.errors import InvalidInput

_TOOLS = "tool calls and their results"
_NOT_DIALOGUE = {
    **dict.fromkeys(("thoughts", "reasoning_recap"), reasons.THINKING),
    **dict.fromkeys(
        ("user_editable_context", "model_editable_context", "system_error"), reasons.HIDDEN
    ),
    **dict.fromkeys(("execution_output", "sonic_webpage", "tether_quote"), _TOOLS),
    "tether_browsing_display": _TOOLS,
}

# Citations and widgets are written inline: U+E200 kind U+E202 argument ... U+E201.
_WIDGET = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201")
_MARKER = re.compile("[\ue203\ue204\ue206]|【\\d+(?::\\d+)?†[^【】]*】")


def matches(fields: Fields) -> bool:
    return "mapping" in fields


def read(fields: Fields, element: Element, reading: FileReading) -> Iterator[Item]:
    if fields.flag("is_do_not_remember"):
        reading.skip("conversations marked 'do not remember'")
        return
    place = element.place
    nodes = {
        key: Fields(node or {}, "A node") for key, node in fields.object("mapping").raw.items()
    }
    parents = {key: node.name("parent") for key, node in nodes.items()}
    messages = {key: node.object("message") for key, node in nodes.items() if "message" in node}
    times = {
        key: time_or_none(reading, message.get("create_time"), place)
        for key, message in messages.items()
    }
    path = branches.branch(parents, times, fields.name("current_node"))
    left_out = len(messages.keys() - path)
    if path and left_out and parents[path[0]]:
        reading.problem(place, f"{left_out} messages are not linked to the conversation's end.")
    else:
        reading.skip(reasons.OTHER_BRANCH, left_out)

    at, kept = time_or_none(reading, fields.get("create_time"), place), []
    for key in filter(messages.__contains__, path):
        at = times[key] or at
        with reading.record(f"{place}, message {quoted(key)}"):
            message = messages[key]
            role = message.object("author").word("role")
            if text := _dialogue(message, role, reading):
                kept.append(chat_message(role, text, at, key))
    session = fields.name("conversation_id", "id") or f"chatgpt-{digest(path[:3])}"
    yield Conversation(place=place, session=session, title=fields.name("title"), messages=kept)


def _dialogue(message: Fields, role: str, reading: FileReading) -> str:
    content = message.object("content")
    kind = content.word("content_type") or "text"
    is_call = role == "assistant" and message.word("recipient") not in ("", "all")
    if role == "tool" or is_call:
        reason = _TOOLS
    elif role == "system" or message.object("metadata").flag(
        "is_visually_hidden_from_conversation"
    ):
        reason = reasons.HIDDEN
    elif role not in ("user", "assistant"):
        raise InvalidInput("Its author's role is not user, assistant, system or tool.")
    elif kind not in ("text", "multimodal_text", "code"):
        reason = _NOT_DIALOGUE.get(kind, reasons.UNKNOWN)
    else:
        parts = (_part_text(part, reading) for part in content.list("parts", "text"))
        text = "\n".join(filter(None, parts))
        if role == "assistant":
            text = _MARKER.sub("", _WIDGET.sub(_widget_text, text))
        if text.strip():
            return text
        reason = reasons.EMPTY
    reading.skip(reason)
    return ""


def _part_text(part: object, reading: FileReading) -> str:
    if not isinstance(part, dict):
        return Fields({"parts": part}).text("parts")
    text = Fields(part).text("text")  # a voice message's transcription
    if not text:
        reading.skip(reasons.MEDIA)
    return text


def _widget_text(widget: re.Match[str]) -> str:
    """An entity stands for a word of the sentence. The other widgets only point at sources."""
    kind, _, argument = widget[2].partition("\ue202")
    if kind in ("entity", "product_entity"):
        with suppress(ValueError, LookupError, TypeError):
            return f"{widget[1]}{json.loads(argument)[1]}"
    return ""
