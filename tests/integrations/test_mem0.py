import asyncio
from functools import partial

import pytest

from tests.helpers import assistant, together, user
from wellkept import AsyncMemory
from wellkept.errors import InvalidInput, ModelError, NotFound, WellkeptWarning
from wellkept.integrations import mem0
from wellkept.testing import ScriptedModel

ALICE = {"user_id": "alice"}


@pytest.fixture
def m(memory):
    return mem0.Memory(memory)


def add(m, text, **options):
    return m.add(text, infer=False, **options)["results"][0]["id"]


def found(answer):
    return sorted(item["memory"] for item in answer["results"])


def test_a_memorys_life(m):
    chat = [{"role": "system", "content": "Be brief"}, user("tea", name="Al")]
    (added,) = m.add(chat, user_id=" alice ", run_id=7, metadata={"a": 1}, infer=False)["results"]
    id = added.pop("id")
    assert added == {"memory": "tea", "event": "ADD", "actor_id": "Al", "role": "user"}
    assert m.update(id, data="rum") == {"message": "Memory updated successfully!"}
    m.update(id, metadata={"b": 2})
    item = m.get(id)
    assert item.pop("created_at") < item.pop("updated_at")
    assert len(item.pop("hash")) == 32
    expected = {"id": id, "memory": "rum", "metadata": {"a": 1, "b": 2}, "score": None}
    assert item == expected | ALICE | {"run_id": "7", "actor_id": "Al", "role": "user"}
    assert [found(m.search(word, **ALICE)) for word in ("tea", "rum")] == [[], ["rum"]]

    assert m.delete(id) == {"message": "Memory deleted successfully!"}
    assert m.get(id) is None
    assert m.search("rum", **ALICE) == m.get_all(**ALICE) == {"results": []}
    assert [
        (change["event"], change["old_memory"], change["new_memory"]) for change in m.history(id)
    ] == [
        ("ADD", None, "tea"),
        ("UPDATE", "tea", "rum"),
        ("UPDATE", "rum", "rum"),
        ("DELETE", "rum", None),
    ]
    with pytest.raises(ValueError, match="not found"):
        m.update(id, "gin")


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (ALICE, "ab"),
        ({"agent_id": "chef"}, "acd"),
        ({"user_id": {"in": ["alice", "bob"]}, "agent_id": "chef"}, "ac"),
        ({"user_id": "*"}, "abc"),
        ({"OR": [{"user_id": "bob"}, {"run_id": "r1"}]}, "cd"),
        ({"AND": [ALICE, {"stars": {"gte": 2, "lt": 5}}]}, "a"),
        (ALICE | {"NOT": [{"topic": "Food"}]}, "b"),
        (ALICE | {"topic": {"ne": "Food"}, "stars": {"nin": [4]}}, "b"),
        (ALICE | {"topic": {"icontains": "foo"}}, "a"),
        (ALICE | {"topic": {"contains": "foo"}}, ""),
        (ALICE | {"tags": "hot", "place.city": "Tartu", "topic": "*"}, "a"),
        (ALICE | {"created_at": {"gt": "2024-05-01"}, "role": "user"}, "ab"),
    ],
)
def test_filters(m, filters, expected):
    details = {"topic": "Food", "stars": 4, "tags": ["hot"], "place": {"city": "Tartu"}}
    add(m, "tea a", **ALICE, agent_id="chef", metadata=details)
    add(m, "tea b", **ALICE, metadata={"stars": "many"})
    add(m, "tea c", user_id="bob", agent_id="chef")
    add(m, "tea d", agent_id="chef", run_id="r1")
    wanted = [f"tea {letter}" for letter in expected]
    assert found(m.get_all(filters=filters)) == found(m.search("tea", filters=filters)) == wanted


def test_each_style_has_its_own_default_limit(m):
    m.add([user(f"tea {number}") for number in range(210)], **ALICE, infer=False)
    add(m, "a last and rather long note about tea", **ALICE, metadata={"last": True})
    for call in (m.get_all, partial(m.search, "tea")):
        styles = [ALICE, {"filters": ALICE}, ALICE | {"limit": 3}, {"filters": ALICE, "top_k": 999}]
        assert [len(found(call(**style))) for style in styles] == [100, 20, 3, 211]
        assert len(found(call(filters=ALICE | {"last": True}, top_k=1))) == 1
    assert found(m.search("tea", **ALICE, threshold=1)) == []


def test_expiry_hides_a_memory_after_its_day(m, clock):
    id = add(m, "tea", **ALICE, expiration_date="2024-06-01")
    assert found(m.get_all(**ALICE)) == ["tea"]
    clock.advance(days=1)
    assert found(m.get_all(**ALICE)) == found(m.search("tea", **ALICE)) == []
    assert found(m.search("tea", **ALICE, show_expired=True)) == ["tea"]
    m.update(id, expiration_date=None)
    assert found(m.get_all(**ALICE)) == ["tea"]


