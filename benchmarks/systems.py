"""wellkept and its peers behind one small interface: store items, then search for their places."""

import itertools
import json
import os
import sqlite3
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from benchmarks.datasets import Item
from wellkept import Memory, Scope
from wellkept._language.text import terms
from wellkept._language.word_lists import STOP_WORDS

os.environ.update(MEM0_TELEMETRY="False", HF_HUB_DISABLE_TELEMETRY="1", LANGSMITH_TRACING="false")

USER = "user"
_PUT_ONE_BY_ONE = 1000


def with_speaker(item: Item) -> str:
    """Peers have no field for the speaker, so the name goes into the text."""
    return f"{item.name}: {item.text}" if item.name else item.text


def store(scope: Scope, items: list[Item]) -> list[str]:
    """Write items through the public API, and return their ids."""
    ids = []
    for session, group in itertools.groupby(items, lambda item: item.session):
        if session is None:
            ids += [scope.remember(item.text).id for item in group]
            continue
        messages = [
            {"role": item.role, "content": item.text, "at": item.at}
            | ({"name": item.name} if item.name else {})
            for item in group
        ]
        ids += [message.id for message in scope.session(session).add(messages)]
    return ids


class Wellkept:
    def __init__(self, folder: Path, embedder, items: list[Item]):
        self.memory = Memory(folder / "wellkept.db", embedder=embedder)
        self.scope = self.memory.user(USER)
        self.places = {id_: place for place, id_ in enumerate(store(self.scope, items))}
        self.memory.flush()

    def search(self, query: str, limit: int) -> list[int]:
        """Any other record, such as a summary, takes up a place and counts as a miss."""
        return [self.places.get(hit.id, -1) for hit in self.scope.search(query, limit=limit)]

    def close(self) -> None:
        self.memory.close()


class WellkeptKeywords(Wellkept):
    def __init__(self, folder: Path, embedder, items: list[Item]):
        super().__init__(folder, None, items)


class Bm25:
    def __init__(self, folder: Path, embedder, items: list[Item]):
        self._postings = defaultdict(dict)
        lengths = []
        for place, item in enumerate(items):
            counts = Counter(terms(with_speaker(item)))
            lengths.append(counts.total())
            for term, count in counts.items():
                self._postings[term][place] = count
        self._damping = 1.2 * (0.25 + 0.75 * np.array(lengths) / np.mean(lengths))

    def search(self, query: str, limit: int) -> list[int]:
        scores = np.zeros(len(self._damping))
        for term in self._postings.keys() & terms(query):
            places, counts = np.array(list(self._postings[term].items())).T
            rarity = np.log(1 + (len(scores) - len(places) + 0.5) / (len(places) + 0.5))
            scores[places] += rarity * counts / (counts + self._damping[places])
        return np.argsort(-scores, kind="stable")[:limit].tolist()

    def close(self) -> None:
        self._postings.clear()


class Cosine:
    def __init__(self, folder: Path, embedder, items: list[Item]):
        self._embedder = embedder
        self._vectors = np.empty((0, 384), np.float32)
        self.add(items)

    def add(self, items: list[Item]) -> None:
        if items:
            vectors = self._embedder.embed([with_speaker(item) for item in items])
            self._vectors = np.concatenate([self._vectors, vectors])

    def search(self, query: str, limit: int) -> list[int]:
        return np.argsort(-self._vectors @ self._embedder.embed([query])[0])[:limit].tolist()

    def close(self) -> None:
        del self._vectors


class LangGraph:
    def __init__(self, folder: Path, embedder, items: list[Item]):
        from langgraph.store.sqlite import SqliteStore

        self._db = sqlite3.connect(
            folder / "langgraph.db", check_same_thread=False, isolation_level=None
        )
        index = {"dims": 384, "embed": lambda t: embedder.embed(t).tolist(), "fields": ["text"]}
        self.store = SqliteStore(self._db, index=index)
        self.store.setup()
        self._embedder = embedder
        self._places = itertools.count()
        self.add(items)

    def add(self, items: list[Item]) -> None:
        for item in items[:_PUT_ONE_BY_ONE]:
            self.store.put((USER,), str(next(self._places)), {"text": with_speaker(item)})
        # A large store for timing gets the same rows straight into its tables, which is quicker.
        self._db.execute("BEGIN")
        for item in items[_PUT_ONE_BY_ONE:]:
            place, text = next(self._places), with_speaker(item)
            self._db.execute(
                "INSERT INTO store (prefix, key, value) VALUES (?, ?, ?)",
                (USER, str(place), json.dumps({"text": text}).encode()),
            )
            self._db.execute(
                "INSERT INTO store_vectors (prefix, key, field_name, embedding) "
                "VALUES (?, ?, ?, ?)",
                (USER, str(place), "text", self._embedder.embed([text]).tobytes()),
            )
        self._db.execute("COMMIT")

    def search(self, query: str, limit: int) -> list[int]:
        return [int(hit.key) for hit in self.store.search((USER,), query=query, limit=limit)]

    def close(self) -> None:
        self._db.close()


class Mem0:
    """Without an LLM (`infer=False`), on a local Qdrant, with its BM25 on."""

    def __init__(self, folder: Path, embedder, items: list[Item]):
        os.environ.setdefault("MEM0_DIR", tempfile.mkdtemp())
        import mem0
        import spacy
        from fastembed.sparse.bm25 import Bm25 as Encoder

        if not spacy.util.is_package("en_core_web_sm"):
            raise SystemExit("mem0's BM25 needs: python -m spacy download en_core_web_sm")
        qdrant = {"path": str(folder / "qdrant"), "embedding_model_dims": 384}
        unused = {"provider": "openai", "config": {"api_key": "never used"}}
        self._memory = mem0.Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": qdrant},
                "history_db_path": str(folder / "history.db"),
                "llm": unused,
                "embedder": unused,
            }
        )
        self._memory.embedding_model = _Mem0Embedder(embedder)
        # The model that it would download is only a list of stop words.
        self._memory.vector_store._bm25_encoder = Encoder(
            "Qdrant/bm25", specific_model_path=str(folder), stopwords=set(STOP_WORDS)
        )
        self._places = itertools.count()
        self.add(items)

    def add(self, items: list[Item]) -> None:
        for item in items:
            message = {"role": item.role, "content": with_speaker(item)}
            metadata = {"place": next(self._places)}
            self._memory.add([message], user_id=USER, metadata=metadata, infer=False)

    def search(self, query: str, limit: int) -> list[int]:
        found = self._memory.search(query, top_k=limit, filters={"user_id": USER})
        return [hit["metadata"]["place"] for hit in found["results"]]

    def close(self) -> None:
        self._memory.vector_store.client.close()


class _Mem0Embedder:
    def __init__(self, embedder):
        self._embedder = embedder

    def embed(self, text, memory_action=None):
        return self.embed_batch([text])[0]

    def embed_batch(self, texts, memory_action=None):
        return self._embedder.embed(texts).tolist()


SYSTEMS = {
    "wellkept": Wellkept,
    "wellkept-keywords": WellkeptKeywords,
    "mem0": Mem0,
    "langgraph": LangGraph,
    "bm25": Bm25,
    "cosine": Cosine,
}
