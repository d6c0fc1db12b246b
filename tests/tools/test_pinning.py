import pytest

RULE = "Wants prices in euros"


def test_a_pinned_fact_is_in_every_context_and_keeps_its_pin(alice):
    call = alice.tools().call
    call("memory_remember", {"text": RULE})
    assert alice.context("Hello").core == ""
    call("memory_remember", {"text": RULE, "pinned": True})
    assert RULE in alice.context("Hello").core
    call("memory_remember", {"text": RULE, "pinned": False})
    assert [(fact.text, fact.pinned) for fact in alice.facts.list()] == [(RULE, True)]


@pytest.mark.parametrize("visibility", ["project", "agent"])
def test_a_model_cannot_pin_for_other_people(memory, visibility):
    scope = memory.user("alice", agent="helper", project="shop")
    arguments = {"text": RULE, "visibility": visibility}
    result = scope.tools().call("memory_remember", arguments | {"pinned": True})
    assert result.is_error
    assert 'visibility "user"' in result.content
    assert scope.facts.list() == []
    assert not scope.tools().call("memory_remember", arguments).is_error
