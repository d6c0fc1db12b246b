"""`doctor` on a database that is mostly in another language than its embedder's."""

import pytest

from tests.cli.in_process import cli, cli_json
from tests.helpers import assistant, user
from wellkept import Memory
from wellkept._doctor.language import check_language
from wellkept._memory import runtime_of
from wellkept.testing import HashEmbedder

ENGLISH = ["I keep bees.", "Deploy with kubectl and helm", "Odile Marsh phoned", "42", "Thanks!"]


def warnings(open_memory, said, name="local"):
    embedder = HashEmbedder()
    embedder.name = name
    memory = open_memory(embedder=embedder, background_jobs=False)
    call = {"id": "c", "type": "function", "function": {"name": "ls", "arguments": "{}"}}
    output = {"role": "tool", "tool_call_id": "c", "content": "drwxr xvzf qwrt zzkp"}
    turns = [*map(user, said), *[assistant(None, tool_calls=[call]), output] * 9]
    memory.user("a").session("s").add(turns)
    return [*check_language(runtime_of(memory).backend)]


@pytest.mark.parametrize(
    "text",
    [
        "我在杭州当护士。",
        "Ich wohne in Graz und habe Bienen.",
        "Mieszkam teraz pod Krakowem.",
        "Я живу в Твери.",
    ],
)
def test_it_says_so_and_names_the_setting(open_memory, text):
    [finding] = warnings(open_memory, [text] * 5 + ENGLISH)
    assert "5 of 9 sampled" in finding.message and "multilingual" in finding.advice


@pytest.mark.parametrize(
    ("said", "embedder"),
    [
        ([*ENGLISH, "我在杭州当护士。"], "local"),
        (["我在杭州当护士。"] * 5, "sentence-transformers:paraphrase-multilingual-MiniLM-L12-v2"),
    ],
)
def test_it_is_silent_if_the_embedder_knows_most_of_it(open_memory, said, embedder):
    assert warnings(open_memory, said, embedder) == []


def test_reembed_changes_the_embedder_only_to_one_that_works(tmp_path):
    database = tmp_path / "memory.db"
    old = HashEmbedder()
    with Memory(database, embedder=old) as memory:
        memory.user("me").remember("Keeps bees")
        memory.flush()
    for wrong in ("auto", f"onnx:{tmp_path}"):
        assert cli("reembed", wrong, "--db", database).returncode
    with Memory(database, embedder=old) as memory:
        assert runtime_of(memory).vectors.pending() == 0
    done = cli_json("reembed", "local", "--db", database)
    assert done == {"embedder": "local", "embedded": 1, "waiting": 0}
    assert cli_json("search", "honey hive", "--db", database)[0]["text"] == "Keeps bees"
