import os
import re

import pytest

from tests.helpers import cli, cli_json
from wellkept import Memory
from wellkept._memory import runtime_of


@pytest.fixture
def db(tmp_path):
    return ("--db", tmp_path / "cli.db", "--user", "alice")


def test_remember_search_context_forget_and_erase(db):
    fact = cli_json("remember", "Is allergic to peanuts", *db)
    with Memory(db[1]) as memory:
        assert runtime_of(memory).vectors.pending() == 0
        memory.user("alice").remember("Lives in Leeds", key="home")
    assert cli_json("search", "which foods make me ill", *db)[0]["id"] == fact["id"]
    assert cli_json("search", "peanuts", *db[:3], "bob") == []
    explained = cli("context", "peanuts", "--explain", *db).stdout
    assert "Is allergic to peanuts" in explained
    assert "Reason" in explained
    assert cli("forget", fact["id"], *db).returncode == 0
    assert [fact["text"] for fact in cli_json("facts", "--key", "home", *db)] == ["Lives in Leeds"]
    assert cli_json("erase", *db) == {"fact": 1}


def test_stored_text_is_neither_markup_nor_a_terminal_command(db):
    text = "shed [red]x[/oops] :smile: \x1b]0;title\x07\x1b[2J"
    assert cli_json("remember", text, *db, "--embedder", "none")["text"] == text
    shown = cli("search", "shed", *db, "--embedder", "none").stdout
    assert "[red]x[/oops] :smile:" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["remember", " "], "blank"),
        (["remember", "x", "--valid-from", "soon"], "--valid-from"),
        (["search", "x", "--db", "missing.db"], "no database"),
        (["search", "x", "--db", __file__], "not a wellkept database"),
        (["search", "x", "--user", ""], "non-empty"),
        (["erase"], "--user"),
    ],
)
def test_errors_are_one_line_with_a_failing_exit(tmp_path, arguments, cause):
    Memory(embedder=None).close()
    result = cli(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert len(result.stderr.splitlines()) == 1
    assert cause in result.stderr


def test_the_demo_fits_a_screen_and_leaves_nothing_behind(tmp_path):
    result = cli("demo", env={**os.environ, "TMPDIR": str(tmp_path)})
    assert result.returncode == 0, result.stderr
    assert len(result.stdout.splitlines()) <= 24
    for from_plain_chat in ("moved to Berlin", "Peanuts put me", "keep your answers short"):
        assert from_plain_chat in result.stdout
    assert "throat swelled" in result.stdout
    assert "today? Lives in Edinburgh" in result.stdout
    assert re.search(r"as of .*\? Lives in Leeds", result.stdout)
    assert "0 hits, 0 facts, 0 tokens" in result.stdout
    assert [
        path for path in tmp_path.iterdir() if "wellkept" in path.name or ".db" in path.name
    ] == []
