"""RealMem: projects that run for months. A marked turn needs what earlier sessions said."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import zip_longest
from pathlib import Path
from statistics import fmean

from benchmarks.live.matching import share_shown, stems

_BETWEEN_SESSIONS = timedelta(minutes=20)
_BETWEEN_TURNS = timedelta(seconds=30)


def cases(data: Path) -> list[Path]:
    return sorted((data / "realmem").glob("*.json"))


def replay(file: Path, memory) -> Iterator[tuple[str, float]]:
    ended = {}  # the words of each session that is over
    for number, session in enumerate(json.loads(file.read_bytes())["dialogues"]):
        name, turns = f"s{number}", session["dialogue_turns"]
        morning = datetime.fromisoformat(session["current_time"][:10]).replace(hour=8, tzinfo=UTC)
        memory.now = max(memory.now + _BETWEEN_SESSIONS, morning)
        for turn, reply in zip_longest(turns, turns[1:], fillvalue={}):
            memory.now += _BETWEEN_TURNS
            needed = [
                (source, stems(used["content"]) & ended[source])
                for used in reply.get("memory_used") or ()
                if (source := used.get("session_uuid")) in ended
            ]
            if needed and turn.get("is_query"):
                shown = memory.context(turn["content"], name).by_label()
                sources = {source for source, _ in needed}
                share = fmean(share_shown(words, shown.get(source, "")) for source, words in needed)
                yield "sessions", len(sources & shown.keys()) / len(sources)
                yield "words", share
                yield "words, opening turn" if turn is turns[0] else "words, later turns", share
            if turn["content"].strip():
                said = (turn["speaker"].lower(), turn["content"])
                memory.add(name, [said], session["session_uuid"])
        ended[session["session_uuid"]] = stems(" ".join(turn["content"] for turn in turns))
