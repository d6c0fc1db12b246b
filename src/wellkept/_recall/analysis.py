"""What a write works out once about a record, so that no search has to read its text."""

import struct
from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta, timezone
from typing import Any

import numpy as np

from wellkept._core.kinds import OWN_TOOLS
from wellkept._core.labels import FILTER_PREFIXES
from wellkept._core.payloads import Payload, decode
from wellkept._core.records import Record
from wellkept._core.tokens import estimate_tokens
from wellkept._language.code import added_terms
from wellkept._language.cues import traits_of
from wellkept._language.dates import relative_mentions
from wellkept._language.text import term_hash, terms, words
from wellkept._language.word_lists import SECOND_PERSON
from wellkept._messages.call_text import calls_text
from wellkept._storage.entries import Analysis

# Raise it with any change to terms or traits. Records are then analysed again, but not embedded.
ANALYZER_VERSION = 2

MESSAGE = "message"
MICROS_PER_DAY = 86_400_000_000

# `Analysis.terms` is an array of these.
TERM = np.dtype([("hash", "<u4"), ("count", "u1")])
_TERM = struct.Struct("<IB")

# `Analysis.traits` is one of these, then the speaker's name. Days are counted from 1970.
TRAITS = np.dtype(
    [
        ("checksum", "<u4"),
        ("length", "<u4"),
        ("tokens", "<u2"),  # of its opening
        ("flags", "<u2"),
        ("you_percent", "u1"),
        ("utc_offset", "<i4"),
        ("mentioned_first", "<i4"),
        ("mentioned_last", "<i4"),
    ]
)
_TRAITS = struct.Struct("<IIHHBiii")
NO_DAY = -(10**8)
_OPENING_CHARS = 2000


class _Speaker(Payload, kw_only=True, frozen=True):
    """The part of a message's payload that search looks at."""

    role: str = ""
    name: str | None = None
    utc_offset: int = 0
    metadata: dict[str, Any] | None = None


def analyze(record: Record) -> Analysis:
    text = searched_text(record)
    found = terms(text)
    # The added terms do not count toward its length, or a text with code would rank lower.
    counts = Counter(map(term_hash, (*found, *added_terms(text, found))))
    labels = [label for label in record.labels if label.startswith(FILTER_PREFIXES)]
    counts.update(map(label_hash, labels))
    speaker = decode(record, _Speaker) if record.kind == MESSAGE else _Speaker()
    offset = speaker.utc_offset
    # A message of tool calls alone is no part of the dialogue.
    role = speaker.role if record.text.strip() or not speaker.role else "tool"
    if role == "tool" and speaker.metadata and speaker.metadata.get("document") is True:
        role = "assistant"  # who wrote the canvas or artifact that stands as this result
    # Habits of speech show early, and a write should not wait on a long text.
    opening = text[:_OPENING_CHARS]
    said, mentioned = words(opening), _days_mentioned(opening, record, offset)
    traits = _TRAITS.pack(
        term_hash("\0".join((text, *labels))),
        len(found),
        estimate_tokens(opening),
        traits_of(opening, said, role, dated=mentioned[0] != NO_DAY),
        100 * sum(map(SECOND_PERSON.__contains__, said)) // (len(said) + 5),
        offset,
        *mentioned,
    )
    return Analysis(
        terms=b"".join([_TERM.pack(term, min(count, 255)) for term, count in counts.items()]),
        traits=traits + (speaker.name or "").encode(errors="replace"),
    )


def searched_text(record: Record) -> str:
    return f"{record.text}\n{record.hidden_text}" if record.hidden_text else shown_text(record)


def shown_text(record: Record) -> str:
    """A record's text, and after a message's the tool calls that it makes."""
    calls = recalled_calls(record.data) if record.kind == MESSAGE else ""
    return f"{record.text}\n{calls}".lstrip("\n") if calls else record.text


def recalled_calls(data: Mapping[str, Any]) -> str:
    """From a message's data. What our own tools are given is memory already."""
    if data.get("role") != "assistant" or data.get("calls_hidden"):
        return ""
    return calls_text(data["message"], OWN_TOOLS)


def label_hash(label: str) -> int:
    return term_hash(f"\0{label}")  # no word holds a NUL


def day_number(day: date) -> int:
    return day.toordinal() - 719_163


def _days_mentioned(text: str, record: Record, offset: int) -> tuple[int, int]:
    """The shortest period that the text names by words such as "last week"."""
    try:
        today = record.valid_from.astimezone(timezone(timedelta(seconds=offset))).date()
    except OverflowError:
        return NO_DAY, NO_DAY
    periods = [mention.period for mention in relative_mentions(text, today)]
    if not periods:
        return NO_DAY, NO_DAY
    shortest = min(periods, key=lambda period: period.last - period.first)
    return day_number(shortest.first), day_number(shortest.last)
