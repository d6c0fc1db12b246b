import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from tests.cli.in_process import cli, cli_json
from tests.fake_apis import KEY, Fail, FakeOpenAI, served
from tests.helpers import user
from tests.transfer.samples import chatgpt, claude, lines, saved, zipped
from wellkept import Memory
from wellkept._memory import runtime_of

KEYWORDS = ("--embedder", "none")


def test_what_is_imported_answers_a_paraphrased_question(tmp_path):
    chats = [chatgpt("c1", "My beagle is called Biscuit.", "Sweet!"), chatgpt("c2", "Rent is due")]
    saved(tmp_path, {"export.zip": zipped({"conversations.json": chats})})
    result = cli("import", tmp_path / "export.zip")
    assert result.returncode == 0
    assert "Read 1 file (chatgpt), with 2 conversations.\nAdded 3 messages" in result.stdout
    with Memory(embedder=None) as memory, runtime_of(memory).backend.read() as tables:
        assert tables.connection.rows("SELECT count(*) FROM entries WHERE vectors IS NULL") == [
            (0,)
        ]
    assert "Biscuit" in cli("context", "What is the name of the dog?").stdout


def test_a_chat_lists_its_speakers_until_the_user_picks_theirs(tmp_path):
    saved(tmp_path, {"_chat.txt": "[17.04.25, 09:00:00] Ana: I am allergic to peanuts.\n"})
    command = ("import", tmp_path / "_chat.txt", *KEYWORDS)
    assert "Speakers:\n        1  Ana\nIf one of them is you" in cli(*command).stdout
    assert cli(*command, "--me", "ana").stdout.endswith("Updated 1 message.\n")
    assert "peanuts" in cli("statements", "list", *KEYWORDS).stdout


def test_exit_codes_and_one_line_errors(tmp_path):
    saved(tmp_path, {"team.json": [claude("c1", "A", account="a"), claude("c2", "B", account="b")]})
    refused = cli("import", tmp_path / "team.json", *KEYWORDS)
    assert (refused.returncode, refused.stdout, refused.stderr.count("\n")) == (1, "", 1)
    assert "--account" in refused.stderr
    partly = cli("import", "-", "--json", *KEYWORDS, input=lines(user("Hi"), "{oops"))
    assert (partly.returncode, json.loads(partly.stdout)["added"]) == (3, {"message": 1})
    assert "stdin, line 2" in partly.stderr


def test_a_dry_run_creates_no_database(tmp_path):
    saved(tmp_path, {"a.csv": "text\nKeeps bees"})
    result = cli("import", tmp_path / "a.csv", "--dry-run", "--db", tmp_path / "new.db", *KEYWORDS)
    assert "Would add 1 fact" in result.stdout
    assert not (tmp_path / "new.db").exists()


def test_a_dry_run_does_not_create_the_default_database(tmp_path, monkeypatch):
    monkeypatch.delenv("WELLKEPT_URL")
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    saved(tmp_path, {"a.csv": "text\nKeeps bees"})
    command = ("import", tmp_path / "a.csv", *KEYWORDS)
    assert "Would add 1 fact" in cli(*command, "--dry-run").stdout
    assert not (tmp_path / "data").exists()
    cli(*command)
    assert "Already known: 1 fact" in cli(*command, "--dry-run").stdout


def test_export_and_import_of_a_user_and_of_a_tenant(tmp_path):
    with Memory(embedder=None) as memory:
        memory.user("ann").remember("Keeps bees")
        memory.user("ann", project="apollo").remember("Ships in May", visibility="project")
        memory.user("bo").remember("Rows")
    hers = cli("export", "--user", "ann", *KEYWORDS).stdout
    assert cli("export", "--user", "ann", "--all-shared", *KEYWORDS).stdout.count("\n") == 4
    copy = ("--db", tmp_path / "copy.db", *KEYWORDS)
    assert "--all-shared" in cli("import", "-", "--user", "ann", *copy, input=hers).stderr
    assert cli("import", "-", "--user", "ann", "--all-shared", *copy, input=hers).returncode == 0
    assert cli_json("export", tmp_path / "all.jsonl", "--whole-tenant", *KEYWORDS) == {"fact": 3}
    report = cli_json("import", tmp_path / "all.jsonl", "--whole-tenant", *copy)
    assert (report["added"], report["unchanged"]) == ({"fact": 1}, {"fact": 2})
    cli("export", "-o", tmp_path / "bo.md", "--user", "bo", *copy)
    assert ": Rows\n" in (tmp_path / "bo.md").read_text()


