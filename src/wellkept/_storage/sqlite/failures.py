"""SQLite's errors as ours, with advice and without content."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from wellkept._storage.damage import damaged
from wellkept.errors import StorageError

BUSY_ADVICE = "Another writer held it for too long; try again, or raise `lock_timeout`."
_ADVICE = {
    sqlite3.SQLITE_BUSY: BUSY_ADVICE,
    sqlite3.SQLITE_FULL: "Free some disk space and try again.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space.",
    sqlite3.SQLITE_READONLY: "Make the file, its -wal and -shm files and its folder writable.",
    sqlite3.SQLITE_CANTOPEN: (
        "Check the path, the disk's free space, and that the file and its folder are writable."
    ),
}
# Our SQL is fixed, so these can only mean that the schema is not as we made it.
_MISSING = ("no such ", "no query solution", "unsupported file format")


@contextmanager
def translated(where: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        message = str(error)
        if message.startswith("Could not decode to UTF-8"):  # the rest quotes the text
            raise damaged(where, "it holds text that is not UTF-8") from None
        is_corrupt = code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        if is_corrupt or message.startswith(_MISSING) or " has no column named " in message:
            raise damaged(where, message) from error
        advice = _ADVICE.get(code(error), "Run `wellkept doctor`.")
        raise StorageError(f"Cannot use {where}: {message}. {advice}") from error
    except UnicodeDecodeError as error:
        if b"malformed database schema" not in error.object:  # the driver decoding that message
            raise
        raise damaged(where, "malformed database schema") from None


def code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF
