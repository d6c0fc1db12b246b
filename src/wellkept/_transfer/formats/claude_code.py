"""Claude Code's transcripts: one conversation in a file, a line for each block of a message."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Any, Literal

from wellkept._transfer.fields import Fields, as_part
from wellkept._transfer.formats import branches, injected, reasons
from wellkept._transfer.formats.dialogue import Dialogue, digest, result_text
from wellkept._transfer.items import FileReading, Item, Records, Transcript

# The lines that give a title, the best first, with the field that holds it.
_TITLES = {"custom-title": "customTitle", "ai-title": "aiTitle", "summary": "summary"}
_OWN_TYPES = ("file-history-snapshot", "queue-operation", "custom-title", "ai-title", "last-prompt")
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isSynthetic")
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")
_NOT_DIALOGUE = {
    **dict.fromkeys(("thinking", "redacted_thinking"), reasons.THINKING),
    **dict.fromkeys(("image", "document"), reasons.MEDIA),
}


@dataclass(slots=True)
class _Line:
    """What is kept of a line until the file's end shows which branch counts."""

    parent: str | None
    session: str | None
    at: datetime | None
    role: Literal["user", "assistant"] | None = None  # None for results and bookkeeping
    reply: str | None = None  # the id that the lines of one reply share
    text: str = ""
    calls: list[tuple[str | None, Any, str | None]] = field(default_factory=list)
    results: list[tuple[str, str | None, bool]] = field(default_factory=list)


def matches(fields: Fields) -> bool:
    kind, message = fields.get("type"), fields.get("message")
    if kind in ("user", "assistant") and isinstance(message, dict) and "content" in message:
        return True
    return kind in _OWN_TYPES or bool(kind and {"parentUuid", "leafUuid"} & fields.raw.keys())


def read(records: Records, reading: FileReading) -> Iterator[Item]:
    lines: dict[str, _Line] = {}
    titles: list[tuple[str, str | None, str | None]] = []
    directory = previous = None
    for place, fields in records:
        with reading.record(place):
            kind = fields.word("type")
            if kind in _TITLES:
                titles.append((kind, fields.name("leafUuid"), fields.name(_TITLES[kind])))
            elif fields.flag("isSidechain"):
                reading.skip(reasons.SUBAGENT)
            elif "uuid" not in fields and kind not in ("user", "assistant"):
                reading.skip(reasons.BOOKKEEPING)
            elif (key := fields.name("uuid") or digest(len(lines), fields.raw)) in lines:
                reading.skip("lines that a resumed conversation repeats")
            else:
                before = fields.name("logicalParentUuid")  # what a compaction follows
                parent = fields.name("parentUuid") or (before if before in lines else previous)
                at = reading.time_or_none(fields.get("timestamp"), place)
                lines[key] = line = _Line(parent, fields.name("sessionId"), at)
                directory, previous = directory or fields.name("cwd"), key
                _read_line(fields, kind, line, reading)

    dialogue, sessions = Dialogue(reading), dict[str, None]()
    for key in _current(lines, reading):
        line = lines[key]
        dialogue.at = line.at or dialogue.at
        for text, call_id, failed in line.results:
            dialogue.result(text, call_id, failed=failed)
        if line.role:
            dialogue.say(line.role, line.text, key)
            sessions |= {line.session: None} if line.session else {}
        for name, arguments, call_id in line.calls:
            dialogue.call(name, arguments, call_id)
    yield Transcript(
        # A resumed conversation goes on in the session that it began in.
        session=next(iter(sessions), reading.default_session),
        client_sessions=tuple(sessions),
        directory=directory,
        title=_title(titles, lines),
        messages=dialogue.messages(),
    )


