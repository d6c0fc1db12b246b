"""What `wellkept doctor` says of each installation."""

import shlex
import subprocess
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from importlib.util import find_spec

from wellkept._doctor.findings import Finding
from wellkept._hooks import connection, queue
from wellkept._hooks.repository import OPT_OUT_FILE, find_repository
from wellkept._hooks.state import LOG
from wellkept._install import entries
from wellkept._install.clients import CLIENT_NAMES, Client, client_named
from wellkept._install.installation import Installation, installation_of
from wellkept._install.settings_file import Document, SettingsFile
from wellkept.errors import InvalidInput

CHECK = "hooks"

_RECENT = timedelta(days=1)


def installations() -> list[tuple[Client, Installation]]:
    clients = map(client_named, CLIENT_NAMES)
    return [(client, found) for client in clients if (found := installation_of(client))]


def check_installations(installed: list[tuple[Client, Installation]]) -> Iterator[Finding]:
    for client, installation in installed:
        try:
            found = [*_check_settings(client)]
        except InvalidInput as error:
            found = [Finding(CHECK, "problem", f"{client.title}: {error}")]
        options = installation.options
        summary = f"{client.title}: installed for {options.user!r}, on {options.db or 'a URL'}."
        yield from found or [Finding(CHECK, "ok", summary)]
    for installation in {found.options.state: found for _, found in installed}.values():
        yield from _check_resident(installation)
    if installed and find_repository(".").is_opted_out:
        yield Finding(CHECK, "ok", f"This repository has opted out, with a {OPT_OUT_FILE} file.")


def _check_settings(client: Client) -> Iterator[Finding]:
    def problem(message: str) -> Finding:
        again = f"Run `wellkept install {client.name}` again."
        return Finding(CHECK, "problem", f"{client.title}: {message}", again)

    settings = SettingsFile(client.hooks_file).document
    servers = SettingsFile(client.servers_file).document
    ours = {event: _our_hooks(settings, event) for event in client.events}
    if missing := [event for event, found in ours.items() if not found]:
        yield problem(f"{client.hooks_file} lacks our hooks for {', '.join(missing)}.")
    commands = [command for found in ours.values() for command in found.values()]
    for python, flags in {tuple(shlex.split(command)[:2]) for command in commands}:
        if not _has_wellkept(python, flags):
            yield problem(f"The hooks run {python}, which is gone or lacks wellkept.")
    if not entries.our_server(servers, client):
        if find_spec("mcp"):
            yield problem(f"{client.servers_file} lacks our MCP server.")
        else:
            advice = "For them, install 'wellkept[mcp]' and run `wellkept install` again."
            yield Finding(CHECK, "warning", f"{client.title}: It has no memory tools.", advice)
    switches = (
        _at(settings, "disableAllHooks") is True,
        _at(settings, "hooksConfig", "enabled") is False,
        _at(servers, "features", "hooks") is False,
    )
    if any(switches):
        yield Finding(CHECK, "problem", f"{client.title}: Its settings switch all hooks off.")
    if client.name == "codex" and _lacks_trust(client, servers, ours):
        message = "Codex: You have not yet trusted the hooks."
        yield Finding(CHECK, "warning", message, client.left_to_do)


def _our_hooks(settings: Document, event: str) -> dict[int, str]:
    """Their commands, by their place in the event's list."""
    listed = _at(settings, "hooks", event)
    return {
        place: command
        for place, entry in enumerate(listed if isinstance(listed, list) else ())
        for command in entries.hook_commands(entry)
    }


def _lacks_trust(client: Client, config: Document, ours: dict[str, dict[int, str]]) -> bool:
    """The hash is Codex's own, so this sees only whether a hook was ever trusted."""
    states = _at(config, "hooks", "state")
    trusted = {
        key.rpartition(f"{client.hooks_file.name}:")[2].replace("_", "")
        for key in (states if isinstance(states, Mapping) else ())
        if _at(states, key, "trusted_hash") and _at(states, key, "enabled") is not False
    }
    wanted = {f"{event.lower()}:{place}:0" for event, found in ours.items() for place in found}
    return not wanted <= trusted


def _at(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _has_wellkept(python: str, flags: str) -> bool:
    try:
        line = [python, flags, "-c", "import wellkept._hooks.hook"]
        return subprocess.run(line, capture_output=True, timeout=30, check=False).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def _check_resident(installation: Installation) -> Iterator[Finding]:
    folder = installation.options.folder
    log = folder / LOG
    is_running = (folder / connection.LOCK).exists() and connection.is_running(folder)
    state = "is running" if is_running else "is not running; the next hook starts it"
    yield Finding(CHECK, "ok", f"The resident process {state}.")
    if waiting := len(queue.waiting(folder)):
        message = f"Captured events that wait for the database: {waiting:,}."
        yield Finding(CHECK, "warning", message, f"If they stay, {log} says why.")
    if refused := queue.refused(folder):
        message = f"Captured events that the database refused: {len(refused):,}."
        yield Finding(CHECK, "warning", message, f"They are in {refused[0].parent}, to delete.")
    if log.exists() and (lines := log.read_text("utf-8", "replace").splitlines()):
        written = datetime.fromtimestamp(log.stat().st_mtime, UTC)
        if datetime.now(UTC) - written < _RECENT:
            yield Finding(CHECK, "warning", f"The hooks logged: {lines[-1]}", f"See {log}.")
