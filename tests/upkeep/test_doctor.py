"""`wellkept doctor`, on databases that were really damaged."""

import shutil
import sqlite3
import time
from contextlib import closing
from importlib import metadata

import pytest

from tests.backends import require
from tests.helpers import texts, user
from tests.upkeep.patients import lived_in, opened, overwrite, root_page, seen, sql
from wellkept import Memory, Settings
from wellkept._core.records import Audience
from wellkept._doctor.examination import Examination
from wellkept._memory import runtime_of
from wellkept.errors import DamagedDatabase

ALICE = Audience("default", "user", "alice")

# What is done to it, and what doctor must then say.
REPAIRABLE = [
    ("DELETE FROM entries WHERE kind = 'fact'", "search cannot find"),
    ("UPDATE entries SET terms = substr(terms, 2) WHERE kind = 'fact'", "differ from their"),
    ("UPDATE entries SET vectors = substr(vectors, 2) WHERE kind = 'edge'", "differ from their"),
    ("UPDATE entries SET valid_to = 1 WHERE kind = 'learning'", "differ from their"),
    ("UPDATE entries SET serial = serial + 9000 WHERE kind = 'goal'", "records that are gone"),
    ("DELETE FROM labels", "Wrong labels"),
    ("UPDATE labels SET id = id || 'x'", "Wrong labels"),
    ("UPDATE audiences SET seq = 1", "wrong counters"),
    ("UPDATE audiences SET tokens = tokens + 5", "wrong counters"),
    ("DELETE FROM audiences", "wrong counters"),
    ("DROP INDEX records_by_key", "missing: records_by_key."),
    ("DROP TABLE entries", "missing: entries, "),
    ("DROP TABLE jobs", "missing: jobs, jobs_due."),
    ("UPDATE meta SET value = 'x' WHERE name = 'embedder_dimensions'", "cannot be read"),
    ("INSERT INTO meta VALUES ('recent_erasures', '[1')", "cannot be read"),
]


def test_it_finds_and_repairs_all_that_derives_from_records(url, doctor):
    def said(status, **options):
        findings = Examination(url=url, **options).run()
        return " ".join(finding.message for finding in findings if finding.status == status)

    def derived():
        return [
            sorted(sql(url, f"SELECT audience, {rest}"))
            for rest in (
                "serial, id, valid_to, terms, traits FROM entries",
                "id, label FROM labels",
                "tokens FROM audiences",
            )
        ]

    answers, before = lived_in(url), derived()
    assert said("problem", repair=False) == ""
    for damage, words in REPAIRABLE:
        assert sql(url, damage), damage
        assert words in said("problem", repair=False), damage
        assert words in said("repaired"), damage
        assert derived() == before, damage
    with opened(url) as memory:
        assert memory.flush().ok
    after = doctor(url)
    assert (after.code, after.json["ok"], after.said("repaired")) == (0, True, "")
    assert seen(url) == answers


def test_a_long_life_leaves_nothing_to_repair(tmp_path, doctor):
    lived_in(path := tmp_path / "memory.db", steps=40, seed=1)
    found = doctor(path, "--dry-run")
    assert {finding["status"] for finding in found.json["findings"]} == {"ok"}


def test_a_running_process_sees_the_repair(url, alice, doctor):
    alice.remember("Keeps bees")
    sql(url, "UPDATE entries SET serial = 7, id = 'gone'")
    assert alice.search("bees") == []
    doctor(url, "--embedder", "none")
    assert texts(alice.search("bees")) == ["Keeps bees"]


def test_a_record_that_cannot_be_read_is_named_and_kept(url, alice, doctor, run, tmp_path):
    good, bad, odd = (alice.remember(f"Private {n}") for n in range(3))
    sql(url, f"UPDATE records SET data = substr(data, 2) WHERE id = '{bad.id}'")
    sql(url, f"UPDATE records SET data = replace(data, 'categ', 'cateG') WHERE id = '{odd.id}'")
    with pytest.raises(DamagedDatabase, match="wellkept doctor"):
        alice.facts.list()
    found = doctor(url, "--embedder", "none")
    assert found.code == 1
    assert all(words in found.said("problem") for words in (bad.id, odd.id, "--salvage"))
    assert good.id not in found.out and "Private" not in found.out
    assert sql(url, "SELECT count(*) FROM records") == [(3,)]
    saved = doctor(url, "--salvage", tmp_path / "new.db")
    assert saved.json == {"records": 1, "lost": 2, "left_out": {}}
    with Memory(tmp_path / "new.db", embedder=None) as memory:
        assert [hit.id for hit in memory.user("alice").search("private")] == [good.id]


def test_nothing_is_written_to_damaged_pages(tmp_path, doctor):
    lived_in(path := tmp_path / "memory.db")
    sql(path, "DELETE FROM labels")
    overwrite(path, root_page(path, "records_by_key"), b"\xff" * 64)
    before = path.read_bytes()
    found = doctor(path)
    assert found.code == 1
    assert "damaged" in found.said("problem") and "--salvage" in found.said("problem")
    assert path.read_bytes() == before


