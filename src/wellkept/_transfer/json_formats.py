"""Telling the format of a JSON file by its records, and handing them to its reader."""

from collections.abc import Callable, Iterator
from itertools import chain
from typing import NamedTuple

from wellkept._transfer.fields import Fields
from wellkept._transfer.formats import (
    chatbot_ui,
    chatgpt,
    claude,
    claude_code,
    codex,
    facts,
    gemini_cli,
    gemini_takeout,
    librechat,
    mcp,
    messages,
    open_webui,
    reasons,
    sharegpt,
    slack,
)
from wellkept._transfer.items import FileReading, Item, Records
from wellkept._transfer.json_stream import WRAPPERS, Element, JsonStream
from wellkept._transfer.lines import FORMAT
from wellkept._transfer.sources import Unreadable

MANIFEST = "claude-manifest"
_CLAUDE_USERS, _SLACK_LISTS = "claude-accounts", "slack-lists"
ONLY_NAMES = (_CLAUDE_USERS, _SLACK_LISTS)  # they serve other files, and hold nothing to store

_GIVE_UP_AFTER = 1000  # records, none of them known


class _RecordFormat(NamedTuple):
    format: str
    needs: str
    matches: Callable[[Fields], bool]
    read: Callable[[Fields, str, FileReading], Iterator[Item]]


class _LogFormat(NamedTuple):
    """A format whose records make sense only together. One of the first tells which it is."""

    format: str
    matches: Callable[[Fields], bool]
    read: Callable[[Records, FileReading], Iterator[Item]]


_LOGS = (
    _LogFormat("claude-code", claude_code.matches, claude_code.read),
    _LogFormat("codex", codex.matches, codex.read),
    _LogFormat("gemini-cli", gemini_cli.matches, gemini_cli.read),
    _LogFormat("gemini-takeout", gemini_takeout.matches, gemini_takeout.read),
    _LogFormat("slack", slack.matches, slack.read),
)
_SLACK_INDEX = _LogFormat(_SLACK_LISTS, slack.matches_index, slack.read_index)
_CHAT_EXPORTS = (
    _RecordFormat("chatgpt", "'mapping'", chatgpt.matches, chatgpt.read),
    _RecordFormat("claude", "'chat_messages'", claude.matches, claude.read),
    _RecordFormat("claude-memories", "any memory", claude.matches_memories, claude.read_memories),
    _RecordFormat(_CLAUDE_USERS, "'uuid' or a name", claude.matches_user, claude.read_user),
)
_PLAIN = (
    _RecordFormat("mcp-memory", "'type'", mcp.matches, mcp.read),
    _RecordFormat(
        "messages", "'messages'", messages.matches_conversation, messages.read_conversation
    ),
    _RecordFormat("messages", "'role' or 'content'", messages.matches, messages.read),
    _RecordFormat("mem0", "'memory'", facts.matches_mem0, facts.read_mem0),
    _RecordFormat("facts", "'fact'", facts.matches, facts.read),
)
_SHAPES = (
    *_CHAT_EXPORTS,
    _RecordFormat("librechat", "'messages'", librechat.matches, librechat.read),
    _RecordFormat("open-webui", "'chat'", open_webui.matches, open_webui.read),
    _RecordFormat("chatbot-ui", "'history'", chatbot_ui.matches, chatbot_ui.read),
    _RecordFormat("sharegpt", "'conversations'", sharegpt.matches, sharegpt.read),
    *_PLAIN,
)


def read_json(pieces: Iterator[str], reading: FileReading) -> Iterator[Item]:
    shapes = _CHAT_EXPORTS if reading.source.in_chat_export else _SHAPES
    last: _RecordFormat | None = None
    unrecognised: list[str] = []  # broken only if the file turns out to be of a kind that we know
    logs = (_SLACK_INDEX, *_LOGS) if slack.is_index(reading.source) else _LOGS
    elements = iter(JsonStream(pieces, reading.problem))
    for outer in elements:
        if not last and isinstance(outer.value, dict) and not reading.source.in_chat_export:
            first = Fields(outer.value)
            if log := next((known for known in logs if known.matches(first)), None):
                reading.format = log.format
                reading.skip(reasons.BOOKKEEPING, len(unrecognised))
                yield from log.read(_objects(chain([outer], elements), reading), reading)
                return
        for element, fields in _unwrapped(outer, shapes, reading):
            if fields and _is_wellkept_export(fields) and not reading.source.in_chat_export:
                reading.format = FORMAT  # it is restored whole, or refused
                return
            shape = fields and next((known for known in shapes if known.matches(fields)), None)
            if fields and not shape and last in _PLAIN:
                shape = last  # its reader says best what is missing
            if fields and shape:
                last, reading.format = shape, reading.format or shape.format
                reading.array = element.array
                with reading.record(element.place):
                    yield from shape.read(fields, element.place, reading)
            elif fields and "data_files" in fields:
                reading.format = MANIFEST
            elif element.array or not last or not fields or not _is_trailer(fields):
                unrecognised.append(element.place)
            if last:
                for place in unrecognised:
                    reading.problem(
                        place, f"It lacks {last.needs}, unlike the file's other records."
                    )
                unrecognised.clear()
            elif len(unrecognised) > _GIVE_UP_AFTER:
                return


def _objects(elements: Iterator[Element], reading: FileReading) -> Records:
    """What comes before a place where the file becomes unreadable is kept."""
    try:
        for element in elements:
            if isinstance(element.value, dict):
                yield element.place, Fields(element.value)
            else:
                reading.skip(reasons.BOOKKEEPING)
    except Unreadable as error:
        reading.problem("", error)


def _is_wellkept_export(fields: Fields) -> bool:
    """The header, or a record that has lost it and must not pass for a plain fact."""
    is_record = all(name in fields for name in ("kind", "visibility", "recorded_at", "updated_at"))
    return is_record or fields.get("format") == FORMAT


def _is_trailer(fields: Fields) -> bool:
    """What follows the list in a wrapper, such as a count."""
    return not any(isinstance(value, list | dict) for value in fields.raw.values())


def _unwrapped(
    element: Element, shapes: tuple[_RecordFormat, ...], reading: FileReading
) -> Iterator[tuple[Element, Fields | None]]:
    """An object that only wraps lists of records gives those records."""
    fields = Fields(element.value) if isinstance(element.value, dict) else None
    names = (*WRAPPERS, "entities", "relations")
    lists = [name for name in names if fields and isinstance(fields.get(name), list)]
    if not fields or not lists or any(shape.matches(fields) for shape in shapes):
        yield element, fields
        return
    others = sum(isinstance(value, list) and bool(value) for value in fields.raw.values())
    others -= sum(bool(fields.list(name)) for name in lists)
    reading.skip("lists of a kind that is not known", others)
    for name in lists:
        for number, value in enumerate(fields.list(name), start=1):
            inner = Element(value, f"{element.place}, item {number} of '{name}'", 1)
            yield inner, Fields(value) if isinstance(value, dict) else None
