import pytest

from wellkept._core import blocks


def call(scope, tool, /, **arguments):
    result = scope.tools().call(tool, arguments)
    assert not result.is_error, result.content
    return result.content


def test_entities(alice, bob):
    call(alice, "create_entity", name="Acme", type="company", facts=["Sells anvils", ""])
    call(alice, "create_entity", name="ACME", type="", aliases=["AC"], properties={"city": "Oslo"})
    found = call(alice, "search_entities", query="anvils")
    assert "Acme (company), or AC. city: Oslo" in found
    assert "Acme: Sells anvils" in found
    assert "offset=1" in call(alice, "search_entities", query="acme", limit=1)
    assert "anvils" in call(alice, "search_entities", query="acme", limit=1, offset=1)
    assert call(bob, "search_entities", query="acme") == "Nothing found."


def test_graph(alice):
    job = {"source": "Ann", "relation": "works_at"}
    call(alice, "add_relationship", **job, target="Acme", valid_from="2020-01-01", valid_to="")
    call(alice, "add_relationship", **job, target="Globex", valid_from="2023-01-01")
    call(alice, "add_relationship", source="Globex", relation="owns", target="Initech")
    assert "Acme" not in call(alice, "query_graph", source="ann", target="")
    then = call(alice, "query_graph", relation="works at", as_of="2021-01-01")
    assert "2020-01-01 (until 2023-01-01) Ann works at Acme" in then
    assert "Globex owns Initech" in call(alice, "traverse_entity", entity="Ann")
    assert "Initech" not in call(alice, "traverse_entity", entity="Ann", depth=1)
    assert "offset=1" in call(alice, "traverse_entity", entity="Ann", limit=1)


def test_a_large_result_is_bounded_and_can_be_paged_to_its_end(open_memory):
    alice = open_memory(tool_result_tokens=300).user("alice")
    edges = {alice.graph.add("Hub", "knows", f"Person {number}").id for number in range(30)}
    seen = []
    while shown := blocks.items(call(alice, "traverse_entity", entity="Hub", offset=len(seen))):
        assert len(shown) < 20
        seen += shown
    assert sorted(seen) == sorted(edges)


def test_learnings(alice):
    call(alice, "save_learning", text="Retry billing twice")
    assert "(user, origin: model) Retry" in call(alice, "search_learnings", query="billing")


def test_corrections(memory):
    alice, bob = (memory.user(name, agent="books") for name in ("alice", "bob"))
    fix = {"input": "Acme invoice", "field": "currency", "original": "USD", "corrected": "EUR"}
    call(alice, "record_correction", **fix, entity_key="v-17", reason="")
    assert [
        (correction.origin, correction.visibility) for correction in bob.corrections.list()
    ] == [("model", "agent")]
    for arguments in ({"query": "invoice"}, {"query": "", "entity_key": "v-17"}):
        assert "(recorded by a model)" in call(bob, "search_corrections", **arguments)


def test_decisions(alice):
    call(alice, "log_decision", decision="Use SQLite", alternatives=["Redis"], confidence=0.7)
    (logged,) = alice.decisions.list()
    call(alice, "record_outcome", id=f"[{logged.id}]", outcome="Fast", result="success")
    first, second = blocks.items(call(alice, "search_decisions", query="redis")).values()
    assert "Use SQLite | Not: Redis" in first
    assert second.endswith("Fast (success)")


@pytest.mark.parametrize(
    ("tool", "arguments", "says"),
    [
        ("create_entity", {"name": "A", "facts": ["Fine", " "]}, "facts"),
        ("create_entity", {"name": "A", "user": "bob"}, "It takes"),
        ("traverse_entity", {"entity": "Nobody"}, "Search for it"),
        ("query_graph", {"as_of": "last year"}, "as_of"),
        ("save_learning", {"text": "x", "visibility": "global"}, "Use one of: user"),
        ("save_learning", {"text": "x", "origin": "person"}, "origin"),
        ("record_outcome", {"id": "abc", "outcome": "x"}, "no decision"),
    ],
)
def test_a_bad_call_says_what_to_do_and_changes_nothing(alice, tool, arguments, says):
    result = alice.tools().call(tool, arguments)
    assert result.is_error
    assert says in result.content
    assert alice.erase() == {}
