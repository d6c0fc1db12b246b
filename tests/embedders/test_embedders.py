import json
import os
import shutil
import socket
import subprocess
from types import SimpleNamespace

import httpx2
import numpy as np
import openai
import pytest

from tests.helpers import python
from wellkept import Memory
from wellkept._embedders import resolve_embedder, unit_vectors
from wellkept._embedders.files import model_file
from wellkept._embedders.onnx import LOCAL_REPO
from wellkept._embedders.openai import OpenAIEmbedder
from wellkept._embedders.sentence_transformers import MULTILINGUAL
from wellkept.errors import EmbedderError, InvalidInput

TEXTS = ["I have a dog.", "word " * 2000, "My puppy barks.", "Taxes are due.", "", "北京"]

OFFLINE_SEARCH = """
import warnings
from wellkept import Memory
with warnings.catch_warnings(record=True) as caught, Memory(":memory:") as memory:
    warnings.simplefilter("always")
    alice = memory.user("alice")
    alice.remember("Has a puppy")
    found = [len(alice.search(query)) for query in ("puppy", "dog", "puppy")]
    memory.flush()
print(found, sum(warning.category.__name__ == "WellkeptWarning" for warning in caught))
"""


def embed(spec, texts=TEXTS):
    return unit_vectors(resolve_embedder(spec), texts, query=False)


@pytest.fixture
def model_folder(tmp_path):
    shutil.copy(model_file(LOCAL_REPO, ["tokenizer.json"]), tmp_path)
    shutil.copy(model_file(LOCAL_REPO, ["onnx/model_quantized.onnx"]), tmp_path / "model.onnx")
    return tmp_path


def test_a_local_vector_does_not_depend_on_its_batch():
    vectors = embed("local")
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[3] + 0.2
    assert np.array_equal(vectors, np.concatenate([embed("local", [text]) for text in TEXTS]))


def test_a_model_in_a_folder_is_batched_and_keeps_the_order(model_folder):
    agreement = (embed(f"onnx:{model_folder}") * embed("local")).sum(axis=1)
    assert agreement.min() > 0.95


