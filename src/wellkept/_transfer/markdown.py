"""An export for people to read. Stored text stays text: it can open no link, image or tag."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from wellkept._core.records import Audience, Record
from wellkept._messages import parts
from wellkept._storage.contract import Tables
from wellkept._storage.query import Query
from wellkept._stores.sessions.stored import speaker, unpack
from wellkept._transfer.selection import Selection

# Kinds that are not here are bookkeeping, or are shown with their parent.
_SECTIONS = {
    "fact": "Facts",
    "entity": "Entities",
    "entity_fact": "Facts about entities",
    "edge": "Relations",
    "learning": "Learnings",
    "correction": "Corrections",
    "decision": "Decisions",
    "decision_outcome": "Outcomes of decisions",
    "goal": "Goals",
    "procedure": "Procedures",
    "pattern": "Patterns",
    "tool_entry": "Tool parameters",
    "value": "Values",
    "session_value": "Session values",
    "store_item": "LangGraph items",
    "mem0": "mem0 memories",
    "file": "Files",
    "file_version": "Earlier versions of files",
    "session": "Conversations",
}
_MARKS = {"d": "done", "f": "failed", "r": "in progress", "w": "to do", "g": "group"}
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def markdown(selection: Selection, tables: Tables, counts: Counter[str]) -> Iterator[str]:
    whose = f"{selection.user}, in the tenant" if selection.user else "the tenant"
    yield f"# The memory of {_inline(f'{whose} {selection.tenant}')}\n\n"
    yield f"Exported {_time(selection.runtime.now())}. Times are in UTC.\n"
    for audience in selection.audiences(tables):
        kinds, heading = selection.kinds(tables, audience), f"\n## {_title(audience)}\n"
        for kind in filter(kinds.__contains__, _SECTIONS):
            for number, record in enumerate(selection.of_kind(tables, audience, kind)):
                if not number:
                    yield f"{heading}\n### {_SECTIONS[kind]}\n\n"
                    heading = ""
                counts[kind] += 1
                yield from _shown(record, tables, counts)


def _shown(record: Record, tables: Tables, counts: Counter[str]) -> Iterator[str]:
    def children(kind: str) -> list[Record]:
        parent = record.key if record.kind == "session" else record.id
        query = Query([record.audience], {"kind": kind, "parent": parent, "order": "position"})
        found = tables.records.find(query)
        counts.update(child.kind for child in found)
        return found

    if record.kind == "session":
        yield f"#### {_inline(record.data.get('title') or record.key)}\n\n"
        for summary in children("summary"):
            yield f"Summary from {_time(summary.valid_from)}\n\n{_fenced(summary.text)}"
        yield from map(_message, children("message"))
    elif record.kind in ("file", "file_version"):
        owners = tables.records.find(
            Query([record.audience], {"ids": [record.parent or record.id]})
        )
        path = _inline(owners[0].key if owners else "")
        yield f"#### {path}, version {record.position}\n\n{_fenced(record.text)}"
    else:
        yield _bullet(record)
        if record.kind == "goal":
            for step in sorted(children("goal_step"), key=lambda step: step.data["number"]):
                status = _MARKS[record.data["marks"][step.data["number"]]]
                yield f"  - {status}: {_inline(step.text or step.data['id'])}\n"


def _bullet(record: Record) -> str:
    data, text = record.data, record.text
    if record.kind in ("value", "session_value"):
        text = f"{record.key}: {_json(data['value'])}"
    if record.kind == "store_item":
        text = f"{record.parent} {data['key']}: {_json(data['value'])}"
    notes = [data.get("category"), data.get("topic"), data.get("status")]
    if "input" in data.get("private", ()):
        notes.append(f"input: {_json(data['private']['input'])}")
    if "tally" in data:
        notes.append(f"{data['tally']['total']:g} of {data['tally']['count']} succeeded")
    if record.author and record.audience.visibility != "user":
        notes.append(f"by {record.author.user}")
    span = f"{record.valid_from.date()}" + (
        f" to {record.valid_to.date()}" if record.valid_to else ""
    )
    details = ", ".join(str(note) for note in notes if note and note != "general")
    return f"- {span}: {_inline(text)}" + (f" ({_inline(details)})\n" if details else "\n")


def _message(record: Record) -> str:
    message = unpack(record)
    texts = [parts.text_of(message.get("content"))]
    texts += [f"Calls {call.name}: {_json(call.as_dict())}" for call in parts.calls(message)]
    results = (result for result in parts.results(message) if result is not message)
    texts += [parts.text_of(result.get("content")) for result in results]
    heading = f"**{_inline(speaker(record))}**, {_time(record.valid_from)}"
    return f"{heading}\n\n" + _fenced("\n".join(filter(None, texts)))


def _title(audience: Audience) -> str:
    if audience.visibility == "user":
        return f"Private to {_inline(audience.name)}"
    if audience.visibility == "global":
        return "Shared with everyone"
    return f"Shared with the {audience.visibility} {_inline(audience.name)}".rstrip()


def _inline(text: object) -> str:
    return _MARKUP.sub(r"\\\g<0>", _CONTROL.sub("\ufffd", " ".join(str(text).split())))


def _fenced(text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    shown = _CONTROL.sub("\ufffd", text.replace("\r\n", "\n")).rstrip("\n")
    return f"{fence}text\n{shown}\n{fence}\n\n"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _time(moment: datetime) -> str:
    return moment.isoformat(" ", "minutes").removesuffix("+00:00")
