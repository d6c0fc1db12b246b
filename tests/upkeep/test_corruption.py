"""A corrupt file gives a typed error, loses nothing more, and can be salvaged."""

import os
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from tests.helpers import Clock, assistant, texts, user
from tests.transfer.lives import scope_of
from tests.upkeep.patients import PAGE, lived_in, opened, overwrite, root_page, seen, sql
from wellkept._doctor.salvage import salvage
from wellkept._memory import runtime_of
from wellkept._runtime.access import access_of
from wellkept._storage.sqlite.salvage import salvage_file
from wellkept.errors import DamagedDatabase, StorageError, WellkeptError

ROUNDS = int(os.environ.get("WELLKEPT_TEST_CORRUPTIONS", "8"))


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "memory.db"
    return path, lived_in(path, steps=10)


@pytest.fixture
def path(sound, tmp_path):
    return Path(shutil.copy(sound[0], tmp_path))


def legible(path):
    return {row[:3] for row in salvage_file(path).records}


def damage(path, chance):
    """What disks and careless copies do."""
    size, length = path.stat().st_size, chance.choice([512, PAGE, 3 * PAGE])
    start, other = (chance.randrange(size // 512) * 512 for _ in range(2))
    match chance.choice(["zeros", "noise", "misplaced", "cut"]):
        case "zeros":
            overwrite(path, start, bytes(length))
        case "noise":
            overwrite(path, start, chance.randbytes(length))
        case "misplaced":
            overwrite(path, start // PAGE * PAGE, path.read_bytes()[other // PAGE * PAGE :][:PAGE])
        case "cut":
            os.truncate(path, max(start, size * 3 // 4))


@pytest.mark.parametrize("seed", range(ROUNDS))
def test_random_damage(sound, path, tmp_path, doctor, seed):
    damage(path, random.Random(seed))
    before = legible(path)
    answers = None
    with suppress(WellkeptError):
        answers = seen(path)
    # SQLite has no checksums, so a read may not notice.
    assert answers == sound[1] or doctor(path, "--dry-run").code == 1
    with suppress(WellkeptError), opened(path) as memory:
        scope_of(memory).session("s1").add([user(f"Written on, {n}") for n in range(20)])
        memory.flush()
    doctor(path)
    assert legible(path) >= before

    saved = salvage(str(path), new := tmp_path / "new.db")
    assert saved.records > 0
    assert {finding["status"] for finding in doctor(new).json["findings"]} <= {"ok", "warning"}
    with opened(new) as memory:
        scope_of(memory).session("s1").add(user("And on."))
        positions = [message.position for message in scope_of(memory).session("s1").messages()]
        assert len(set(positions)) == len(positions)
        assert memory.flush().ok
    seen(new)


@pytest.mark.parametrize("part", ["header", "records", "entries"])
def test_damage_that_spares_the_rows_loses_nothing(sound, path, tmp_path, run, doctor, part):
    overwrite(path, 0 if part == "header" else root_page(path, part), bytes(PAGE))
    before = path.read_bytes()
    with pytest.raises(StorageError, match="wellkept doctor"):
        seen(path)
    command = ("context", "About tea", "--user", "alice", "--embedder", "none")
    for refused in run(*command, "--db", path), run("backup", tmp_path / "copy.db", "--db", path):
        assert (refused.code, refused.err.count("\n"), "damaged" in refused.err) == (1, 1, True)
    assert not (tmp_path / "copy.db").exists()
    saved = doctor(path, "--salvage", new := tmp_path / "new.db").json
    assert (saved["lost"], saved["left_out"], path.read_bytes()) == (0, {}, before)
    with opened(new) as memory:
        memory.flush()
    assert seen(new) == sound[1]


def test_salvage_reads_the_log_and_long_texts_and_brings_back_nothing_deleted(tmp_path):
    long = "A long tale. " * 3000
    with opened(path := tmp_path / "live.db", clock := Clock()) as memory:
        alice = memory.user("alice")
        doomed = [alice.remember(f"Secret {n} {long}") for n in range(3)]
        runtime_of(memory).backend.scrub()  # moves them from the log into the file
        for fact in doomed:
            alice.forget(fact.id)
        alice.remember(long)
        alice.remember("Cut off in the middle of its commit")
        for suffix in ("", "-wal"):
            shutil.copy(f"{path}{suffix}", tmp_path / f"crashed.db{suffix}")
    log = tmp_path / "crashed.db-wal"
    overwrite(log, log.stat().st_size - 9, b"torn page")
    assert salvage(str(tmp_path / "crashed.db"), tmp_path / "new.db").records == 1
    with opened(tmp_path / "new.db", clock) as memory:
        assert texts(memory.user("alice").facts.list()) == [long]


def test_salvage_leaves_out_what_cannot_stand_alone_and_mends_conversations(path, tmp_path):
    def sessions(path):
        rows = sql(path, "SELECT key, data FROM records WHERE kind = 'session' ORDER BY key")
        return [(key, data.partition('"rewritten_before"')[0]) for key, data in rows]

    with opened(path) as memory:
        for number in range(9):
            scope_of(memory).session("s2").add([user(f"Ask {number}"), assistant("Answer")])
    before = sessions(path)
    sql(path, "DELETE FROM records WHERE kind IN ('goal_plan', 'entity', 'session')")
    left_out = salvage(str(path), new := tmp_path / "new.db").left_out
    assert left_out.keys() >= {"goal", "goal_step", "entity_fact", "edge"}
    assert seen(new)["goals"] == []
    assert sessions(new)[-1] == before[-1]


def test_salvage_rejoins_a_conversation_that_damage_hid_from_a_writer(tmp_path):
    said = [say(f"Line {n}") for n in range(12) for say in (user, assistant)]
    with opened(path := tmp_path / "memory.db") as memory:
        scope_of(memory).session("s").add(said[:10])
        sql(path, "UPDATE records SET key = 'hidden' WHERE kind = 'session'")
        scope_of(memory).session("s").add(said[10:-1])
        sql(path, "UPDATE records SET key = 's' WHERE kind = 'session'")
    salvage(str(path), new := tmp_path / "new.db")
    with opened(new) as memory:
        chat = scope_of(memory).session("s")
        chat.add(said[-1])
        assert [(message.position, message.text) for message in chat.messages()] == [
            (n, message["content"]) for n, message in enumerate(said)
        ]
        assert [info.messages for info in scope_of(memory).sessions.list()] == [len(said)]
        assert chat.history()[-1] == said[-1]


def test_it_is_rejoined_in_order_when_its_first_positions_were_free(tmp_path):
    with opened(path := tmp_path / "memory.db") as memory:
        chat = scope_of(memory).session("s")
        for message in chat.add([user(f"Old {n}") for n in range(4)])[:2]:
            scope_of(memory).forget(message.id)
        sql(path, "UPDATE records SET key = 'hidden' WHERE kind = 'session'")
        chat.add([user("New 0"), user("New 1")])
        sql(path, "UPDATE records SET key = 's' WHERE kind = 'session'")
    saved = salvage(str(path), new := tmp_path / "new.db")
    assert [(saved.records,)] == sql(new, "SELECT count(*) FROM records")
    with opened(new) as memory:
        assert texts(scope_of(memory).session("s").messages()) == [
            "Old 2",
            "Old 3",
            "New 0",
            "New 1",
        ]


@pytest.mark.parametrize("later", ["records", "stray"])
def test_of_a_repeated_row_salvage_keeps_the_later(tmp_path, later):
    with opened(path := tmp_path / "memory.db", Clock()) as memory:
        scope_of(memory).values.set("size", "old")
    sql(path, "CREATE TABLE stray AS SELECT * FROM records")
    change = "updated_at = updated_at + 1, data = replace(data, 'old', 'new')"
    sql(path, f"UPDATE {later} SET {change}")
    saved = salvage(str(path), new := tmp_path / "new.db")
    assert saved.records == 1
    with opened(new, Clock()) as memory:
        assert scope_of(memory).values.get("size") == "new"


@pytest.mark.parametrize(
    "change",
    [
        "records SET text = CAST(x'50726976617465ff' AS TEXT)",
        "records SET labels = '[', valid_from = 'x'",
        "entries SET terms = x'01'",
        "entries SET traits = x''",
        "entries SET vectors = x'0102'",
        "entries SET valid_from = 'x'",
    ],
)
def test_values_that_sqlite_cannot_check_give_the_typed_error_too(path, change):
    sql(path, f"UPDATE {change}")
    with pytest.raises(DamagedDatabase) as error, opened(path) as memory:
        scope_of(memory).search("About tea")
    assert "Private" not in f"{error.value} {error.value.__cause__}"


def test_a_job_without_an_audience_gives_the_typed_error(path):
    with opened(path) as memory:
        with access_of(scope_of(memory)).write("user") as writer:
            writer.enqueue("extract", "key", {})
        sql(path, "UPDATE jobs SET audience = x'01'")
        with pytest.raises(DamagedDatabase):
            memory.jobs.list()
