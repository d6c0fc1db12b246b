"""Creating the database file, and making sure that an existing one is ours."""

import os
import sqlite3
import threading
from contextlib import closing, suppress
from pathlib import Path

from wellkept._storage.migrations import refuse_newer
from wellkept._storage.sqlite.schema import APPLICATION_ID
from wellkept.errors import IncompatibleDatabase, StorageError

_SMALLEST_DATABASE = 512

# Closing any descriptor of a file drops the process's locks on it, so no other thread may
# open the database while we create it.
_creating = threading.Lock()


def prepare(path: Path, timeout: float) -> None:
    """Create the file for its owner alone, or check it without writing to it."""
    try:
        with _creating:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        if path.is_dir():
            raise StorageError(f"{path} is a folder. Name a file inside it.")
        size = path.stat().st_size
        if size == 0:
            path.chmod(0o600)  # SQLite gives its log files the same mode
    except OSError as error:
        raise StorageError(f"Cannot create or open {path}: {error.strerror}.") from error
    if 0 < size < _SMALLEST_DATABASE:
        raise _not_ours(path)
    _check_owner(path, timeout)


def _check_owner(path: Path, timeout: float) -> None:
    # A writable connection would fold a stranger's log into the file when it closes;
    # a read-only one would leave behind the log that it has to create.
    mode = "ro" if Path(f"{path}-wal").exists() else "rw"
    try:
        uri = f"{path.as_uri()}?mode={mode}"
        with closing(sqlite3.connect(uri, uri=True, timeout=timeout)) as connection:
            owner, version, tables = connection.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_NOTADB:
            raise _not_ours(path) from error
        raise
    if owner != APPLICATION_ID and (owner or version or tables):
        raise _not_ours(path)
    refuse_newer(version, str(path))


def _not_ours(path: Path) -> IncompatibleDatabase:
    return IncompatibleDatabase(
        f"{path} is not a wellkept database, and was left untouched. Choose another path."
    )
