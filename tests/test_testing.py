import numpy as np
import pytest

from tests.helpers import user
from wellkept.errors import InvalidInput, ModelError
from wellkept.models import ModelRequest
from wellkept.testing import HashEmbedder, ScriptedModel, tool_calls

HELLO = ModelRequest(messages=[user("Hi")])


def test_a_script_is_played_in_order_and_then_fails():
    steps = ["One", {"a": 1}, lambda request: request.messages[0]["content"], tool_calls(("t", {}))]
    model = ScriptedModel(steps)
    replies = [model.complete(HELLO) for _ in steps]
    assert [reply.text for reply in replies] == ["One", '{"a": 1}', "Hi", ""]
    assert replies[-1].stop == "tool_calls"
    with pytest.raises(ModelError, match="request 5"):
        model.complete(HELLO)
    assert model.requests == [HELLO] * 5


def test_the_default_follows_the_script():
    model = ScriptedModel(["One"], default="Again")
    assert [model.complete(HELLO).text for _ in range(3)] == ["One", "Again", "Again"]
    with pytest.raises(InvalidInput, match="list"):
        ScriptedModel("One")


def test_hashed_vectors_follow_shared_words(open_memory):
    vectors = HashEmbedder().embed(["green tea", "Tea, GREEN!", "black tea", "red car"])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    assert vectors @ vectors[0] == pytest.approx([1, 1, 0.5, 0], abs=0.15)
    memory = open_memory(embedder=HashEmbedder())
    memory.user("alice").remember("Drinks green tea")
    assert memory.flush().ok
