import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import wellkept
from tests.cli.in_process import cli
from tests.coding.hooks import GAVE_UP, Hooks, HooksInProcess
from tests.helpers import together
from tests.redis_server import eventually
from wellkept import Memory
from wellkept._hooks import connection, queue
from wellkept._hooks.repository import find_repository

TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


@pytest.fixture
def claude(shop, tmp_path):
    return Hooks("claude-code", tmp_path / "memory.db", shop)


def process_of(hooks):
    return int((hooks.state / connection.LOCK).read_text())


def has_ended(hooks):
    return not connection.is_running(hooks.state)


class Relay:
    def __init__(self, hooks):
        self.process = subprocess.Popen(
            hooks.server, cwd=hooks.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        client = {"clientInfo": {"name": "test", "version": "1"}, "capabilities": {}}
        self.ask("initialize", protocolVersion="2025-11-25", **client)
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=self.process.stdin)

    def send(self, line):
        print(line, file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def ask(self, method, **params):
        request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
        return self.send(json.dumps(request))["result"]

    def call(self, name, **arguments):
        return self.ask("tools/call", name=name, arguments=arguments)["content"][0]["text"]

    def close(self):
        self.process.stdin.close()
        self.process.stdout.close()
        assert self.process.wait() == 0


def test_the_hook_and_the_relay_load_only_the_standard_library():
    code = (
        "import sys; before = set(sys.modules); import wellkept._cli, wellkept._hooks.hook, "
        "wellkept._hooks.relay; print(*sys.modules.keys() - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    others = {name for name in loaded if name.partition(".")[0] not in sys.stdlib_module_names}
    assert {name for name in others if "._hooks" not in name} == {"wellkept", "wellkept._cli"}


def test_clients_share_one_process_that_only_its_user_can_reach(claude, shop, home):
    codex = Hooks("codex", claude.db, shop)
    (shop / "json.py").write_text("raise SystemExit(2)")  # the hooks run in the repository
    together(4, lambda n: (claude, codex)[n % 2].prompt(f"prompt {n % 3}", prompt_id="twice"))
    assert sorted(claude.warmed().said()) == [f"prompt {n}" for n in range(3)]
    assert len(list(home.rglob(connection.SOCKET))) == 1
    assert all(map(GAVE_UP.search, claude.log().splitlines()))
    assert not any(
        path.stat().st_mode & 0o077 for path in (claude.state, *claude.state.rglob("*.*"))
    )

    cli("uninstall", "codex")
    assert has_ended(claude)


def test_it_ends_when_idle_and_the_next_hook_goes_on(claude, shop, monkeypatch):
    monkeypatch.setenv("WELLKEPT_IDLE_SECONDS", "0.01")
    with closing(HooksInProcess("claude-code", claude.db, shop)) as earlier:
        earlier.prompt("Fix the EADDRINUSE")
        earlier.reply("I moved the server to port 3001.")
        assert "3001" in earlier.start("two")
    claude.warmed()
    eventually(lambda: has_ended(claude))

    monkeypatch.delenv("WELLKEPT_IDLE_SECONDS")
    claude.command = claude.command.replace("--embedder none", f"--embedder onnx:{shop}")
    claude.session = "two"
    assert claude.prompt("EADDRINUSE again") == ""  # the start has shown it
    assert claude.warmed().said() == ["EADDRINUSE again"]
    claude.session = "three"  # and with an embedder that cannot be loaded, keywords find it
    assert "3001" in claude.prompt("It is the EADDRINUSE")
    assert "keywords alone" in claude.log() and ".py:" not in claude.log()


def test_it_ends_when_the_package_is_upgraded(shop, tmp_path, monkeypatch):
    package = shutil.copytree(Path(wellkept.__file__).parent, tmp_path / "site/wellkept")
    monkeypatch.setenv("PYTHONPATH", str(package.parent))
    monkeypatch.setattr(wellkept, "__file__", str(package / "__init__.py"))
    claude = Hooks("claude-code", tmp_path / "memory.db", shop)
    claude.prompt("before")
    old = process_of(claude.warmed())
    (package / "__init__.py").write_text((package / "__init__.py").read_text() + "\n")
    claude.prompt("after")
    assert claude.said() == ["before", "after"] and process_of(claude) != old
    (package / "_resident/recall.py").touch()
    eventually(lambda: has_ended(claude))


def test_the_modules_on_a_projects_pythonpath_are_not_loaded(shop, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    claude = Hooks("claude-code", tmp_path / "memory.db", shop)
    (shop / "json.py").write_text("raise SystemExit(2)")
    monkeypatch.setenv("PYTHONPATH", str(shop))
    assert claude.send_bytes(b"{}") == {} and "no known event" in claude.log()


def test_a_killed_or_hung_process_loses_nothing(claude):
    claude.warmed().prompt("first")
    os.kill(process_of(claude), signal.SIGKILL)
    claude.prompt("second")
    assert claude.said() == ["first", "second"]
    os.kill(process_of(claude), signal.SIGSTOP)
    claude.reply(f"third {TOKEN}")
    [waiting] = queue.waiting(claude.state)
    assert TOKEN not in waiting.read_text() and "did not answer" in claude.log()
    os.kill(process_of(claude), signal.SIGCONT)
    claude.prompt("fourth")
    assert claude.said() == ["first", "second", "third [redacted]", "fourth"]


def test_a_damaged_database_is_left_alone_and_the_turn_waits(claude):
    sound = claude.db.read_bytes()
    claude.db.write_bytes(b"not a database" * 1000)
    claude.warmed()
    assert claude.start("one") == claude.prompt("Is anyone there?") == claude.reply("Yes.") == ""
    assert claude.db.read_bytes() == b"not a database" * 1000
    assert "wait in the queue" in claude.log() and "anyone" not in claude.log()
    assert "wait for the database: 2" in cli("doctor").stdout
    claude.db.write_bytes(sound)
    assert claude.said() == ["Is anyone there?", "Yes."]

    for file in claude.db.parent.glob("memory.db*"):
        file.unlink()
    claude.prompt("A new start")
    assert claude.said() == ["A new start"]


def test_any_input_ends_with_code_0(claude):
    claude.warmed()
    for given in (b"", b"\xff\xfe", b"[]", b"[" * 10**5, b'{"hook_event_name": {}}'):
        assert claude.send_bytes(given) == {}
    assert len(claude.log().splitlines()) == 5
    assert claude.send("Stop", last_assistant_message=None, cwd=7) == ""
    odd = {"command": ["a", {"b": [[[[[float("nan")]]]]]}], "\ud800": 10**400}
    claude.send("PostToolUse", tool_name="Bash", tool_input=odd, tool_response=[None, 3])
    claude.prompt("half \ud83d and \0")
    claude.prompt("long " * 10**6)
    first, second = claude.said()
    assert first == "half \ufffd and \ufffd" and len(second) < 16_100
    assert "half" in claude.start("two") and len(claude.log().splitlines()) == 5

    claude.command = f"mkdir gone && cd gone && rmdir ../gone && {claude.command}"
    assert "half" in claude.start("three")

    bad_options = [sys.executable, "-m", "wellkept", "hook", "--what"]
    assert subprocess.run(bad_options, input=b"{}", capture_output=True).returncode == 0


def test_the_tools_work_through_the_resident_process(claude, shop, blog, tmp_path):
    cursor = Hooks("cursor", claude.db, tmp_path)  # it starts its servers outside the repository
    cursor.server = [part.replace("${workspaceFolder}", str(shop)) for part in cursor.server]
    with closing(Relay(cursor)) as relay:
        assert "Remembered" in relay.call("memory_remember", text="Deploys go through Fly")
    with closing(Relay(claude)) as relay:
        connection.stop(claude.state)
        assert "Fly" in relay.call("memory_search", query="deploys")
        assert relay.send("nonsense")["error"]["code"] == -32700
        (shop / ".wellkept-off").touch()
        assert "memory_remember" not in str(relay.ask("tools/list")["tools"])
        relay.process.stdout.close()
        print('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', file=relay.process.stdin)
    assert claude.log() == ""
    with Memory(claude.db, embedder=None) as memory:
        assert memory.user("me", project=find_repository(blog).project).facts.list() == []
