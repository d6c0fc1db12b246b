import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.cli.in_process import cli, cli_json
from tests.helpers import user
from wellkept import Memory, Settings
from wellkept._evaluation.files import read_probe_file
from wellkept.errors import InvalidInput

KEYWORDS = ("--embedder", "none")
SAID = user("My dog is called Zoë, and she likes the café.")
PASSES = {"message": "What is my dog called?", "must": ["Zoë"], "kind": "pets"}
FAILS = {"message": "What is my dog called?", "must": ["Rex"]}


def as_lines(*entries):
    return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)


@pytest.fixture
def write(tmp_path):
    def write_(*entries, name="probes.jsonl"):
        (tmp_path / name).write_text(as_lines(*entries), "utf-8")
        return tmp_path / name

    return write_


@pytest.fixture
def database(tmp_path):
    with Memory(tmp_path / "own.db", embedder=None) as memory:
        alice = memory.user("alice", "acme")
        alice.session("pets").add(SAID | {"at": "2026-03-02T09:00:00Z"})
        alice.session("party").add(user("The party is on Friday."))
        memory.flush()
    return tmp_path / "own.db"


def test_it_prints_each_miss_and_the_scores(write, tmp_path):
    path = write(SAID, PASSES, FAILS, PASSES)
    result = cli("eval", path, *KEYWORDS)
    assert (result.returncode, result.stderr) == (0, "")
    assert f"{path}:3 (other) What is my dog called?\n  'Rex' is missing\n" in result.stdout
    assert re.search(r"other +0\.00 +0 of 1 *\n *pets +1\.00 +2 of 2", result.stdout)
    assert result.stdout.endswith("Score: 0.667 (2 of 3 passed)\n")
    assert "Zoë" not in result.stdout
    assert SAID["content"] in cli("eval", path, "--show", *KEYWORDS).stdout
    assert not (tmp_path / "default.db").exists()


def test_json_covers_all_files_and_each_has_a_database_of_its_own(write):
    second = write(user("Hello there."), PASSES, name="second.jsonl")
    report = cli_json("eval", write(SAID, PASSES), second, *KEYWORDS)
    half = {"score": 0.5, "passed": 1, "probes": 2}
    miss = {"file": str(second), "line": 2, "kind": "pets", "message": PASSES["message"]}
    misses = [{**miss, "faults": ["'Zoë' is missing"], "context": ""}]
    assert report == {**half, "kinds": {"pets": half}, "misses": misses}


@pytest.mark.parametrize(("least", "status"), [(0.5, 0), (0.51, 1)])
def test_min_score_sets_the_exit_status(write, least, status):
    result = cli("eval", write(SAID, PASSES, FAILS), "--min-score", least, "--json", *KEYWORDS)
    assert (result.returncode, json.loads(result.stdout)["score"]) == (status, 0.5)


@pytest.mark.parametrize("option", ["--min-score=90", "--min-score=nan", "--budget=-1"])
def test_an_option_out_of_range_is_named(write, option):
    result = cli("eval", write(SAID, PASSES), option, *KEYWORDS)
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.startswith(f"error: {option.split('=')[0]} must be")


def test_the_budget_is_kept(write):
    assert cli_json("eval", write(SAID, PASSES), "--budget", 5, *KEYWORDS)["score"] == 0


def test_a_replay_follows_the_order_and_the_times_of_the_file(write):
    yesterday = {"message": "What did we discuss yesterday?", "must": "tides"}
    path = write(
        PASSES,
        user("Explain how tides work.", at="2026-03-02 09:15"),
        yesterday | {"at": "2026-03-03T10:00:00+00:00"},
        yesterday | {"at": "2026-03-20"},
    )
    assert [miss["line"] for miss in cli_json("eval", path, *KEYWORDS)["misses"]] == [1, 4]


@pytest.mark.parametrize(
    ("check", "faults"),
    [
        ({"must": ["ZOË", ["Rex", "the  café"]]}, []),
        ({"must": "call"}, ["'call' is missing"]),
        ({"must_not": "Zoë"}, ["'Zoë' is recalled"]),
        ({"current": ["Zoë", "Rex"]}, ["'Rex' is missing"]),
        ({"outdated": {"Zoë": "Rex", "Fido": "Rex"}}, ["'Zoë' is shown without 'Rex'"]),
        ({"core": "Rex", "not_core": "Fido"}, ["'Rex' is not in the core"]),
        ({"max_recalled": 1}, []),
        ({"max_recalled": 0}, ["Lines recalled: 1, where 0 would do"]),
    ],
)
def test_each_check(write, monkeypatch, check, faults):
    monkeypatch.setenv("WELLKEPT_CORE_STATEMENTS", "false")
    report = cli_json("eval", write(SAID, {"message": PASSES["message"], **check}), *KEYWORDS)
    assert [fault for miss in report["misses"] for fault in miss["faults"]] == faults


def test_probes_alone_read_the_users_database_and_write_nothing(write, database):
    def dump():
        with closing(sqlite3.connect(database)) as connection:
            return list(connection.iterdump())

    before = dump()
    path = write(
        PASSES,
        {"message": "Thanks!", "session": "party", "must": "Friday"},
        {"message": "What did we discuss yesterday?", "at": "2026-03-03", "must": "Zoë"},
    )
    where = ("--db", database, "--tenant", "acme", *KEYWORDS)
    assert cli_json("eval", path, "--user", "alice", *where)["passed"] == 3
    stranger = cli("eval", write(PASSES), "--user", "bob", *where)
    assert "Score: 0.000" in stranger.stdout
    assert "Nothing is stored for the user 'bob'" in stranger.stderr
    assert dump() == before


