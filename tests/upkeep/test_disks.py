"""A disk that is full or read-only gives a typed error and loses nothing."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.helpers import python, texts, user
from tests.postgres_server import PostgresServer
from tests.upkeep.patients import PAGE, fill_up, opened, overwrite, small_disk, sql
from wellkept import Memory
from wellkept.errors import DamagedDatabase, StorageError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def write_until_refused(chat, match):
    """Returns the ids that were acknowledged."""
    ids = []
    with pytest.raises(StorageError, match=match):
        for number in range(2000):
            ids += [message.id for message in chat.add([user(f"tea {number} " * 90)] * 3)]
    return ids


def one_error(outcome, words):
    assert (outcome.code, outcome.err.count("\n")) == (1, 1)
    assert outcome.err.startswith("error: ") and words in outcome.err


def test_a_full_disk(tmp_path, run, doctor):
    with small_disk(tmp_path / "disk", 3) as disk, opened(path := disk / "memory.db") as memory:
        chat, bob = memory.user("alice").session("s"), memory.user("bob")
        bob.remember("Secret of Bob's")
        (old := disk / "backup.db").write_bytes(b"yesterday's")
        ballast = fill_up(disk, leaving=600_000)
        ids = write_until_refused(chat, "Free some disk space")
        assert [message.id for message in chat.messages()] == ids != []
        assert memory.user("alice").search("tea")

        one_error(run("remember", "x" * 50_000, "--db", path, "--embedder", "none"), "space")
        one_error(run("backup", old, "--db", path, "--force"), "space")
        one_error(run("export", old, "--db", path, "--user", "alice"), "space")
        one_error(run("remember", "x", "--db", disk / "new.db", "--embedder", "none"), "space")
        assert old.read_bytes() == b"yesterday's"
        assert not [file for file in disk.iterdir() if "wellkept" in file.name]
        assert "bytes free" in doctor(path).said("warning")
        assert run("backup", tmp_path / "elsewhere.db", "--db", path).code == 0

        os.truncate(ballast, ballast.stat().st_size - 30 * PAGE)  # room to delete, not to rewrite
        with pytest.raises(StorageError, match=r"are deleted, but.*Erase again"):
            bob.erase()
        assert bob.facts.list() == []

        ballast.unlink()
        bob.erase()
        assert b"Secret of" not in path.read_bytes()
        ids += [chat.add(user("There is room again."))[0].id]
        assert memory.flush().ok
        assert [message.id for message in chat.messages()] == ids
        assert doctor(path, "--dry-run").code == 0


LIMITED = """
import resource, sys
from wellkept import Memory
from wellkept.errors import StorageError

with Memory(sys.argv[1], embedder=None) as memory:
    resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000))
    try:
        for number in range(1000):
            print(memory.user("alice").remember(f"fact {number}").id)
    except StorageError as error:
        print(error)
"""


def test_a_limit_on_the_size_of_files(tmp_path, doctor):
    *ids, error = python(LIMITED, path := tmp_path / "memory.db").communicate()[0].splitlines()
    assert "free space" in error
    with Memory(path, embedder=None) as memory:
        assert [fact.id for fact in memory.user("alice").facts.list()] == ids != []
    assert doctor(path, "--dry-run", "--embedder", "none").code == 0


READ_ONLY = """
import contextlib, io, json, sys
from pathlib import Path
from wellkept import Memory
from wellkept._cli import main
from wellkept.errors import StorageError

def command(*arguments):
    sys.argv[1:], said = map(str, arguments), io.StringIO()
    with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        try:
            main()
        except SystemExit as ended:
            return ended.code, said.getvalue()

def use():
    done = []
    try:
        with Memory(path, embedder=None) as memory:
            done.append(memory.user("alice").search("tea")[0].text)
            done.append(memory.user("alice").remember("Likes rum").text)
    except StorageError as error:
        done.append(str(error))
    return done

path, backup = Path(sys.argv[1]), Path(sys.argv[2])
shared = ("--db", path, "--embedder", "none")
path.chmod(0o400)
before, seen = path.read_bytes(), {"file": use()}
seen |= {"remember": command("remember", "x", *shared), "doctor": command("doctor", *shared)}
seen |= {"backup": command("backup", backup, "--db", path), "same": path.read_bytes() == before}
path.chmod(0o600)
seen["mended"] = use()
for locked in (path.parent, backup.parent, backup):
    locked.chmod(0o500)
