"""Paths, folders, archives and streams, as one flat list of files.

`zipfile` and `gzip` do the reading. This module adds the limits on size and nesting.
"""

import gzip
import io
import lzma
import os
import re
import shutil
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from wellkept._core import checks
from wellkept._core.advice import advice, setting
from wellkept._core.paths import user_path
from wellkept._stores.files.origin import UPLOAD
from wellkept._transfer import folders
from wellkept._transfer.attachments import attachments
from wellkept._transfer.documents.recognising import (
    UNREAD_SUFFIXES,
    WORD_PART,
    DocumentKind,
    document_kind,
)
from wellkept._transfer.options import IN_MEMORY_BYTES
from wellkept._transfer.report import printable
from wellkept.errors import InvalidInput, LimitExceeded, NotFound

CHUNK = 2**20

_HEAD = 8192  # the bytes that tell what a file is
# Real exports shrink to about a tenth. Past both of these, an archive is refused unread.
_LARGE_UNPACKED, _MOST_COMPRESSION = 2**30, 200
_SMALL_ARCHIVE = 2**20  # bytes; the copies of many may be open at once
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
    origin: str  # its whole path, by which a later import knows it
    root: str  # the origin of the file, folder or archive that was named
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    named: bool = True  # by the caller, and not just found in a folder or an archive
    in_chat_export: bool = False  # in a chat export, where it may be something the user uploaded
    document: DocumentKind | None = None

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
        self.skipped: Counter[str] = Counter()  # by reason
        self.too_deep = 0
        self._closing = closing
        self._max_bytes = max_bytes
        self._bytes = 0

    def add_path(self, given: object) -> None:
        if not isinstance(given, str | os.PathLike):
            raise InvalidInput("Pass a path, a list of paths, or a file opened in binary mode.")
        name = printable(os.fspath(given))
        with _as_invalid_input(name):
            path = user_path(given)
            if not name or not path.exists():
                raise NotFound(f"There is no file or folder at '{name}'.")
            if path.is_dir():
                root = path.resolve()
                below = (file.relative_to(root) for file in folders.walk(root, self.skipped))
                found = [_file(path / file, file, root / file, root) for file in below]
                self._add_all(found, depth=0, has_git_folder=(root / ".git").exists())
            elif path.is_file():
                whole = path.parent.resolve() / path.name
                self._add(_file(path, Path(path.name), whole, whole), depth=0)
            else:  # a pipe
                with path.open("rb") as stream:
                    self.add_stream(stream, name)

    def add_stream(self, stream: IO[bytes], name: str) -> None:
        """Files are read twice, so a stream is copied first."""
        copy = self._temporary_file(IN_MEMORY_BYTES)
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
        origin, size = f"{UPLOAD}{path}", copy.tell()
        source = Source(name=name, path=path, origin=origin, root=origin, size=size, open=rewound)
        self._add(source, depth=0)

    def _add_all(self, found: list[Source], depth: int, *, has_git_folder: bool = False) -> None:
        is_code = folders.is_code_repository([file.path for file in found], has_git_folder)
        attached = attachments((file.name for file in found), in_code_repository=is_code)
        for source in sorted(found, key=lambda file: _natural_order(file.path)):
            if reason := folders.skipped_by_name(source.path, in_code_repository=is_code):
                self.skipped[reason] += 1
            else:
                beside = source.in_chat_export or source.name in attached
                self._add(replace(source, named=False, in_chat_export=beside), depth)

    def _add(self, source: Source, depth: int) -> None:
        with _as_invalid_input(source.name):
            with source.open() as stream:
                head = stream.read(_HEAD)
            if source.named:
                _require_wanted(source, head)
            elif reason := folders.skipped_by_content(source.path, source.size, head):
                self.skipped[reason] += 1
                return
            is_archive = head.startswith((b"PK\x03\x04", b"PK\x05\x06", b"\x1f\x8b"))
            document = None if source.suffix == ".gz" else document_kind(source.suffix, head)
            if not document and source.named and head.startswith(b"PK") and _is_word(source):
                document = "word"
            if document or not is_archive:
                self._count_bytes(source.name, source.size)
                self.files.append(replace(source, document=document))
            elif depth >= _ARCHIVE_DEPTH:
                self.too_deep += 1
            elif head.startswith(b"PK"):
                self._add_all(self._members(source, is_packed=depth > 0), depth + 1)
            else:
                self._add(self._unzipped(source), depth + 1)

    def _members(self, source: Source, *, is_packed: bool) -> list[Source]:
        stream = self._closing.enter_context(source.open())
        if is_packed:  # else each step back in it would unpack it again from its start
            packed, stream = stream, self._temporary_file(_SMALL_ARCHIVE)
            shutil.copyfileobj(packed, stream)
        archive = self._closing.enter_context(zipfile.ZipFile(stream))
        if "[Content_Types].xml" in archive.namelist() and source.named:
            raise InvalidInput(f"{source.name} is an Office document. Save it as CSV or as text.")
        _require_plausible(source, sum(entry.file_size for entry in archive.infolist()))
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
                member = replace(source, name=name, path=path, size=entry.file_size, open=opener)
                members.append(replace(member, origin=f"{source.origin}/{path}"))
        return self._not_ignored(members)

    def _not_ignored(self, members: list[Source]) -> list[Source]:
        rules = folders.IgnoreRules()
        for member in members:
            if member.path.name == folders.IGNORE_FILE:
                with member.open() as stream:
                    rules.add(member.path.parent, stream.read(folders.MOST_IGNORE_BYTES))
        kept = [member for member in members if not rules.cover(member.path)]
        self.skipped[folders.IGNORED] += len(members) - len(kept)
        return kept

    def _unzipped(self, source: Source) -> Source:
        @contextmanager
        def opened() -> Iterator[IO[bytes]]:
            with source.open() as packed, io.BufferedReader(gzip.open(packed, "rb")) as plain:
                yield plain

        path = source.path.with_suffix("") if source.suffix == ".gz" else source.path
        unzipped, size = replace(source, path=path, open=opened), 0
        for chunk in unzipped.chunks():  # gzip does not record a size that can be trusted
            self._require_room(source.name, size := size + len(chunk))
            _require_plausible(source, size)
        return replace(unzipped, size=size)

    def _temporary_file(self, in_memory_bytes: int) -> IO[bytes]:
        return self._closing.enter_context(SpooledTemporaryFile(in_memory_bytes))

    def _count_bytes(self, name: str, size: int) -> None:
        self._require_room(name, size)
        self._bytes += size

    def _require_room(self, name: str, size: int) -> None:
        if self._bytes + size > self._max_bytes:
            raise LimitExceeded(
                f"With {name}, the import unpacks to more than {self._max_bytes:,} bytes"
                f"{setting('max_bytes')}. Import it in parts"
                + advice(", or raise --max-bytes.", http=".")
            )