def test_a_session_or_a_database_that_is_not_there_is_an_error(write, database, tmp_path):
    path = write(PASSES | {"session": "prty"})
    result = cli("eval", path, "--db", database, "--user", "alice", "--tenant", "acme", *KEYWORDS)
    assert result.stderr == f"error: {path}, line 1: The user 'alice' has no session 'prty'.\n"
    assert "There is no database" in cli("eval", path).stderr
    assert not (tmp_path / "default.db").exists()


def test_unread_messages_get_a_warning(write):
    with Memory(embedder=None, settings=Settings(background_jobs=False)) as memory:
        memory.user("me").session("pets").add(SAID)
        assert "not read yet" in cli("eval", write(PASSES), *KEYWORDS).stderr
        memory.flush()
    assert cli("eval", write(PASSES), *KEYWORDS).stderr == ""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (as_lines(SAID, PASSES).rstrip(), [1, 2]),
        ("\r\n" + as_lines(SAID, PASSES).replace("\n", "\r\n \r\n"), [2, 4]),
        (json.dumps([SAID, PASSES], ensure_ascii=False, indent=2), [2, 6]),
        (as_lines(SAID, PASSES | {"must": "Zoë"}), [1, 2]),
    ],
    ids=["lines", "blank lines", "array", "one phrase"],
)
def test_files_as_people_save_them(write, tmp_path, text, lines, encoding):
    (tmp_path / "saved").write_bytes(text.encode(encoding))
    expected = [line.entry for line in read_probe_file(write(SAID, PASSES)).lines]
    assert read_probe_file(tmp_path / "saved").lines == list(zip(lines, expected, strict=True))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"message": "Hi", must: "x"}', "not valid JSON"),
        ('{"message": "Hi", "must": "x', "cut short"),
        ('"Where do I live?"', "must be an object"),
        ('{"question": "Hi", "must": "x"}', "a probe has `message`"),
        ('{"message": "Hi", "mustnt": "x"}', "unknown field `mustnt`"),
        ('{"role": "user", "content": "Hi", "must": "x"}', "unknown field `must`"),
        ('{"role": "user"}', "missing required field `content`"),
        ('{"message": "Hi"}', "nothing to check"),
        ('{"message": "Hi", "must": [], "outdated": {}}', "nothing to check"),
        ('{"message": "Hi", "must": " "}', "must[0]"),
        ('{"message": "Hi", "must": [6001]}', "got `int`"),
        ('{"message": "Hi", "outdated": {"": "x"}}', "outdated"),
        ('{"message": "Hi", "max_recalled": -1}', "max_recalled"),
        ('{"message": "Hi", "must": "x", "at": "Tuesday"}', "`at` must be a time"),
        ('{"message": "Hi", "must": "x", "at": "2020-01-01"}', "before an earlier line's"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    path = tmp_path / "probes.jsonl"
    path.write_text(as_lines(SAID | {"at": "2026-03-02"}) + f"\n{line}", "utf-8")
    with pytest.raises(InvalidInput, match=f"probes.jsonl, line 3: .*{re.escape(cause)}"):
        read_probe_file(path)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [({"role": "robot", "content": "Hi"}, "'role'"), (PASSES | {"recent": [{}]}, "recent")],
)
def test_a_line_that_the_library_refuses_is_named_too(write, entry, cause):
    result = cli("eval", write(SAID, entry, PASSES), *KEYWORDS)
    assert (result.returncode, result.stdout) == (1, "")
    assert re.fullmatch(f"error: .*probes.jsonl, line 2: .*{cause}.*\n", result.stderr)


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "[]", as_lines(SAID)])
def test_a_file_without_probes_has_no_score(tmp_path, text):
    (tmp_path / "probes.jsonl").write_text(text, "utf-8")
    with pytest.raises(InvalidInput, match="has no probes"):
        read_probe_file(tmp_path / "probes.jsonl")


def test_a_missing_file_or_a_folder_cannot_be_read(tmp_path):
    for path in (tmp_path / "missing.jsonl", tmp_path):
        with pytest.raises(InvalidInput, match="cannot be read"):
            read_probe_file(path)


def test_stored_text_stays_text(write):
    odd = "[red]dog\x1b[2J\x9b"
    probe = {"message": f"My {odd}?", "kind": odd, "must": f"no {odd}"}
    shown = cli("eval", write(user(f"My {odd} is brown."), probe), "--show", *KEYWORDS).stdout
    assert re.search(r"\[red\]dog.* is brown", shown)
    assert not {"\x1b", "\x9b"} & set(shown)


def test_the_example_in_the_docs_prints_what_it_shows(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/eval.md").read_text("utf-8")
    file, console = re.findall(r"(?s)```\w+\n(.*?)```", page)[:2]
    monkeypatch.chdir(tmp_path)
    Path("probes.jsonl").write_text(file, "utf-8")
    assert cli("eval", "probes.jsonl").stdout.split() == console.split("\n", 1)[1].split()
