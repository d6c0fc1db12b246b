import asyncio
import random
import threading

import pytest
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

from wellkept import AsyncMemory, Grants
from wellkept.errors import InvalidInput, PermissionDenied
from wellkept.integrations.langgraph import WellkeptStore

NOTES = ("notes",)
LABELS = ["a", "ab", "b", "é%_"]


@pytest.fixture
def store(alice):
    return WellkeptStore(alice)


def keys(items):
    return [item.key for item in items]


def contents(items):
    return [(item.namespace, item.key, item.value) for item in items]


def a_filter(rng):
    number = {rng.choice(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]): rng.randrange(4)}
    choices = [{"n": number}, {"in": {"n": number}}, {"tags": ["x"]}, {"word": "tea"}]
    return rng.choice([None, {"absent": None}, {"n": 1, "word": {"$ne": "tea"}}, *choices])


def a_value(rng):
    value = {"n": rng.randrange(4), "in": {"n": rng.choice([1, 2.5, "3"])}}
    return value | {"word": rng.choice(["tea", "rum"]), "tags": rng.choice([[], ["x"], "x"])}


@pytest.mark.parametrize("seed", range(3))
def test_it_answers_as_langgraphs_own_store_does(store, seed):
    rng, oracle, found = random.Random(seed), InMemoryStore(), 0

    def path(least, labels=LABELS):
        return tuple(rng.choices(labels, k=rng.randint(least, 2)))

    for _ in range(80):
        places = [(path(1), rng.choice(["k", "", "k.k"])) for _ in range(3)]
        ops = [PutOp(*place, a_value(rng) if rng.random() < 0.7 else None) for place in places]
        ops += [GetOp(*rng.choice(places))]
        ours, theirs = (tested.batch(ops)[-1] for tested in (store, oracle))
        assert contents(filter(None, [ours])) == contents(filter(None, [theirs]))

        prefix, asked = path(0), {"filter": a_filter(rng), "query": rng.choice([None, "tea"])}
        ours, theirs = (tested.search(prefix, **asked, limit=99) for tested in (store, oracle))
        assert sorted(contents(ours), key=repr) == sorted(contents(theirs), key=repr)
        assert contents(store.search(prefix, **asked, limit=2, offset=1)) == contents(ours[1:3])
        found += len(ours)

        # InMemoryStore goes on listing a namespace that is empty, so list a copy without those.
        tidy = InMemoryStore()
        tidy.batch([PutOp(*item) for item in contents(oracle.search((), limit=99))])
        asked = {end: path(0, [*LABELS, "*"]) for end in ("prefix", "suffix")}
        asked |= {"max_depth": rng.choice([None, 1]), "limit": 5, "offset": rng.randrange(2)}
        assert store.list_namespaces(**asked) == tidy.list_namespaces(**asked)
    assert found > 100


def test_a_query_ranks_within_the_namespace_and_the_filter(store):
    for number in range(30):
        store.put(NOTES, f"noise {number}", {"text": "green tea", "mine": False})
    store.put(NOTES, "bike", {"text": "rides a bike", "mine": True})
    store.put(NOTES, "tea", {"text": "a long note that names tea only once", "mine": True})
    store.put(("notes2",), "other", {"text": "green tea", "mine": True})
    found = store.search(NOTES, query="green tea", filter={"mine": True}, limit=2)
    assert keys(found) == ["tea", "bike"]
    assert found[0].score > 0
    assert found[1].score is None


def test_index_chooses_the_words_that_are_searched(store):
    value = {"title": "tea", "body": "rum"}
    for key, index in {"none": False, "title": ["title"], "all": None}.items():
        store.put(NOTES, key, value, index)
    for query, expected in {"tea": {"title", "all"}, "rum": {"all"}}.items():
        assert {item.key for item in store.search(NOTES, query=query) if item.score} == expected


def test_an_order_passes_over_values_that_have_none(store):
    store.put(NOTES, "dated", {"on": "2024-05-02", "n": 2})
    store.put(NOTES, "bare", {})
    assert keys(store.search(NOTES, filter={"n": {"$gt": 1}})) == ["dated"]
    assert keys(store.search(NOTES, filter={"on": {"$gt": "2024-05-01"}})) == ["dated"]


