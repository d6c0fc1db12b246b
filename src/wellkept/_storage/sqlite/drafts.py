"""New database files that appear whole or not at all."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from wellkept._storage.sqlite.backend import SqliteBackend
from wellkept._storage.sqlite.failures import translated
from wellkept._storage.sqlite.file import logs
from wellkept.errors import Conflict, InvalidInput, StorageError


@contextmanager
def new_database(path: Path, *, replace: bool = False) -> Iterator[SqliteBackend]:
    """It is made under another name, and gets this one once the block ends and it is on disk.

    It is one file for its owner alone, with no log, so that a read-only disk can serve it.
    """
    try:
        path = Path(os.path.realpath(path))
        _require_free(path, replace)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, name = tempfile.mkstemp(dir=path.parent, prefix="wellkept-", suffix=".partial")
        os.close(handle)
        draft = Path(name)
        try:
            SqliteBackend(draft, durable=False).close()
            with translated(name), closing(sqlite3.connect(draft)) as raw:
                raw.execute("PRAGMA journal_mode = DELETE")  # a log would hold it all twice
            with closing(SqliteBackend(draft, durable=False, existing=True)) as backend:
                yield backend
            _sync(draft, os.O_RDWR)  # Windows syncs only what is open for writing
            _require_free(path, replace)
            draft.replace(path)
        finally:
            for file in (draft, *logs(draft), Path(f"{draft}-journal")):
                file.unlink(missing_ok=True)
        with suppress(OSError):  # Windows and some file systems cannot sync a folder
            _sync(path.parent, os.O_RDONLY)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error


def _require_free(path: Path, replace: bool) -> None:
    if path.name.endswith(("-wal", "-shm", "-journal")):
        raise InvalidInput("SQLite would take a file of that name for a log. Choose another.")
    if path.exists() and not path.is_file():
        raise InvalidInput(f"{path} is a folder or a device. Name a file.")
    if any(log.exists() for log in logs(path)):  # it would be applied to the new file
        raise Conflict(
            f"{path} is in use, or has a -wal or -shm file left beside it. Choose another name."
        )
    if path.exists() and not replace:
        raise Conflict(f"{path} exists, and was left untouched. Choose another name.")


def _sync(path: Path, flags: int) -> None:
    handle = os.open(path, flags)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
