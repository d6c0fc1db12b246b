"""Working sets follow the database, and the rough vector scan loses little."""

import random

import numpy as np
import pytest

from tests.helpers import assistant, texts, together, user
from wellkept._recall.analysis import TERM
from wellkept._recall.array_candidates import _smallest
from wellkept._recall.postings import Postings
from wellkept._recall.vector_table import VectorTable, pack
from wellkept._recall.working_set import WorkingSet
from wellkept.testing import HashEmbedder

WORDS = ["apple", "river", "stone", "violin", "tiger", "cloud", "engine", "garden"]


@pytest.mark.parametrize("embedder", [None, HashEmbedder()], ids=["keywords", "vectors"])
def test_a_set_that_caught_up_ranks_like_a_fresh_one(open_memory, embedder):
    chance, memory, ids = random.Random(1), open_memory(embedder=embedder), []
    alice = memory.user("alice")
    for step in range(120):
        text = f"{' '.join(chance.sample(WORDS, 3))} n{step}{chance.choice('.?')}"
        if (action := chance.random()) < 0.6:
            chat = alice.session(chance.choice("abc"))
            ids.append(chat.add(chance.choice([user, assistant])(text))[0].id)
        elif action < 0.8:
            alice.remember(text, key=chance.choice("xyz"))
        elif ids:
            alice.forget(ids.pop(chance.randrange(len(ids))))
        alice.search("apple")
    memory.flush()
    fresh = open_memory(embedder=embedder).user("alice")
    for query in ("apple river", "tiger", "engine garden cloud"):
        old, new = ({h.id: h.score for h in s.search(query, limit=200)} for s in (alice, fresh))
        assert len(old) > 10
        assert old == pytest.approx(new, abs=1e-4)


def test_an_erase_elsewhere_is_noticed_even_after_as_many_new_writes(open_memory):
    here, there = (open_memory().user("alice") for _ in range(2))
    here.remember("apple one")
    assert here.search("apple")
    there.erase()
    there.remember("river two")
    assert (here.search("apple"), texts(here.search("river"))) == ([], ["river two"])


def test_other_users_do_not_move_a_score(alice, bob):
    alice.remember("apple river")
    [before] = alice.search("apple stone")
    bob.session("s").add([user("apple")] * 50)
    assert alice.search("apple stone")[0].score == before.score


@pytest.mark.parametrize("cap", [0, 60_000])
def test_working_sets_keep_to_their_cap(open_memory, cap):
    memory = open_memory(working_set_bytes=cap)
    for number in range(8):
        scope = memory.user(f"user{number}")
        scope.session("s").add([user(f"apple n{n}") for n in range(40)])
        assert texts(scope.search("n7")) == ["apple n7"]
        assert cap // 10 <= memory._runtime.index.nbytes <= cap


def test_users_who_take_turns_and_nearly_fit_mostly_find_their_sets(open_memory, monkeypatch):
    roomy, names = open_memory(), "abcdefg"
    for name in names:
        roomy.user(name).session("s").add([user(f"apple n{n}") for n in range(40)])
    roomy.flush()  # nothing changes from here on, so each catching up is a whole load
    for name in names[:5]:
        roomy.user(name).search("apple")
    memory = open_memory(working_set_bytes=int(0.95 * roomy._runtime.index.nbytes))
    loads, catch_up = [], WorkingSet.catch_up
    monkeypatch.setattr(WorkingSet, "catch_up", lambda *given: loads.append(catch_up(*given)))

    def misses(turns):
        loads.clear()
        for name in turns:
            assert memory.user(name).search("apple") and memory.user(name).search("n7")
        return len(loads)

    misses("abcde")
    assert misses("abcde" * 8) <= 10
    misses("fg" * 2)  # others take over, and do not push each other out
    assert misses("fg" * 4) == 0


def test_a_filter_applies_before_candidates_are_chosen(open_memory):
    memory = open_memory(embedder=HashEmbedder())
    alice = memory.user("alice")
    alice.session("loud").add([user("apple")] * 1500)
    alice.session("quiet").add(user("an apple among river stones and clouds"))
    alice.remember("apple trees grow in the garden", category="plants")
    memory.flush()
    assert len(alice.search("apple", session="quiet", kinds=["message"])) == 1
    assert [hit.kind for hit in alice.search("apple", category="plants")] == ["fact"]
    assert len(alice.search("apple", limit=700, kinds=["message"])) == 700
    assert "apple trees" in alice.context("apple").recalled


def test_threads_find_their_own_writes(open_memory):
    alice = open_memory(embedder=HashEmbedder()).user("alice")

    def work(number):
        for step in range(8):
            fact = alice.remember(f"code t{number}x{step}")
            assert alice.search(f"t{number}x{step}")[0].id == fact.id

    together(4, work)


def test_postings_agree_with_a_plain_scan_through_many_merges():
    chance, postings, rows = np.random.default_rng(0), Postings(), []
    hashes = np.array([0, 7, 2**31, 2**32 - 1, *range(100, 160)], np.uint64)
    for size in (900, 1, 1, 40, 1, 300, 1):
        new = [chance.choice(hashes, 20, replace=False) for _ in range(size)]
        postings.add(len(rows), [np.array([(h, 3) for h in own], TERM).tobytes() for own in new])
        postings.settle()
        rows += new
        found = postings.find(hashes[:4])
        expected = {(t, r, 3) for r, own in enumerate(rows) for t in range(4) if hashes[t] in own}
        assert set(zip(*(part.tolist() for part in found), strict=True)) == expected


@pytest.mark.parametrize("dimensions", [100, 384])
def test_the_rough_scan_keeps_the_nearest_vectors(dimensions):
    chance = np.random.default_rng(0)
    topics = chance.normal(size=(100, dimensions))
    vectors = topics[chance.integers(100, size=6020)] + chance.normal(size=(6020, dimensions)) + 0.3
    vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    queries, stored, table = vectors[:20], vectors[20:], VectorTable(dimensions)
    for row, part in enumerate(np.split(stored, [1000, 4000, 5999])):
        table.add(np.array([row]), [pack(part, [(0, 1)] * len(part))])
        table.distances(queries[0])
    kept = [
        np.isin(np.argsort(-stored @ query)[:10], _smallest(table.distances(query), 400))
        for query in queries
    ]
    assert np.mean(kept) >= 0.99
    assert table.dot(np.arange(6000), queries[0]) == pytest.approx(stored @ queries[0], abs=0.005)