def test_a_lifetime_runs_from_the_last_read(alice, clock):
    store = WellkeptStore(alice, ttl={"default_ttl": 10})
    for key in ("got", "peeked"):
        store.put(NOTES, key, {})
    store.put(("found",), "found", {})
    store.put(NOTES, "lasting", {}, ttl=None)
    clock.advance(minutes=8)
    before = store.get(NOTES, "got")
    store.get(NOTES, "peeked", refresh_ttl=False)
    store.search(("found",))
    clock.advance(minutes=8)
    assert keys(store.search(())) == ["lasting", "found", "got"]
    assert store.get(NOTES, "got") == before
    store.put(NOTES, "peeked", {"again": True})
    assert store.get(NOTES, "peeked").created_at > before.created_at
    clock.advance(minutes=11)
    assert store.list_namespaces() == [NOTES]


def test_a_second_put_keeps_the_time_of_the_first(store):
    key = "".join(chr(0x20000 + 37 * number) for number in range(512))
    store.put((key[::-1],), key, {"n": 1})
    first = store.get((key[::-1],), key)
    store.put((key[::-1],), key, {"n": 2})
    second = store.get((key[::-1],), key)
    assert second.created_at == first.created_at < second.updated_at


def test_namespaces_lead_to_their_users(memory, alice):
    store = WellkeptStore(lambda namespace: memory.user(namespace[1]))
    store.batch([PutOp(("users", name, "notes"), "k", {"of": name}) for name in ("alice", "bob")])
    assert [item.value for item in store.search(("users", "bob"))] == [{"of": "bob"}]
    assert store.list_namespaces(prefix=("users", "bob", "*")) == [("users", "bob", "notes")]
    for call in (lambda: store.search(("users",)), store.list_namespaces):
        with pytest.raises(InvalidInput, match="whose"):
            call()
    alice.erase()
    assert store.get(("users", "alice", "notes"), "k") is None
    assert store.get(("users", "bob", "notes"), "k")


def test_a_bad_batch_writes_nothing(store, memory):
    good = PutOp(NOTES, "good", {})
    for bad in (PutOp(NOTES, "k", {"x": object()}), PutOp(NOTES, "k", {}, ttl=-1), "put"):
        with pytest.raises(InvalidInput):
            store.batch([good, bad])
    with pytest.raises(InvalidNamespaceError):
        store.batch([good, PutOp(("a.b",), "k", {})])
    with pytest.raises(InvalidInput, match="operators"):
        store.search(NOTES, filter={"n": {"$near": 1}})
    with pytest.raises(PermissionDenied):
        WellkeptStore(memory.user("alice", grants=Grants(write=set()))).batch([good])
    assert store.search(()) == []


def test_async_calls_stay_off_the_loop(url, clock):
    threads = set()

    def watched_clock():
        threads.add(threading.current_thread())
        return clock()

    async def main():
        async with AsyncMemory(url, embedder=None, clock=watched_clock) as memory:
            store = WellkeptStore(memory.user("alice"))
            await store.aput(NOTES, "k", {"text": "tea"})
            return await store.asearch(NOTES, query="tea")

    assert keys(asyncio.run(main())) == ["k"]
    assert threads
    assert threading.current_thread() not in threads


def test_without_a_query_the_last_put_comes_first(store, monkeypatch):
    monkeypatch.setattr("wellkept._stores.adapted.items._PAGE", 2)
    for key in "abca":
        store.put(NOTES, key, {}, ttl=5)
    store.get(NOTES, "b")  # it renews the item, but is no update
    assert keys(store.search(NOTES, limit=2)) == ["a", "c"]
    assert keys(store.search(NOTES, offset=1)) == ["c", "b"]


def test_a_dotted_filter_is_a_plain_key_or_else_a_path(store):
    store.put(NOTES, "nested", {"place": {"city": "Tartu", "rank": 2}})
    store.put(NOTES, "plain", {"place.city": "Tartu", "place": {"city": "Riga"}})
    store.put(NOTES, "flat", {"place": "Tartu"})
    assert keys(store.search(NOTES, filter={"place.city": "Tartu"})) == ["plain", "nested"]
    assert keys(store.search(NOTES, filter={"place.city": "Riga"})) == []
    assert keys(store.search(NOTES, filter={"place.rank": {"$gt": 1}})) == ["nested"]
