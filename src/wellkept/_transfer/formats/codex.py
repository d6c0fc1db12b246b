"""Codex's rollouts: one conversation in a file, as items for the model and again as events."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from wellkept._transfer.fields import Fields, as_part
from wellkept._transfer.formats import injected, reasons
from wellkept._transfer.formats.dialogue import Dialogue, json_or_text, result_text
from wellkept._transfer.items import FileReading, Item, Records, Transcript

_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_EVENT_ROLES = {"user_message": "user", "agent_message": "assistant"}
_COMPLETED_ROLES = {"usermessage": "user", "agentmessage": "assistant"}
_DIRECTORY = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: ([^<\n]+)")
_IMAGE_LABEL = re.compile(r"</?image(?: [^<>]*)?>")
_EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", flags=re.MULTILINE)
_SAME_REPLY = 40  # characters; an event leaves out the markup at a reply's end


class _Entry(NamedTuple):
    role: str  # user, assistant, call or result
    content: Any
    at: datetime | None
    is_event: bool = False
    id: str | None = None  # of the call
    tool: str | None = None
    failed: bool = False


@dataclass
class _Rollout:
    reading: FileReading
    entries: list[_Entry] = field(default_factory=list)
    session: str | None = None
    directory: str | None = None
    title: str | None = None
    at: datetime | None = None
    is_subagent: bool = False

    def read_line(self, fields: Fields, place: str) -> None:
        self.at = self.reading.time_or_none(fields.get("timestamp"), place) or self.at
        kind = fields.word("type")
        if kind == "session_meta" or _is_old_header(fields):
            self._read_header(fields.object("payload") if kind else fields)
        elif kind == "event_msg":
            self._read_event(fields.object("payload"))
        elif kind == "response_item":
            self._read_item(fields.object("payload"))
        elif kind and "payload" not in fields:  # older files have bare items
            self._read_item(fields)
        else:
            if kind == "turn_context":
                self.directory = self.directory or fields.object("payload").name("cwd")
            self.reading.skip(reasons.BOOKKEEPING)

    def _read_header(self, header: Fields) -> None:
        if self.session is None:  # a fork goes on with the header of its origin
            source = header.get("source")
            self.is_subagent = isinstance(source, dict) and "subagent" in source
            self.session, self.directory = header.name("id"), header.name("cwd")

    def _read_event(self, event: Fields) -> None:
        kind = event.word("type")
        item = event.object("item") if kind == "item_completed" else Fields({})
        if kind in _EVENT_ROLES:
            self._say(_EVENT_ROLES[kind], [event.text("message")], is_event=True)
        elif role := _COMPLETED_ROLES.get(item.word("type").replace("_", "")):
            texts = [part.text("text") for part in item.objects("content", "A part")]
            self._say(role, texts, is_event=True)
        elif kind == "thread_rolled_back":
            self._roll_back(event.get("num_turns"))
        else:
            self.title = event.name("thread_name") or self.title
            self.reading.skip(reasons.BOOKKEEPING)

    def _read_item(self, item: Fields) -> None:
        kind, call_id = item.word("type"), item.name("call_id", "id")
        if kind == "message" and (role := item.word("role")) in ("user", "assistant"):
            self._say(role, list(self._texts(item)), is_event=False)
        elif kind.endswith("_call"):
            name = item.name("name") or kind.removesuffix("_call")
            arguments = item.get("arguments", "input", "action")
            self.entries.append(_Entry("call", arguments, self.at, id=call_id, tool=name))
        elif kind.endswith("_output"):
            text, failed = _output(item.get("output", "tools"), self.reading)
            self.entries.append(_Entry("result", text, self.at, id=call_id, failed=failed))
        else:
            known = {"message": reasons.HIDDEN, "reasoning": reasons.THINKING}
            self.reading.skip(known.get(kind, reasons.BOOKKEEPING))

    def _texts(self, message: Fields) -> Iterator[str]:
        for part in map(as_part, message.list("content")):
            text = part.text("text")
            if text.startswith("<environment_context>") and (found := _DIRECTORY.search(text)):
                self.directory = self.directory or found[1] or found[2]
            if "text" not in part:
                self.reading.skip(reasons.MEDIA)
            elif not _IMAGE_LABEL.fullmatch(text):
                yield text

    def _say(self, role: str, texts: list[str], *, is_event: bool) -> None:
        if role == "user":
            texts = [injected.typed(text, self.reading) for text in texts]
        else:
            texts = [injected.without_client_elements(text).strip() for text in texts]
        if text := "\n\n".join(filter(None, texts)):
            self.entries.append(_Entry(role, text, self.at, is_event))

    def _roll_back(self, turns: object) -> None:
        for _ in range(min(turns, len(self.entries)) if isinstance(turns, int) else 0):
            before = len(self.entries)
            while self.entries and self.entries[-1].role != "user":
                self.entries.pop()
            while self.entries and self.entries[-1].role == "user":
                self.entries.pop()
            self.reading.skip("turns that were rolled back", before > len(self.entries))


def matches(fields: Fields) -> bool:
    is_wrapped = fields.get("type") in _LINE_TYPES and isinstance(fields.get("payload"), dict)
    return is_wrapped or _is_old_header(fields) or fields.raw.get("record_type") == "state"


def read(records: Records, reading: FileReading) -> Iterator[Item]:
    rollout = _Rollout(reading)
    for place, fields in records:
        with reading.record(place):
            rollout.read_line(fields, place)
    entries = list(_each_once(rollout.entries, reading))
    if rollout.is_subagent:  # its prompts are another model's words
        reading.skip(reasons.SUBAGENT, len(entries))
        return
    dialogue = Dialogue(reading)
    for entry in entries:
        dialogue.at = entry.at
        if entry.role == "call":
            dialogue.call(entry.tool, entry.content, entry.id)
        elif entry.role == "result":
            dialogue.result(entry.content, entry.id, failed=entry.failed)
        else:
            dialogue.say(entry.role, entry.content)
    yield Transcript(
        session=rollout.session or reading.default_session,
        client_sessions=(rollout.session,) if rollout.session else (),
        directory=rollout.directory,
        title=rollout.title,
        messages=dialogue.messages(),
    )


def _is_old_header(fields: Fields) -> bool:
    keys = fields.raw.keys()
    return {"id", "timestamp"} <= keys <= {"id", "timestamp", "instructions", "git", "cwd", "model"}


def _each_once(entries: list[_Entry], reading: FileReading) -> Iterator[_Entry]:
    """Of prompts the events count, which are sure to be typed. Of replies, the items do."""
    has_events = any(entry.is_event for entry in entries if entry.role == "user")
    is_mid_turn = False
    for is_prompt, group in groupby(entries, key=lambda entry: entry.role == "user"):
        run = list(group)
        if is_prompt:
            events = [entry for entry in run if entry.is_event]
            kept = events or ([] if has_events and is_mid_turn else run)
        else:
            items = (entry for entry in run if entry.role == "assistant" and not entry.is_event)
            said = {entry.content[:_SAME_REPLY] for entry in items}
            kept = [e for e in run if not e.is_event or e.content[:_SAME_REPLY] not in said]
            is_mid_turn = run[-1].role != "assistant"
        reading.skip("second copies of messages", len(run) - len(kept))
        yield from kept


def _output(value: object, reading: FileReading) -> tuple[str, bool]:
    """A result's text, and whether it tells of a failure."""
    wrapped = json_or_text(value) if isinstance(value, str) and value.startswith("{") else value
    if isinstance(wrapped, dict):
        if isinstance(about := wrapped.get("metadata"), dict) and "output" in wrapped:
            return result_text(wrapped["output"], reading), bool(about.get("exit_code"))
        if "content" in wrapped and wrapped.keys() <= {"content", "success"}:
            return result_text(wrapped["content"], reading), wrapped.get("success") is False
    text = result_text(value, reading)
    code = _EXIT_CODE.search(text[:300])
    return text, bool(code and code[1] != "0")