def test_it_reaches_only_what_it_wrote_in_its_tenant(m, memory, alice):
    fact = alice.remember("Likes tea")
    foreign = add(mem0.Memory(memory, "other"), "tea elsewhere", **ALICE)
    for id in (fact.id, foreign):
        assert (m.get(id), m.history(id)) == (None, [])
        with pytest.raises(NotFound):
            m.delete(id)
    assert found(m.search("tea", **ALICE)) == []
    add(m, "tea", **ALICE)
    add(m, "tea for a run", **ALICE, run_id="r1")
    m.delete_all(user_id="*")
    m.delete_all(run_id="r1")
    assert found(m.get_all(**ALICE)) == ["tea"]
    m.delete_all("alice")
    assert alice.facts.list() == [fact]
    assert mem0.Memory(memory, "other").get(foreign)


def test_erasing_a_user_takes_their_memories_and_history(m, alice):
    ids = [add(m, "tea", **ALICE, agent_id="chef") for _ in range(2)]
    add(m, "rum", user_id="bob", agent_id="chef")
    m.delete(ids[0])
    alice.erase()
    assert [m.history(id) for id in ids] == [[], []]
    assert found(m.get_all(agent_id="chef")) == ["rum"]


def test_updates_at_once_all_reach_the_history(m):
    id = add(m, "tea", **ALICE)
    together(4, lambda number: m.update(id, metadata={str(number): number}))
    assert (len(m.history(id)), len(m.get(id)["metadata"])) == (5, 4)


def test_without_a_model_infer_keeps_the_users_words_once_and_says_so(m):
    with pytest.warns(WellkeptWarning, match="chat model"):
        answers = [m.add([user(text), assistant("Nice")], **ALICE) for text in ("A cat", "a  cat")]
    assert list(map(found, answers)) == [["A cat"], []]


def test_with_a_model_infer_keeps_what_it_finds(open_memory):
    model = ScriptedModel([{"memories": ["Has a cat", "Likes tea"]}, {"memories": "Has a dog"}])
    m = mem0.Memory(open_memory(model=model))
    add(m, "Likes tea", **ALICE)
    add(m, "Bob hates tea", user_id="bob")
    (added,) = m.add("My cat and I had tea", **ALICE, prompt="Mind the pets.")["results"]
    assert added == {"id": added["id"], "memory": "Has a cat", "event": "ADD"}
    (request,) = model.requests
    assert "Mind the pets." in request.system
    assert "Likes tea" in str(request.messages)
    assert "Bob" not in str(request.messages)
    with pytest.raises(ModelError):
        m.add("I got a dog", **ALICE)
    assert found(m.get_all(**ALICE)) == ["Has a cat", "Likes tea"]


def test_what_is_wrong_or_unsupported_raises(m):
    tea, search = partial(m.add, "tea", infer=False), partial(m.search, "tea")
    for call in (
        tea,
        partial(tea, user_id="a b"),
        partial(tea, **ALICE, memory_type="procedural_memory"),
        partial(tea, **ALICE, timestamp=0),
        partial(tea, **ALICE, prompt="Be brief"),
        partial(tea, **ALICE, expiration_date="soon"),
        partial(tea, **ALICE, metadata={"user_id": "bob"}),
        partial(m.add, [user("tea"), user([{"type": "image_url"}])], **ALICE, infer=False),
        search,
        partial(search, **ALICE, rerank=True),
        partial(search, **ALICE, top_k=1, limit=1),
        partial(search, filters={"OR": [ALICE, {"topic": "x"}]}),
        partial(search, filters={"user_id": None}),
        partial(search, filters=ALICE | {"n": {"near": 1}}),
        partial(m.get_all, **ALICE, page=2),
        partial(m.update, "id"),
        m.delete_all,
    ):
        with pytest.raises(InvalidInput):
            call()
    assert found(m.get_all(**ALICE)) == []


def test_the_async_twin_has_every_method(url):
    async def main():
        async with AsyncMemory(url, embedder=None) as memory:
            m = mem0.AsyncMemory(memory)
            await m.add("tea", **ALICE, infer=False)
            return await m.search("tea", **ALICE)

    assert found(asyncio.run(main())) == ["tea"]
    public = [[n for n in dir(cls) if n[0] != "_"] for cls in (mem0.Memory, mem0.AsyncMemory)]
    assert public[0] == public[1]


def test_closing_leaves_the_database_open(memory, url):
    with mem0.Memory(memory) as m:
        add(m, "Drinks tea", **ALICE)
    m.close()

    async def main():
        async with AsyncMemory(url, embedder=None) as opened:
            for database in (memory, opened, opened):
                async with mem0.AsyncMemory(database) as m:
                    assert found(await m.get_all(**ALICE)) == ["Drinks tea"]
                assert m.close() is None

    asyncio.run(main())
    assert memory.user("alice").search("tea")
