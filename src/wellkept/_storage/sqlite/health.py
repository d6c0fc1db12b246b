"""The state of a SQLite file."""

import os
import shutil
import sqlite3
import stat
from pathlib import Path

from wellkept._storage.health import HealthWarning
from wellkept._storage.sqlite.backend import SqliteBackend
from wellkept._storage.sqlite.schema import MIGRATIONS
from wellkept._storage.sqlite.version import has_wal_reset_bug

_LITTLE_ROOM = 2**20


class SqliteHealth:
    migrations = MIGRATIONS

    def __init__(self, backend: SqliteBackend, path: Path) -> None:
        self._backend = backend
        self._path = path.resolve()

    def describe(self) -> str:
        return f"{self._path}, on SQLite {sqlite3.sqlite_version}"

    def corruption(self) -> list[str]:
        with self._backend.read() as tables:
            said = "\n".join(
                text for (text,) in tables.connection.rows("PRAGMA integrity_check(20)")
            )
        return [line for line in said.splitlines() if line != "ok" and not line.startswith("***")]

    def present(self) -> set[str]:
        with self._backend.read() as tables:
            return {name for (name,) in tables.connection.rows("SELECT name FROM sqlite_master")}

    def broken_mirrors(self, *, drop: bool) -> int:
        return 0  # only PostgreSQL has mirrors

    def warnings(self) -> list[HealthWarning]:
        found, file = [], self._path.stat()
        free = shutil.disk_usage(self._path.parent).free
        if free < max(file.st_size, _LITTLE_ROOM):
            advice = "Free some space. An erase needs room for a copy of the file."
            found.append(HealthWarning(f"Its disk has only {free:,} bytes free.", advice))
        if os.name == "posix" and file.st_mode & stat.S_IRWXO:
            advice = "Unless that is meant, run `chmod 600` on it."
            found.append(
                HealthWarning("Every user of this machine has access to the file.", advice)
            )
        if has_wal_reset_bug():
            message = (
                f"Unless it was patched, SQLite {sqlite3.sqlite_version} has the WAL-reset bug, "
                "which can in rare cases damage a file that several connections write to."
            )
            advice = "Keep backups, and prefer SQLite 3.51.3 or later (or 3.50.7, or 3.44.6)."
            found.append(HealthWarning(message, advice, is_certain=False))
        return found
