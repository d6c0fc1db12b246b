"""Telling what a file holds, and handing it to the importer for that."""

import re
from collections.abc import Iterator
from itertools import chain

from wellkept._transfer.documents.recognising import DocumentKind, stored_name
from wellkept._transfer.folders import is_note
from wellkept._transfer.formats import table, telegram
from wellkept._transfer.formats.whatsapp import chat as whatsapp
from wellkept._transfer.items import Document, FileReading, Item, Note
from wellkept._transfer.json_formats import read_json
from wellkept._transfer.json_stream import LONGEST_RECORD
from wellkept._transfer.sources import Source, Unreadable
from wellkept._transfer.texts import TextReader

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_MARKDOWN_SUFFIXES = (".md", ".markdown")
_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)*\{\s*"')
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# Telegram and Google Takeout write HTML unless they are asked for JSON.
_CHAT_AS_HTML = re.compile(rb'<div class="message default clearfix|">Gemini Apps<br')
_HTML_CHAT = "chats in HTML kept as documents; export JSON to get sessions"
_UNREAD_CHAT = "WhatsApp chats kept as notes, since their dates have a form that is not known"
_LARGEST_DOCUMENT = 256 * 2**20


def read_items(reading: FileReading, texts: TextReader) -> Iterator[Item]:
    """Sets `reading.format`, unless the file is of no kind that we know."""

    def pieces() -> Iterator[str]:
        for piece in texts.read(reading.source, reading.tally):
            reading.has_text = reading.has_text or bool(piece.strip(" \t\n[]{}"))
            yield piece

    try:
        if reading.source.document:
            yield from _read_document(reading.source.document, reading, texts)
        else:
            yield from _read_text(pieces(), reading)
    except Unreadable as error:
        reading.problem("", error)


def _read_text(pieces: Iterator[str], reading: FileReading) -> Iterator[Item]:
    source, start = reading.source, next(pieces, "")
    pieces = chain([start], pieces)
    is_json = source.suffix in _JSON_SUFFIXES or (
        source.suffix not in _MARKDOWN_SUFFIXES and _LOOKS_LIKE_JSON.match(start[:10_000])
    )
    if source.in_chat_export and source.suffix not in _JSON_SUFFIXES:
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
    elif source.suffix in table.SUFFIXES or "\0" not in start:
        yield from table.read(pieces, reading)


def _read_note(pieces: Iterator[str], reading: FileReading) -> Iterator[Item]:
    text = ""
    for piece in pieces:
        if len(text := text + piece) > LONGEST_RECORD:
            raise Unreadable(f"It is longer than {LONGEST_RECORD:,} characters.")
    start = text[:10_000]
    if text.strip() and len(_CONTROL.findall(start)) <= len(start) / 20:  # else it is binary
        reading.format = "notes"
        yield Note(path=_stored_path(reading.source), text=text)


def _read_document(kind: DocumentKind, reading: FileReading, texts: TextReader) -> Iterator[Item]:
    source = reading.source
    if source.size and not source.in_chat_export:
        if source.size > _LARGEST_DOCUMENT:
            raise Unreadable(f"It is larger than {_LARGEST_DOCUMENT:,} bytes. Split it.")
        reading.format, reading.has_text = kind, True
        content = b"".join(texts.chunks(source))
        if kind == "html" and _CHAT_AS_HTML.search(content):
            reading.tally.repaired[_HTML_CHAT] += 1
        yield Document(path=stored_name(_stored_path(source), kind), kind=kind, content=content)


def _stored_path(source: Source) -> str:
    return str(source.path).removeprefix("memories/")
