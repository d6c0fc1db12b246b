"""The adapters' records survive an export, and a damaged one is refused."""

from io import BytesIO

import pytest

from wellkept import Memory
from wellkept.errors import InvalidInput
from wellkept.integrations import mem0
from wellkept.integrations.langgraph import WellkeptStore


@pytest.fixture
def ids(memory, alice):
    WellkeptStore(alice).put(("a", "b"), "k", {"text": "green tea"}, ttl=5)
    m, said = mem0.Memory(memory), [{"role": "user", "content": text} for text in ("tea", "rum")]
    added = m.add(said, user_id="alice", run_id="r", metadata={"n": [1]}, infer=False)
    kept, deleted = (result["id"] for result in added["results"])
    m.update(kept, "black tea", expiration_date="2999-01-01")
    m.delete(deleted)
    return kept, deleted


def restore(scope, text):
    return scope.import_(BytesIO(text.encode()), name="export.jsonl")


def test_an_export_restores_them(memory, alice, ids, clock):
    def view(database):
        m, store = mem0.Memory(database), WellkeptStore(database.user("alice"))
        hits = m.search("tea", run_id="r")["results"]
        items = store.search(("a",), query="tea")
        return items, [hit["id"] for hit in hits], [(m.get(id), m.history(id)) for id in ids]

    with Memory(":memory:", embedder=None, clock=clock) as other:
        assert restore(other.user("alice"), "".join(alice.export())).broken == 0
        assert view(other) == view(memory)
    readable = "".join(alice.export(format="markdown"))
    assert "green tea" in readable
    assert "black tea" in readable


def test_restored_for_another_user_they_are_that_users(memory, alice, bob, ids):
    restore(bob, "".join(alice.export()))
    m = mem0.Memory(memory)
    (copy,) = m.get_all(user_id="bob")["results"]
    assert m.get(copy["id"])["user_id"] == "bob"
    assert m.get(ids[0])["user_id"] == "alice"


@pytest.mark.parametrize("damage", [("a.b..k", "a..k"), ("2999-01-01", "soon"), ("UPDATE", "EDIT")])
def test_a_damaged_one_is_refused(alice, bob, ids, damage):
    with pytest.raises(InvalidInput):
        restore(bob, "".join(alice.export()).replace(*damage))


def test_a_scope_finds_and_forgets_them(memory, alice, ids):
    hits = alice.search("tea")
    assert {hit.kind for hit in hits} == {"store_item", "mem0"}
    for id in {*ids, *(hit.id for hit in hits)}:
        alice.forget(id)
    assert [mem0.Memory(memory).history(id) for id in ids] == [[], []]
    assert WellkeptStore(alice).search(()) == []
