"""Gemini CLI's sessions: one JSON object, or a header and then a line for each change."""

import re
from collections.abc import Iterator
from typing import Any

from wellkept._transfer.fields import Fields, as_part
from wellkept._transfer.formats import injected, reasons
from wellkept._transfer.formats.dialogue import Dialogue, result_text
from wellkept._transfer.items import FileReading, Item, Records, Transcript

_ROLES = {"user": "user", "gemini": "assistant", "model": "assistant"}
_NOTICES = ("info", "error", "warning")
_REFERENCED_FILES = "--- Content from referenced files ---"
_FAILED_COMMAND = re.compile(r"^Exit Code: -?[1-9]", flags=re.MULTILINE)
_SETUP = ("This is the Gemini CLI. We are setting up the context", "<session_context>")
# What the client puts in the mouths of both sides.
_CANNED = (
    "Please continue.",
    "Got it. Thanks for the context!",
    "Got it. Thanks for the additional context!",
)


class _Session:
    def __init__(self, reading: FileReading) -> None:
        self.reading = reading
        self.about: dict[str, Any] = {}
        self.messages: dict[str, tuple[str, Fields]] = {}
        self.dialogue = Dialogue(reading)
        # The calls that hold their results, which later messages repeat.
        self.answered: set[str] = set()

    def read_line(self, fields: Fields, place: str) -> None:
        if "$rewindTo" in fields.raw:
            self._rewind(fields.text("$rewindTo"))
        elif "$patch" in fields.raw:  # shortens what the model is sent, and not what was said
            self.reading.skip(reasons.BOOKKEEPING)
        elif "$set" in fields.raw:
            self._read_header(fields.object("$set"), place)
        elif "type" in fields or "role" in fields:
            self._add(fields, place)
        elif "sessionId" in fields or "history" in fields:
            self._read_header(fields, place)
        else:
            self.reading.skip(reasons.BOOKKEEPING)

    def _read_header(self, header: Fields, place: str) -> None:
        for name in ("sessionId", "projectHash", "startTime", "summary", "kind"):
            self.about[name] = header.name(name) or self.about.get(name)
        listed = header.list("messages", "history")
        # A resumed or compressed session lists its history again, perhaps under new ids.
        known = {_gist(message) for _, message in self.messages.values()} if listed else set()
        for number, value in enumerate(listed, start=1):
            with self.reading.record(where := f"{place}, message {number}"):
                message = Fields(value)
                if message.name("id") not in self.messages and _gist(message) not in known:
                    self._add(message, where)

    def _add(self, message: Fields, place: str) -> None:
        """A message is written again as it grows, and keeps its place."""
        self.messages[message.name("id") or f"#{len(self.messages)}"] = (place, message)

    def _rewind(self, key: str) -> None:
        while key in self.messages:
            self.messages.popitem()
            self.reading.skip(reasons.OTHER_BRANCH)

    def transcript(self) -> Iterator[Item]:
        reading, about, dialogue = self.reading, self.about, self.dialogue
        if about.get("kind") == "subagent":
            reading.skip(reasons.SUBAGENT, len(self.messages))
            return
        dialogue.advance(about.get("startTime"), "line 1")
        for place, message in self.messages.values():
            with reading.record(place):
                dialogue.advance(message.get("timestamp"), place)
                self._read_message(message)
        yield Transcript(
            session=about.get("sessionId") or reading.default_session,
            client_sessions=(about["sessionId"],) if about.get("sessionId") else (),
            directory_hash=about.get("projectHash"),
            title=about.get("summary"),
            messages=dialogue.messages(),
        )

    def _read_message(self, message: Fields) -> None:
        reading, dialogue = self.reading, self.dialogue
        kind = message.word("type", "role")
        if kind not in _ROLES:
            reading.skip(reasons.NOTICES if kind in _NOTICES else reasons.UNKNOWN)
            return
        role, texts, calls = _ROLES[kind], [], message.list("toolCalls")
        reading.skip(reasons.THINKING, bool(message.list("thoughts")))
        # A command as it was typed.
        shown = message.list("displayContent") if role == "user" else []
        for part in map(as_part, shown or message.list("content", "parts")):
            if "functionCall" in part:
                calls = calls if "toolCalls" in message else [*calls, part.get("functionCall")]
            elif "functionResponse" in part:
                answer = part.object("functionResponse")
                text, failed = _response(answer, reading)
                if answer.name("id") not in self.answered:
                    dialogue.result(text, answer.name("id"), answer.name("name"), failed)
            elif part.get("thought"):
                reading.skip(reasons.THINKING)
            elif "text" in part:
                texts.append(part.text("text"))
            else:
                reading.skip(reasons.MEDIA)
        text = "".join(texts).strip()
        if role == "user":
            text, referenced, _ = "\n".join(texts).partition(_REFERENCED_FILES)
            reading.skip(reasons.INJECTED, bool(referenced))
            text = injected.typed(text, reading)
        if text in _CANNED:
            reading.skip(reasons.INJECTED)
        else:
            dialogue.say(role, text, message.name("id"))
        for call in calls:
            self._read_call(Fields(call, "A tool call"))

    def _read_call(self, call: Fields) -> None:
        call_id, name = call.name("id"), call.name("name")
        self.dialogue.call(name, call.get("args"), call_id)
        parts = [Fields(part) for part in call.list("result") if isinstance(part, dict)]
        answers = [part.object("functionResponse") for part in parts if "functionResponse" in part]
        # The result of one of several parallel calls may list them all.
        own = [answer for answer in answers if answer.name("id") == call_id] or answers
        responses = [_response(answer, self.reading) for answer in own]
        texts = [text for text, _ in responses] + [p.text("text") for p in parts if "text" in p]
        if not texts and isinstance(plain := call.get("result", "resultDisplay"), str):
            texts = [plain]
        if texts:
            failed = call.word("status") == "error" or any(failed for _, failed in responses)
            self.dialogue.result("\n".join(texts), call_id, name, failed)
            self.answered.update([call_id] if call_id else [])


