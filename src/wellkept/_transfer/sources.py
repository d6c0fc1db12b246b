"""Paths, folders, archives and streams, as one flat list of files. Nothing is unpacked to disk.

`zipfile` and `gzip` do the reading. This module adds the limits on size and nesting.
"""

import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from wellkept._core import checks
from wellkept._core.paths import user_path
from wellkept._transfer.attachments import attachments
from wellkept._transfer.options import IN_MEMORY_BYTES
from wellkept._transfer.report import printable
from wellkept.errors import InvalidInput, LimitExceeded, NotFound

CHUNK = 2**20

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv")
NOTE_SUFFIXES = (".md", ".markdown", ".txt")
_READ_SUFFIXES = (*JSON_SUFFIXES, *TABLE_SUFFIXES, *NOTE_SUFFIXES)
_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.(json|zip)", flags=re.IGNORECASE)
_ARCHIVE_DEPTH = 2  # a Claude export is several zips, which people zip up again

# What the standard library raises for a damaged, encrypted or unsupported archive.
_UNREADABLE = (
    *(OSError, EOFError, ValueError, RuntimeError, OverflowError),
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError),
)


class Unreadable(InvalidInput):
    """The rest of one file cannot be read. Other files may be fine."""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Source:
    name: str  # for messages
    path: PurePosixPath  # below the folder or archive that was named
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    named: bool = True  # by the caller, and not just found in a folder or an archive
    in_chat_export: bool = False  # in a chat export, where it may be something the user uploaded

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def chunks(self) -> Iterator[bytes]:
        with _as_unreadable(), self.open() as stream:
            yield from iter(partial(stream.read, CHUNK), b"")


