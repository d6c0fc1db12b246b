"""Our entries in a client's settings: recognising, adding and removing them."""

import os
import shlex
import sys
from collections.abc import Mapping, MutableMapping
from pathlib import Path
from typing import Any

import wellkept
from wellkept._hooks.options import HookOptions
from wellkept._install.clients import Client
from wellkept._install.settings_file import Document, SettingsFile

SERVER_NAMES = ("wellkept", "wellkept-repository")  # the second, if the user has taken the first


def _program() -> list[str]:
    """Without -P and -E, a module of the user's project could be loaded in place of ours."""
    on_its_path = map(os.path.realpath, filter(None, os.getenv("PYTHONPATH", "").split(os.pathsep)))
    needs_its_path = str(Path(wellkept.__file__).resolve().parents[1]) in on_its_path
    return ["-P" if needs_its_path else "-EP", "-m", "wellkept"]


def add_hooks(file: SettingsFile, client: Client, options: HookOptions) -> None:
    """One that is there keeps its place, to which Codex ties its trust."""
    if client.name == "cursor":
        file.document.setdefault("version", 1)
    command = shlex.join([sys.executable, *_program(), "hook", *options.arguments()])
    if client.name == "gemini":  # the shell's code for a Python that is gone would block a prompt
        command += " || true"
    hooks = _part(file, file.document, "hooks", dict)
    for event in client.events:
        entries = _part(file, hooks, event, list)
        place = next((n for n, entry in enumerate(entries) if hook_commands(entry)), len(entries))
        entries[:] = _without_ours(entries)
        entries.insert(place, client.hook_entry(event, command))


def add_server(file: SettingsFile, client: Client, options: HookOptions) -> str:
    """Returns the name that it got."""
    servers = _part(file, file.document, client.servers_key, dict)
    free = (name for name in SERVER_NAMES if name not in servers)
    if (name := our_server(file.document, client) or next(free, None)) is None:
        raise file.refusal(f"it has other servers named {' and '.join(SERVER_NAMES)}")
    if client.name == "cursor":
        options = options._replace(workspace="${workspaceFolder}")
    arguments = [*_program(), "mcp", "--client", *options.arguments()]
    fields = {"command": sys.executable, "args": arguments}
    if name in servers:  # what the user added to it stays
        servers[name].update(fields)
    else:
        file.add_table(client.servers_key, name, fields)
    return name


def remove_ours(document: Document, client: Client) -> None:
    """A list or a table that held nothing else goes too."""
    hooks = document.get("hooks")
    for event, entries in [*hooks.items()] if isinstance(hooks, dict) else ():
        if isinstance(entries, list) and any(map(hook_commands, entries)):
            entries[:] = _without_ours(entries)
            _drop_if_empty(document["hooks"], event)
            _drop_if_empty(document, "hooks")
    while name := our_server(document, client):
        del document[client.servers_key][name]
        _drop_if_empty(document, client.servers_key)


def hook_commands(entry: Any) -> list[str]:
    """Ours, in an entry that is one hook or a group of them."""
    match entry:
        case {"hooks": list(group)}:
            return [command for hook in group for command in hook_commands(hook)]
        case {"command": str(command)} if " -m wellkept hook " in command:
            return [command]
    return []


def our_server(document: Document, client: Client) -> str | None:
    servers = document.get(client.servers_key)
    for name, server in servers.items() if isinstance(servers, Mapping) else ():
        match server:
            case {"args": [_, _, "wellkept", "mcp", "--client", *_]}:
                return str(name)
    return None


def _without_ours(entries: list[Any]) -> list[Any]:
    kept = []
    for entry in entries:
        if not hook_commands(entry):
            kept.append(entry)
        elif others := _without_ours(entry.get("hooks", [])):
            kept.append({**entry, "hooks": others})
    return kept


def _part(file: SettingsFile, parent: Document, key: str, kind: type) -> Any:
    if parent.get(key) is None:
        parent[key] = kind()
    if not isinstance(parent[key], MutableMapping if kind is dict else kind):
        raise file.refusal(f"{key!r} is not {'an object' if kind is dict else 'a list'}")
    return parent[key]


def _drop_if_empty(parent: Document, key: str) -> None:
    if key in parent and not parent[key]:
        del parent[key]
