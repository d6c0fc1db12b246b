"""Creating the database file, and making sure that an existing one is ours."""

import os
import re
import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from wellkept._storage.migrations import refuse_newer
from wellkept._storage.sqlite.failures import code
from wellkept._storage.sqlite.schema import APPLICATION_ID
from wellkept.errors import IncompatibleDatabase, NotFound, StorageError

NOT_OURS_ADVICE = "Choose another path. If it was one, it is damaged: run `wellkept doctor`."

_SMALLEST_DATABASE = 512

# Closing any descriptor of a file drops the process's locks on it, so no other thread may
# open the database while we create it.
_creating = threading.Lock()


def create(path: Path) -> None:
    """Make a missing file, for its owner alone."""
    with _as_storage_error(path):
        with _creating:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not path.is_dir():  # Windows would call that a lack of rights
                with suppress(FileExistsError):
                    os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        if path.is_file() and path.stat().st_size == 0:
            path.chmod(0o600)  # SQLite gives its log files the same mode


def check(path: Path, timeout: float, *, may_be_empty: bool) -> None:
    """Make sure that the file is ours, without writing to it."""
    with _as_storage_error(path):
        if path.is_dir():
            raise StorageError(f"{path} is a folder. Name a file inside it.")
        if not path.exists():
            raise NotFound(f"There is no database at {path}. Check the path.")
        if not path.is_file() or 0 < path.stat().st_size < _SMALLEST_DATABASE:
            raise _not_ours(path)
        if path.stat().st_size == 0 and not may_be_empty:
            raise NotFound(f"{path} is empty. Check the path, or restore a backup.")
    _check_owner(path, timeout)
    _make_logs_writable(path)


def logs(path: Path) -> tuple[Path, Path]:
    """The write-ahead log and its index. They exist while the file is open, and after a crash."""
    return Path(f"{path}-wal"), Path(f"{path}-shm")


def _make_logs_writable(path: Path) -> None:
    """Reading a read-only file leaves read-only logs, which outlast the file's own `chmod`."""
    for log in logs(path):
        if os.access(path, os.W_OK) and not os.access(log, os.W_OK):
            with suppress(OSError):  # not there, or another user's: then a write says so
                log.chmod(stat.S_IMODE(path.stat().st_mode))


@contextmanager
def _as_storage_error(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"Cannot create or open {path}: {error.strerror}.") from error


def _check_owner(path: Path, timeout: float) -> None:
    # A writable connection would merge another program's log into its file when it closes;
    # a read-only one would leave behind the log that it has to create.
    mode = "ro" if logs(path)[0].exists() else "rw"
    try:
        # SQLite takes no host in a URI, so a Windows share goes into its path.
        uri = f"{re.sub('^file://(?!/)', 'file:////', path.as_uri())}?mode={mode}"
        with closing(sqlite3.connect(uri, uri=True, timeout=timeout)) as connection:
            owner, version, tables = connection.execute(
                "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                "FROM pragma_application_id, pragma_user_version"
            ).fetchone()
    except sqlite3.DatabaseError as error:
        if code(error) == sqlite3.SQLITE_NOTADB:
            raise _not_ours(path) from error
        raise
    if owner != APPLICATION_ID and (owner or version or tables):
        raise _not_ours(path)
    refuse_newer(version, str(path))


def _not_ours(path: Path) -> IncompatibleDatabase:
    return IncompatibleDatabase(
        f"{path} is not a wellkept database, and was left untouched. {NOT_OURS_ADVICE}"
    )
