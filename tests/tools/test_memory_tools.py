import json
import re

import pytest

from tests.helpers import texts, user
from wellkept._core import blocks
from wellkept._core.kinds import OWN_TOOLS
from wellkept._core.tokens import estimate_tokens
from wellkept.errors import InvalidInput


def test_schemas_come_in_both_forms_and_take_no_identity(alice):
    tools = alice.tools()
    functions = {
        schema["function"]["name"]: schema["function"] for schema in tools.schemas("openai")
    }
    assert (
        list(functions)
        == [schema["name"] for schema in tools.schemas("anthropic")]
        == [*tools.names]
    )
    for name, function in functions.items():
        properties = function["parameters"]["properties"]
        assert function["description"]
        assert not {"user", "user_id", "tenant", "tenant_id"} & properties.keys()
        assert "query" in properties or not re.search("search|recall", name)
    json.dumps(functions)


def test_sessions_know_every_tool_of_ours(alice):
    assert set(alice.tools().names) <= OWN_TOOLS


def test_tools_can_be_chosen(alice):
    assert len(alice.tools("compact").names) == 5
    only = alice.tools(["memory_search"])
    assert only.call("memory_remember", {"text": "x"}).is_error
    assert "memory_search" in only.guide
    assert "How to answer them" in only.guide  # or the model is told to ignore the user's rules
    assert "memory_remember" not in only.guide
    with pytest.raises(InvalidInput):
        alice.tools(["memory_serch"])


def test_the_six_tools(alice, bob):
    call = alice.tools().call
    call("memory_remember", {"text": "Lives in Leeds", "key": "home"})
    saved = call(
        "memory_remember",
        '{"text": "Lives in York", "key": "home", "topic": "Home", "category": "user"}',
    )
    alice.session("s").add(user("York has good bakeries"))
    (fact,) = alice.facts.list()
    assert fact.id in saved.content
    found = call("memory_search", {"query": "York"}).content
    assert "(key: home, topic: Home) Lives in York" in found
    assert "facts 1" in found
    assert "past messages 1" in found
    for name, arguments in (
        ("memory_get_category", {"category": "user"}),
        ("memory_get_recent", None),
        ("memory_get_all_topics", {}),
    ):
        assert list(blocks.items(call(name, arguments).content)) == [fact.id]
        assert bob.tools().call(name, arguments).content == "Nothing found."
    assert bob.tools().call("memory_forget", {"id": fact.id}).is_error
    assert not call("memory_forget", {"id": fact.id}).is_error
    assert alice.facts.list() == []


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("memory_serch", {}, "memory_search"),
        ("memory_search", {}, "query"),
        ("memory_search", {"query": "x", "user": "bob"}, "It takes: query"),
        ("memory_search", {"query": "x", "limit": 10**6}, "100"),
        ("memory_search", "{oops", "JSON"),
        ("memory_search", "[1]", "object"),
        ("memory_remember", {"text": " "}, "blank"),
        ("memory_remember", {"text": "x", "valid_from": "soon"}, "2024-05-07"),
        ("memory_remember", {"text": "x", "visibility": "global"}, "may not write"),
    ],
)
def test_a_bad_call_tells_the_model_what_to_do(alice, name, arguments, advice):
    result = alice.tools().call(name, arguments)
    assert result.is_error
    assert advice in result.content
    assert texts(alice.facts.list()) == []


def test_results_are_bounded_and_paging_reaches_everything(alice):
    facts = {alice.remember(f"Note {number}: " + "北京 " * 300).id for number in range(12)}
    seen, offset = [], "0"
    while offset:
        content = alice.tools().call("memory_get_recent", {"offset": int(offset)}).content
        assert estimate_tokens(content) <= 2000
        seen += blocks.items(content)
        offset = (re.findall(r"offset=(\d+)", content) or [None])[0]
    assert sorted(seen) == sorted(facts)


def test_forgetting_what_a_model_remembered_hides_the_sentence_it_came_from(alice):
    alice.session("s").add(user("I like tea. Remember that my staff number is 99173."))
    for text in ("Staff number is 99173", "Owns a bicycle"):
        alice.tools().call("memory_remember", {"text": text})
    number, bicycle = alice.facts.list()
    assert bicycle.source is None
    alice.tools().call("memory_forget", {"id": number.id})
    assert alice.search("99173") == []
    assert texts(alice.search("tea")) == ["I like tea."]


def test_a_sentence_with_a_secret_is_not_quoted_so_forgetting_hides_its_whole_message(alice):
    alice.session("s").add(user("I like tea. Remember that my door code is 99173."))
    alice.tools().call("memory_remember", {"text": "Door code is 99173"})
    (code,) = alice.facts.list()
    assert "99173" not in repr(alice._access.get("fact", code.id))
    alice.tools().call("memory_forget", {"id": code.id})
    assert alice.search("99173") == alice.search("tea") == []


def test_changing_a_schema_leaves_the_next_one_alone(alice):
    def properties():
        return alice.tools(["memory_search"]).schemas()[0]["function"]["parameters"]["properties"]

    properties().clear()
    assert "query" in properties()
