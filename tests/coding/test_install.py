import json
import tomllib

import pytest

from tests.cli.in_process import cli
from tests.coding import hooks
from wellkept._install.clients import CLIENT_NAMES, client_named

THEIR_HOOK = {"hooks": [{"type": "command", "command": "notify-send fertig ✓"}]}
THEIRS = {
    ".claude/settings.json": json.dumps({"model": "opus", "hooks": {"Stop": [THEIR_HOOK]}}),
    ".claude.json": '{\r\n\t"mcpServers": {},\r\n\t"key": "hush \\ud83d", "n": 1.50\r\n}',
    ".codex/hooks.json": '\ufeff{"hooks": {"Stop": []}}',
    ".codex/config.toml": '# mine\nmodel = "o9"  # fast\n\n[mcp_servers.docs]\ncommand = "docs"',
    ".gemini/settings.json": json.dumps({"mcpServers": {"docs": {"command": "docs"}}}, indent=4),
    ".cursor/hooks.json": json.dumps({"version": 1, "hooks": {"preCompact": [{"command": "x"}]}}),
    ".cursor/mcp.json": "",
}


def install(client, *arguments):
    return hooks.install(client, "--embedder", "none", *arguments)


def settings_in(home):
    return {
        str(path.relative_to(home)): path.read_bytes() if path.is_file() else None
        for path in home.rglob("*")
        if path.relative_to(home).parts[0] not in (".local", "Library")
    }


def write(home, files):
    for name, text in files.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    return whole[: len(part)] == part if isinstance(part, list) else whole == part


def parsed(name, content):
    text = content.decode("utf-8-sig")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text or "{}")


def hook_findings(*arguments):
    findings = json.loads(cli("doctor", "--json", *arguments).stdout)["findings"]
    return [(f["status"], f["message"]) for f in findings if f["check"] == "hooks"]


def faults():
    return [found for found in hook_findings() if found[0] != "ok"]


@pytest.mark.parametrize("theirs", [{}, THEIRS], ids=["new", "used"])
@pytest.mark.parametrize("client", CLIENT_NAMES)
def test_install_keeps_the_rest_and_uninstall_gives_back_every_byte(client, theirs, home):
    write(home, theirs)
    before = settings_in(home)
    assert "Left to do" in install(client)
    installed = settings_in(home)
    assert sum(b"wellkept" in (content or b"") for content in installed.values()) >= 1
    for name in theirs:
        assert holds(parsed(name, installed[name]), parsed(name, before[name]))

    assert "need no change" in install(client)
    assert "Would" in cli("uninstall", client, "--dry-run").stdout
    assert settings_in(home) == installed
    assert cli("uninstall", client).returncode == 0
    assert settings_in(home) == before
    assert list(home.rglob("memory.db"))
    assert "need no change" in cli("uninstall", client).stdout


def test_a_dry_run_shows_our_lines_alone_and_writes_nothing(home):
    write(home, THEIRS)
    before = sorted(home.rglob("*")), settings_in(home)
    shown = install("claude-code", "--dry-run")
    assert "UserPromptSubmit" in shown and '"--client"' in shown and "hush" not in shown
    assert (sorted(home.rglob("*")), settings_in(home)) == before


def test_what_the_user_changed_since_the_install_stays(home):
    write(home, THEIRS)
    install("codex")
    file, config = home / ".codex/hooks.json", home / ".codex/config.toml"
    settings = json.loads(file.read_text("utf-8-sig"))
    settings["hooks"]["SessionStart"][0]["hooks"].append({"command": "theirs"})
    settings["hooks"]["Stop"].append(THEIR_HOOK)
    file.write_text(json.dumps(settings))
    config.write_text(f"# later\n{config.read_text()}\n[tui]\ntheme = 'dark'\n")

    install("codex", "--user", "ada")
    assert "--user ada" in str(json.loads(file.read_text())["hooks"]["Stop"][0])
    cli("uninstall", "codex")
    left = {"Stop": [THEIR_HOOK], "SessionStart": [{"hooks": [{"command": "theirs"}]}]}
    assert json.loads(file.read_text()) == {"hooks": left}
    expected = f"# later\n{THEIRS['.codex/config.toml']}\n[tui]\ntheme = 'dark'"
    assert config.read_text().split() == expected.split()


@pytest.mark.parametrize(
    "config",
    [
        'mcp_servers = {docs = {command = "docs"}}\n',
        'mcp_servers.docs.command = "docs"\nmodel = "o9"\n',
        '[mcp_servers.docs]\ncommand = "docs"\n[tui]\na = 1\n[mcp_servers.more]\ncommand = "m"\n',
        '[mcp_servers.wellkept]\ncommand = "wellkept"\nargs = ["mcp"]\n',
        "[mcp_servers]\r\n",
    ],
)
def test_every_way_to_write_servers_in_toml(config, home):
    write(home, {".codex/config.toml": config})
    install("codex")
    now, before = tomllib.loads((home / ".codex/config.toml").read_text()), tomllib.loads(config)
    [ours] = now["mcp_servers"].keys() - before["mcp_servers"].keys()
    assert "--client" in now["mcp_servers"].pop(ours)["args"] and now == before
    assert "need no change" in install("codex")
    cli("uninstall", "codex")
    assert (home / ".codex/config.toml").read_bytes() == config.encode()


