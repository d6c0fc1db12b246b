"""Storing imported notes and documents as files, each in step with its source."""

import hashlib
import os
from collections.abc import Iterator
from itertools import count
from pathlib import PurePosixPath

from wellkept._core import blocks
from wellkept._core.payloads import replace
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.base import require_enabled
from wellkept._stores.files import tree
from wellkept._stores.files.origin import UPLOAD, Origin, from_source
from wellkept._stores.files.paths import SHARED, FilePath, parse_path
from wellkept._stores.forgetting import remove
from wellkept._transfer.documents.converting import convert
from wellkept._transfer.import_options import ImportOptions
from wellkept._transfer.items import Document, FileReading, Note
from wellkept._transfer.repair import SPLIT, split, without_surrogates
from wellkept._transfer.report import Tally, quoted
from wellkept.errors import InvalidInput, MissingExtra

_RENAMED = "files stored under their folder's name, since another has their path"
_NO_EXTRA = "PDF, Word and HTML files, which need: pip install 'wellkept[documents]'"


def digest_of(content: str | bytes) -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.blake2b(data, digest_size=16).hexdigest()


def storable_name(name: str) -> str:
    """A name on a disk need not be valid text."""
    return name.encode(errors="backslashreplace").decode()


class NoteSink:
    def __init__(self, access: Access, tally: Tally, options: ImportOptions) -> None:
        self._access = access
        self._tally = tally
        self._dry_run = options.dry_run
        self._encoding = options.encoding
        self._digests: dict[str, str] = {}  # by source
        self._claimed: set[FilePath] = set()  # a dry run cannot look them up
        self.file_ids: set[str] = set()  # the stored files that this import has met

    def add(self, item: Note | Document, reading: FileReading) -> None:
        require_enabled(self._access, "files")
        source = reading.source
        # The notes inside a JSON file are the same notes, whichever export holds them.
        is_whole_file = not item.place
        where = storable_name(source.origin if is_whole_file else f"{UPLOAD}{item.path}")
        root = storable_name(source.root) if is_whole_file else where
        if isinstance(item, Note):
            digest = digest_of(item.text)
        else:
            digest = digest_of(item.content) + (self._encoding or "") * (item.kind == "html")
        origin = Origin(source=where, root=root, digest=digest, text_digest="")
        if self._digests.get(where, digest) != digest:
            raise InvalidInput(f"Another note of this import has the path {quoted(item.path)}.")
        if where in self._digests:
            self._tally.unchanged["file"] += 1
        else:
            self._sync(item, origin, reading)
            self._digests[where] = digest

    def _text(self, item: Note | Document, reading: FileReading) -> str:
        if isinstance(item, Note):
            return item.text
        try:
            text = convert(item.kind, item.content, self._encoding, self._tally.skipped)
        except MissingExtra:
            if reading.source.named:
                raise
            reading.skip(_NO_EXTRA)
            return ""
        if not text and reading.source.named:
            raise InvalidInput(
                "It is a web page with no text. If a script fills it, print it to PDF."
            )
        reading.skip("web pages with no text", not text)
        return text

    def _sync(self, item: Note | Document, origin: Origin, reading: FileReading) -> None:
        access, label = self._access, from_source(origin.source)
        stored = access.find("file", access.own, label=label)
        self.file_ids.update(file.id for file in stored)
        # Going by the source and not by the stored text, importing again undoes no later edit.
        if stored and all(origin_of(file).digest == origin.digest for file in stored):
            self._tally.unchanged["file"] += len(stored)
            return
        if not (text := self._text(item, reading)):
            return
        parts = [*self._parts(item.path, text)]
        with access.write(access.own) as writer:
            by_part = {origin_of(file).part: file for file in writer.find("file", label=label)}
            for number, (path, part) in enumerate(parts, start=1):
                own = replace(origin, part=number, text_digest=digest_of(part))
                if file := by_part.pop(number, None):
                    self._update(writer, file, part, own)
                else:
                    self._place(writer, path, part, own)
        if surplus := [file.id for file in by_part.values()]:
            self._tally.deleted["file"] += len(surplus)
            if not self._dry_run:
                remove(access, access.own, lambda writer: writer.find("file", ids=surplus))

    def _update(self, writer: Writer, file: Record, text: str, origin: Origin) -> None:
        self.file_ids.add(file.id)
        before = tree.FILE.read(file).origin
        is_same = _is_known_text(writer, file, text, origin)
        (self._tally.unchanged if is_same else self._tally.updated)["file"] += 1
        if not self._dry_run and origin != before:
            tree.update_imported(writer, file, file.text if is_same else text, origin)

    def _place(self, writer: Writer, wanted: FilePath, text: str, origin: Origin) -> None:
        """Store a note that no import has brought from this source before."""
        for path in _paths_to_try(wanted, origin):
            self._access.check.id(str(path), "Its path")
            if path in self._claimed:
                continue
            other = writer.first("file", key=str(path))
            if other is None and tree.is_free(writer, path):
                if not self._dry_run:
                    self.file_ids.add(tree.create_file(writer, path, text, origin=origin).id)
                self._tally.added["file"] += 1
                self._tally.repaired[_RENAMED] += path != wanted
            elif other is None or other.id in self.file_ids:
                continue
            elif _takes_over(writer, other, text, origin):
                self._update(writer, other, text, origin)
            elif _is_upload(origin) and _is_known_text(writer, other, text, origin):
                self._tally.unchanged["file"] += 1
            else:
                continue
            self._claimed.add(path)
            return

    def _parts(self, name: str, text: str) -> Iterator[tuple[FilePath, str]]:
        name, text = without_surrogates([name, text], self._tally)
        path = parse_path(self._access.check, name, "Its path", relative=True)
        if path.names[:1] and path.names[0] in SHARED:  # a file does not choose who may read it
            self._tally.repaired["notes in shared folders kept private, under imported/"] += 1
            path = FilePath(("imported", *path.names))
        if path.is_top:
            raise InvalidInput("Its path names no file.")
        if blocks.items(text):
            self._tally.repaired["blocks of recalled memory taken out of notes"] += 1
            text = blocks.strip(text)
        first, *others = split(text, self._access.settings.max_text_bytes)
        self._tally.repaired[SPLIT] += bool(others)
        yield path, first
        whole = PurePosixPath(path.names[-1])
        for number, part in enumerate(others, start=2):
            yield FilePath((*path.names[:-1], f"{whole.stem}.part{number}{whole.suffix}")), part