class Sources:
    """Finds the files of an import, and keeps their archives open until `closing` ends."""

    def __init__(self, closing: ExitStack, max_bytes: int) -> None:
        self.files: list[Source] = []
        self.not_text = 0
        self.too_deep = 0
        self._closing = closing
        self._max_bytes = max_bytes
        self._bytes = 0

    def add_path(self, given: str | os.PathLike[str]) -> None:
        name = printable(os.fspath(given))
        with _as_invalid_input(name):
            path = user_path(given)
            if not name or not path.exists():
                raise NotFound(f"There is no file or folder at '{name}'.")
            if path.is_dir():
                self._add_all(list(_folder(path)), depth=0)
            elif path.is_file():
                self._add(_file(path, PurePosixPath(path.name)), depth=0)
            else:  # a pipe
                with path.open("rb") as stream:
                    self.add_stream(stream, name)

    def add_stream(self, stream: IO[bytes], name: str) -> None:
        """Files are read twice, so a stream is copied first."""
        copy = self._closing.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))  # noqa: SIM115
        name = printable(name)
        with _as_invalid_input(name):
            while chunk := stream.read(CHUNK):
                if not isinstance(chunk, bytes):
                    raise InvalidInput("Open the file in binary mode, with 'rb'.")
                copy.write(chunk)
                self._require_room(name, copy.tell())

        def rewound() -> AbstractContextManager[IO[bytes]]:
            copy.seek(0)
            return nullcontext(copy)

        path = PurePosixPath(_inner_path(name).name)
        self._add(Source(name=name, path=path, size=copy.tell(), open=rewound), depth=0)

    def _add_all(self, found: list[Source], depth: int) -> None:
        is_export = any(_CONVERSATIONS.fullmatch(file.path.name) for file in found)
        attached = attachments(file.name for file in found)
        for source in sorted(found, key=lambda file: _natural_order(file.path)):
            hidden = any(part.startswith((".", "__MACOSX")) for part in source.path.parts)
            beside = is_export and not _CONVERSATIONS.fullmatch(source.path.name)
            if hidden or source.suffix not in (*_READ_SUFFIXES, ".zip", ".gz"):
                self.not_text += 1
            else:
                beside = beside or source.in_chat_export or source.name in attached
                self._add(replace(source, named=False, in_chat_export=beside), depth)

    def _add(self, source: Source, depth: int) -> None:
        with _as_invalid_input(source.name):
            with source.open() as stream:
                magic = stream.read(4)
            if not magic.startswith((b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b")):
                self._count_bytes(source.name, source.size)
                self.files.append(source)
            elif depth >= _ARCHIVE_DEPTH:
                self.too_deep += 1
            elif magic.startswith(b"PK"):
                self._add_all(self._members(source), depth + 1)
            else:
                self._add(self._unzipped(source), depth + 1)

    def _members(self, source: Source) -> list[Source]:
        stream = self._closing.enter_context(source.open())
        archive = self._closing.enter_context(zipfile.ZipFile(stream))
        if "[Content_Types].xml" in archive.namelist() and source.named:
            raise InvalidInput(f"{source.name} is an Office document. Save it as CSV or as text.")
        members = []
        for entry in archive.infolist():
            # zipfile reads no more than the size that an entry declares, so sizes can be trusted,
            # but only with these two methods does it unpack a bounded piece at a time.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise Unreadable("It is compressed in an unusual way. Unpack it first.")
            if entry.flag_bits & 1:
                raise Unreadable("It has a password. Unpack it first.")
            path = _inner_path(entry.filename)
            if path.suffix.lower() in (".zip", ".gz"):
                self._count_bytes(source.name, entry.file_size)
            if not entry.filename.endswith("/"):
                name, opener = f"{source.name}/{printable(str(path))}", partial(archive.open, entry)
                members.append(
                    replace(source, name=name, path=path, size=entry.file_size, open=opener)
                )
        return members

    def _unzipped(self, source: Source) -> Source:
        @contextmanager
        def opened() -> Iterator[IO[bytes]]:
            with source.open() as packed, io.BufferedReader(gzip.open(packed, "rb")) as plain:
                yield plain

        path = source.path.with_suffix("") if source.suffix == ".gz" else source.path
        unzipped, size = replace(source, path=path, open=opened), 0
        for chunk in unzipped.chunks():  # gzip does not record a size that can be trusted
            self._require_room(source.name, size := size + len(chunk))
        return replace(unzipped, size=size)

    def _count_bytes(self, name: str, size: int) -> None:
        self._require_room(name, size)
        self._bytes += size

    def _require_room(self, name: str, size: int) -> None:
        if self._bytes + size > self._max_bytes:
            raise LimitExceeded(
                f"With {name}, the import unpacks to more than {self._max_bytes:,} bytes "
                "(max_bytes). Import it in parts, or raise --max-bytes."
            )


def find_sources(closing: ExitStack, given: Any, name: str | None, max_bytes: int) -> Sources:
    sources = Sources(closing, checks.count(max_bytes, "max_bytes", least=1))
    if hasattr(given, "read"):
        own_name = getattr(given, "name", None)
        sources.add_stream(given, name or (own_name if isinstance(own_name, str) else "upload"))
        return sources
    for path in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(path, str | os.PathLike):
            raise InvalidInput("Pass a path, a list of paths, or a file opened in binary mode.")
        sources.add_path(path)
    return sources


def _file(path: Path, below: PurePosixPath) -> Source:
    name, size = printable(str(path)), path.stat().st_size
    return Source(name=name, path=below, size=size, open=lambda: path.open("rb"))


def _folder(root: Path) -> Iterator[Source]:
    def fail(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(root, onerror=fail):
        folders[:] = [
            name for name in folders if not name.startswith(".") and name != "node_modules"
        ]
        for path in (Path(folder, name) for name in names):
            # A link could pull in any file of this machine.
            if path.is_file() and path.resolve().is_relative_to(root.resolve()):
                yield _file(path, PurePosixPath(path.relative_to(root).as_posix()))


def _inner_path(name: str) -> PurePosixPath:
    parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
    return PurePosixPath(*parts or ["file"])


def _natural_order(path: PurePosixPath) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), str(path))


@contextmanager
def _as_unreadable() -> Iterator[None]:
    try:
        yield
    except InvalidInput:
        raise
    except _UNREADABLE as error:
        cause = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise Unreadable(f"It cannot be read: {printable(cause)}.") from error


@contextmanager
def _as_invalid_input(name: str) -> Iterator[None]:
    try:
        with _as_unreadable():
            yield
    except Unreadable as error:
        raise InvalidInput(f"{name}: {error}") from error