def _gist(message: Fields) -> str:
    parts = message.list("content", "parts")
    texts = (part.get("text", "") if isinstance(part, dict) else part for part in parts)
    return f"{message.get('type', 'role')}:{''.join(map(str, texts)).strip()}"


def matches(fields: Fields) -> bool:
    if "sessionId" in fields.raw and ("projectHash" in fields or "startTime" in fields.raw):
        types = [item.get("type") for item in fields.list("messages") if isinstance(item, dict)]
        return "projectHash" in fields or "gemini" in types or "lastUpdated" in fields.raw
    # What `/chat save` writes begins with the client's own context.
    first = next(iter(fields.list("history")), fields.raw)
    parts = first.get("parts") if isinstance(first, dict) else None
    opening = parts[0] if isinstance(parts, list) and parts else None
    return isinstance(opening, dict) and str(opening.get("text")).lstrip().startswith(_SETUP)


def read(records: Records, reading: FileReading) -> Iterator[Item]:
    session = _Session(reading)
    for place, fields in records:
        with reading.record(place):
            known = session.about.get("sessionId")
            if known and "projectHash" in fields and fields.name("sessionId") != known:
                yield from session.transcript()  # several sessions in one file
                session = _Session(reading)
            session.read_line(fields, place)
    yield from session.transcript()


def _response(answer: Fields, reading: FileReading) -> tuple[str, bool]:
    response = answer.get("response")
    failed = isinstance(response, dict) and bool(response.get("error"))
    if isinstance(response, dict):
        response = response.get("error") or response.get("output", response)
    text = injected.without_client_elements(result_text(response, reading))
    text = text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")
    return text, failed or bool(_FAILED_COMMAND.search(text[-200:]))
