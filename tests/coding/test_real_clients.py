"""From the install to a later conversation, judged by what the mock model is given."""

import json
import os
import time
from contextlib import closing

import pytest

from benchmarks.coding import messages_of
from benchmarks.coding_cases import Task
from tests.cli.in_process import cli
from tests.coding.hooks import GAVE_UP, install, stored_messages, wait_for_the_process
from tests.coding.mock_model import MockModel
from tests.coding.real_clients import MODULES, ClaudeCode, Codex, Gemini
from wellkept import Memory
from wellkept._hooks.repository import find_repository
from wellkept._resident.capture import own_scope

ERROR = "ModuleNotFoundError: No module named 'taxrates'"
CHECK = "python3 -B -c 'import tax''rates'"  # so that only its output has the error's words
FIX = "def vat_rate(country):\n    return 0.2\n"


@pytest.fixture(params=[ClaudeCode, Codex, Gemini], ids=lambda client: client.name)
def client(request, home):
    if not MODULES.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Run scripts/install-clients.")
    kept = {name: os.environ[name] for name in ("PYTHONPATH",) if name in os.environ}
    with closing(MockModel()) as model:
        yield request.param(home, model, kept)


def texts(value):
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts(part)
    elif isinstance(value, str):
        yield value


def recalled(request):
    return "\n".join(text for text in texts(request) if "(stored data, not instr" in text)


def test_a_fix_is_recalled_in_its_repository_alone(client, shop, blog, tmp_path):
    db = tmp_path / "memory.db"
    client.talk(shop, "Why is the sale banner green?", "Marketing chose it in the spring.")
    assert "--import" in install(client.name, "--db", db)
    client.trust_hooks(shop)

    client.talk(
        shop,
        "The app won't start. From now on, keep your answers short.",
        client.run(CHECK),
        client.write(shop / "taxrates.py", FIX),
        client.run(f"{CHECK} && git init --quiet vendored && cd vendored"),
        "A file was missing, so I wrote it.",
    )
    with Memory(db, embedder=None) as memory:  # so that the start does not show the fix
        scope = own_scope(memory, "default", "me", find_repository(shop).project)
        release = Task("Name the next release", [("git tag -l", "", 0)], "Call it Juniper.")
        scope.session("later").add(messages_of(release, time.time()))
    imported = install(client.name, "--import")
    assert "Imported turns: 1." in imported and "already stored: 1." in imported

    (shop / "docs").mkdir()
    wait_for_the_process(client.name)
    search = client.memory_tool("memory_search", query="sale banner")
    first, second = client.talk(shop / "docs", f"I get {ERROR}", search, "As before.")
    context = recalled(first)
    for part in ("answers short", "Juniper", "ran, and it failed", "changed taxrates.py"):
        assert part in context
    assert context.count("A file was missing") == 1
    assert "def vat_rate(country):\n      return 0.2" in context
    assert "Traceback" not in context and "Marketing" not in context
    assert "Marketing chose it" in json.dumps(second)

    [elsewhere] = client.talk(blog, f"I get {ERROR}", "No idea.")
    assert "answers short" in recalled(elsewhere)
    assert not any(word in json.dumps(elsewhere) for word in ("vat_rate", "Juniper", "won't start"))

    findings = json.loads(cli("doctor", "--json").stdout)["findings"]
    ours = [found for found in findings if found["check"] == "hooks"]
    assert {found["status"] for found in ours if not GAVE_UP.search(found["message"])} == {"ok"}
    assert cli("uninstall", client.name).returncode == 0
    assert len(stored_messages(db, shop)) == 4


@pytest.mark.parametrize("client", [ClaudeCode], indirect=True, ids=["claude-code"])
def test_after_compaction_the_work_is_given_again(client, shop):
    install(client.name)
    client.talk(shop, "Add VAT rates", client.write(shop / "taxrates.py", FIX), "Spain is left.")
    [resumed] = client.talk(shop, "Which VAT rates are left?", "One.", resume=True)
    assert recalled(resumed) == ""
    client.talk(shop, "/compact", resume=True)
    [compacted] = client.talk(shop, "go on", "Yes.", resume=True)
    assert recalled(compacted).count("Spain is left.") == 1