@contextmanager
def open_sources(given: Any, name: str | None, max_bytes: int) -> Iterator[Sources]:
    with ExitStack() as closing:
        sources = Sources(closing, checks.count(max_bytes, "max_bytes", least=1))
        if hasattr(given, "read"):
            own_name = getattr(given, "name", None)
            sources.add_stream(given, name or (own_name if isinstance(own_name, str) else "upload"))
        else:
            for path in given if isinstance(given, list | tuple) else [given]:
                sources.add_path(path)
        yield sources


def _require_plausible(archive: Source, unpacked: int) -> None:
    if unpacked > max(_LARGE_UNPACKED, _MOST_COMPRESSION * archive.size):
        raise LimitExceeded(
            f"{archive.name} unpacks to more than {_LARGE_UNPACKED:,} bytes, and to over "
            f"{_MOST_COMPRESSION} times its size. If you trust it, unpack it first."
        )


def _file(path: Path, below: Path, whole: Path, root: Path) -> Source:
    return Source(
        name=printable(str(path)),
        path=PurePosixPath(below.as_posix()),
        origin=whole.as_posix(),
        root=root.as_posix(),
        size=path.stat().st_size,
        open=lambda: path.open("rb"),
    )


def _require_wanted(source: Source, head: bytes) -> None:
    if folders.is_private_key(head):
        raise InvalidInput(f"{source.name} is a private key, which does not belong in a memory.")
    if head.startswith(b"ustar", 257) or source.suffix in (".7z", ".rar", ".bz2", ".xz", ".zst"):
        raise InvalidInput(f"{source.name} is an archive, but not a zip. Unpack it first.")
    if source.suffix in UNREAD_SUFFIXES and not document_kind(source.suffix, head):
        advice = UNREAD_SUFFIXES[source.suffix]
        raise InvalidInput(f"{source.name} is an Office document or the like. {advice}")


def _is_word(source: Source) -> bool:
    with source.open() as stream, zipfile.ZipFile(stream) as archive:
        return any(map(WORD_PART.fullmatch, archive.namelist()))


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
