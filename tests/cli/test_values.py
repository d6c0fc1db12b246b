import pytest

from tests.cli.in_process import cli, cli_json


@pytest.fixture
def where(url, memory):
    values = memory.user("alice", project="p").values
    values.set("theme", {"colour": "[red]dark\x9b2J", "long": "x" * 200}, tags="ui")
    values.set("branch", "main", lifetime="project")
    values.set("draft", "soon gone", lifetime="session")
    return "--db", url, "--user", "alice", "--project", "p"


def test_list(where):
    assert [value["key"] for value in cli_json("values", "list", *where)] == ["branch", "theme"]
    shown = cli("values", "list", "--tag", "ui", *where).stdout
    assert "[red]dark" in shown
    assert "branch" not in shown
    assert "\x9b" not in shown


def test_show(where):
    assert cli_json("values", "show", "branch", *where)["value"] == "main"
    shown = cli("values", "show", "theme", *where).stdout
    assert "Tags: ui" in shown
    assert "x" * 200 in shown


def test_another_user_s_key_is_not_found(where):
    result = cli("values", "show", "theme", *where, "--user", "bob")
    assert (result.returncode, result.stdout) == (1, "")
    assert "No value has that key" in result.stderr


def test_dates_are_in_the_profile_s_zone(where, memory):
    alice = memory.user("alice")
    alice.profile.update(timezone="Asia/Kolkata")
    alice.remember("Keeps bees", valid_from="2023-03-01")
    assert "2023-03-01" in cli("facts", *where).stdout
    assert "+05:30" in cli("values", "show", "theme", *where).stdout
    assert "+00:00" in cli("values", "show", "branch", *where, "--user", "bob").stdout
