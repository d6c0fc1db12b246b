import json

import pytest
from typer.testing import CliRunner

from tests.cli.in_process import cli
from tests.helpers import day
from wellkept._cli.app import app


@pytest.fixture
def run(url):
    def run_(*arguments, user="alice"):
        where = ["--db", url, "--user", user, "--embedder", "none"]
        result = CliRunner().invoke(app, [*arguments, *where], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.stdout

    return run_


def test_entities_and_graph(alice, run):
    alice.entities.upsert("Acme", type="company", properties={"motto": "[bold]go\x1b[2J"})
    alice.entities.add_fact("Acme", "Sells anvils")
    alice.graph.add("Ann", "works_at", "Acme", valid_from=day(1))
    alice.graph.add("Ann", "works_at", "Globex", valid_from=day(9))
    assert "[bold]go\ufffd[2J" in run("entities", "list", "--type", "company")
    assert "Sells anvils" in run("entities", "show", "acme")
    assert run("entities", "show", "acme", "--json")["facts"][0]["text"] == "Sells anvils"
    assert len(run("graph", "list", "--history", "--json")) == 2
    assert "Acme" in run("graph", "show", "Ann", "--as-of", "2024-05-05")
    assert "Globex" in run("graph", "path", "Globex", "Ann")
    assert run("graph", "path", "Acme", "Ann") == "No path.\n"
    assert run("entities", "list", user="bob") == "No entities.\n"


def test_merging_entities(alice, run):
    alice.entities.add_fact("Bob", "Sails")
    alice.entities.upsert("Robert")
    assert "Name: Robert" in run("entities", "merge", "bob", "--into", "robert")
    assert "Sails" in run("entities", "show", "Robert")


def test_learnings_and_decisions(alice, run):
    learning = alice.learnings.save("Retry billing twice")
    decision = alice.decisions.log("Use SQLite", reasoning="One file")
    alice.decisions.record_outcome(decision.id, "Fast enough")
    assert "Retry billing twice" in run("learnings", "list")
    assert "Origin: code" in run("learnings", "show", learning.id)
    assert "Use SQLite" in run("decisions", "list")
    shown = run("decisions", "show", decision.id)
    assert "Reasoning: One file" in shown
    assert "Fast enough" in shown


def test_corrections_show_their_input_only_to_their_author(memory, run):
    made = memory.user("alice", agent="a").corrections.record(
        input="zanzibar", field="currency", original="USD", corrected="EUR", entity_key="Acme"
    )
    assert json.loads(run("corrections", "cases", "--agent", "a"))["input"] == "zanzibar"
    assert "Input: zanzibar" in run("corrections", "show", made.id, "--agent", "a")
    assert run("corrections", "counts", "--by", "entity", "--agent", "a", "--json") == {"Acme": 1}
    assert run("corrections", "cases", "--agent", "a", user="bob") == ""
    for command in (["list"], ["list", "--json"], ["show", made.id], ["show", made.id, "--json"]):
        output = str(run("corrections", *command, "--agent", "a", user="bob"))
        assert "EUR" in output
        assert "zanzibar" not in output


def test_consolidate(alice, run, url):
    kept = alice.remember("Likes green tea")
    alice.remember("I like green tea.")
    alice.remember("Grows green tea")
    assert run("consolidate", "--dry-run").startswith("Dry run, nothing changed: 1 merged")
    result = cli("consolidate", "--db", url, "--embedder", "none", "--json")
    assert json.loads(result.stdout)["merges"][0]["kept"] == kept.id
    assert run("consolidate") == "0 merged, 0 linked, 0 decayed, 0 pruned.\n"
    assert "Grows green tea" in run("related", kept.id)
