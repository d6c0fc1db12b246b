"""Installing for one client, and undoing it."""

import hashlib
import json
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_state_path

from wellkept._hooks import connection
from wellkept._hooks.options import HookOptions
from wellkept._hooks.state import private_folder, write_atomically
from wellkept._install import entries
from wellkept._install.clients import Client
from wellkept._install.settings_file import SettingsFile
from wellkept._resident.configuration import load_configuration, save_configuration
from wellkept._storage.opening import file_named
from wellkept.errors import InvalidInput, StorageError


class Installation(NamedTuple):
    """What is kept of it outside the client's settings."""

    options: HookOptions
    originals: dict[str, str | None]  # each file as it was before, by path; None if it was not
    new_folders: list[str]

    @property
    def url(self) -> str:
        return self.options.db or load_configuration(self.options.folder).url


class Change(NamedTuple):
    file: SettingsFile
    text: str | None  # None deletes the file

    @property
    def is_needed(self) -> bool:
        return self.text != self.file.original


class InstallPlan(NamedTuple):
    client: Client
    url: str
    options: HookOptions
    changes: list[Change]
    server: str | None  # its name; None without the `mcp` extra


def state_folder() -> Path:
    return user_state_path("wellkept", appauthor=False)


def installation_of(client: Client) -> Installation | None:
    try:
        options, originals, new_folders = json.loads(_record_file(client).read_bytes())
        return Installation(HookOptions(**options), originals, new_folders)
    except FileNotFoundError:
        return None
    except (ValueError, TypeError) as error:
        raise StorageError(f"{_record_file(client)} is damaged. Delete it.") from error


def plan_install(client: Client, url: str, user: str, tenant: str, embedder: str) -> InstallPlan:
    """It reads and checks every file, and writes none."""
    if url == ":memory:":
        raise InvalidInput("':memory:' would keep nothing. Name a file or a URL.")
    path = file_named(url)
    url = str(path.resolve()) if path else url
    provider, _, model = embedder.partition(":")
    if provider != "openai" and model and Path(model).is_dir():  # the hooks run somewhere else
        embedder = f"{provider}:{Path(model).resolve()}"
    name = hashlib.sha256(os.fsencode(f"{url} {embedder}")).hexdigest()[:12]
    folder = str(state_folder() / name)
    options = HookOptions(client.name, folder, user, tenant, embedder, url if path else "")
    files = _settings_files(client)
    entries.add_hooks(files[client.hooks_file], client, options)
    server = None
    if find_spec("mcp"):
        server = entries.add_server(files[client.servers_file], client, options)
    changes = [Change(file, file.text_if_changed()) for file in files.values()]
    return InstallPlan(client, url, options, _checked(changes), server)


def install(plan: InstallPlan) -> None:
    client, earlier = plan.client, installation_of(plan.client)
    originals = earlier.originals if earlier else {}
    new_folders = earlier.new_folders if earlier else []
    for file in (change.file for change in plan.changes):
        if not _holds_ours(file.path, client):
            originals[str(file.path)] = file.original
        if not file.path.parent.exists():
            new_folders.append(str(file.path.parent))
    try:
        private_folder(state_folder())
        save_configuration(plan.options.folder, plan.url)
        record = [plan.options._asdict(), originals, new_folders]
        write_atomically(_record_file(client), json.dumps(record).encode())
    except OSError as error:
        raise StorageError(f"Cannot write in {state_folder()}: {error.strerror}.") from error
    for change in plan.changes:
        change.file.save(change.text)
    if earlier and plan.changes:  # its process may run from another Python
        connection.stop(earlier.options.folder)


def plan_uninstall(client: Client) -> list[Change]:
    earlier = installation_of(client)
    changes = []
    for file in _settings_files(client).values():
        entries.remove_ours(file.document, client)
        text = file.text_if_changed()
        if earlier and text != file.original and str(file.path) in earlier.originals:
            original = earlier.originals[str(file.path)]
            if _says_the_same(file, original, client):
                text = original
        changes.append(Change(file, text))
    return _checked(changes)


def uninstall(client: Client, changes: list[Change]) -> None:
    earlier = installation_of(client)
    for change in changes:
        change.file.save(change.text)
    for folder in earlier.new_folders if earlier else ():
        with suppress(OSError):  # the client has used it since
            Path(folder).rmdir()
    _record_file(client).unlink(missing_ok=True)
    # Another client's hooks start theirs again.
    for lock in state_folder().glob(f"*/{connection.LOCK}"):
        connection.stop(lock.parent)


def _record_file(client: Client) -> Path:
    """One for each folder of settings, since a person may keep several for a client."""
    place = hashlib.sha256(os.fsencode(client.hooks_file)).hexdigest()[:12]
    return state_folder() / f"{client.name}-{place}.json"


def _settings_files(client: Client) -> dict[Path, SettingsFile]:
    return {path: SettingsFile(path) for path in (client.hooks_file, client.servers_file)}


def _checked(changes: list[Change]) -> list[Change]:
    needed = [change for change in changes if change.is_needed]
    for change in needed:
        change.file.require_writable()
    return needed


def _holds_ours(path: Path, client: Client) -> bool:
    file = SettingsFile(path)
    entries.remove_ours(file.document, client)
    return file.text_if_changed() != file.original


def _says_the_same(file: SettingsFile, original: str | None, client: Client) -> bool:
    """Whether the user has changed nothing since the install, so that its very bytes can return."""
    if file.path.suffix == ".toml":  # its comments count too
        texts, header = (file.text(), original or ""), f"[{client.servers_key}]"
        now, before = (text.replace(header, "").split() for text in texts)
        return now == before

    def meaning(value: object) -> object:
        if not isinstance(value, dict):
            return value
        parts = {key: meaning(part) for key, part in value.items()}
        return {key: part for key, part in parts.items() if part not in ({}, [], None)}

    added = {"version": 1} if client.name == "cursor" else {}
    return meaning({**added, **file.document}) == meaning({**added, **file.parse(original)})
