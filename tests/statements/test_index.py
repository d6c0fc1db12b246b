"""Statements are read in the background, stored with the index, and never waited for."""

import pytest

from tests.helpers import texts, user
from wellkept._doctor.examination import Examination
from wellkept._memory import runtime_of
from wellkept._statements import index
from wellkept.errors import DamagedDatabase, WellkeptWarning

OLD, NEW = "I live in Manchester.", "We moved to Berlin."


def unread(memory):
    with runtime_of(memory).backend.read() as tables:
        return len(tables.statements.unread(10_000))


def test_a_write_reads_nothing_and_a_context_does_not_wait_for_the_background(open_memory):
    memory = open_memory(embedder="local", background_jobs=False)
    alice = memory.user("alice")
    alice.session("s").add([user(OLD), user(NEW)])
    assert (texts(alice.statements.list()), unread(memory)) == ([NEW], 2)
    memory.flush()
    assert (texts(alice.statements.list()), unread(memory)) == ([NEW], 0)


def test_another_process_gets_the_stored_statements_and_their_links(open_memory, monkeypatch):
    writer, reader = (open_memory(embedder="local", background_jobs=False) for _ in range(2))
    for text in (OLD, NEW):
        writer.user("alice").session(text).add(user(text))
        writer.flush()
        with monkeypatch.context() as patched:
            patched.delattr(index, "read_texts")
            assert texts(reader.user("alice").statements.list()) == [text]


def test_a_long_backlog_leaves_the_core_empty_rather_than_stale(open_memory):
    memory = open_memory(background_jobs=False)
    alice = memory.user("alice")
    alice.session("s").add(user(OLD))
    memory.flush()
    alice.session("t").add([user(NEW), *(user(f"Question {number}?") for number in range(600))])
    assert alice.context("Hello").core == ""
    memory.flush()
    assert texts(alice.statements.list()) == [NEW]


def test_a_broken_embedder_leaves_the_wording_to_go_by(open_memory):
    class Broken:
        name = "local"

        def embed(self, texts, *, query=False):
            raise OSError

    memory = open_memory(embedder=Broken(), background_jobs=False)
    memory.user("alice").session("s").add(user(OLD))
    assert memory.flush().embedder_error and not unread(memory)
    with pytest.warns(WellkeptWarning):
        assert OLD in memory.user("alice").context("Where do I live?").core


def test_a_rewritten_message_is_read_again(memory, alice):
    (said,) = alice.session("s").add(user(f"{OLD} I'm allergic to peanuts."))
    assert len(alice.statements.list()) == 2
    alice.tools().call("memory_remember", {"text": "Is allergic to peanuts"})
    alice.forget(alice.facts.list()[0].id)
    memory.flush()
    assert [(found.text, found.source) for found in alice.statements.list()] == [(OLD, said.id)]


def test_an_erase_frees_what_the_process_holds(memory, alice):
    alice.session("s").add(user(OLD))
    memory.flush()
    assert alice.statements.list() and runtime_of(memory).index.nbytes
    alice.erase()
    assert runtime_of(memory).index.nbytes == 0


def test_a_damaged_statement_is_reported_and_repaired(open_memory, url):
    memory = open_memory(background_jobs=False)
    memory.user("alice").session("s").add(user(OLD))
    memory.flush()
    with runtime_of(memory).backend.write() as tables:
        tables.connection.run("UPDATE entries SET statements = ?", (b"\x07 too short",))
    with pytest.raises(DamagedDatabase, match="doctor"):
        open_memory().user("alice").context("Hello")
    assert "repaired" in [finding.status for finding in Examination(url=url, repair=True).run()]
    assert OLD in open_memory().user("alice").context("Hello").core
