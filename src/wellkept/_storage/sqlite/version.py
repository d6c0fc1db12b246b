"""What the SQLite library that Python is linked to can do, and what is wrong with it."""

import sqlite3

from wellkept.errors import StorageError

_OLDEST = (3, 35)  # for RETURNING
_WAL_RESET_FIXED = (3, 51, 3)
_WAL_RESET_BACKPORTS = ((3, 50, 7), (3, 44, 6))


def require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST:
        raise StorageError(
            f"wellkept needs SQLite {'.'.join(map(str, _OLDEST))} or later, and this Python is "
            f"linked to {sqlite3.sqlite_version}. Use a newer build of Python, or PostgreSQL."
        )


def has_wal_reset_bug() -> bool:
    """By its number alone: a distribution may have patched an older version."""
    version = sqlite3.sqlite_version_info
    is_backport = any(version[:2] == fix[:2] and version >= fix for fix in _WAL_RESET_BACKPORTS)
    return version < _WAL_RESET_FIXED and not is_backport
