"""Telling our tables' rows apart, among all that lie in a damaged file, by their types."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from wellkept._storage.connection import Row
from wellkept._storage.health import Remains
from wellkept._storage.records import COLUMNS
from wellkept._storage.sqlite.backend import SqliteBackend
from wellkept._storage.sqlite.file import logs
from wellkept._storage.sqlite.pages import Pages
from wellkept.errors import NotFound, StorageError

_TYPES: dict[str, tuple[type, ...]] = {"TEXT": (str,), "INTEGER": (int,), "REAL": (float, int)}
_BY_ID = [str, str, str, int]  # a row of the index `records_by_id`


class _Shape:
    def __init__(self, table: str) -> None:
        with closing(SqliteBackend(":memory:")) as backend, backend.read() as tables:
            columns = tables._db.rows(f"PRAGMA table_info({table})")
        self._types = {
            name: (*_TYPES[kind], *(() if required else (type(None),)))
            for _, name, kind, required, *_ in columns
        }

    def match(self, row: Row) -> dict[str, Any] | None:
        if len(row) == len(self._types) and all(map(isinstance, row, self._types.values())):
            return dict(zip(self._types, row, strict=True))
        return None


def remains(path: Path) -> Remains:
    """The file and its log are only read."""
    if not path.is_file():
        raise NotFound(f"There is no database at {path}. Check the path.")
    found = Remains()

    def records() -> Iterator[Row]:
        record_shape, job_shape, meta_shape = map(_Shape, ("records", "jobs", "meta"))
        for row in _rows(path.resolve()):
            if record := record_shape.match(row):
                yield tuple(record[name] for name in COLUMNS.split(", "))
            elif job := job_shape.match(row):
                names = ("tenant", "audience", "kind", "key", "payload")
                found.jobs.append(tuple(job[name] for name in names))
            elif meta := meta_shape.match(row):
                found.meta[meta["name"]] = meta["value"]
            elif [*map(type, row)] == _BY_ID:
                found.known += 1

    found.records = records()
    return found


def _rows(path: Path) -> Iterator[Row]:
    log, _ = logs(path)
    try:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            newer = stack.enter_context(log.open("rb")) if log.exists() else None
            yield from Pages(file, newer).rows()
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
