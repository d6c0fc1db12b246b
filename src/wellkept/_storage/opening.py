"""From a URL to an open backend."""

import os
import re
from pathlib import Path

from wellkept._core.extras import needs_extra
from wellkept._core.settings import Settings
from wellkept._storage.contract import Backend
from wellkept._storage.sqlite import SqliteBackend
from wellkept.errors import InvalidInput

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://")
_FORMS = "a file's path, ':memory:' or 'postgresql://...'"


def default_url() -> str:
    if url := os.environ.get("WELLKEPT_URL"):
        return url
    from platformdirs import user_data_path

    return str(user_data_path("wellkept", appauthor=False) / "memory.db")


def open_backend(url: object, settings: Settings) -> Backend:
    url = default_url() if url is None else url
    if isinstance(url, os.PathLike):
        url = os.fspath(url)
    if not isinstance(url, str) or not url.strip() or "\0" in url:
        raise InvalidInput(f"url must be {_FORMS}.")
    if scheme := _SCHEME.match(url):
        if scheme[1].lower() not in ("postgresql", "postgres"):
            # The rest of a URL may hold a password, so it is not shown.
            raise InvalidInput(f"Cannot open a '{scheme[1]}' URL. Give {_FORMS}.")
        with needs_extra("postgres"):
            from wellkept._storage.postgres import PostgresBackend
        return PostgresBackend(url, settings)
    path = url if url == ":memory:" else Path(url)
    return SqliteBackend(path, durable=settings.durable, lock_timeout=settings.lock_timeout)