def test_it_explains_a_database_that_will_not_open(tmp_path, doctor, monkeypatch):
    def problem(change):
        shutil.copy(sound, path)
        change()
        before = path.read_bytes()
        found = doctor(path)
        assert (found.code, found.err, path.read_bytes()) == (1, "", before)
        assert "Installed:" in found.said("ok")
        return found.said("problem")

    sound, path = tmp_path / "sound.db", tmp_path / "memory.db"
    lived_in(sound)
    assert "--salvage" in problem(lambda: overwrite(path, 0, bytes(100)))
    assert "--salvage" in problem(lambda: overwrite(path, 100, b"\xff" * 3000))
    assert "--salvage" in problem(lambda: path.write_bytes(sound.read_bytes()[:50_000]))
    assert "--salvage" in problem(lambda: sql(path, "DROP TABLE migrations"))
    assert "Restore a backup" in problem(lambda: sql(path, "DROP TABLE records"))
    assert "is empty" in problem(lambda: path.write_bytes(b""))
    assert "Upgrade" in problem(lambda: sql(path, "PRAGMA user_version = 99"))
    assert "WELLKEPT_DURABLE" in problem(lambda: monkeypatch.setenv("WELLKEPT_DURABLE", "maybe"))


def test_it_creates_no_database(url, doctor, run, tmp_path, monkeypatch):
    for _ in range(2):
        found = doctor(url)
        assert (found.code, "Check the" in found.said("problem")) == (1, True)
    monkeypatch.delenv("WELLKEPT_URL")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    fresh = run("doctor", "--embedder", "none")
    assert (fresh.code, "There is none yet" in fresh.out) == (0, True)
    assert list(tmp_path.iterdir()) == []


def test_it_reports_a_lock_that_is_held(tmp_path, doctor, monkeypatch):
    monkeypatch.setenv("WELLKEPT_LOCK_TIMEOUT", "0.05")
    opened(path := tmp_path / "memory.db").close()
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked" in doctor(path).said("problem")


def test_it_embeds_what_waits_and_tries_the_embedder(tmp_path, doctor):
    path = tmp_path / "memory.db"
    with Memory(path, embedder="local", settings=Settings(background_jobs=False)) as memory:
        memory.user("alice").remember("I have a parrot.")
    assert "keywords alone: 1." in doctor(path, "--dry-run").said("warning")
    assert "keywords alone: 1." in doctor(path).said("repaired")
    assert sql(path, "SELECT count(*) FROM entries WHERE vectors IS NULL") == [(0,)]
    assert "uses 'local'" in doctor(path, "--embedder", f"onnx:{tmp_path}").said("problem")
    sql(path, "UPDATE meta SET value = '12' WHERE name = 'embedder_dimensions'")
    assert "384 dimensions" in doctor(path, "--dry-run").said("problem")
    sql(path, f"UPDATE meta SET value = 'onnx:{tmp_path}' WHERE name = 'embedder'")
    assert "no file named tokenizer.json" in doctor(path).said("problem")


def test_it_gives_no_embedder_to_a_database_without_one(tmp_path, doctor):
    with Memory(path := tmp_path / "memory.db", embedder=None) as memory:
        memory.user("alice").remember("I have a parrot.")
    found = doctor(path, "--user", "Alice")
    assert (found.code, "must match exactly" in found.said("warning")) == (0, True)
    assert sql(path, "SELECT value FROM meta WHERE name = 'embedder'") == []


def test_it_reports_jobs_and_retries_them_only_if_asked(url, open_memory, doctor):
    memory = open_memory(background_jobs=False, job_attempts=1)
    with runtime_of(memory).backend.write(ALICE) as tables:
        tables.jobs.enqueue(ALICE, "broken", "", {}, time.time())
        tables.jobs.enqueue(ALICE, "extraction", "", {}, time.time() - 3600)
    runtime_of(memory).background.jobs.handlers["broken"] = lambda _: 1 / 0
    memory.flush()
    found = doctor(url, "--embedder", "none")
    assert "1 broken. The commonest error: ZeroDivisionError" in found.said("problem")
    assert "1 extraction. Run `wellkept worker`" in found.said("warning")
    assert doctor(url, "--embedder", "none", "--retry-jobs").code == 0
    assert {job.state for job in memory.jobs.list()} == {"retrying", "waiting"}


def test_it_reports_extras_versions_the_model_and_redis(
    tmp_path, doctor, monkeypatch, redis_server
):
    def version(name, real=metadata.version):
        if name == "psycopg":
            raise metadata.PackageNotFoundError
        return "1.0" if name in ("numpy", "psycopg_pool") else real(name)

    opened(path := tmp_path / "memory.db").close()
    monkeypatch.setattr(metadata, "version", version)
    found = doctor(path, "--redis", redis_server.url)
    assert found.code == 0
    assert "Not installed: postgres." in found.said("ok") and "It answers" in found.said("ok")
    assert 'pip install "numpy' in found.said("warning") and "pool" not in found.said("warning")
    redis_server.stop()
    found = doctor(path, "--redis", redis_server.url, "--model", "claude")
    assert "Cannot use Redis" in found.said("problem")
    assert "anthropic:NAME" in found.said("problem")


def test_a_mirror_that_lacks_a_table_is_built_again(postgres, postgres_url, doctor):
    require(postgres.sql("SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"), "pgvector")
    with opened(postgres_url, pgvector_above=100) as memory:
        memory.user("alice").session("s").add([user(f"note {n}") for n in range(130)])
        memory.flush()
    [(name,)] = sql(postgres_url, "SELECT name FROM mirrors")
    assert doctor(postgres_url).said("repaired") == ""
    sql(postgres_url, f"DROP TABLE {name}_rows")
    assert "Mirrors that lack a table: 1." in doctor(postgres_url).said("repaired")
    with opened(postgres_url, pgvector_above=100) as memory:
        assert memory.flush().ok
        assert texts(memory.user("alice").search("note 77", limit=1)) == ["note 77"]
    assert sql(postgres_url, "SELECT records FROM mirrors") == [(130,)]