def _read_line(fields: Fields, kind: str, line: _Line, reading: FileReading) -> None:
    if kind == "attachment" and _is_queued_prompt(attachment := fields.object("attachment")):
        kind, fields, blocks = "user", attachment, attachment.list("prompt")
    elif kind not in ("user", "assistant"):
        reading.skip(reasons.BOOKKEEPING)
        return
    elif isinstance(fields.get("message"), dict):
        message = fields.object("message")
        if fields.flag("isApiErrorMessage") or message.get("model") == "<synthetic>":
            reading.skip(reasons.NOTICES)
            return
        blocks, line.reply = message.list("content"), message.name("id")
    else:
        blocks = fields.list("message", "content")
    texts = _read_blocks(blocks, line, reading)
    if kind == "assistant":
        line.role, line.text = "assistant", "\n\n".join(filter(None, map(str.strip, texts)))
    elif _is_from_the_client(fields):
        reading.skip(reasons.INJECTED, bool(texts))
    elif typed := list(filter(None, (injected.typed(text, reading) for text in texts))):
        line.role, line.text = "user", "\n\n".join(typed)


def _read_blocks(blocks: list[Any], line: _Line, reading: FileReading) -> list[str]:
    texts = []
    for value in blocks:
        block = as_part(value, "A block")
        kind = block.word("type") or "text"
        if kind == "text":
            texts.append(block.text("text"))
        elif kind in _CALLS:
            line.calls.append((block.name("name"), block.get("input"), block.name("id")))
        elif kind.endswith("tool_result"):
            text = injected.without_client_elements(result_text(block.get("content"), reading))
            line.results.append((text, block.name("tool_use_id"), block.flag("is_error")))
        else:
            reading.skip(_NOT_DIALOGUE.get(kind, reasons.UNKNOWN))
    return texts


def _is_queued_prompt(attachment: Fields) -> bool:
    """What the user typed while the model was at work."""
    is_prompt = attachment.word("commandMode") in ("", "prompt")
    return attachment.word("type") == "queued_command" and is_prompt


def _is_from_the_client(fields: Fields) -> bool:
    origin = fields.get("origin")
    source = origin.get("kind") if isinstance(origin, dict) else origin
    return (
        any(map(fields.flag, _NOT_TYPED))
        or "planContent" in fields  # the model's plan, handed to a new conversation
        or fields.get("promptSource") == "system"
        or source not in (None, "human", "user")
    )


def _current(lines: dict[str, _Line], reading: FileReading) -> list[str]:
    """The lines in the file's order, without the branches that were rewound or regenerated.

    Parallel calls and hooks fork the chain of parents too, so a side branch counts unless it
    holds a prompt, or a reply that has a rival on the main branch.
    """
    parents = {key: line.parent for key, line in lines.items()}
    branches.bridge_gaps(parents)
    last = next((key for key in reversed(lines) if lines[key].role or lines[key].results), None)
    path = branches.branch(parents, {}, last)
    if not path or parents[path[0]] in parents:  # the parents form a cycle
        return list(lines)
    spoken = [key for key in path if lines[key].role or lines[key].results]
    replied_to = {key for key, then in pairwise(spoken) if lines[then].role == "assistant"}
    on_path, replies = set(path), {lines[key].reply for key in path} - {None}
    follows: dict[str | None, str | None] = {}  # the nearest line of dialogue, at or above each
    abandoned: set[str] = set()
    for key, line in lines.items():
        before = follows.get(parents[key])
        follows[key] = key if line.role or line.results else before
        has_rival = line.role == "assistant" and line.reply not in replies and before in replied_to
        if key not in on_path and (parents[key] in abandoned or line.role == "user" or has_rival):
            abandoned.add(key)
            reading.skip(reasons.OTHER_BRANCH, follows[key] == key)
    return [key for key in lines if key not in abandoned]


def _title(titles: list[tuple[str, str | None, str | None]], lines: dict[str, _Line]) -> str | None:
    """A file may also hold the summaries of other conversations, which name their last lines."""
    ranks = list(_TITLES)
    latest = [row for row in reversed(titles) if row[2]]
    best = min(latest, key=lambda row: (ranks.index(row[0]), row[1] not in lines), default=None)
    return best[2] if best else None
