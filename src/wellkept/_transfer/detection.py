"""Telling what a file holds, and handing it to the importer for that."""

import re
from collections.abc import Iterator
from itertools import chain

from wellkept._transfer.formats import table, telegram
from wellkept._transfer.formats.whatsapp import chat as whatsapp
from wellkept._transfer.items import FileReading, Item, Note
from wellkept._transfer.json_formats import read_json
from wellkept._transfer.json_stream import LONGEST_RECORD
from wellkept._transfer.sources import JSON_SUFFIXES, NOTE_SUFFIXES, TABLE_SUFFIXES, Unreadable

_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)*\{\s*"')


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
    elif source.suffix in NOTE_SUFFIXES:
        yield from _read_note(pieces, reading)
    elif source.suffix in TABLE_SUFFIXES or "\0" not in start:
        yield from table.read(pieces, reading)


def _read_note(pieces: Iterator[str], reading: FileReading) -> Iterator[Item]:
    text = ""
    for piece in pieces:
        if len(text := text + piece) > LONGEST_RECORD:
            raise Unreadable(f"It is longer than {LONGEST_RECORD:,} characters.")
    if text.strip() and text.count("\0") <= len(text) / 20:
        reading.format = "notes"
        yield Note(place="", path=str(reading.source.path).removeprefix("memories/"), text=text)
