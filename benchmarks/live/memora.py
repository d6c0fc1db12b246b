"""Memora: tastes, to-dos and spending that are mentioned in passing, changed and withdrawn."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean

from benchmarks.live.matching import conveys, stems

_PAUSE = timedelta(minutes=20)
_ROLES = {"user_agent": "user", "ai_agent": "assistant"}
_VALUE_FIELDS = ("value", "item", "amount", "step_count")
_MARK = "outdated"


def cases(data: Path, period: str) -> list[Path]:
    return sorted(path for path in (data / "memora" / period).glob("*") if path.is_dir())


def replay(person: Path, memory) -> Iterator[tuple[str, float]]:
    shared = {}  # by session, the words of the turns that are labelled as telling something
    for file in sorted((person / "conversations").glob("*.json")):
        session = json.loads(file.read_bytes())
        number = session["session_id"]
        turns = [turn for turn in session["conversation"] if turn["message"].strip()]
        morning = datetime.fromisoformat(session["date"]).replace(hour=7, tzinfo=UTC)
        memory.now = max(memory.now + _PAUSE, morning)
        said = [(_ROLES[turn["speaker"]], turn["message"]) for turn in turns]
        memory.add(f"s{number}", said, number)
        shared[number] = stems(" ".join(turn["message"] for turn in turns if turn["share_memory"]))
    memory.now += _PAUSE
    (file,) = person.glob("evaluation_*.json")
    for task, questions in json.loads(file.read_bytes())["questions"].items():
        for question in questions:
            # The others ask for whole documents, which no context of this size holds.
            if not question["question_id"].startswith("content_"):
                shown = memory.context(question["question"]).by_label()
                yield from _scores(task, question, shown, shared)


def _scores(
    task: str, question: dict, shown: dict[int, str], shared: dict[int, set[str]]
) -> Iterator[tuple[str, float]]:
    holding = list(_labelled_values(question["memory_evidence"]))
    found = [
        _is_current(wanted, number, shown, shared)
        for number, value in holding
        if (wanted := stems(value) & shared.get(number, set()))
    ]
    if found:
        yield "current", fmean(found)
        yield f"current, {task}", fmean(found)
    still_true = {value for _, value in holding}
    ends = {}
    for number, value in _labelled_values(question.get("forgetting_evidence")):
        if value not in still_true:
            ends[value] = max(number, ends.get(value, number))
    if ends:
        stale = [_is_stale(stems(value), end, shown, shared) for value, end in ends.items()]
        yield "misleading", any(stale)


def _is_current(wanted: set[str], since: int, shown: dict, shared: dict) -> bool:
    """It is shown unmarked, from the labelled session or from a later one that repeats it."""
    return any(
        number >= since and wanted <= shared[number] and _MARK not in text and conveys(text, wanted)
        for number, text in shown.items()
    )


def _is_stale(value: set[str], end: int, shown: dict, shared: dict) -> bool:
    """It is shown unmarked from before its end, and nothing from then on speaks of it."""
    if not value or any(conveys(text, value) for number, text in shown.items() if number >= end):
        return False
    return any(
        value <= shared[number] & stems(text)
        for number, text in shown.items()
        if number < end and _MARK not in text
    )


def _labelled_values(evidence) -> Iterator[tuple[int, str]]:
    """The evidence's values with their sessions. Its nesting differs from task to task."""
    if isinstance(evidence, dict):
        field = next((name for name in _VALUE_FIELDS if name in evidence), None)
        if field and "session_id" in evidence:
            yield evidence["session_id"], str(evidence[field])
        evidence = list(evidence.values())
    if isinstance(evidence, list):
        for part in evidence:
            yield from _labelled_values(part)
