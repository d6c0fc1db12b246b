"""`wellkept copy`."""

from pathlib import Path

import pytest

from tests.helpers import cli, cli_json, user
from tests.storage.samples import ALICE, add, find
from wellkept import Memory
from wellkept._memory import runtime_of
from wellkept._storage.copying import copy_database
from wellkept._storage.postgres.transaction import Transaction
from wellkept.errors import Conflict, StorageError

ODD = "nul\0 one\1 😀" * 30


def answers(url):
    with Memory(url) as memory:
        alice = memory.user(ODD)
        return (
            [(hit.id, hit.score) for hit in alice.search("Which animal do I keep?")],
            alice.session("s").history(),
            memory.jobs.list(),
            runtime_of(memory).vectors.pending(),
        )


def test_a_database_goes_to_postgres_and_back(tmp_path, postgres_url):
    first, last = str(tmp_path / "first.db"), str(tmp_path / "last.db")
    with Memory(first) as memory:
        alice = memory.user(ODD)
        alice.remember("I have a parrot called Kiwi.", key=ODD)
        alice.forget(alice.remember("I have a cat.").id)
        alice.session("s").add([user(f"Note {number} {ODD}") for number in range(3)])
        alice.session("s").add(user([{"type": "image", "source": {"data": "QUJD" * 1000}}]))
        memory.user("bob", project="p").learnings.save("Tea first.", visibility="project")
        memory.flush()
        with runtime_of(memory).backend.write(ALICE) as tables:
            tables.jobs.enqueue(ALICE, "later", ODD, {"about": 1}, 1.25)
    counts = cli_json("copy", first, postgres_url)
    assert counts.keys() >= {"meta", "records", "labels", "entries", "removals", "jobs"}
    assert all(counts.values())
    assert "verified" in cli("copy", postgres_url, last).stdout
    expected = answers(first)
    assert expected[0] and expected[2] and expected[3] == 0
    assert answers(postgres_url) == answers(last) == expected
    with Memory(postgres_url) as memory:
        fact = memory.user(ODD).remember("I also have a tortoise.")
        assert memory.user(ODD).search("tortoise")[0].id == fact.id


def test_a_target_with_memories_is_left_untouched(tmp_path, url, connect):
    source, target = connect(tmp_path / "source.db"), connect(url)
    add(source)
    kept = add(target)
    with pytest.raises(Conflict, match="untouched"):
        copy_database(source, target, lambda *_: None)
    assert find(target) == [kept]


def test_it_copies_one_snapshot_and_reports_its_progress(tmp_path, url, connect):
    source, writer, target = connect(url), connect(url), connect(tmp_path / "target.db")
    record, steps = add(source, searchable=True, importance=-0.0), []

    def progress(*step):
        steps.append(step)
        add(writer, searchable=True)

    copy_database(source, target, progress)
    assert find(target) == [record]
    assert steps == [(done, 6) for done in range(1, 7)]


def test_a_copy_that_differs_is_not_kept(tmp_path, postgres_url, connect, monkeypatch):
    source, target = connect(tmp_path / "source.db"), connect(postgres_url)
    add(source, text="right")
    run_many = Transaction.run_many

    def damage(self, sql, rows):
        run_many(
            self, sql, [["wrong" if value == "right" else value for value in row] for row in rows]
        )

    monkeypatch.setattr(Transaction, "run_many", damage)
    with pytest.raises(StorageError, match="'records' differs"):
        copy_database(source, target, lambda *_: None)
    with target.read() as tables:
        assert tables.audiences.list() == []


@pytest.mark.parametrize("source", ["missing.db", ":memory:"])
def test_a_source_that_is_not_there_creates_nothing(tmp_path, source):
    result = cli("copy", source, "target.db", cwd=tmp_path)
    assert (result.returncode, result.stderr[:6]) == (1, "error:")
    assert not list(Path(tmp_path).iterdir())
