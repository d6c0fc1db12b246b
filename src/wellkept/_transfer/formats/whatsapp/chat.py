"""Telling a chat from a note, and reading its messages."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from wellkept._transfer.decoding import lines_of
from wellkept._transfer.formats import reasons
from wellkept._transfer.formats.dialogue import digest
from wellkept._transfer.formats.people import PeoplesMessages
from wellkept._transfer.formats.whatsapp import stamps
from wellkept._transfer.formats.whatsapp.placeholders import own_words
from wellkept._transfer.formats.whatsapp.stamps import WITHOUT_MARKS, Stamp, WrittenDate
from wellkept._transfer.items import Conversation, FileReading, Item
from wellkept._transfer.json_stream import LONGEST_RECORD
from wellkept._transfer.options import DateOrder
from wellkept._transfer.sources import Source, Unreadable
from wellkept._transfer.times import ambiguous_date

_TITLE_LINES = 3  # that someone may have typed above the chat
_EXAMINED = 50_000  # characters
_MOST_DATES = 20_000

_SPEAKER = re.compile(r"(.{1,100}?)(?::(?:\s|$)|：)")
# A notice has no speaker, but may quote a group's name that holds a colon.
_NOTICE = re.compile(r' (?:changed|created) (?:the |this |group )|^[^"]*"[^"]*$|[“„«][^”“»]*$')
_LOG_LEVEL = re.compile(r"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|CRITICAL|FATAL)\b")
_FILE_NAME = re.compile(
    r"whatsapp[ _-]?(?:chat|sohbeti|keskustelu|chatt?)?[ _]"
    r"(?:-|with|mit|con|avec|com|met|med|с|z|s|dengan)[ _](.+?)(?: ?\(\d+\))?(?:\.txt|\.zip)?",
    flags=re.IGNORECASE,
)


class _Entry(NamedTuple):
    line: int
    stamp: Stamp
    speaker: str | None  # None for a notice
    lines: list[str]
    is_marked: bool


def matches(start: str, source: Source) -> bool:
    """A note or a log may have dated lines too, so a file with another name must show more."""
    if source.suffix not in (".txt", ".text", ""):
        return False
    lines = start[:_EXAMINED].split("\n")
    top = [stamps.find_stamp(line) for line in islice(filter(str.strip, lines), _TITLE_LINES + 1)]
    if not (first := next(filter(None, top), None)):
        return False
    entries = [entry for entry in _entries(iter(lines)) if isinstance(entry, _Entry)]
    speakers = [entry.speaker for entry in entries if entry.speaker]
    name = "/".join(_path(source).parts[-2:]).casefold()
    if top[0] and (source.path.name.startswith("_chat") or "whatsapp" in name):
        return True
    if not speakers or sum(bool(_LOG_LEVEL.search(name)) for name in speakers) > len(speakers) / 2:
        return False
    if "\u200e" in start or "end-to-end" in start[:1000] or ("chat" in name and len(entries) > 1):
        return True
    takes_turns = len(set(speakers)) < len(speakers)
    is_like_a_log = first.is_android == first.has_seconds and not first.is_bracketed
    if is_like_a_log and all(name.islower() for name in speakers):
        return False
    if is_like_a_log or not top[0]:
        return takes_turns and len(set(speakers)) > 1 and len(speakers) > 3
    if first.is_bracketed and first.has_seconds and len(speakers) > 1:  # as nobody types it
        return True
    return takes_turns or len(entries) > 2 or len(speakers) == sum(map(bool, lines)) > 1


def is_named_like_a_chat(source: Source) -> bool:
    is_text = source.suffix == ".txt"
    return is_text and (source.path.name == "_chat.txt" or _title(source) is not None)


def read(pieces: Iterator[str], reading: FileReading) -> Iterator[Item]:
    """The first pass learns the order of day and month, so its times are only placeholders."""
    order: DateOrder | None = reading.learned.get((reading.source, "date order"))
    dates: dict[WrittenDate, int] = {}
    title, chat = _title(reading.source), PeoplesMessages()
    session = reading.session or (title and f"whatsapp-{title}")
    for entry in _entries(lines_of(pieces)):
        if not isinstance(entry, _Entry):
            reading.skip("lines above a chat's first message")
            continue
        stamp = entry.stamp
        if len(dates) < _MOST_DATES:
            dates.setdefault(stamp.date, entry.line)
        if entry.speaker is None:
            reading.skip(reasons.NOTICES)
            continue
        text, left_out = own_words(
            "".join(entry.lines), is_ios=not stamp.is_android, is_marked=entry.is_marked
        )
        if left_out:
            reading.skip(left_out)
        if not text:
            continue
        if pasted := sum(1 for line in entry.lines[1:] if stamps.find_stamp(line)):
            reading.tally.repaired["dated lines of another form kept in the message above"] += (
                pasted
            )
        with reading.record(place := f"line {entry.line}"):
            at = stamps.moment(stamp, order) if order else None
            # Without the name, which changes when a number is saved as a contact.
            key = digest(at and f"{at:%Y-%m-%d %H:%M}", text)
            session = session or f"whatsapp-{key}"
            yield Conversation(
                place=place,
                session=session,
                title=title or reading.source.path.stem.removeprefix("_"),
                messages=[chat.next(entry.speaker, text, at, key)],
            )
    if order is None:
        reading.learned[reading.source, "date order"] = _settled_order(dates, reading)
    elif reading.times.given not in (None, order):
        reading.tally.repaired[f"chats whose dates fit only the order {order}, read so"] += 1


def _settled_order(dates: dict[WrittenDate, int], reading: FileReading) -> DateOrder:
    if order := stamps.date_order(dates, reading.times.given):
        return order
    day = next((day for day in dates if day.read("dmy") != day.read("mdy")), next(iter(dates)))
    where = f"line {dates[day]}: '{day}'"
    raise ambiguous_date(reading.source.name, where, or_year=bool(day.read("ymd")))


def _entries(lines: Iterator[str]) -> Iterator[_Entry | str]:
    """Each dated line with those that continue it, after any lines that stand above the first."""
    entry, length = None, 0
    for number, line in enumerate(lines, start=1):
        stamp = stamps.find_stamp(line, entry.stamp if entry else None)
        speaker, text = _speaker_and_text(line[stamp.end :]) if stamp else (None, line)
        if stamp and (speaker or not entry or not stamp.has_odd_words):
            if entry:
                yield entry
            entry, length = _Entry(number, stamp, speaker, [text], line.startswith("\u200e")), 0
        elif entry:
            entry.lines.append(line)
            if (length := length + len(line) + 50) > LONGEST_RECORD:
                raise Unreadable(f"The message at line {entry.line} is too long.")
        elif line.translate(WITHOUT_MARKS).strip():
            yield line
    if entry:
        yield entry


def _speaker_and_text(rest: str) -> tuple[str | None, str]:
    found = _SPEAKER.match(rest)
    if not found or _NOTICE.search(found[1]):
        return None, rest
    # A tilde marks a name that is not among the phone's contacts.
    name = " ".join(found[1].translate(WITHOUT_MARKS).removeprefix("~").split())
    return name.replace("\u2011", "-") or "Unknown", rest[found.end() :]


def _title(source: Source) -> str | None:
    """iOS calls every file `_chat.txt`, and puts the chat's name on the zip around it."""
    path = _path(source)
    name = path.parent.name if path.name.startswith("_chat") else path.name
    plain = name.translate(WITHOUT_MARKS)
    start = plain.casefold().find("whatsapp")
    found = _FILE_NAME.fullmatch(plain, start) if start >= 0 else None
    return found[1].strip()[:100] if found else None


def _path(source: Source) -> PurePosixPath:
    # The name for messages has U+FFFD in place of each invisible mark.
    return PurePosixPath(source.name.replace("\\", "/").replace("\ufffd", ""))
