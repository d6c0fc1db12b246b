"""Open WebUI's export: chats whose replies hold their reasoning and tool calls as markup."""

import html
import re
from collections.abc import Iterator

from wellkept._transfer.fields import Fields
from wellkept._transfer.formats import branches, messages, reasons
from wellkept._transfer.formats.dialogue import Dialogue, json_or_text, result_text
from wellkept._transfer.items import Conversation, FileReading, Item
from wellkept._transfer.report import quoted

_DETAILS = re.compile(
    r'<details\s+type="(reasoning|tool_calls|code_interpreter)"((?:\s+\w++="[^"]*+")*+)\s*>'
    r"(.*?)(?:</details>|\Z)",
    flags=re.DOTALL,
)
_ATTRIBUTE = re.compile(r'\s(\w++)="([^"]*)"')


def matches(fields: Fields) -> bool:
    chat = fields.get("chat")
    is_wrapped = isinstance(chat, dict) and isinstance(chat.get("messages"), list)
    history = chat.get("history") if isinstance(chat, dict) else fields.get("history")
    return is_wrapped or (isinstance(history, dict) and isinstance(history.get("messages"), dict))


def read(fields: Fields, place: str, reading: FileReading) -> Iterator[Item]:
    is_bare = not isinstance(fields.get("chat"), dict)
    chat = fields if is_bare else fields.object("chat")
    branch = _current_branch(chat, place, reading)
    session = fields.name("id") or chat.name("id")
    session = session or messages.session_by_opening([m.raw for _, m in branch], reading)
    began = fields.get("created_at") or chat.get("timestamp")
    dialogue = Dialogue(reading, reading.time_or_none(began, place))
    for key, message in branch:
        with reading.record(where := f"{place}, message {quoted(key)}"):
            dialogue.advance(message.get("timestamp"), where)
            role = message.word("role")
            # A bare chat is also a file of plain messages, and its messages keep those ids.
            identity = (session, role, None, message.get("content"), None, message.name("id"))
            own_key = messages.message_id(reading, identity, dialogue.at) if is_bare else key
            _read_message(message, role, own_key, dialogue, reading)
    yield Conversation(
        place=place,
        account=fields.name("user_id"),
        session=session,
        title=fields.name("title") or chat.name("title"),
        messages=dialogue.messages(),
    )


def _current_branch(chat: Fields, place: str, reading: FileReading) -> list[tuple[str, Fields]]:
    history = chat.object("history")
    tree = {
        key: Fields(value, "A message")
        for key, value in history.object("messages").raw.items()
        if value
    }
    if not tree:
        listed = chat.objects("messages", "A message")
        return [(message.name("id") or f"#{n}", message) for n, message in enumerate(listed)]
    parents = {key: message.name("parentId") for key, message in tree.items()}
    times = {key: reading.time_or_none(m.get("timestamp"), place) for key, m in tree.items()}
    path = branches.kept_branch(parents, times, history.name("currentId"), reading)
    return [(key, tree[key]) for key in path]


def _read_message(
    message: Fields, role: str, key: str, dialogue: Dialogue, reading: FileReading
) -> None:
    text = result_text(message.get("content"), reading)
    reading.skip(reasons.MEDIA, len(message.list("files")))
    if role not in ("user", "assistant"):
        reading.skip(reasons.HIDDEN if role == "system" else reasons.UNKNOWN)
    elif role == "assistant" and message.list("output") and not _DETAILS.search(text):
        _read_output(message, text, key, dialogue, reading)
    elif not text.strip():
        reading.skip(reasons.EMPTY)
    elif role == "user":
        dialogue.say(role, text, key)
    else:
        start = 0
        for details in _DETAILS.finditer(text):
            dialogue.say(role, text[start : details.start()].strip(), key)
            _read_details(details, dialogue, reading)
            start = details.end()
        dialogue.say(role, text[start:].strip(), key)


def _read_details(details: re.Match[str], dialogue: Dialogue, reading: FileReading) -> None:
    kind, about = details[1], dict(_ATTRIBUTE.findall(details[2]))
    body = details[3].rpartition("</summary>")[2].strip()
    if kind == "reasoning":
        reading.skip(reasons.THINKING)
        return
    if kind == "code_interpreter":
        dialogue.call(kind, body)
        result = about.get("output")
    else:
        name = html.unescape(about.get("name", ""))
        dialogue.call(
            name, _unquoted(about.get("arguments", about.get("content", ""))), about.get("id")
        )
        result = about.get("result", about.get("results", body or None))
    if result is not None:
        dialogue.result(result_text(_unquoted(result), reading), about.get("id"))


def _unquoted(attribute: str) -> str:
    """Values are escaped for HTML, and texts were written as JSON before that."""
    text = re.sub(r"&(?:\w{2,4}|#x?\w{1,6});", lambda entity: html.unescape(entity[0]), attribute)
    value = json_or_text(text)
    return value if isinstance(value, str) else text


def _read_output(
    message: Fields, text: str, key: str, dialogue: Dialogue, reading: FileReading
) -> None:
    """Newer versions keep a reply as items in the form of OpenAI's Responses API."""
    items = list(message.objects("output", "An item"))
    for item in items:
        kind, call_id = item.word("type"), item.name("call_id", "id")
        if kind == "message":
            dialogue.say("assistant", result_text(item.get("content"), reading).strip(), key)
        elif kind == "function_call":
            dialogue.call(item.name("name"), item.get("arguments"), call_id)
        elif kind == "function_call_output":
            dialogue.result(result_text(item.get("output"), reading), call_id)
        else:
            reading.skip(reasons.THINKING if kind == "reasoning" else reasons.UNKNOWN)
    if not any(item.word("type") == "message" for item in items):
        dialogue.say("assistant", text.strip(), key)
