"""What `wellkept install` leaves for the resident process, apart from the hooks' arguments."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from wellkept._hooks.state import write_atomically

_FILE = "configuration.json"
# Codex starts an MCP server with almost no environment, and a desktop app lacks the shell's.
_KEPT_VARIABLES = ("HF_HOME", "HF_HUB_CACHE", "HF_ENDPOINT", "XDG_CACHE_HOME", "OPENAI_BASE_URL")


class Configuration(NamedTuple):
    url: str
    environment: dict[str, str]


def save_configuration(folder: Path, url: str) -> None:
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    write_atomically(folder / _FILE, json.dumps(Configuration(url, environment)._asdict()).encode())


def load_configuration(folder: Path) -> Configuration:
    if not (folder / _FILE).exists():
        return Configuration("", {})
    return Configuration(**json.loads((folder / _FILE).read_bytes()))
