"""One program on real mem0 and on `wellkept.integrations.mem0`, with the results compared.

    pip install mem0ai
    python -m benchmarks.mem0_shapes

Ids, times and scores are compared by type, everything else by value. No model is called.
"""

import argparse
import os
import tempfile
from importlib.metadata import version
from pathlib import Path

import wellkept
from wellkept.integrations import mem0 as ours
from wellkept.testing import HashEmbedder

_BY_TYPE = ("id", "memory_id", "created_at", "updated_at", "score")
_FILTERS = [
    {},
    {"agent_id": "chef"},
    {"topic": "food"},
    {"topic": {"ne": "food"}},
    {"topic": {"in": ["work", "home"]}},
    {"topic": {"nin": ["work"]}},
    {"stars": {"gte": 2, "lt": 5}},
    {"topic": {"contains": "foo"}},
    {"AND": [{"topic": "food"}, {"stars": {"gt": 1}}]},
    {"OR": [{"topic": "work"}, {"role": "assistant"}]},
    {"NOT": [{"topic": "food"}]},
]


def program(memory):
    """Each step's name and result."""
    alice = {"user_id": "alice"}
    chat = [
        {"role": "system", "content": "Be brief"},
        {"role": "user", "content": "I like green tea", "name": "Alice"},
        {"role": "assistant", "content": "Sencha is a tea"},
    ]
    food, work = {"topic": "food", "stars": 4}, {"topic": "work", "stars": 1}
    added = memory.add(chat, **alice, agent_id="chef", metadata=food, infer=False)
    first = added["results"][0]["id"]
    yield "add messages", added
    yield "add text", memory.add("No tea at work", **alice, metadata=work, infer=False)
    yield "add for a run", memory.add("The tea is cold", run_id="r1", infer=False)
    yield "add expired", memory.add("Old tea", **alice, expiration_date="2001-01-01", infer=False)
    yield "get", memory.get(first)
    yield "get_all", memory.get_all(filters=alice)
    yield "get_all of a run", memory.get_all(filters={"run_id": "r1"})
    yield "get_all expired", memory.get_all(filters=alice, show_expired=True)
    for condition in _FILTERS:
        yield f"search {condition}", memory.search("tea", filters=alice | condition, threshold=0)
    yield "update", memory.update(first, "I like black tea", metadata={"stars": 5})
    yield "get updated", memory.get(first)
    yield "delete", memory.delete(first)
    yield "get deleted", memory.get(first)
    yield "history", memory.history(first)
    yield "delete again", _is_refused(lambda: memory.delete(first))
    yield "search for nobody", _is_refused(lambda: memory.search("tea"))
    yield "delete_all", memory.delete_all(**alice)
    yield "get_all after it", memory.get_all(filters=alice)


def _is_refused(call):
    try:
        call()
    except ValueError:
        return True
    return False


def shape(value, name=""):
    if isinstance(value, dict):
        return {key: shape(item, key) for key, item in value.items()}
    if isinstance(value, list):
        ordered = sorted(value, key=lambda item: item["memory"]) if name == "results" else value
        return [shape(item) for item in ordered]
    return type(value).__name__ if name in _BY_TYPE else value


class _Embedder:
    def embed(self, text, memory_action=None):
        return HashEmbedder().embed([text])[0].tolist()


def real_mem0(folder: Path, postgres: str | None):
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": str(folder), "HF_HUB_OFFLINE": "1"}
    import mem0

    place = {"connection_string": postgres} if postgres else {"path": str(folder / "qdrant")}
    store = {
        "provider": "pgvector" if postgres else "qdrant",
        "config": place | {"embedding_model_dims": len(_Embedder().embed("a"))},
    }
    unused = {"provider": "openai", "config": {"api_key": "never used"}}
    config = {"llm": unused, "embedder": unused, "history_db_path": str(folder / "history.db")}
    memory = mem0.Memory.from_config(config | {"vector_store": store})
    memory.embedding_model = _Embedder()
    return memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pgvector", metavar="URL", help="an empty database, in Qdrant's place")
    postgres = parser.parse_args().pgvector
    with tempfile.TemporaryDirectory() as folder:
        real = real_mem0(Path(folder), postgres)
        expected = {step: shape(result) for step, result in program(real)}
        if not postgres:
            real.vector_store.client.close()
    with wellkept.Memory(":memory:", embedder=HashEmbedder()) as database:
        found = {step: shape(result) for step, result in program(ours.Memory(database))}
    different = [step for step in expected if expected[step] != found[step]]
    for step in different:
        print(f"{step}\n  mem0:     {expected[step]}\n  wellkept: {found[step]}")
    same = len(expected) - len(different)
    print(f"{same} of {len(expected)} results are the same as on mem0 {version('mem0ai')}.")


if __name__ == "__main__":
    main()
