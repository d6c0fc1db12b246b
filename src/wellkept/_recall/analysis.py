"""What a write works out once about a record, so that no search has to read its text."""

import struct
from collections import Counter
from datetime import date, timedelta
from enum import IntFlag, auto

import numpy as np

from wellkept._core.labels import FILTER_PREFIXES
from wellkept._core.records import Record
from wellkept._recall import english
from wellkept._recall.dates import relative_mentions
from wellkept._recall.text import term_hash, terms, words
from wellkept._storage.entries import Analysis

# Raise it with any change to terms, traits or passages. Databases are then indexed again.
ANALYZER_VERSION = 1

MESSAGE = "message"

# `Analysis.terms` is an array of these.
TERM = np.dtype([("hash", "<u4"), ("count", "u1")])
_TERM = struct.Struct("<IB")

# `Analysis.traits` is one of these, then the speaker's name. Days are counted from 1970.
TRAITS = np.dtype(
    [
        ("checksum", "<u4"),
        ("length", "<u4"),
        ("flags", "<u2"),
        ("utc_offset", "<i4"),
        ("told_first", "<i4"),
        ("told_last", "<i4"),
    ]
)
_TRAITS = struct.Struct("<IIHiii")
NO_DAY = -(10**8)
_OPENING_CHARS = 2000


class Trait(IntFlag):
    ASSISTANT = auto()
    TOOL = auto()
    ASKS = auto()
    ONLY_ASKS = auto()
    FIRST_PERSON = auto()
    SECOND_PERSON = auto()
    TIME = auto()
    NUMBER = auto()
    NAME = auto()


def analyze(record: Record) -> Analysis:
    text = searched_text(record)
    found = terms(text)
    counts = Counter(map(term_hash, found))
    labels = [label for label in record.labels if label.startswith(FILTER_PREFIXES)]
    counts.update(map(label_hash, labels))
    data = record.data if record.kind == MESSAGE else {}
    offset = int(data.get("utc_offset") or 0)
    # Habits of speech show early, and a write should not wait on a long text.
    opening = text[:_OPENING_CHARS]
    traits = _TRAITS.pack(
        term_hash("\0".join((text, *labels))),
        len(found),
        _flags(opening, data.get("role")),
        offset,
        *_days_told_of(opening, record, offset),
    )
    return Analysis(
        terms=b"".join([_TERM.pack(term, min(count, 255)) for term, count in counts.items()]),
        traits=traits + str(data.get("name") or "").encode(errors="replace"),
    )


def searched_text(record: Record) -> str:
    return f"{record.text}\n{record.hidden_text}" if record.hidden_text else record.text


def label_hash(label: str) -> int:
    return term_hash(f"\0{label}")  # no word holds a NUL


def day_number(day: date) -> int:
    return day.toordinal() - 719_163


def _flags(text: str, role: object) -> int:
    used = set(words(text))
    tests = {
        Trait.ASSISTANT: role == "assistant",
        Trait.TOOL: role == "tool",
        Trait.ASKS: "?" in text or "？" in text,
        Trait.FIRST_PERSON: not used.isdisjoint(english.FIRST_PERSON),
        Trait.SECOND_PERSON: not used.isdisjoint(english.SECOND_PERSON),
        Trait.TIME: not used.isdisjoint(english.TIME_WORDS),
    }
    return sum(trait for trait, holds in tests.items() if holds)


def _days_told_of(text: str, record: Record, offset: int) -> tuple[int, int]:
    """The shortest period that the text names by words such as "last week"."""
    try:
        today = (record.valid_from.replace(tzinfo=None) + timedelta(seconds=offset)) - (
            record.valid_from.utcoffset() or timedelta()
        )
    except OverflowError:
        return NO_DAY, NO_DAY
    periods = [mention.period for mention in relative_mentions(text, today.date())]
    if not periods:
        return NO_DAY, NO_DAY
    period = min(periods, key=lambda one: one.last - one.first)
    return day_number(period.first), day_number(period.last)
