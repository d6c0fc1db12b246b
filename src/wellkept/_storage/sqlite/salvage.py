"""Telling our tables' rows apart, among all that lie in a damaged file, by their types."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from wellkept._storage.connection import Row
from wellkept._storage.health import JOB_COLUMNS, MEDIA_COLUMNS, SalvagedData
from wellkept._storage.records import COLUMNS
from wellkept._storage.sqlite.file import logs
from wellkept._storage.sqlite.pages import Pages
from wellkept._storage.sqlite.schema import column_types
from wellkept.errors import NotFound, StorageError

_BY_ID = [str, str, str, int]  # a row of the index `records_by_id`


def salvage_file(path: Path) -> SalvagedData:
    """The file and its log are only read."""
    if not path.is_file():
        raise NotFound(f"There is no database at {path}. Check the path.")
    found = SalvagedData()

    def records() -> Iterator[Row]:
        tables = column_types()
        for row in _rows(path.resolve()):
            if record := _as_row_of(tables["records"], row):
                yield tuple(record[name] for name in COLUMNS.split(", "))
            elif job := _as_row_of(tables["jobs"], row):
                found.jobs.append(tuple(job[name] for name in JOB_COLUMNS.split(", ")))
            elif media := _as_row_of(tables["media"], row):
                found.media.append(tuple(media[name] for name in MEDIA_COLUMNS.split(", ")))
            elif meta := _as_row_of(tables["meta"], row):
                found.meta[meta["name"]] = meta["value"]
            elif [*map(type, row)] == _BY_ID:
                found.known += 1

    found.records = records()
    return found


def _as_row_of(columns: dict[str, tuple[type, ...]], row: Row) -> dict[str, Any] | None:
    fits = len(row) == len(columns) and all(map(isinstance, row, columns.values()))
    return dict(zip(columns, row, strict=True)) if fits else None


def _rows(path: Path) -> Iterator[Row]:
    log, _ = logs(path)
    try:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            newer = stack.enter_context(log.open("rb")) if log.exists() else None
            yield from Pages(file, newer).rows()
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
