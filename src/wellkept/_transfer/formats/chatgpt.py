"""ChatGPT's data export."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from wellkept._transfer.fields import Fields, as_text
from wellkept._transfer.formats import branches, reasons
from wellkept._transfer.formats.dialogue import Dialogue, digest, json_or_text
from wellkept._transfer.items import Conversation, FileReading, Item
from wellkept._transfer.report import quoted
from wellkept.errors import InvalidInput

_IS_HIDDEN = "is_visually_hidden_from_conversation"
_NOT_DIALOGUE = {
    **dict.fromkeys(("thoughts", "reasoning_recap"), reasons.THINKING),
    **dict.fromkeys(
        ("user_editable_context", "model_editable_context", "system_error"), reasons.HIDDEN
    ),
}

# Citations and widgets are written inline: U+E200 kind U+E202 argument ... U+E201.
_WIDGET = re.compile("( ?)\ue200([^\ue200\ue201]*)\ue201")
_MARKER = re.compile("[\ue203\ue204\ue206]|【\\d+(?::\\d+)?†[^【】]*】")


def matches(fields: Fields) -> bool:
    """DeepSeek's export has a `mapping` too, but its messages have `fragments` and no author."""
    mapping = fields.get("mapping")
    nodes = mapping.values() if isinstance(mapping, dict) else ()
    messages = (node.get("message") for node in nodes if isinstance(node, dict))
    first = next((message for message in messages if isinstance(message, dict)), {})
    return "mapping" in fields and ("author" in first or "fragments" not in first)


def read(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    if fields.flag("is_do_not_remember"):
        reading.skip("conversations marked 'do not remember'")
        return
    nodes = {
        key: Fields(node or {}, "A node") for key, node in fields.object("mapping").raw.items()
    }
    parents = {key: node.name("parent") for key, node in nodes.items()}
    messages = {key: node.object("message") for key, node in nodes.items() if "message" in node}
    times = {
        key: reading.time_or_none(message.get("create_time"), place)
        for key, message in messages.items()
    }
    path = branches.branch(parents, times, fields.name("current_node"))
    left_out = len(messages.keys() - path)
    if path and left_out and parents[path[0]]:
        reading.problem(place, f"{left_out} messages are not linked to the conversation's end.")
    else:
        reading.skip(reasons.OTHER_BRANCH, left_out)

    dialogue = Dialogue(reading, reading.time_or_none(fields.get("create_time"), place))
    for key in filter(messages.__contains__, path):
        dialogue.at = times[key] or dialogue.at
        with reading.record(f"{place}, message {quoted(key)}"):
            _read_message(messages[key], key, dialogue, reading)
    yield Conversation(
        place=place,
        session=fields.name("conversation_id", "id") or f"chatgpt-{digest(path[:3])}",
        title=fields.name("title"),
        messages=dialogue.messages(),
        is_whole=True,
    )


def _read_message(message: Fields, key: str, dialogue: Dialogue, reading: FileReading) -> None:
    content, author = message.object("content"), message.object("author")
    role, kind = author.word("role"), content.word("content_type") or "text"
    if role == "tool":
        text = _MARKER.sub("", _WIDGET.sub(_widget_text, _text(content, reading)))
        dialogue.result(text, name=author.name("name"), failed=kind == "system_error")
    elif kind in _NOT_DIALOGUE:
        reading.skip(_NOT_DIALOGUE[kind])
    elif role == "assistant" and message.word("recipient") not in ("", "all"):
        _read_call(message.required("recipient"), _text(content, reading), key, dialogue)
    elif role == "system" or message.object("metadata").flag(_IS_HIDDEN):
        reading.skip(reasons.HIDDEN)
    elif role not in ("user", "assistant"):
        raise InvalidInput("Its author's role is not user, assistant, system or tool.")
    elif kind not in ("text", "multimodal_text", "code"):
        reading.skip(reasons.UNKNOWN)
    else:
        text = _text(content, reading)
        if role == "assistant":
            text = _MARKER.sub("", _WIDGET.sub(_widget_text, text))
        dialogue.say(role, text, key)
        reading.skip(reasons.EMPTY, not text.strip())


def _read_call(tool: str, written: str, key: str, dialogue: Dialogue) -> None:
    """Of an edit to a canvas, the new text is kept. Its pattern is never run."""
    arguments = json_or_text(written) if tool.startswith("canmore.") else None
    if isinstance(arguments, dict):
        canvas = Fields(arguments)
        edits = (edit.text("replacement") for edit in canvas.objects("updates", "An update"))
        if text := "\n\n".join(filter(None, [canvas.text("content"), *edits])):
            about = {name: arguments[name] for name in ("name", "type") if name in arguments}
            dialogue.call(tool, about, f"call_{key}", document=text)
            return
    dialogue.call(tool, written, f"call_{key}")


def _text(content: Fields, reading: FileReading) -> str:
    parts = content.list("parts") or content.list("text", "result", "summary")
    return "\n".join(filter(None, (_part_text(part, reading) for part in parts)))


def _part_text(part: object, reading: FileReading) -> str:
    if not isinstance(part, dict):
        return as_text(part, "parts")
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