def origin_of(file: Record) -> Origin:
    """Of a file that was found by its origin's labels. An edited export may have only those."""
    return tree.FILE.read(file).origin or Origin(source="", root="", digest="", text_digest="")


def is_on_disk(origin: Origin) -> bool:
    """Whether its source, or the archive that held it, is still there."""
    places = (os.path.lexists(origin.source), os.path.isfile(origin.root))  # noqa: PTH113
    return not _is_upload(origin) and any(places)


def _is_upload(origin: Origin) -> bool:
    return origin.source.startswith(UPLOAD)


def _is_known_text(writer: Writer, file: Record, text: str, origin: Origin) -> bool:
    if text == file.text:
        return True
    if before := tree.FILE.read(file).origin:
        return before.text_digest == origin.text_digest
    return any(text == earlier.text for earlier in writer.find("file_version", parent=file.id))


def _takes_over(writer: Writer, other: Record, text: str, origin: Origin) -> bool:
    """Whether the file at a note's path is that note, though it has no origin or another."""
    before = tree.FILE.read(other).origin
    if before is None and _is_upload(origin):
        return True  # its name is all that an upload has
    if before and _is_upload(origin) and not _is_upload(before):
        return False  # and a caller far away learns nothing about this machine's disk
    has_moved = before is None or not is_on_disk(before)
    return has_moved and _is_known_text(writer, other, text, origin)


def _paths_to_try(wanted: FilePath, origin: Origin) -> Iterator[FilePath]:
    yield wanted
    root = PurePosixPath(origin.root.removeprefix(UPLOAD).replace("\\", "/"))
    name = root.parent.name if origin.root == origin.source else root.name.removesuffix(".zip")
    kept = "".join(sign if sign.isalnum() or sign in "-_. " else "-" for sign in name).strip(".")
    folder = kept or "imported"
    for number in count(1):
        yield FilePath((folder if number == 1 else f"{folder}-{number}", *wanted.names))
