"""Storing imported notes as files."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from wellkept._core import blocks
from wellkept._runtime.access import Access
from wellkept._stores.files.paths import SHARED, parse_path
from wellkept._stores.files.store import Files
from wellkept._transfer.items import FileReading, Note
from wellkept._transfer.repair import SPLIT, split, without_surrogates
from wellkept._transfer.report import Tally, quoted
from wellkept.errors import Conflict, InvalidInput, NotFound


class NoteSink:
    def __init__(self, access: Access, tally: Tally, *, dry_run: bool) -> None:
        self._access = access
        self._tally = tally
        self._dry_run = dry_run
        self._written: dict[str, int] = {}

    def add(self, item: Note, reading: FileReading) -> None:
        files = Files(self._access)
        for path, text in self._parts(item):
            if path in self._written:
                if self._written[path] != hash(text):
                    raise InvalidInput(f"Another note of this import has the path {quoted(path)}.")
                self._tally.unchanged["file"] += 1
                continue
            versions = []
            with suppress(NotFound):
                versions = [version.text for version in files.versions(path)]
            # An earlier version counts too, so that importing again undoes no later edit.
            if text in versions:
                self._tally.unchanged["file"] += 1
            else:
                self._write(files, path, text)
                (self._tally.updated if versions else self._tally.added)["file"] += 1
            self._written[path] = hash(text)

    def _write(self, files: Files, path: str, text: str) -> None:
        try:
            if not self._dry_run:
                files.write(path, text)
        except Conflict as error:
            raise InvalidInput(str(error)) from error

    def _parts(self, item: Note) -> Iterator[tuple[str, str]]:
        name, text = without_surrogates([item.path, item.text], self._tally)
        path = parse_path(self._access.check, name, "Its path", relative=True)
        if path.names[:1] and path.names[0] in SHARED:  # a file does not choose who may read it
            self._tally.repaired["notes in shared folders kept private, under imported/"] += 1
            path = parse_path(self._access.check, f"imported/{name}", "Its path", relative=True)
        if blocks.items(text):
            self._tally.repaired["blocks of recalled memory taken out of notes"] += 1
            text = blocks.strip(text)
        first, *others = split(text, self._access.settings.max_text_bytes)
        self._tally.repaired[SPLIT] += bool(others)
        yield str(path), first
        whole = PurePosixPath(str(path))
        for number, part in enumerate(others, start=2):
            yield str(whole.with_name(f"{whole.stem}.part{number}{whole.suffix}")), part
