import json

import pytest

from tests.cli.in_process import cli, cli_json
from tests.helpers import day, user
from wellkept import Memory, Settings
from wellkept._memory import runtime_of

ALLERGY = "I am allergic to peanuts."


@pytest.fixture
def where(url):
    return "--db", url, "--user", "alice", "--embedder", "none"


def test_a_statement_is_listed_dismissed_and_restored(memory, alice, where):
    (message,) = alice.session("lunch").add(user(ALLERGY, at=day(3)))
    memory.flush()
    (statement,) = cli_json("statements", "list", *where)
    assert (statement["text"], statement["group"]) == (ALLERGY, "constraint")
    assert (statement["source"], statement["session"]) == (message.id, "lunch")
    row = cli("statements", "list", *where).stdout.splitlines()[-1]
    assert " ".join(row.split()) == f"{statement['id']} 2024-05-03 constraint lunch {ALLERGY}"

    assert cli("statements", "dismiss", statement["id"], *where).stdout == f"Dismissed: {ALLERGY}\n"
    assert alice.context("Hello").core == ""
    assert cli("statements", "list", *where).stdout == "No statements.\n"
    assert cli_json("statements", "list", "--dismissed", *where) == [
        statement | {"dismissed": True}
    ]

    assert cli_json("statements", "restore", statement["id"], *where) == statement
    assert ALLERGY in alice.context("Hello").core


@pytest.mark.parametrize("verb", ["dismiss", "restore"])
def test_another_users_statement_is_not_found(bob, where, verb):
    bob.session("lunch").add(user(ALLERGY))
    (statement,) = bob.statements.list()
    result = cli("statements", verb, statement.id, *where)
    assert (result.returncode, result.stdout) == (1, "")
    assert "statement" in result.stderr
    assert bob.statements.list() == [statement]


@pytest.mark.parametrize(("embedder", "count"), [("none", 600), ("local", 100)])
def test_an_import_leaves_no_message_unread(tmp_path, embedder, count):
    messages = [user(ALLERGY), *(user(f"What is {number} times 7?") for number in range(count))]
    (tmp_path / "chat.json").write_text(json.dumps(messages))
    assert cli("import", tmp_path / "chat.json", "--embedder", embedder).returncode == 0
    with Memory(embedder=None, settings=Settings(background_jobs=False)) as memory:
        assert runtime_of(memory).statements.pending() == 0
    assert ALLERGY in cli("statements", "list", "--embedder", embedder).stdout


def test_a_long_backlog_is_read_before_the_list_is_made(open_memory, where):
    chat = open_memory(background_jobs=False).user("alice").session("sums")
    chat.add([user(ALLERGY), *(user(f"What is {number} times 7?") for number in range(600))])
    assert ALLERGY in cli("statements", "list", *where).stdout
