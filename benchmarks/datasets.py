"""Reads LoCoMo, BEAM and PrefEval in their publishers' layouts."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path


@dataclass(frozen=True)
class Item:
    """A message, or a fact if it has no session."""

    text: str
    session: str | None = None
    role: str = "user"
    name: str | None = None
    at: datetime | None = None


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[int]  # places in `Case.items`
    category: str = ""
    answer: str = ""


@dataclass(frozen=True)
class Case:
    """All that one user has stored, and what is asked of it."""

    name: str
    items: list[Item]
    questions: list[Question]


def load(data: Path) -> dict[str, list[Case]]:
    """Read whichever of the folders `locomo`, `beam` and `prefeval` are there."""
    readers = {"locomo": locomo, "beam": beam, "prefeval": prefeval}
    found = {name: list(read(data / name)) for name, read in readers.items()}
    if not any(found.values()):
        raise SystemExit(f"No data in {data}. It should hold the folders {', '.join(readers)}.")
    return {name: cases for name, cases in found.items() if cases}


def locomo(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("locomo*.json")):
        for sample in _read(path):
            talk, items, places = sample["conversation"], [], {}
            for session in (key for key in talk if re.fullmatch(r"session_\d+", key)):
                at = _time(talk[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
                for turn in talk[session]:
                    places[_turn_ids(turn["dia_id"])[0]] = len(items)
                    image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                    items.append(Item(turn["text"] + image, session, "user", turn["speaker"], at))
            questions = []
            for asked in sample["qa"]:
                turns = _turn_ids(" ".join(asked["evidence"]))
                evidence = frozenset(places[turn] for turn in turns if turn in places)
                if evidence and asked["category"] <= 4:
                    category, answer = str(asked["category"]), str(asked["answer"])
                    questions.append(Question(asked["question"], evidence, category, answer))
            yield Case(f"locomo-{sample['sample_id']}", items, questions)


def beam(folder: Path) -> Iterator[Case]:
    for path in sorted(folder.glob("*/chat.json")):
        items, places = [], {}
        for batch in _read(path):
            messages = [message for turn in batch["turns"] for message in turn]
            anchor = next(part["time_anchor"] for part in (batch, *messages) if _is_dated(part))
            session, at = f"batch_{batch['batch_number']}", _time(anchor, "%B-%d-%Y")
            for message in messages:
                places[message["id"]] = len(items)
                # The marker at the end would give the labels away.
                text = re.sub(r"\s*->->[^\n]*\s*\Z", "", message["content"])
                items.append(Item(text, session, message["role"], None, at))
        questions = []
        probes = _read(path.parent / "probing_questions" / "probing_questions.json")
        for category, group in probes.items():
            for asked in group:
                ids = _numbers(asked.get("source_chat_ids"))
                if evidence := frozenset(places[id_] for id_ in ids if id_ in places):
                    questions.append(Question(asked["question"], evidence, category))
        yield Case(f"beam-{path.parent.name}", items, questions)


def prefeval(folder: Path) -> Iterator[Case]:
    """User n holds the nth preference of every topic."""
    topics = [_read(path) for path in sorted(folder.glob("*.json"))]
    for number, pairs in enumerate(zip(*topics, strict=False)):
        yield Case(
            f"prefeval-{number}",
            [Item(pair["preference"]) for pair in pairs],
            [Question(pair["question"], frozenset([place])) for place, pair in enumerate(pairs)],
        )


def sentences(cases: list[Case]) -> list[str]:
    """The distinct sentences and lines, as a supply of real short texts."""
    parts = re.split(r"(?<=[.!?])\s+|\n", "\n".join(i.text for case in cases for i in case.items))
    return list(dict.fromkeys(text for part in parts if 15 < len(text := part.strip()) <= 700))


def _read(path: Path):
    return json.loads(path.read_text(encoding="utf-8"))


def _is_dated(part: dict) -> bool:
    return bool(part.get("time_anchor"))


def _time(text: str, layout: str) -> datetime:
    return datetime.strptime(text, layout).replace(tzinfo=UTC)


def _turn_ids(text: str) -> list[tuple[int, int]]:
    return [(int(session), int(turn)) for session, turn in re.findall(r"D(\d+):(\d+)", text)]


def _numbers(value) -> Iterator[int]:
    if isinstance(value, int):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _numbers(part)
