"""From a URL to an open backend."""

import os
import re
from pathlib import Path

from wellkept._core.extras import needs_extra
from wellkept._core.paths import user_path
from wellkept._core.settings import Settings
from wellkept._storage.contract import Backend
from wellkept._storage.sqlite.backend import SqliteBackend
from wellkept.errors import InvalidInput

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
_FORMS = "a file's path, ':memory:' or 'postgresql://...'"


def default_url() -> str:
    if url := os.environ.get("WELLKEPT_URL"):
        return url
    from platformdirs import user_data_path

    return str(user_data_path("wellkept", appauthor=False) / "memory.db")


def file_named(url: object) -> Path | None:
    """The SQLite file that a URL names, if it names one."""
    text = _checked(url)
    return None if text == ":memory:" or _SCHEME.match(text) else user_path(text)


def open_backend(url: object, settings: Settings, *, existing: bool = False) -> Backend:
    """With `existing`, a database that is not there raises `NotFound` instead of being made."""
    text = _checked(url)
    if _SCHEME.match(text):
        with needs_extra("postgres"):
            from wellkept._storage.postgres.backend import PostgresBackend
        return PostgresBackend(text, settings, existing=existing)
    return SqliteBackend(
        file_named(text) or ":memory:",
        durable=settings.durable,
        lock_timeout=settings.lock_timeout,
        existing=existing,
    )


def _checked(url: object) -> str:
    url = default_url() if url is None else url
    if isinstance(url, os.PathLike):
        url = os.fspath(url)
    if not isinstance(url, str) or not url.strip() or "\0" in url:
        raise InvalidInput(f"url must be {_FORMS}.")
    scheme = _SCHEME.match(url)
    if scheme and scheme[1].lower() not in ("postgresql", "postgres"):
        # The rest of a URL may hold a password, so it is not shown.
        raise InvalidInput(f"Cannot open a '{scheme[1]}' URL. Give {_FORMS}.")
    return url