seen |= {"folder": use(), "restore": command("copy", backup, path.parent.with_name("new.db"))}
print(json.dumps(seen))
"""


def test_a_read_only_file(tmp_path):
    with Memory(path := tmp_path / "data" / "memory.db", embedder=None) as memory:
        memory.user("alice").remember("Likes tea")
    command = [sys.executable, "-c", READ_ONLY, path, tmp_path / "backups" / "one.db"]
    if os.geteuid() == 0:  # whom modes do not bind
        if not shutil.which("setpriv"):
            pytest.skip("root needs setpriv to give up its rights")
        command[:0] = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    seen = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    (read, refusal), [unopened] = seen["file"], seen["folder"]
    assert (read, seen["same"], seen["mended"]) == ("Likes tea", True, ["Likes tea", "Likes rum"])
    assert "writable" in refusal and "writable" in unopened
    assert seen["remember"] == [1, f"error: {refusal}\n"]
    assert seen["doctor"][0] == 1 and refusal in seen["doctor"][1]
    assert seen["backup"][0] == seen["restore"][0] == 0
    assert sql(tmp_path / "new.db", "SELECT text FROM records") == [("Likes tea",)]


@pytest.fixture(scope="module")
def server(postgres_programs):
    """One of its own, since these tests stop it and damage its files."""
    with PostgresServer(postgres_programs[0]) as server:
        yield server


def test_a_standby_serves_reads_and_takes_writes_once_it_is_promoted(server, run, doctor, tmp_path):
    url = f"{server.url}?schema=standby"
    with opened(url) as memory:
        memory.user("alice").session("s").add([user("Likes tea"), user("Likes rum")])
    server.stop()
    (server.data / "standby.signal").touch()
    server.start()
    with opened(url, pgvector_above=1) as memory:
        alice = memory.user("alice")
        assert "Likes tea" in alice.context("Which tea?").text
        with pytest.raises(StorageError, match="Connect to the primary"):
            alice.remember("Likes gin")
        one_error(run("remember", "x", "--db", url, "--embedder", "none"), "read-only")
        assert "read-only" in doctor(url).said("problem")
        assert run("backup", tmp_path / "backup.db", "--db", url).code == 0
        server.sql("SELECT pg_promote()")
        alice.remember("Likes mead")
        assert texts(alice.facts.list()) == ["Likes mead"]


def test_a_server_whose_disk_is_full(server, run, doctor):
    with small_disk(server.folder / "disk", 12) as disk:
        shutil.chown(disk, server.data.stat().st_uid)
        server.sql(f"CREATE TABLESPACE small LOCATION '{disk}'")
        url = f"{server.url}?options=-c%20default_tablespace%3Dsmall&schema=full"
        with opened(url) as memory:
            chat = memory.user("alice").session("s")
            ballast = fill_up(disk, leaving=300_000)
            ids = write_until_refused(chat, "Free some disk space on the server")
            long = os.urandom(50_000).hex()
            one_error(run("remember", long, "--db", url, "--embedder", "none"), "disk space")
            assert [message.id for message in chat.messages()] == ids != []
            ballast.unlink()
            ids += [chat.add(user("There is room again."))[0].id]
            assert [message.id for message in chat.messages()] == ids
        assert doctor(url, "--dry-run").code == 0
        server.sql('DROP SCHEMA "full" CASCADE')
        server.sql("DROP TABLESPACE small")


def test_a_server_with_a_corrupt_page_and_one_that_is_down(server, run, doctor, tmp_path):
    url = f"{server.url}?schema=corrupt"
    with opened(url) as memory:
        for number in range(100):
            memory.user("alice").remember(f"Likes tea number {number}")
    [(file,)] = sql(url, "SELECT pg_relation_filepath('records')")
    [(lost,)] = sql(url, "SELECT count(*) FROM records WHERE (ctid::text::point)[0] = 1")
    server.sql("VACUUM corrupt.records")
    server.stop()
    assert "that the server is running" in doctor(url).said("problem")
    overwrite(server.data / file, 8192, b"\xff" * 512)
    server.start()
    with pytest.raises(DamagedDatabase, match="wellkept doctor"), opened(url) as memory:
        memory.user("alice").facts.list()
    one_error(run("facts", "--db", url, "--user", "alice"), "damaged")
    one_error(run("backup", tmp_path / "backup.db", "--db", url), "damaged")
    assert "'records' has a page that cannot be read" in doctor(url).said("problem")
    saved = doctor(url, "--salvage", tmp_path / "new.db").json
    assert (saved["records"], saved["lost"]) == (100 - lost, lost)
    assert [file.name for file in tmp_path.iterdir()] == ["new.db"]
