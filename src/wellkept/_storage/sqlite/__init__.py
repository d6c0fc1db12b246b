"""The SQLite backend."""

from wellkept._storage.sqlite.backend import SqliteBackend

__all__ = ["SqliteBackend"]
