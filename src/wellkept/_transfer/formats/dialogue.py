"""Building one conversation from what was said and which tools were called, in any format."""

import hashlib
import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from wellkept._messages.making import tool_call
from wellkept._messages.parts import Json, after_thinking
from wellkept._transfer.formats import reasons
from wellkept._transfer.items import FileReading, Repeats

EARLIER_PART = re.compile(r":\d+$")  # in the id of a part of a reply that a call cuts off

_LONGEST_CALL_ID = 64


@dataclass(slots=True)
class _Said:
    role: str
    texts: list[str]
    at: datetime | None
    key: str


@dataclass(slots=True)
class _Call:
    id: str
    name: str
    arguments: str
    at: datetime | None
    results: list[str] = field(default_factory=list)
    answered: bool = False
    answered_at: datetime | None = None
    failed: bool = False
    is_document: bool = False


class Dialogue:
    """Set `at` as the times go by: a message without one takes the one before."""

    def __init__(self, reading: FileReading, at: datetime | None = None) -> None:
        self.at = at
        self._reading = reading
        self._entries: list[_Said | _Call] = []
        self._repeats = Repeats()
        self._by_id: dict[str, _Call] = {}
        # The calls since the last words, under their tool's name and under None.
        self._waiting: defaultdict[str | None, deque[_Call]] = defaultdict(deque)
        self._latest: _Call | None = None

    def __len__(self) -> int:
        return len(self._entries)

    def advance(self, time: object, place: str) -> None:
        self.at = self._reading.time_or_none(time, place) or self.at

    def say(self, role: str, text: str, key: str | None = None) -> None:
        """Texts that follow each other under one `key` are one message."""
        if role == "assistant" and (answer := after_thinking(text)) != text:
            text = answer
            self._reading.skip(reasons.THINKING)
        if not text.strip():
            return
        last = self._entries[-1] if self._entries else None
        if isinstance(last, _Said) and (last.role, last.key) == (role, key):
            last.texts.append(text)
        else:
            key = key or self._repeats.numbered(digest(role, text))
            self._entries.append(_Said(role, [text], self.at, key))
        self._waiting.clear()
        self._latest = None

    def call(
        self, name: str | None, arguments: object, given_id: str | None = None, document: str = ""
    ) -> None:
        """If it writes a `document`, that text stands as its result, where search finds it."""
        name, as_json = name or "tool", _arguments_json(arguments)
        usable = given_id if given_id and len(given_id) <= _LONGEST_CALL_ID else None
        call_id = self._repeats.numbered(usable or f"call_{digest(name, as_json, document)}")
        call = self._latest = _Call(call_id, name, as_json, self.at)
        if document:
            call.results, call.is_document = [document], True
        self._entries.append(call)
        self._waiting[name].append(call)
        self._waiting[None].append(call)
        if given_id:
            self._by_id[given_id] = call

    def result(
        self, text: str, call_id: str | None = None, name: str | None = None, failed: bool = False
    ) -> None:
        """Without an id, it answers the first call that waits, or adds to the last one's result."""
        call = self._by_id.get(call_id or "")
        if call is None and not (call_id and self._by_id):
            call = self._first_waiting(name) or self._latest
        if call is None:
            self._reading.skip(reasons.NO_CALL)
            return
        call.answered, call.answered_at, call.failed = True, self.at, failed
        if not call.is_document and text not in call.results[-1:]:
            call.results.append(text)

    def messages(self) -> list[Json]:
        """As `Session.add` takes them. Each result comes right after its call."""
        began = next((entry.at for entry in self._entries if entry.at), None)
        to_come = Counter(entry.key for entry in self._entries if isinstance(entry, _Said))
        messages: list[Json] = []
        for entry in self._entries:
            at = entry.at or began
            if isinstance(entry, _Call):
                messages += _call_messages(entry, at)
                continue
            to_come[entry.key] -= 1  # the last part of a reply has the reply's own id
            key = f"{entry.key}:{to_come[entry.key]}" if to_come[entry.key] else entry.key
            messages.append(chat_message(entry.role, "\n\n".join(entry.texts), at, key))
        return messages

    def _first_waiting(self, name: str | None) -> _Call | None:
        # A tool may answer in several messages, and under another name than it was called by.
        calls = self._waiting[name if name in self._waiting else None]
        while calls:
            if not (call := calls.popleft()).answered:
                return call
        return None


def _call_messages(call: _Call, at: datetime | None) -> Iterator[Json]:
    made = [tool_call(call.id, call.name, call.arguments)]
    yield chat_message("assistant", None, at, f"call:{call.id}") | {"tool_calls": made}
    if call.results:
        text = "\n\n".join(filter(None, call.results))
        flags = {"failed": call.failed, "document": call.is_document}
        yield chat_message("tool", text, call.answered_at or at, f"result:{call.id}") | {
            "tool_call_id": call.id,
            "metadata": {name: True for name, is_set in flags.items() if is_set},
        }


def _arguments_json(arguments: object) -> str:
    """Providers take only an object, and some tools are given bare text, such as a patch."""
    if isinstance(arguments, str) and isinstance(parsed := json_or_text(arguments), dict):
        arguments = parsed
    if not isinstance(arguments, dict):
        arguments = {"input": arguments} if arguments else {}
    return json.dumps(arguments, ensure_ascii=False)


def json_or_text(text: str) -> Any:
    """Formats often hold JSON in a string, which may be cut short or not be JSON at all."""
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return text


def result_text(value: object, reading: FileReading) -> str:
    """What a tool returned: text, blocks, or any JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    blocks: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(block, dict) and {"type", "text"} & block.keys() for block in blocks):
        return json.dumps(value, ensure_ascii=False)
    texts = []
    for block in blocks:
        if isinstance(block.get("text"), str):
            texts += [block[key] for key in ("title", "url", "text") if block.get(key)]
        elif any(word in str(block.get("type")) for word in ("image", "audio", "document")):
            reading.skip(reasons.MEDIA)
        else:
            texts.append(json.dumps(block, ensure_ascii=False))
    return "\n".join(map(str, texts))


def chat_message(role: str, text: str | None, at: datetime | None, external_id: str) -> Json:
    return {"role": role, "content": text, "at": at, "external_id": external_id}


def digest(*parts: object) -> str:
    return hashlib.blake2b(ascii(parts).encode(), digest_size=8).hexdigest()
