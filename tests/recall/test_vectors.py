"""The database's embedder: failures, changes and pending entries."""

import multiprocessing
import os
import warnings

import numpy as np
import pytest

from tests.helpers import texts
from wellkept import Memory
from wellkept._embedders import calls, resolve_embedder, unit_vectors
from wellkept.errors import EmbedderError, InvalidInput, WellkeptWarning

SUBJECTS = [("dog", "puppy"), ("car", "sedan"), ("tea", "oolong")]


class Synonyms:
    """Knows three pairs of words. `shift` moves them to other dimensions."""

    def __init__(self, name="synonyms", shift=0, size=8):
        self.name, self.shift, self.size = name, shift, size
        self.down, self.calls = False, 0

    def embed(self, texts, *, query=False):
        self.calls += 1
        if self.down or any("poison" in text for text in texts):
            raise RuntimeError(f"cannot embed {texts}")
        vectors = np.zeros((len(texts), self.size))
        for row, text in enumerate(texts):
            for column, pair in enumerate(SUBJECTS):
                vectors[row, column + self.shift] = any(word in text for word in pair)
        return vectors


@pytest.fixture
def opened(open_memory):
    def open_(embedder, **options):
        memory = open_memory(embedder=embedder, background_jobs=False, **options)
        return memory._runtime.vectors, memory.user("alice")

    return open_


def test_a_record_is_found_by_meaning_before_its_vector_is_stored(opened):
    vectors, alice = opened(Synonyms())
    alice.remember("a puppy")
    assert (texts(alice.search("dog")), vectors.pending()) == (["a puppy"], 1)
    assert (vectors.fill(), vectors.fill(), vectors.pending()) == (1, 0, 0)
    assert texts(alice.search("dog")) == ["a puppy"]


def test_a_failing_embedder_warns_once_is_left_alone_and_catches_up(opened):
    embedder = Synonyms()
    embedder.down = True
    vectors, alice = opened(embedder)
    alice.remember("a puppy")
    with pytest.warns(WellkeptWarning, match="keywords alone") as caught:
        assert all(alice.search("puppy") for _ in range(3))
    assert (len(caught), embedder.calls) == (1, 1)
    with pytest.raises(EmbedderError) as failure:
        vectors.fill()
    assert "puppy" not in f"{failure.value} {caught[0].message}"
    embedder.down = False
    assert vectors.fill() == 1
    assert texts(alice.search("dog")) == ["a puppy"]


def test_searches_try_the_embedder_again_after_a_pause(opened, monkeypatch):
    monkeypatch.setattr(calls, "PAUSE_SECONDS", 0.0)
    embedder = Synonyms()
    _, alice = opened(embedder)
    alice.remember("a puppy")
    embedder.down = True
    with pytest.warns(WellkeptWarning):
        assert alice.search("dog") == []
    embedder.down = False
    assert alice.search("dog")


def test_a_refused_text_holds_up_no_other(opened):
    vectors, alice = opened(Synonyms())
    for text in ("a puppy", "a sedan", "some oolong", "poison"):
        alice.remember(text)
    assert (vectors.fill(2), vectors.fill(2)) == (1, 2)
    with pytest.raises(EmbedderError):
        vectors.fill(2)
    assert vectors.pending() == 1
    assert texts(alice.search("car")) == ["a sedan"]
    assert texts(alice.search("poisons".upper())) == ["poison"]


def test_another_embedder_needs_reembed_and_vectors_never_mix(opened):
    old_vectors, old = opened(Synonyms())
    old.remember("a puppy")
    old_vectors.fill()
    assert old.search("dog")
    with pytest.raises(InvalidInput, match="reembed=True"):
        opened(Synonyms("shifted", shift=1))
    new_vectors, new = opened(Synonyms("shifted", shift=1), reembed=True)
    with pytest.raises(EmbedderError, match="shifted"):
        old_vectors.fill()
    assert new_vectors.fill() == 1
    assert texts(new.search("dog")) == ["a puppy"]
    with pytest.warns(WellkeptWarning, match="shifted"):
        assert old.search("car") == []  # in the old space, "car" lies where the puppy now does


def test_without_an_embedder_vectors_are_left_alone(opened):
    vectors, alice = opened(Synonyms())
    alice.remember("a puppy")
    vectors.fill()
    none, plain = opened(None)
    plain.remember("a sedan")
    assert (none.name, none.pending(), none.fill(), none.embed(["x"])) == (None, 0, 0, None)
    assert vectors.pending() == 1


def test_auto_cannot_load_a_users_object_and_says_so(opened):
    opened(Synonyms())[1].remember("a puppy")
    with pytest.warns(WellkeptWarning, match="synonyms"):
        assert opened("auto")[1].search("puppy")


def test_a_change_of_dimensions_is_refused(opened):
    vectors, alice = opened(Synonyms())
    alice.remember("a puppy")
    vectors.fill()
    alice.remember("a sedan")
    with pytest.raises(EmbedderError, match="9 dimensions"):
        opened(Synonyms(size=9))[0].fill()


def test_vectors_that_finish_after_an_erase_write_nothing(opened):
    class Erasing(Synonyms):
        def embed(self, texts, *, query=False):
            alice.erase()
            return super().embed(texts)

    vectors, alice = opened(Erasing())
    alice.remember("a puppy")
    vectors.fill()
    with vectors._backend.read() as tables:
        assert tables.audiences.list() == []


def test_an_embedder_that_rates_everything_alike_is_rescaled(opened):
    class Generous:
        name = "generous"

        def embed(self, texts, *, query=False):
            vectors = unit_vectors(resolve_embedder("local"), texts, query=query)
            return np.column_stack((vectors, np.full(len(texts), 2.0)))

    _, alice = opened(Generous())
    alice.remember("Has a beagle puppy")
    assert alice.context("What should I feed my dog?").recalled
    assert not alice.context("How does a jet engine work?").recalled


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_embeds_and_searches(tmp_path):
    def child():
        alice.remember("Drives an old sedan")
        alice.remember("Drinks oolong")
        memory.flush()
        assert alice.search("car")[0].text == "Drives an old sedan"

    with Memory(tmp_path / "forked.db") as memory, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
        alice = memory.user("alice")
        alice.remember("Has a puppy")
        assert alice.search("dog")
        process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
        process.start()
        process.join(120)
        assert process.exitcode == 0
