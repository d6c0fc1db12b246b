"""Gemini's activity in Google Takeout: prompts with their replies, newest first."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import groupby
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from wellkept._core import checks
from wellkept._transfer.fields import Fields
from wellkept._transfer.formats.dialogue import Dialogue, digest
from wellkept._transfer.formats.html_text import html_text
from wellkept._transfer.items import Conversation, FileReading, Item, Records
from wellkept._transfer.options import IN_MEMORY_BYTES
from wellkept.errors import InvalidInput

_NEW_SESSION_AFTER = timedelta(minutes=30)
_OTHER_ACTIVITY = "activity that is not a prompt to Gemini"
_PRODUCT = re.compile(r"Gemini|\bBard\b")
_ENGLISH = "Prompted"
_OTHER_ENGLISH = ("Used", "Created", "Gave", "Selected", "Answered", "Cleared", "Added")
# What stands before a prompt is in the account's language.
_FIRST_WORD = re.compile(r"Has dicho|Hiciste la petición|[^\s:：]{1,30}")
_LONGEST_LABEL = 32
_CONVERSATION = re.compile(r"gemini\.google\.com/(?:u/\d+/)?app/(?:c/)?(\w{6,40})")
_LONGEST_TITLE = 80


class _Entry(NamedTuple):
    at: datetime
    offset: int  # of its texts, which wait in a file so that a large export can be sorted
    opening: str  # of its title
    is_answered: bool
    conversation: str | None


def matches(fields: Fields) -> bool:
    return "header" in fields and "time" in fields and _is_gemini(fields)


def read(records: Records, reading: FileReading) -> Iterator[Item]:
    entries = []
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as texts:
        for place, fields in records:
            with reading.record(place):
                title = fields.text("title").strip()
                if not _is_gemini(fields) or not _FIRST_WORD.match(title):
                    reading.skip(_OTHER_ACTIVITY)
                    continue
                if (at := reading.times.read(fields.get("time"), place)) is None:
                    raise InvalidInput("It has no 'time'.")
                replies = [item.text("html") for item in fields.objects("safeHtmlItem")]
                reply = "\n\n".join(map(html_text, replies))
                link = _CONVERSATION.search(str([fields.get("titleUrl"), fields.get("details")]))
                opening, conversation = title[:_LONGEST_LABEL], link[1] if link else None
                entries.append(
                    _Entry(checks.aware(at), texts.tell(), opening, bool(reply), conversation)
                )
                texts.write(json.dumps([title, reply]).encode() + b"\n")
        label = _prompt_label(entries)
        prompts = [entry for entry in entries if label and entry.opening.startswith(label)]
        reading.skip(_OTHER_ACTIVITY, len(entries) - len(prompts))
        for session, group in groupby(sorted(_with_sessions(prompts)), key=lambda pair: pair[0]):
            yield _conversation(session[1], [entry for _, entry in group], label, texts, reading)


def _is_gemini(fields: Fields) -> bool:
    return bool(_PRODUCT.search(str([fields.get("header"), fields.get("products")])))


def _prompt_label(entries: list[_Entry]) -> str:
    """In another language than English, it is how most entries that have a reply begin."""
    if any(entry.opening.startswith(_ENGLISH) for entry in entries):
        return _ENGLISH
    answered = (entry.opening for entry in entries if entry.is_answered)
    openings = [text for text in answered if not text.startswith(_OTHER_ENGLISH)]
    firsts = (_FIRST_WORD.findall(text)[0] for text in openings)
    for word, _ in Counter(firsts).most_common(1):
        alike = [text for text in openings if text.startswith(word)]
        to_colon = re.match(r".*?[:：]", alike[0])
        is_shared = to_colon and all(text.startswith(to_colon[0]) for text in alike)
        return to_colon[0] if to_colon and is_shared else str(word)
    return ""


def _with_sessions(entries: list[_Entry]) -> Iterator[tuple[tuple[datetime, str], _Entry]]:
    """Each entry after its session's start and id. Those that name none are split at pauses."""
    began: dict[str, datetime] = {}
    unnamed, last = "", None
    for entry in sorted(entries):
        if entry.conversation is None:
            if last is None or entry.at - last > _NEW_SESSION_AFTER:
                unnamed = f"{entry.at:%Y%m%dT%H%M%S}"
            last = entry.at
        session = f"gemini-{entry.conversation or unnamed}"
        yield (began.setdefault(session, entry.at), session), entry


def _conversation(
    session: str, entries: list[_Entry], label: str, texts: IO[bytes], reading: FileReading
) -> Conversation:
    dialogue, title = Dialogue(reading), None
    for entry in entries:
        texts.seek(entry.offset)
        written, reply = json.loads(texts.readline())
        prompt = written.removeprefix(label).lstrip()
        dialogue.at, key = entry.at, digest(entry.at.timestamp(), prompt)
        dialogue.say("user", prompt, key)
        dialogue.say("assistant", reply, f"{key}-reply")
        title = title or " ".join(prompt.split())[:_LONGEST_TITLE]
    return Conversation(session=session, title=title, messages=dialogue.messages())
