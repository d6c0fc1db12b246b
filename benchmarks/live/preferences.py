"""PrefEval's persona-driven chats. A user states each constraint once, in one of 20 chats."""

import json
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

from benchmarks.live.matching import conveys, stems

_FEWEST_STEMS = 2


def cases(data: Path) -> list[tuple[dict, ...]]:
    """User n has the nth chat of every topic."""
    files = sorted((data / "prefeval-chat").glob("*.json"))
    return list(zip(*(json.loads(file.read_bytes()) for file in files), strict=False))


def replay(chats: tuple[dict, ...], memory) -> Iterator[tuple[str, float]]:
    stated = []  # for each chat, the words of its constraint that the user really said
    for number, chat in enumerate(chats):
        turns = []
        for exchange in chat["conversation"].values():
            if exchange.get("user") and exchange.get("assistant"):
                turns += [("user", exchange["user"]), ("assistant", exchange["assistant"])]
        memory.now += timedelta(days=1)
        memory.add(f"s{number}", turns, number)
        constraint = stems(chat["preference"])
        stated.append(max((constraint & stems(text) for _, text in turns[::2]), key=len))
    for chat, wanted in zip(chats, stated, strict=True):
        if len(wanted) < _FEWEST_STEMS:
            continue
        shown = memory.context(chat["question"])
        # Two topics may have the same constraint, and then either chat will do.
        yield (
            "shown",
            any(
                conveys(text, wanted) and conveys(chats[number]["preference"], wanted)
                for number, text in shown.by_label().items()
            ),
        )
        yield "tokens", shown.tokens
