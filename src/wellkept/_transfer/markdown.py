"""An export for people to read. Stored text stays text: it can open no link, image or tag."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from wellkept._core.payloads import decode
from wellkept._core.records import Audience, Record
from wellkept._messages import parts
from wellkept._statements.statement import NO_SESSION
from wellkept._storage.contract import Tables
from wellkept._storage.query import Query
from wellkept._stores.adapted.items import STORE_ITEM
from wellkept._stores.base import find_by_id
from wellkept._stores.corrections.correction import CORRECTION
from wellkept._stores.facts.fact import FACT
from wellkept._stores.goals.payloads import GOAL, GOAL_STEP
from wellkept._stores.outcomes import OutcomesPayload
from wellkept._stores.sessions.state import SESSION
from wellkept._stores.sessions.stored import speaker, unpack
from wellkept._stores.values.value import VALUE
from wellkept._transfer.selection import Selection

# The headings, in order. Any other kind follows under its name, if its records are searchable.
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
_SHOWN_WITH_SESSION = {"message", "summary"}
_STEP_STATES = {"d": "done", "f": "failed", "r": "in progress", "w": "to do", "g": "group"}
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def markdown(selection: Selection, tables: Tables, counts: Counter[str]) -> Iterator[str]:
    whose = f"{selection.user}, in the tenant" if selection.user else "the tenant"
    yield f"# The memory of {_inline(f'{whose} {selection.tenant}')}\n\n"
    yield f"Exported {_time(selection.runtime.now())}. Times are in UTC.\n"
    for audience in selection.audiences(tables):
        kinds, heading = selection.kinds(tables, audience), f"\n## {_title(audience)}\n"
        others = sorted(kinds.keys() - _SECTIONS.keys() - _SHOWN_WITH_SESSION)
        for kind in (*filter(kinds.__contains__, _SECTIONS), *others):
            records = selection.of_kind(tables, audience, kind)
            shown = (record for record in records if kind in _SECTIONS or record.searchable)
            for number, record in enumerate(shown):
                if not number:
                    yield f"{heading}\n### {_SECTIONS.get(kind) or _inline(kind.capitalize())}\n\n"
                    heading = ""
                counts[kind] += 1
                yield from _shown(record, tables, counts)
        if carried := tables.records.find(
            Query([audience], {"kind": "message", "parent": NO_SESSION})
        ):
            counts["message"] += len(carried)
            yield f"{heading}\n### Said in a project\n\n"
            yield from map(_bullet, carried)


def _shown(record: Record, tables: Tables, counts: Counter[str]) -> Iterator[str]:
    def children(kind: str) -> list[Record]:
        parent = record.key if record.kind == "session" else record.id
        query = Query([record.audience], {"kind": kind, "parent": parent, "order": "position"})
        found = tables.records.find(query)
        counts.update(child.kind for child in found)
        return found

    if record.kind == "session":
        if not SESSION.read(record).next_position:
            return  # it has only a frozen core
        yield f"#### {_inline(SESSION.read(record).title or record.key)}\n\n"
        for summary in children("summary"):
            yield f"Summary from {_time(summary.valid_from)}\n\n{_fenced(summary.text)}"
        yield from map(_message, children("message"))
    elif record.kind in ("file", "file_version"):
        file = find_by_id(tables, record.audience, record.parent or record.id)
        path = _inline(file.key if file else "")
        yield f"#### {path}, version {record.position}\n\n{_fenced(record.text)}"
    else:
        yield _bullet(record)
        if record.kind == "goal":
            steps = {GOAL_STEP.read(step).number: step for step in children("goal_step")}
            for number, step in sorted(steps.items()):
                status = _STEP_STATES[GOAL.read(record).states[number]]
                yield f"  - {status}: {_inline(step.text or GOAL_STEP.read(step).id)}\n"


def _bullet(record: Record) -> str:
    text, notes = record.text, list[str | None]()
    match record.kind:
        case "value" | "session_value":
            text = f"{record.key}: {_json(VALUE.read(record).value)}"
        case "store_item":
            item = STORE_ITEM.read(record)
            text = f"{record.parent} {item.key}: {_json(item.value)}"
        case "fact":
            notes += [FACT.read(record).category, FACT.read(record).topic]
        case "goal":
            notes.append(GOAL.read(record).status)
        case "correction" if (given := CORRECTION.read(record).private.input) is not None:
            notes.append(f"input: {_json(given)}")
        case "procedure" | "pattern" | "tool_entry":
            stats = decode(record, OutcomesPayload).stats
            notes.append(f"{stats.total:g} of {stats.count} succeeded")
    if record.author and record.audience.visibility != "user":
        notes.append(f"by {record.author.user}")
    span = " to ".join(str(time.date()) for time in (record.valid_from, record.valid_to) if time)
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
        within = f", in the project {_inline(audience.project)}" if audience.project else ""
        return f"Private to {_inline(audience.name)}{within}"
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
