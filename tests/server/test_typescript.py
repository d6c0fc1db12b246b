"""The TypeScript example, with types generated from a running server's OpenAPI document."""

import os
import shutil
import subprocess
from pathlib import Path

import httpx2

from tests.backends import require
from tests.helpers import cli
from tests.server.running import serving

EXAMPLE = Path(__file__).parents[2] / "examples" / "typescript"


def test_it_compiles_adds_a_turn_and_gets_a_context(tmp_path):
    require(shutil.which("npm"), "Node.js")
    folder = shutil.copytree(EXAMPLE, tmp_path / "example", ignore=lambda *_: ["node_modules"])
    database = ["--db", tmp_path / "memory.db"]
    key = cli("keys", "create", *database, "--tenant", "acme", "--user", "alice").stdout.strip()

    def npm(*arguments, **more):
        quiet = {"npm_config_update_notifier": "false", "REDOCLY_TELEMETRY": "off"}
        options = {"cwd": folder, "env": os.environ | quiet | more, "capture_output": True}
        done = subprocess.run(["npm", *arguments], text=True, check=False, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    npm("install", "--ignore-scripts", "--no-audit", "--no-fund")
    with serving(tmp_path / "log", *database, "--embedder", "none") as (url, _):
        (folder / "openapi.json").write_bytes(httpx2.get(f"{url}/openapi.json", timeout=60).content)
        npm("run", "generate")
        output = npm("start", MEMORY_URL=url, MEMORY_KEY=key)
    assert "Stored 2 messages." in output and "My locker number is 417." in output
