"""Writing an export: to a path, to a stream, or as lines."""

import io
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, get_args

from wellkept._core import checks
from wellkept._core.frozen import freeze
from wellkept._core.paths import user_path
from wellkept._core.records import Audience
from wellkept._runtime.access import Access
from wellkept._runtime.runtime import Runtime
from wellkept._storage.contract import Tables
from wellkept._transfer import lines
from wellkept._transfer.markdown import markdown
from wellkept._transfer.options import IN_MEMORY_BYTES, Destination, ExportFormat
from wellkept._transfer.report import printable
from wellkept._transfer.selection import Selection
from wellkept.errors import InvalidInput, StorageError


def of_scope(access: Access) -> Selection:
    """All that the user's erase deletes, in any project or agent, unless the scope is barred."""

    def may_read(audience: Audience) -> bool:
        return audience.visibility in access.grants.read and access.could_name(audience)

    return Selection(access.runtime, *access.author, may_read=may_read)


def of_tenant(runtime: Runtime, tenant: str) -> Selection:
    return Selection(runtime, runtime.check.id(tenant, "tenant"))


def as_lines(selection: Selection, format: ExportFormat) -> Iterator[str]:
    """The export is made now, so that a slow reader holds no transaction open."""
    copy = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115

    def read() -> Iterator[str]:
        with copy:
            write(selection, copy, format)
            copy.seek(0)
            yield ""
            yield from (line.decode() for line in copy)

    reader = read()
    next(reader)
    return reader


def write(
    selection: Selection, destination: Destination, format: ExportFormat
) -> Mapping[str, int]:
    """One consistent state of the database. Returns counts by kind."""
    is_markdown = checks.choice(format, "format", get_args(ExportFormat)) == "markdown"
    counts: Counter[str] = Counter()
    try:
        with _opened(destination) as stream, selection.runtime.backend.read() as tables:
            for text in (markdown if is_markdown else _json_lines)(selection, tables, counts):
                stream.write(text.encode())
    except BrokenPipeError:
        raise
    except io.UnsupportedOperation as error:
        raise InvalidInput("That file is not open for writing. Open it with 'wb'.") from error
    except OSError as error:
        where = printable(str(getattr(destination, "name", destination)))
        cause = error.strerror or type(error).__name__
        raise StorageError(f"Cannot write the export to {where}: {cause}.") from error
    result: Mapping[str, int] = freeze(dict(sorted(counts.items())))
    return result


def _json_lines(selection: Selection, tables: Tables, counts: Counter[str]) -> Iterator[str]:
    yield lines.header_line(selection.tenant, selection.user, selection.runtime.now())
    for audience in selection.audiences(tables):
        for record in selection.records(tables, audience):
            counts[record.kind] += 1
            yield lines.record_line(record)
    yield lines.end_line(counts.total())


@contextmanager
def _opened(destination: Destination) -> Iterator[IO[bytes]]:
    """A file appears whole or not at all, readable by its owner alone."""
    if not isinstance(destination, str | os.PathLike):
        if isinstance(destination, io.TextIOBase) or not hasattr(destination, "write"):
            raise InvalidInput("Pass a path, or a file opened in binary mode.")
        if isinstance(destination, io.IOBase) and destination.closed:
            raise InvalidInput("That file is closed. Pass an open one, or a path.")
        yield destination
        return
    if not os.fspath(destination) or "\0" in os.fspath(destination):
        raise InvalidInput("The path to export to is not a file name.")
    path = user_path(destination)
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as stream:
            yield stream
        return
    path = Path(os.path.realpath(path))
    _require_no_database(path)
    handle, draft = tempfile.mkstemp(dir=path.parent, prefix=".wellkept-export-")
    try:
        with os.fdopen(handle, "wb") as stream:
            yield stream
            stream.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _require_no_database(path: Path) -> None:
    # Judged without opening it: closing a database's file would drop this process's locks on it.
    is_in_use = path.with_name(f"{path.name}-wal").exists() or path.name.endswith(("-wal", "-shm"))
    if path.exists() and not is_in_use:
        with path.open("rb") as stream:
            is_in_use = stream.read(15) == b"SQLite format 3"
    if is_in_use:
        raise InvalidInput("That file is a database. Export to another name.")
