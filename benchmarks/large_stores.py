"""Builds the large stores that `speed.py` times, and keeps them for the next run."""

import random
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from benchmarks import variants
from benchmarks.datasets import Case, Item
from benchmarks.systems import SYSTEMS
from wellkept import Settings
from wellkept._embedders.files import LOCAL
from wellkept._storage.copying import copy_database
from wellkept._storage.opening import open_backend

SESSION_LENGTH = 40
_JOINT = " / "


class Corpus:
    """Any number of distinct messages, each made of two real ones.

    It is also the embedder of every system: a made-up message gets the sum of its parts' real
    vectors, and any other text its real vector, from a cache.
    """

    name = LOCAL
    never_waits = True  # like the model that it stands for

    def __init__(self, cases: list[Case], embedder):
        pieces = [item for case in cases for item in variants.in_bursts(case).items]
        self._pieces = [item for item in pieces if _JOINT not in item.text]
        names = "|".join({re.escape(item.name) for item in pieces})
        self._speaker = re.compile(f"^(?:{names}): ")  # which the peers put before the text
        self._embedder = embedder
        self.queries = [question.text for case in cases for question in case.questions]
        random.Random(0).shuffle(self.queries)

    def items(self, count: int, seed: int = 0) -> list[Item]:
        chance, start, items = random.Random(seed), datetime(2022, 1, 1, tzinfo=UTC), []
        for number in range(count):
            first, second = chance.sample(self._pieces, 2)
            session, at = f"s{number // SESSION_LENGTH}", start + timedelta(730 * number / count)
            items.append(Item(first.text + _JOINT + second.text, session, "user", first.name, at))
        return items

    def embed(self, texts, *, query=False) -> np.ndarray:
        parts = [self._speaker.sub("", text).split(_JOINT) for text in texts]
        sums = np.array([self._embedder.embed(own).sum(axis=0) for own in parts])
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def built(root: Path, system: str, size: int, corpus: Corpus) -> Path:
    folder = root / f"{system}-{size}"
    if not (folder / "done").exists():
        print(f"Building {folder.name}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        SYSTEMS[system](folder, corpus, corpus.items(size)).close()
        (folder / "done").touch()
    return folder


def copied(folder: Path, url: str) -> None:
    """Put a store into PostgreSQL, unless that database has it already."""
    with (
        closing(open_backend(folder / "wellkept.db", Settings())) as source,
        closing(open_backend(url, Settings())) as target,
    ):
        with target.read() as tables:
            is_there = tables.audiences.list()
        if not is_there:
            print(f"Copying {folder.name}", flush=True)
            copy_database(source, target, lambda *_: None)


def crowded(small: Path, large: Path, copies: int) -> Path:
    """The small store, plus copies of the large one's rows, shared among 100 other users each."""
    folder = large.with_name(f"{large.name}-times-{copies}")
    if (folder / "done").exists():
        return folder
    print(f"Building {folder.name}", flush=True)
    folder.mkdir(exist_ok=True)
    shutil.copy(small / "wellkept.db", folder)
    with closing(sqlite3.connect(folder / "wellkept.db", isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -500000")
        db.execute("ATTACH ? AS large", (str(large / "wellkept.db"),))
        for table in ("records", "entries"):
            columns = [row[1] for row in db.execute(f"PRAGMA main.table_info({table})")]
            other = "'user:other-' || ? || '-' || (serial % 100)"
            values = ", ".join(other if name == "audience" else name for name in columns)
            for copy in range(copies):
                db.execute(f"INSERT INTO main.{table} SELECT {values} FROM large.{table}", (copy,))
        db.execute(
            "INSERT OR IGNORE INTO main.audiences (tenant, audience, epoch, seq) "
            "SELECT tenant, audience, 'copied', max(seq) FROM main.entries GROUP BY 1, 2"
        )
    (folder / "done").touch()
    return folder