@pytest.mark.parametrize(
    ("client", "name", "content", "cause"),
    [
        ("claude-code", ".claude/settings.json", '{"a": 1,}', "line 1"),
        ("claude-code", ".claude.json", "[]", "not a JSON object"),
        ("claude-code", ".claude.json", '{"a": NaN}', "JSON"),
        ("claude-code", ".claude/settings.json", '{"hooks": {"Stop": {}}}', "not a list"),
        ("codex", ".codex/config.toml", "model = ", "line 1"),
        ("codex", ".codex/config.toml", "mcp_servers = 3", "not an object"),
        ("gemini", ".gemini/settings.json", '{\n  // mine\n  "a": 1}', "comments"),
        ("cursor", ".cursor/mcp.json", "{}".encode("utf-16"), "UTF-8"),
    ],
)
def test_settings_that_cannot_be_read_are_left_alone(client, name, content, cause, home):
    write(home, {name: content})
    before = sorted(home.rglob("*")), settings_in(home)
    refused = cli("install", client)
    assert refused.returncode == 1 and cause in refused.stderr and name in refused.stderr
    assert (sorted(home.rglob("*")), settings_in(home)) == before


@pytest.mark.parametrize(
    "arguments", [["vim"], ["codex", "--db", ":memory:"], ["codex", "--user", ""]]
)
def test_bad_arguments_change_no_settings(arguments, home):
    assert cli("install", *arguments).returncode == 1
    assert settings_in(home) == {}


def test_a_linked_file_stays_a_link_and_keeps_its_mode(home, tmp_path):
    target = tmp_path / "dotfiles.json"
    target.write_text("{}")
    target.chmod(0o640)
    (home / ".claude.json").symlink_to(target)
    install("claude-code")
    assert (home / ".claude.json").is_symlink() and "wellkept" in target.read_text()
    assert target.stat().st_mode & 0o777 == 0o640


def test_the_clients_own_variables_move_the_settings(home, tmp_path, monkeypatch):
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    for client in ("claude-code", "codex", "gemini"):
        install(client)
    files = {"settings.json", ".claude.json", "hooks.json", "config.toml", ".gemini/settings.json"}
    assert settings_in(tmp_path / "elsewhere").keys() == files | {".gemini"}
    assert settings_in(home) == {}


def test_the_database_and_the_user_are_remembered(home, shop, monkeypatch):
    monkeypatch.chdir(shop)
    install("gemini", "--db", "my memory.db", "--user", "Ada O'Neil")
    monkeypatch.chdir(home)
    assert "need no change" in hooks.install("gemini")
    summary = f"""Gemini CLI: installed for "Ada O'Neil", on {shop / "my memory.db"}."""
    assert ("ok", summary) in hook_findings()
    assert "my memory.db" in cli("doctor").stdout.splitlines()[0]


def test_an_embedders_folder_is_remembered_by_its_full_path(shop, monkeypatch):
    monkeypatch.chdir(shop.parent)
    assert f"onnx:{shop}" in hooks.install("codex", "--embedder", "onnx:shop", "--dry-run")


def test_a_url_stays_out_of_the_settings(home, shop, postgres_url):
    claude = hooks.Hooks("claude-code", postgres_url, shop)
    assert not any(b"postgresql:" in (content or b"") for content in settings_in(home).values())
    claude.prompt("Why is the sky blue?")
    assert claude.said() == ["Why is the sky blue?"]


def test_doctor_finds_what_keeps_the_hooks_from_working(home):
    assert hook_findings() == []
    install("claude-code")
    assert faults() == []
    file = client_named("claude-code").hooks_file
    good = json.loads(file.read_text())
    for broken, cause in [
        (json.dumps(good | {"disableAllHooks": True}), "switch all hooks off"),
        (json.dumps(good).replace('"Stop"', '"Other"'), "lacks our hooks for Stop"),
        (json.dumps(good).replace('"command": "/', '"command": "/gone/'), "is gone"),
        ("{", "Cannot read"),
    ]:
        file.write_text(broken)
        [(status, message)] = faults()
        assert status == "problem" and cause in message
    assert cli("doctor").returncode == 1
    file.write_text(json.dumps(good))
    (home / ".claude.json").write_text("{}")
    assert "lacks our MCP server" in faults()[0][1]


def test_codex_is_told_of_its_trust():
    assert "/hooks" in install("codex")
    assert faults() == [("warning", "Codex: You have not yet trusted the hooks.")]
