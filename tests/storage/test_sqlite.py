import os
import sqlite3
import stat
from contextlib import closing

import pytest

from tests.helpers import python, texts, together, user
from wellkept import Memory, Settings
from wellkept._memory import runtime_of
from wellkept._storage.migrations import Migration
from wellkept._storage.sqlite import backend
from wellkept.errors import IncompatibleDatabase, InvalidInput, StorageError

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "memory.db"


def sql(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return [connection.execute(statement).fetchall() for statement in statements][-1]


def files(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


def test_commits_are_synced_to_a_write_ahead_log(path):
    with Memory(path, embedder=None) as memory, runtime_of(memory).backend.read() as tables:
        assert tables.connection.rows("PRAGMA journal_mode") == [("wal",)]
        assert tables.connection.rows("PRAGMA synchronous") == [(2,)]


def test_the_log_shrinks_again_after_a_large_write(path, monkeypatch):
    monkeypatch.setattr(backend, "_KEPT_LOG_BYTES", 2**20)
    with Memory(path, embedder=None) as memory:
        with runtime_of(memory).backend.write() as tables:
            tables.set_meta("large", "x" * 5 * 2**20)
        log = path.with_name("memory.db-wal")
        assert log.stat().st_size > 5 * 2**20
        memory.user("ann").remember("Keeps bees")
        assert log.stat().st_size <= 2**20


def test_an_erase_rewrites_the_file_only_after_a_deletion(path):
    def rewrites(erase):
        [(before,)] = sql(path, "PRAGMA schema_version")  # a VACUUM raises it
        erase()
        return sql(path, "PRAGMA schema_version") != [(before,)]

    hasty = Settings(scrub_on_erase=False)
    with (
        Memory(path, embedder=None) as memory,
        Memory(path, embedder=None, settings=hasty) as other,
    ):
        ann, bo, cy, ghost = (memory.user(name, project="p") for name in ("ann", "bo", "cy", "x"))
        fact, _ = ann.remember("Keeps bees"), bo.remember("Rows")
        cy.remember("Ships in May", visibility="project")
        assert not any(map(rewrites, (ghost.erase, lambda: memory.erase_tenant("none"))))
        ann.forget(fact.id)
        assert [rewrites(ghost.erase), rewrites(ghost.erase)] == [True, False]
        assert [rewrites(ann.erase), rewrites(ann.erase)] == [True, False]
        assert rewrites(lambda: cy.erase(keep_shared=True))
        assert [rewrites(other.user("bo").erase), rewrites(bo.erase)] == [False, True]


def test_the_first_erase_after_an_upgrade_rewrites_the_file(path):
    Memory(path, embedder=None).close()
    sql(path, "PRAGMA user_version = 1")
    with Memory(path, embedder=None) as memory:
        before = sql(path, "PRAGMA schema_version")
        memory.user("ghost").erase()
        assert sql(path, "PRAGMA schema_version") != before


@posix
def test_files_are_for_their_owner_alone(path):
    with Memory(path, embedder=None) as memory:
        memory.user("alice").remember("x")
        modes = [stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()]
    assert modes == [0o600] * 3


@pytest.mark.parametrize("content", [b"x", b"my shopping list", b"not a database " * 500])
def test_a_file_that_is_no_database_is_left_untouched(tmp_path, content):
    path = tmp_path / "notes.txt"
    path.write_bytes(content)
    with pytest.raises(IncompatibleDatabase, match="not a wellkept database"):
        Memory(path)
    assert files(path) == {"notes.txt": content}


@pytest.mark.parametrize("journal", ["delete", "wal"])
def test_another_programs_database_is_left_untouched(tmp_path, journal):
    path = tmp_path / "theirs.db"
    sql(path, f"PRAGMA journal_mode = {journal}", "CREATE TABLE records (x)")
    before = files(path)
    with pytest.raises(IncompatibleDatabase):
        Memory(path)
    assert files(path) == before


def test_a_newer_format_is_left_untouched(path):
    Memory(path, embedder=None).close()
    sql(path, "PRAGMA user_version = 99")
    before = files(path)
    with pytest.raises(IncompatibleDatabase, match="Upgrade"):
        Memory(path)
    assert files(path) == before


def test_a_migration_commits_with_its_record_or_not_at_all(path, monkeypatch):
    with Memory(path, embedder=None) as memory:
        memory.user("alice").remember("kept")
    released = backend.MIGRATIONS
    broken = Migration(1, "extra", ["CREATE TABLE extra (x)", "NOT SQL"])
    monkeypatch.setattr(backend, "MIGRATIONS", (*released, broken))
    with pytest.raises(StorageError):
        Memory(path, embedder=None)
    mended = broken._replace(statements=broken.statements[:1])
    monkeypatch.setattr(backend, "MIGRATIONS", (*released, mended))
    for _ in range(2):
        with Memory(path, embedder=None) as memory:
            assert texts(memory.user("alice").facts.list()) == ["kept"]
    assert sql(path, "SELECT count(*) FROM migrations WHERE name = 'extra'") == [(1,)]


def test_unusable_places_give_clear_errors(tmp_path):
    (tmp_path / "file").write_text("x")
    for place in (tmp_path, tmp_path / "file" / "memory.db"):
        with pytest.raises(StorageError, match=tmp_path.name):
            Memory(place)
    for url in ("", 5, "mysql://root:hunter2@host/db"):
        with pytest.raises(InvalidInput) as error:
            Memory(url)
        assert "hunter2" not in str(error.value)


def test_odd_characters_in_the_path(tmp_path):
    path = tmp_path / "a b?c#d%20é.db"
    for _ in range(2):
        with Memory(path, embedder=None) as memory:
            memory.user("alice").remember("x")
    assert list(tmp_path.iterdir()) == [path]


def test_a_closed_memory_says_so(path):
    memory = Memory(path, embedder=None)
    memory.close()
    memory.close()
    with pytest.raises(StorageError, match="closed"):
        memory.user("alice").remember("x")


def test_a_held_lock_times_out_with_advice(path):
    with (
        Memory(path, embedder=None, settings=Settings(lock_timeout=0.05)) as memory,
        closing(sqlite3.connect(path, isolation_level=None)) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StorageError, match="lock_timeout"):
            memory.user("alice").remember("x")
        other.rollback()
        assert memory.user("alice").remember("x").text == "x"


@pytest.mark.parametrize("in_memory", [False, True])
def test_threads_lose_nothing(path, in_memory):
    with Memory(":memory:" if in_memory else path, embedder=None) as memory:
        alice = memory.user("alice")

        def write(thread):
            for number in range(15):
                alice.remember(f"fact t{thread}n{number}")
                alice.session("s").add(user(f"said t{thread}n{number}"))
                assert alice.search(f"t{thread}n{number}", kinds=["fact"])

        together(8, write)
        assert len(alice.facts.list()) == 120
        assert [message.position for message in alice.session("s").messages()] == list(range(120))


WRITER = """
import sys, wellkept
with wellkept.Memory(sys.argv[1], embedder=None) as memory:
    for number in range(20):
        memory.user("alice").remember(f"fact {sys.argv[2]} {number}")
"""


def test_processes_that_start_together_lose_nothing(path):
    for process in [python(WRITER, path, name) for name in "abcd"]:
        process.communicate()
        assert process.returncode == 0
    with Memory(path, embedder=None) as memory:
        assert len(memory.user("alice").search("fact", limit=100)) == 80


FORKER = """
import os, sys, wellkept
memory = wellkept.Memory(sys.argv[1])
alice = memory.user("alice")
alice.remember("parent")
alice.search("parent")
read, write = os.pipe()
written, done = os.pipe()
if os.fork() == 0:
    alice.remember("child before")
    os.write(done, b".")
    os.read(read, 1)
    alice.remember("child after")
    ok = memory.flush().ok and alice.search("youngster")
    os._exit(0 if ok else 1)
os.read(written, 1)
memory.close()  # must not take the log away from under the child
os.write(write, b".")
sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@posix
def test_a_forked_child_outlives_its_parents_close(path):
    process = python(FORKER, path)
    process.communicate(timeout=120)
    assert process.returncode == 0
    with Memory(path, embedder=None) as memory:
        assert texts(memory.user("alice").facts.list()) == ["parent", "child before", "child after"]
