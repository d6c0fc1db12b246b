"""MADial-Bench: the same chats in English and Chinese, which often lean on earlier turns."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

_FOLDERS = {"en": "en", "zh": "ch"}
_SPEECH = re.compile(r"<(?P<speaker>\w+)>\s*[:\N{FULLWIDTH COLON}]\s*(?P<text>.*)")
_DEPTH = 10


def cases(data: Path) -> list[tuple[str, Path]]:
    folders = {language: data / "madial" / name for language, name in _FOLDERS.items()}
    return [(language, folder) for language, folder in folders.items() if folder.is_dir()]


def replay(case: tuple[str, Path], memory) -> Iterator[tuple[str, float]]:
    language, folder = case
    for row in _rows(folder / f"MADial-Bench-{language}-memory.json"):
        for number, remembered in row.items():
            memory.remember(remembered["event"], int(number))
    for number, chat in enumerate(_rows(folder / f"MADial-Bench-{language}-dialogue.json")):
        turns = [
            ("assistant" if speech["speaker"] == "Assistant" else "user", speech["text"])
            for speech in map(_SPEECH.match, chat["dialogue"][: chat["test-turn"][0]])
            if speech and speech["text"]
        ]
        if len(turns) > 1 and turns[-1][0] == "user":
            session, (*earlier, (_, message)) = f"s{number}", turns
            memory.add(session, earlier, None)
            lines = memory.context(message, session).lines
            memories = [label for label, _ in lines if label is not None]
            yield language, chat["relevant-id"][0] in memories[:_DEPTH]
            memory.discard(session)


def _rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_bytes().splitlines() if line.strip()]
