import json

import pytest
from typer.testing import CliRunner

from tests.cli.in_process import cli
from wellkept._cli.app import app
from wellkept.errors import NotFound


@pytest.fixture
def run(url):
    def run_(*arguments):
        where = ["--db", url, "--user", "alice", "--embedder", "none"]
        return CliRunner().invoke(app, [*arguments, *where], catch_exceptions=False).stdout

    return run_


def test_a_goal_prints_as_a_tree_with_progress(alice, url, run):
    build = {"id": "build", "children": [{"id": "a", "description": "[red]Lint\x1b"}, {"id": "b"}]}
    goal = alice.goals.create("Release", [build, {"id": "ship", "depends_on": ["build"]}, "Rest"])
    goal.complete("a")
    goal.fail("b", "out of\ndisk")
    assert cli("goals", "show", "--db", url, "--user", "alice").stdout.splitlines() == [
        "Release",
        "█████░░░░░░░░░░░░░░░ 1/4 (25%), active",
        "├── [!] build",
        "│   ├── [x] a: [red]Lint\ufffd",
        "│   └── [!] b  (error: out of disk)",
        "├── [-] ship  (after: build)",
        "└── [ ] 5: Rest",
    ]
    shown = json.loads(run("goals", "show", goal.id, "--json"))
    assert (shown["progress"], shown["steps"][0]["children"]) == (0.25, ["a", "b"])
    assert "1/4 (25%)" in run("goals", "list", "--status", "active")
    assert run("goals", "list", "--tag", "none") == "No goals.\n"


def test_a_deep_goal_stays_narrow(alice, run):
    steps = [{"id": str(n), "parent": str(n - 1) if n else None} for n in range(200)]
    alice.goals.create("Deep", steps)
    last = run("goals", "show").splitlines()[-1]
    assert (last.endswith("(depth: 199)"), len(last) < 80) == (True, True)


def test_procedures_patterns_and_tool_memory(alice, run):
    calls = [{"tool": "find", "arguments": {"name": "x"}}, {"tool": "pay"}]
    procedure = alice.procedures.record("Pay the bill", calls)
    assert "find → pay" in run("procedures", "list", "--query", "bill")
    assert "1. find(name)\n2. pay()" in run("procedures", "show", procedure.id)

    pattern = alice.patterns.record("import", "Use chunks", insight="Saves memory", cost=2)
    assert "Use chunks" in run("patterns", "list", "--operation", "import")
    assert "Saves memory" in run("patterns", "show", pattern.id)

    alice.tool_memory.record("find", {"limit": 10}, query="bills", outcome="success")
    for output in (run("tool-memory", "list"), run("tool-memory", "show", "find")):
        assert '{"limit": 10}' in output
    for group in ("procedures", "patterns", "tool-memory"):
        assert len(json.loads(run(group, "list", "--json"))) == 1


@pytest.mark.parametrize("group", ["goals", "procedures", "patterns", "tool-memory"])
def test_an_unknown_id_is_an_error(alice, run, group):
    with pytest.raises(NotFound):
        run(group, "show", "unknown")
