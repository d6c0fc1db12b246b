"""Releases with different text analysers open one database."""

import pytest

from tests.helpers import texts
from wellkept._recall.analysis import ANALYZER_VERSION
from wellkept._runtime import reindex
from wellkept.testing import HashEmbedder


@pytest.fixture
def memory(open_memory):
    memory = open_memory(embedder=HashEmbedder(), background_jobs=False)
    memory.user("alice").remember("Likes tea")
    assert memory.flush().ok
    return memory


def stored_index(memory):
    with memory._runtime.backend.read() as tables:
        [entry] = tables.connection.rows("SELECT seq, terms, vectors FROM entries")
        return tables.get_meta("analyzer"), *entry


def set_version(memory, version):
    with memory._runtime.backend.write() as tables:
        tables.set_meta("analyzer", version)


def test_an_older_analyzer_leaves_a_newer_index_alone(memory, open_memory):
    set_version(memory, str(ANALYZER_VERSION + 10))
    before = stored_index(memory)
    assert texts(open_memory(embedder=None).user("alice").search("tea")) == ["Likes tea"]
    assert stored_index(memory) == before


def test_it_also_yields_to_one_that_finishes_meanwhile(memory, open_memory, monkeypatch):
    set_version(memory, "0")
    _, *entry = stored_index(memory)
    reindex_batch = reindex._reindex_batch

    def overtaken(*arguments):
        set_version(memory, str(ANALYZER_VERSION + 1))
        return reindex_batch(*arguments)

    monkeypatch.setattr(reindex, "_reindex_batch", overtaken)
    open_memory(embedder=None)
    assert stored_index(memory) == (str(ANALYZER_VERSION + 1), *entry)


@pytest.mark.parametrize("recorded", ["0", "unreadable"])
def test_a_newer_analyzer_renews_the_terms_and_keeps_the_vectors(memory, open_memory, recorded):
    _, _, terms, vectors = stored_index(memory)
    set_version(memory, recorded)
    with memory._runtime.backend.write() as tables:
        tables.connection.run("UPDATE entries SET terms = ?", (b"",))
    upgraded = open_memory(embedder=None)
    version, _, *entry = stored_index(upgraded)
    assert vectors and (version, entry) == (str(ANALYZER_VERSION), [terms, vectors])
    assert texts(upgraded.user("alice").search("tea")) == ["Likes tea"]
