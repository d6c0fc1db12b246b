"""`wellkept backup`, and restoring with `wellkept copy`."""

import itertools
import os
import shutil
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.backends import empty_database
from tests.helpers import texts, user
from tests.redis_server import eventually
from tests.upkeep.patients import lived_in, opened, seen, sql
from wellkept import Memory
from wellkept._memory import runtime_of
from wellkept._storage.sqlite.backend import SqliteConnection


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "backups"


def test_a_backup_restores_whole_on_its_own_backend(request, url, run, doctor, folder, tmp_path):
    before = lived_in(url)
    saved = run("backup", file := folder / "monday.db", "--db", url, "--json").json
    assert [(saved["rows"]["records"],)] == sql(url, "SELECT count(*) FROM records")
    assert list(folder.iterdir()) == [file]
    if os.name == "posix":
        assert [stat.S_IMODE(made.stat().st_mode) for made in (file, folder)] == [0o600, 0o700]
    content = file.read_bytes()
    assert doctor(file, "--dry-run").code == 0
    with empty_database(request, "postgres" if "://" in url else "sqlite") as other:
        restored = other if "://" in url else tmp_path / "restored.db"
        assert run("copy", file, restored).code == 0
        assert seen(restored) == before
        assert doctor(restored, "--dry-run").code == 0
    assert (list(folder.iterdir()), file.read_bytes()) == ([file], content)


def test_a_log_left_behind_does_not_spoil_a_restore(tmp_path, run):
    with opened(path := tmp_path / "memory.db") as memory:
        memory.user("alice").remember("Likes tea")
        run("backup", tmp_path / "old.db", "--db", path)
        memory.user("alice").remember("Likes rum")
        for suffix in ("-wal", "-shm"):
            shutil.copy(f"{path}{suffix}", tmp_path / f"restored.db{suffix}")
    assert run("copy", tmp_path / "old.db", tmp_path / "restored.db").code == 0
    assert sql(tmp_path / "restored.db", "SELECT text FROM records") == [("Likes tea",)]


def test_it_is_one_snapshot_while_writers_go_on(url, memory, run, doctor, folder, monkeypatch):
    def write():
        for number in itertools.count():
            chat.add([user(f"question {number}"), user(f"answer {number}")])
            written.release()
            if stop.is_set():
                return

    def slowly(self, statement, rows, run_many=SqliteConnection.run_many):
        if threading.current_thread() is not writer:
            while written.acquire(blocking=False):
                continue
            assert written.acquire(timeout=30), "The backup holds up the writer."
        run_many(self, statement, rows)

    chat, stop, written = memory.user("a").session("s"), threading.Event(), threading.Semaphore(0)
    chat.add([user("first"), user("second")])
    monkeypatch.setattr(SqliteConnection, "run_many", slowly)
    (writer := threading.Thread(target=write)).start()
    try:
        assert run("backup", folder / "live.db", "--db", url).code == 0
    finally:
        stop.set()
        writer.join()
    assert doctor(folder / "live.db", "--dry-run", "--embedder", "none").code == 0
    with Memory(folder / "live.db", embedder=None) as backup:
        saved, everything = backup.user("a").session("s").messages(), chat.messages()
        assert backup.user("a").sessions.list()[0].messages == len(saved)
    assert 2 <= len(saved) < len(everything) and len(saved) % 2 == 0
    assert saved == everything[: len(saved)]


def test_an_erase_that_waits_for_a_backup_holds_up_no_writer(tmp_path):
    with opened(path := tmp_path / "memory.db") as memory, ThreadPoolExecutor() as pool:
        bob = memory.user("bob")
        bob.remember("Secret of Bob's")
        with opened(path) as other, runtime_of(other).backend.read() as snapshot:
            snapshot.audiences.list()
            size = (log := tmp_path / "memory.db-wal").stat().st_size
            erasing = pool.submit(bob.erase)
            eventually(lambda: log.stat().st_size > size + 100_000)  # it has rewritten the file
            for number in range(3):
                memory.user("alice").remember(f"Fact {number}")
            assert not erasing.done()
        assert erasing.result() == {"fact": 1}
        assert b"Secret" not in path.read_bytes() + log.read_bytes()


def test_a_process_that_outlives_a_restore_serves_the_restored_state(postgres_url, run, folder):
    with opened(postgres_url) as memory:
        alice = memory.user("alice")
        alice.remember("Likes tea")
        run("backup", folder / "old.db", "--db", postgres_url)
        alice.session("s").add([user("More tea")] * 5)
        assert len(alice.search("tea")) == 6
        sql(postgres_url, f"DROP SCHEMA {postgres_url.rpartition('=')[2]} CASCADE")
        assert run("copy", folder / "old.db", postgres_url).code == 0
        alice.remember("Grows tea")
        assert sorted(texts(alice.search("tea"))) == ["Grows tea", "Likes tea"]


def test_it_replaces_nothing_unasked_and_nothing_in_use(tmp_path, run):
    def refusal(target, *more, source="memory.db"):
        outcome = run("backup", tmp_path / target, "--db", tmp_path / source, *more)
        assert outcome.code == 1
        return outcome.err

    with opened(tmp_path / "memory.db") as memory:
        memory.user("alice").remember("Likes tea")
    (old := tmp_path / "old.db").write_bytes(b"yesterday's")
    assert "exists" in refusal("old.db")
    assert "itself" in refusal("memory.db", "--force")
    assert "log" in refusal("memory.db-wal", "--force")
    assert "folder" in refusal("", "--force")
    assert "Cannot write" in refusal("old.db/inside.db")
    assert "no database" in refusal("new.db", source="missing.db")
    assert "path" in run("backup", ":memory:", "--db", tmp_path / "memory.db").err
    with opened(tmp_path / "other.db"):
        assert "in use" in refusal("other.db", "--force")
    assert sorted(entry.name for entry in tmp_path.iterdir()) == ["memory.db", "old.db", "other.db"]
    assert old.read_bytes() == b"yesterday's"
    assert run("backup", old, "--db", tmp_path / "memory.db", "--force").code == 0
    assert sql(old, "SELECT text FROM records") == [("Likes tea",)]
