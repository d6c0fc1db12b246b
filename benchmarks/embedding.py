"""An embedder behind a cache on disk, so that every system gets the same vectors."""

import sqlite3
import threading
from pathlib import Path
from urllib.parse import quote

import numpy as np

from wellkept._embedders import resolve_embedder, unit_vectors
from wellkept._embedders.files import LOCAL
from wellkept._embedders.in_process import InProcessEmbedder

DEFAULT_CACHE = Path(".cache/benchmarks")


class CachedEmbedder:
    def __init__(self, folder: Path = DEFAULT_CACHE, name: str = LOCAL):
        self._embedder = resolve_embedder(name)
        self.name = self._embedder.name
        if name != LOCAL:
            folder /= quote(self.name, safe="")
        folder.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(folder / "vectors.db", timeout=60, check_same_thread=False)
        self._db.execute("PRAGMA synchronous = OFF")
        self._db.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
        self._lock = threading.Lock()
        self._known: dict[str, np.ndarray] = {}

    @property
    def never_waits(self) -> bool:
        """It is called as the model that it stands in for is, once that is loaded."""
        return isinstance(self._embedder, InProcessEmbedder)

    def embed(self, texts, *, query=False) -> np.ndarray:
        with self._lock:
            missing = [text for text in dict.fromkeys(texts) if not self._find(text)]
            for start in range(0, len(missing), 256):
                self._compute(missing[start : start + 256])
            return np.array([self._known[text] for text in texts])

    def _find(self, text: str) -> bool:
        if text not in self._known:
            for (blob,) in self._db.execute("SELECT vector FROM vectors WHERE text = ?", (text,)):
                self._known[text] = np.frombuffer(blob, np.float32)
        return text in self._known

    def _compute(self, texts: list[str]) -> None:
        vectors = unit_vectors(self._embedder, texts, query=False)
        self._known.update(zip(texts, vectors, strict=True))
        with self._db:
            rows = [(text, self._known[text].tobytes()) for text in texts]
            self._db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)
