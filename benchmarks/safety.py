"""Try each local store under threads, from a second process, and after erasing a user.

python -m benchmarks.safety [--rounds N]
"""

import argparse
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from benchmarks.embedding import DEFAULT_CACHE, CachedEmbedder
from benchmarks.systems import USER, LangGraph, Mem0, Wellkept
from wellkept._recall.vector_table import pack

THREADS, WRITES = 8, 400
SECRET = "My neighbour Zorbulax keeps a quetzal."
_SECOND_PROCESS = """
import sys
from pathlib import Path
from benchmarks.safety import STORES, CachedEmbedder
assert STORES[sys.argv[1]](Path(sys.argv[2]), CachedEmbedder(Path(sys.argv[3])), []).texts()
"""


class OurStore(Wellkept):
    def put(self, text):
        self.scope.remember(text)

    def texts(self):
        return {fact.text for fact in self.scope.facts.list()}

    def erase(self):
        self.memory.flush()
        self.scope.erase()


class Mem0Store(Mem0):
    def put(self, text):
        self._memory.add(text, user_id=USER, infer=False)

    def texts(self):
        found = self._memory.get_all(filters={"user_id": USER}, top_k=10 * WRITES)
        return {item["memory"] for item in found["results"]}

    def erase(self):
        self._memory.delete_all(user_id=USER)


class LangGraphStore(LangGraph):
    def put(self, text):
        self.store.put((USER,), str(hash(text)), {"text": text}, index=["text"])

    def texts(self):
        return {item.value["text"] for item in self.store.search((USER,), limit=10 * WRITES)}

    def erase(self):
        for item in self.store.search((USER,), limit=10 * WRITES):
            self.store.delete((USER,), item.key)


STORES = {"wellkept": OurStore, "mem0": Mem0Store, "langgraph": LangGraphStore}


@contextmanager
def opened(name: str, embedder):
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(STORES[name](Path(folder), embedder, [])) as store,
    ):
        yield store, Path(folder)


def under_threads(name: str, embedder) -> str:
    texts = [f"Parcel number {number} was delivered." for number in range(WRITES)]
    embedder.embed(texts)
    with tempfile.TemporaryDirectory() as folder:
        with (
            closing(STORES[name](Path(folder), embedder, [])) as store,
            ThreadPoolExecutor(THREADS) as pool,
        ):
            writes = {text: pool.submit(store.put, text) for text in texts}
        acknowledged = {text for text, write in writes.items() if not write.exception()}
        with closing(STORES[name](Path(folder), embedder, [])) as reopened:
            lost = acknowledged - reopened.texts()
    return f"{len(lost)} lost and {WRITES - len(acknowledged)} refused"


def from_a_second_process(name: str, embedder, cache: Path) -> str:
    with opened(name, embedder) as (store, folder):
        store.put(SECRET)
        command = [sys.executable, "-c", _SECOND_PROCESS, name, folder, cache]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    return result.stderr.strip().splitlines()[-1] if result.returncode else "reads it"


def after_an_erase(name: str, embedder) -> str:
    [vector] = embedder.embed([SECRET])
    forms = [vector[:8].astype(kind).tobytes() for kind in ("<f4", "<f8")]
    forms += [vector[:1].astype(">f8").tobytes(), pack(np.array([vector]), [(0, 1)])[-32:]]

    def on_disk(folder: Path) -> list[str]:
        stored = b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file())
        found = {"text": b"Zorbulax" in stored, "vector": any(form in stored for form in forms)}
        return [part for part, is_there in found.items() if is_there]

    with opened(name, embedder) as (store, folder):
        store.put(SECRET)
        if isinstance(store, OurStore):
            store.memory.flush()
        assert on_disk(folder) == ["text", "vector"], "the search would not have found them"
        store.erase()
        assert not store.texts()
        return " and ".join(on_disk(folder)) or "nothing"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    embedder = CachedEmbedder(options.cache)
    for name in STORES:
        rounds = [under_threads(name, embedder) for _ in range(options.rounds)]
        print(f"{name}, {WRITES} writes from {THREADS} threads: {'; '.join(rounds)}")
        print(f"{name}, a second process: {from_a_second_process(name, embedder, options.cache)}")
        print(f"{name}, on disk after an erase: {after_an_erase(name, embedder)}", flush=True)


if __name__ == "__main__":
    main()
