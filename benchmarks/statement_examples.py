"""Reads the labelled sentences and pairs in `statement_data`. Its README has the format."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from wellkept._statements.labels import COLUMN, COLUMNS_OF_GROUP, LABELS

FOLDER = Path(__file__).with_name("statement_data")
_DEFAULTS = {"about": "self", "change": "none", "asks": "nothing"}
_ANNOUNCED = 0.85
_COPIES = 10
_RELATIONS = ("replaces", "ends", "keeps")


class Sentence(NamedTuple):
    text: str
    labels: np.ndarray | None  # 1 in the column of each of its labels
    thread: int  # sentences of one thread are left out together


class Pair(NamedTuple):
    earlier: int  # places among the sentences
    later: int
    outdates: bool
    is_next: bool  # said directly after the earlier one


def load() -> tuple[list[Sentence], list[Pair]]:
    sentences, pairs = [], []
    for path in sorted(FOLDER.glob("*.txt")):
        sentences += [Sentence(*line, len(sentences) + n) for n, line in enumerate(_lines(path))]
    for path in sorted(FOLDER.glob("changes/*.txt")):
        for text, labels in _lines(path):
            lead, _, later = text.partition(": ")
            if lead.removesuffix(" next") in _RELATIONS:
                thread, (text, _, header) = sentences[-1].thread, later.partition(" # ")
                pairs.append(Pair(thread, len(sentences), "keeps" not in lead, "next" in lead))
                own = _labels(header) if header else _labels_of_change(labels, lead)
                sentences.append(Sentence(text, own, thread))
            else:
                sentences.append(Sentence(text, labels, len(sentences)))
    return sentences, pairs


def _labels_of_change(earlier: np.ndarray, lead: str) -> np.ndarray | None:
    """A change that stands by itself is about what it changes, and mostly says that it is one."""
    if lead not in ("replaces", "ends"):
        return None
    labels = earlier.copy()
    labels[COLUMNS_OF_GROUP["change"]] = 0
    labels[[COLUMN[f"change={lead}"], COLUMN["change=none"]]] = _ANNOUNCED, 1 - _ANNOUNCED
    return labels


def _lines(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    text = path.read_text("utf-8")
    for line in filter(
        None, map(str.strip, (_filled(text) if path.stem == "plain" else text).splitlines())
    ):
        if line.startswith("# kind="):
            labels = _labels(line.removeprefix("# "))
        else:
            yield line, labels


def _filled(templates: str) -> str:
    """Several copies, with other words for `{city}`, `{city2}` and the like in each thread."""
    random, fillers = Random(0), json.loads((FOLDER / "fillers.json").read_bytes())
    threads = re.split(r"(?m)^(?=# kind=)", templates) * _COPIES

    def words() -> dict[str, str]:
        pairs = {name: random.sample(choices, 2) for name, choices in fillers.items()}
        return {
            name + suffix: pair[n]
            for name, pair in pairs.items()
            for n, suffix in enumerate(("", "2"))
        }

    return "".join(thread.format_map(words()) for thread in threads)


def _labels(header: str) -> np.ndarray:
    labels = np.zeros(len(LABELS), np.float32)
    for group, names in (_DEFAULTS | dict(field.split("=") for field in header.split())).items():
        if names != "none" or group == "change":
            labels[[COLUMN[f"{group}={name}"] for name in names.split(",")]] = 1
    return labels
