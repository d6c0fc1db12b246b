"""Telling what a file holds, and handing it to the importer for that."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from wellkept._transfer.documents.recognising import stored_name
from wellkept._transfer.folders import is_note
from wellkept._transfer.formats import table, telegram
from wellkept._transfer.formats.whatsapp import chat as whatsapp
from wellkept._transfer.items import Document, FileReading, Item, Note
from wellkept._transfer.json_formats import read_json
from wellkept._transfer.json_stream import LONGEST_RECORD
from wellkept._transfer.sources import (
    JSON_SUFFIXES,
    NOTE_SUFFIXES,
    TABLE_SUFFIXES,
    Source,
    Unreadable,
)

_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)*\{\s*"')
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# Telegram and Google Takeout write HTML unless they are asked for JSON.
_CHAT_AS_HTML = re.compile(rb'<div class="message default clearfix|">Gemini Apps<br')
_HTML_CHAT = "chats in HTML kept as documents; export JSON to get sessions"
_UNREAD_CHAT = "WhatsApp chats kept as notes, since their dates have a form that is not known"
_LARGEST_DOCUMENT = 256 * 2**20


def read_items(pieces: Iterator[str], reading: FileReading) -> Iterator[Item]:
    """Sets `reading.format`, unless the file is of no kind that we know."""
    source, start = reading.source, next(pieces, "")
    pieces = chain([start], pieces)
    is_json = source.suffix in JSON_SUFFIXES or (
        source.suffix not in NOTE_SUFFIXES[:2] and _LOOKS_LIKE_JSON.match(start[:10_000])
    )
    if source.in_chat_export and source.suffix not in JSON_SUFFIXES:
        return
    if is_json and not source.in_chat_export and telegram.matches(start):
        reading.format = "telegram"
        yield from telegram.read(pieces, reading)
    elif is_json:
        yield from read_json(pieces, reading)
    elif whatsapp.matches(start, source):
        reading.format = "whatsapp"
        yield from whatsapp.read(pieces, reading)
    elif is_note(source.path):
        reading.tally.repaired[_UNREAD_CHAT] += whatsapp.is_named_like_a_chat(source)
        yield from _read_note(pieces, reading)
    elif source.suffix in TABLE_SUFFIXES or "\0" not in start:
        yield from table.read(pieces, reading)


def _read_note(pieces: Iterator[str], reading: FileReading) -> Iterator[Item]:
    text = ""
    for piece in pieces:
        if len(text := text + piece) > LONGEST_RECORD:
            raise Unreadable(f"It is longer than {LONGEST_RECORD:,} characters.")
    start = text[:10_000]
    if text.strip() and len(_CONTROL.findall(start)) <= len(start) / 20:  # else it is binary
        reading.format = "notes"
        yield Note(place="", path=_stored_path(reading.source), text=text)


def read_document(read_bytes: Callable[[], bytes], reading: FileReading) -> Iterator[Item]:
    source = reading.source
    if source.document and not source.in_chat_export and source.size:
        if source.size > _LARGEST_DOCUMENT:
            raise Unreadable(f"It is larger than {_LARGEST_DOCUMENT:,} bytes. Split it.")
        reading.format, reading.has_text = source.document, True
        path = stored_name(_stored_path(source), source.document)
        content = read_bytes()
        if source.document == "html" and _CHAT_AS_HTML.search(content):
            reading.tally.repaired[_HTML_CHAT] += 1
        yield Document(place="", path=path, kind=source.document, content=content)


def _stored_path(source: Source) -> str:
    return str(source.path).removeprefix("memories/")