def test_a_folder_may_ask_for_the_first_tokens_vector(model_folder):
    by_mean = embed(f"onnx:{model_folder}", TEXTS[:1])
    (model_folder / "1_Pooling").mkdir()
    (model_folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    assert (embed(f"onnx:{model_folder}", TEXTS[:1]) * by_mean).sum() < 0.9


def test_a_folder_without_a_model_says_what_is_missing(tmp_path):
    with pytest.raises(EmbedderError, match=r"tokenizer\.json"):
        embed(f"onnx:{tmp_path}")


@pytest.mark.parametrize(("cached", "expected"), [(True, "[1, 1, 1] 0"), (False, "[1, 0, 1] 1")])
def test_with_the_hub_out_of_reach(tmp_path, cached, expected):
    embed("local", ["Fill the cache."])
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        changes = {"HF_ENDPOINT": f"http://127.0.0.1:{refusing.getsockname()[1]}", "NO_PROXY": "*"}
        changes |= {} if cached else {"HF_HUB_CACHE": str(tmp_path)}
        process = python(OFFLINE_SEARCH, env=os.environ | changes, stderr=subprocess.PIPE)
        output, errors = process.communicate(timeout=120)
    assert (output.strip(), errors) == (expected, "")


@pytest.mark.parametrize("spec", ["", "remote", "onnx:", "openai: ", 3, SimpleNamespace(name="x")])
def test_a_wrong_embedder_is_refused(spec):
    with pytest.raises(InvalidInput, match="embedder"):
        resolve_embedder(spec)


@pytest.mark.parametrize(
    "answer", [None, [1.0, 2.0], [[1.0]], [[], []], [[1], [1, 2]], [[1], [np.nan]], [["a"], ["b"]]]
)
def test_a_wrong_answer_is_refused(answer):
    with pytest.raises(EmbedderError, match="mine"):
        embed(SimpleNamespace(name="mine", embed=lambda texts, query: answer), ["a", "b"])


def served(handler):
    transport = httpx2.Client(transport=httpx2.MockTransport(handler))
    return OpenAIEmbedder("small", openai.OpenAI(api_key="k", http_client=transport, max_retries=0))


def test_openai_requests_keep_to_the_limits_and_answers_to_their_order():
    requests = []

    def handler(request):
        requests.append(body := json.loads(request.content))
        data = [{"index": n, "embedding": [len(text), 1]} for n, text in enumerate(body["input"])]
        return httpx2.Response(200, json={"data": data[::-1]})

    vectors = served(handler).embed(["", "x" * 50_000, *("y" * n for n in range(1, 41))])
    assert [size for size, _ in vectors] == [1, 2000, *range(1, 41)]
    assert [(body["model"], body["encoding_format"]) for body in requests] == [
        ("small", "float")
    ] * 2


def test_an_openai_error_says_what_to_check_and_quotes_no_text():
    refusal = httpx2.Response(401, json={"error": {"message": "bad key for: my secret"}})
    with pytest.raises(EmbedderError, match="OPENAI_API_KEY") as failure:
        embed(served(lambda request: refusal), ["my secret"])
    assert "secret" not in str(failure.value)


@pytest.mark.parametrize("indexes", [(None, 1, 2), (None, None, None), (2, None, 1), (0, None, 2)])
def test_an_embedding_without_an_index_takes_a_free_place(indexes):
    places = (2, 0, 1) if indexes[0] == 2 else (0, 1, 2)
    data = [
        {"embedding": [place, 1]} | ({} if index is None else {"index": index})
        for place, index in zip(places, indexes, strict=True)
    ]
    embedder = served(lambda _: httpx2.Response(200, json={"data": data}))
    assert embedder.embed(["a", "b", "c"]) == [[0, 1], [1, 1], [2, 1]]


MINILM = "sentence-transformers/all-MiniLM-L6-v2"


def test_numpy_gives_the_vectors_that_onnx_runtime_gives_of_the_same_model():
    vectors = embed(f"sentence-transformers:{MINILM}", TEXTS * 2)
    assert (vectors[:6] * embed("local")).sum(axis=1).min() > 0.95  # that one is quantised
    assert np.allclose(vectors[:6], vectors[6:], atol=1e-5)
    assert resolve_embedder(f"sentence-transformers:{MINILM}").name == (
        "sentence-transformers:all-MiniLM-L6-v2"
    )


def test_the_multilingual_model_finds_by_meaning_across_languages(tmp_path):
    facts = [
        "我养了一只小狗。",
        "Arbeitet als Krankenpfleger",
        "Vive en Sevilla",
        "Drinks green tea",
    ]
    with Memory(tmp_path / "a.db", embedder=MULTILINGUAL) as memory:
        for fact in facts:
            memory.user("a").remember(fact)
    with Memory(tmp_path / "a.db") as memory:
        asked = ["有宠物吗？", "Was ist mein Beruf?", "Which city is home?", "Что я пью?"]
        assert [memory.user("a").search(question)[0].text for question in asked] == facts


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("config.json", '{"model_type": "mpnet"}', "model_type"),
        ("modules.json", '[{"type": "a.Pooling"}, {"type": "a.Dense"}]', "module a.Dense"),
        ("1_Pooling/config.json", '{"pooling_mode": "cls"}', "no file named tokenizer"),
    ],
)
def test_a_model_that_numpy_cannot_run_is_refused_before_its_weights(
    tmp_path, name, content, words
):
    (tmp_path / "1_Pooling").mkdir()
    for small in ("config.json", "modules.json", "1_Pooling/config.json"):
        shutil.copy(model_file(MINILM, [small]), tmp_path / small)
    (tmp_path / name).write_text(content)
    with pytest.raises(EmbedderError, match=words):
        embed(f"sentence-transformers:{tmp_path}")