@pytest.fixture
def extraction(tmp_path, monkeypatch):
    """The arguments that learn from two conversations, and the API that they will ask."""
    newer = chatgpt("new", "I keep goats in Braga.")
    newer["mapping"]["n0"]["message"]["create_time"] += 86_400
    saved(tmp_path, {"chats.json": [newer, chatgpt("old", "I keep bees in Porto.")]})
    api = FakeOpenAI(default=learn, hosted=False)
    with served(api) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("WELLKEPT_JOB_BACKOFF", "0")
        monkeypatch.setenv("WELLKEPT_JOB_LEASE", "3")
        yield (
            ["import", tmp_path / "chats.json", "--extract", "--model", "openai:x", *KEYWORDS],
            api,
        )


def learn(body):
    is_newer = "goats" in body["messages"][-1]["content"]
    text = "Keeps goats in Braga" if is_newer else "Keeps bees in Porto"
    return json.dumps({"facts": [{"message": 1, "text": text, "category": "user"}]})


@pytest.mark.skipif(os.name != "posix", reason="signals")
def test_extraction_is_interrupted_and_resumes(extraction):
    arguments, api = extraction
    asked, released = threading.Event(), threading.Event()

    def hang(_body):
        asked.set()
        released.wait(60)
        return "{}"

    api.steps.extend([learn, hang])
    command = [sys.executable, "-m", "wellkept", *map(str, arguments)]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell may ignore it
    ) as process:
        assert asked.wait(60)
        process.send_signal(signal.SIGINT)
        assert "again to go on" in process.communicate()[1]
    released.set()
    assert process.returncode == 130
    assert [fact["text"] for fact in cli_json("facts", *KEYWORDS)] == ["Keeps bees in Porto"]
    status = cli_json(*arguments)["extraction"]
    assert (status["done"], status["kept"], status["waiting"], len(api.requests)) == (2, 2, 0, 3)


def test_a_model_that_fails_loses_nothing_and_is_tried_again(extraction):
    arguments, api = extraction
    api.default = Fail(401)
    result = cli(*arguments)
    assert result.returncode == 3
    assert "Not yet learned from: 2 messages" in result.stderr
    api.default = learn
    assert "Learned 2 items from 2 messages." in cli(*arguments).stdout


def test_the_command_says_how_to_bring_back_what_was_forgotten(tmp_path):
    saved(tmp_path, {"a.json": [chatgpt("c1", "Hi", "Hello"), chatgpt("c2", "Bye")]})
    command = ("import", tmp_path / "a.json", "--user", "ann", *KEYWORDS)
    cli(*command)
    with Memory(embedder=None) as memory:
        memory.user("ann").session("c1").delete()
    said = "known: 1 message.\nForgotten since an earlier import: 2 messages. Undo that with --rest"
    assert said in cli(*command).stdout
    assert "Added 2 messages" in cli(*command, "--restore-forgotten").stdout


@pytest.mark.parametrize(("limit", "left"), [("_FEW_RECORDS", 300), ("_FEW_BYTES", 44)])
def test_a_long_historys_statements_wait_for_the_next_context(tmp_path, monkeypatch, limit, left):
    monkeypatch.setattr(f"wellkept._cli.invocation.{limit}", 100)
    saved(tmp_path, {"a.jsonl": lines(*(user(f"Hive {n}.") for n in range(300)))})
    result = cli("import", tmp_path / "a.jsonl", *KEYWORDS)
    assert result.returncode == 0 and f"note: {left} records can be searched" in result.stderr
    assert "Hive 299." in cli("context", "Hive 299", *KEYWORDS).stdout
    with Memory(embedder=None) as memory:
        assert runtime_of(memory).statements.pending() == 0
