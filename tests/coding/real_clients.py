"""The real Claude Code, Codex and Gemini CLI, in a temporary home and with no telemetry.

They are given the mock's address and nothing of this process's environment but its PATH.
"""

import json
import os
import subprocess
from pathlib import Path

from tests.coding.mock_model import Call

INSTALLED = Path(
    os.environ.get("WELLKEPT_TEST_CLIENTS") or Path(__file__).parents[2] / ".cache/clients"
)
MODULES = INSTALLED / "node_modules"


class RealClient:
    def __init__(self, home, model, environment):
        self.home, self.model = home, model
        self.environment = {"PATH": os.environ["PATH"], **environment, "HOME": str(home)}
        self.configure()

    def talk(self, folder, prompt, *script, resume=False):
        """Take one turn, and return the requests that the model got."""
        self.model.script[:], self.model.requests[:] = script, []
        done = subprocess.run(
            self.command(prompt, resume),
            cwd=folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0 and not self.model.script, done.stdout + done.stderr
        return list(self.model.requests)

    def trust_hooks(self, folder):
        """Do what the user must do after the install."""


class ClaudeCode(RealClient):
    name = "claude-code"

    def configure(self):
        off = ("TELEMETRY", "ERROR_REPORTING", "AUTOUPDATER")
        self.environment |= {f"DISABLE_{what}": "1" for what in off} | {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "MCP_CONNECTION_NONBLOCKING": "false",
        }

    def command(self, prompt, resume):
        program = next(MODULES.glob("@anthropic-ai/claude-code-*/claude"))
        allowed = "Bash,Write,Edit,Read,mcp__wellkept"
        return [program, "-p", prompt, "--allowedTools", allowed, *["--continue"] * resume]

    def run(self, command):
        return Call("Bash", {"command": command})

    def write(self, path, text):
        return Call("Write", {"file_path": str(path), "content": text})

    def memory_tool(self, name, **arguments):
        return Call(f"mcp__wellkept__{name}", arguments)


class Codex(RealClient):
    name = "codex"

    def configure(self):
        self.environment["MOCK_KEY"] = "dummy"
        self.settings = self.home / ".codex/config.toml"
        self.settings.parent.mkdir(parents=True)
        provider = f'{{name = "mock", base_url = "{self.model.url}/v1", env_key = "MOCK_KEY"}}'
        off = ("plugins", "apps", "daemon_auto_start", "daemon_updates")
        self.settings.write_text(
            f'model = "mock"\nmodel_provider = "mock"\nmodel_providers.mock = {provider}\n'
            'sandbox_mode = "danger-full-access"\n'
            "check_for_update_on_startup = false\nanalytics.enabled = false\n"
            f"features = {{{', '.join(f'{name} = false' for name in off)}}}\n"
        )

    def command(self, prompt, resume):
        again = ["resume", "--last"] * resume
        return [MODULES / ".bin/codex", "exec", "--skip-git-repo-check", *again, prompt]

    def trust_hooks(self, folder):
        hello = {"clientInfo": {"name": "test", "version": "1"}}
        with subprocess.Popen(
            [MODULES / ".bin/codex", "app-server"],
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            for request in (
                {"id": 1, "method": "initialize", "params": hello},
                {"id": 2, "method": "hooks/list", "params": {"cwds": [str(folder)]}},
            ):
                print(json.dumps(request), file=server.stdin, flush=True)
            answer = next(line for line in map(json.loads, server.stdout) if line.get("id") == 2)
        ours = "[mcp_servers.wellkept]\n"  # or Codex would not wait for it to start
        awaited = f"{ours}required = true\nstartup_timeout_sec = 60\n"
        self.settings.write_text(self.settings.read_text().replace(ours, awaited))
        with self.settings.open("a") as settings:
            for hook in answer["result"]["data"][0]["hooks"]:
                settings.write(f'\n[hooks.state."{hook["key"]}"]\n')
                settings.write(f'trusted_hash = "{hook["currentHash"]}"\n')

    def run(self, command):
        return Call("exec_command", {"cmd": command})

    def write(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
        return self.run(f"apply_patch <<'EOF'\n{patch}\nEOF")

    def memory_tool(self, name, **arguments):
        return Call(name, arguments, "mcp__wellkept")


class Gemini(RealClient):
    name = "gemini"

    def configure(self):
        self.environment |= {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }
        settings = {
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "tools": {"useRipgrep": False},  # it would download one
        }
        (self.home / ".gemini").mkdir(parents=True)
        (self.home / ".gemini/settings.json").write_text(json.dumps(settings, indent=2))

    def command(self, prompt, resume):
        again = ["--resume", "latest"] * resume
        return [MODULES / ".bin/gemini", "--yolo", "-m", "gemini-2.5-flash", *again, "-p", prompt]

    def run(self, command):
        return Call("run_shell_command", {"command": command})

    def write(self, path, text):
        return Call("write_file", {"file_path": str(path), "content": text})

    def memory_tool(self, name, **arguments):
        return Call(f"mcp_wellkept_{name}", arguments)
