"""`scope.files`."""

import builtins
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from wellkept._core import checks
from wellkept._core.advice import see
from wellkept._core.records import Record, Visibility
from wellkept._runtime.access import nothing_here
from wellkept._stores.base import Store
from wellkept._stores.files import tree
from wellkept._stores.files.paths import ROOT, FilePath, parse_path
from wellkept._stores.paging import page
from wellkept.errors import NotFound


@dataclass(frozen=True, slots=True, kw_only=True)
class FileInfo:
    id: str  # the same for all versions
    path: str
    size: int  # in bytes of UTF-8
    version: int  # from 1
    visibility: Visibility
    private_to_project: bool = False
    author: str | None
    written_at: datetime
    expires_at: datetime | None


@dataclass(frozen=True, slots=True, kw_only=True)
class File(FileInfo):
    text: str


class Files(Store):
    """Paths lie in /memories, which may be left out. `@project/` and its like are shared."""

    _store = "files"

    def write(
        self,
        path: str,
        text: str,
        *,
        ttl: timedelta | float | None = None,
        expected_version: int | None = None,
    ) -> File:
        """Create a file, or give it a new version. `expected_version=0` means it must be new."""
        expected = checks.optional_count(expected_version, "expected_version")
        file = tree.write_file(
            self._access, self._path(path), text, ttl=ttl, expected_version=expected
        )
        return self._file(file, file)

    def read(self, path: str, *, version: int | None = None) -> File:
        """A file as it is now, or one of its earlier versions."""
        wanted = checks.optional_count(version, "version")
        with self._access.snapshot():
            file = self._find(path)
            if wanted in (None, file.position):
                return self._file(file, file)
            earlier = self._access.first(
                "file_version", parent=file.id, min_position=wanted, max_position=wanted
            )
        if earlier is None:
            listing = see("files.versions()", http="GET /v1/files/versions")
            raise NotFound(f"The file has no such version.{listing}")
        return self._file(file, earlier)

    def get(self, id: str) -> File:
        """A file by its id, such as a search hit's."""
        file = self._access.get("file", id)
        return self._file(file, file)

    def list(
        self, folder: str = ROOT, *, limit: int | None = None, offset: int = 0
    ) -> builtins.list[FileInfo]:
        """The files at any depth in a folder, by path, without their text."""
        files = tree.entries_in(self._access, self._path(folder, "folder"), "file")
        files.sort(key=lambda file: str(file.key))
        return [FileInfo(**self._info(file, file)) for file in page(files, limit, offset)]

    def versions(
        self, path: str, *, limit: int | None = None, offset: int = 0
    ) -> builtins.list[File]:
        """A file's versions, oldest first. The last is the current one."""
        with self._access.snapshot():
            file = self._find(path)
            earlier = self._access.find("file_version", parent=file.id, order="position")
        return [self._file(file, version) for version in page([*earlier, file], limit, offset)]

    def rename(self, old_path: str, new_path: str) -> None:
        """Move a file or a folder, with its versions. Nothing is overwritten."""
        old, new = self._path(old_path, "old_path"), self._path(new_path, "new_path")
        tree.move_path(self._access, old, new)

    def delete(self, path: str) -> int:
        """Delete a file or a whole folder, with all versions. Returns the number of files."""
        return tree.delete_path(self._access, self._path(path))

    def _path(self, value: object, name: str = "path") -> FilePath:
        return parse_path(self._check, value, name, relative=True)

    def _find(self, path: str) -> Record:
        file = tree.find_file(self._access, self._path(path))
        if file is None:
            listing = see("files.list()", http="GET /v1/files")
            raise NotFound(f"{nothing_here()} file at that path.{listing}")
        return file

    def _file(self, file: Record, version: Record) -> File:
        return File(**self._info(file, version), text=version.text)

    def _info(self, file: Record, version: Record) -> dict[str, Any]:
        return {
            "id": file.id,
            "path": file.key,
            "size": len(version.text.encode()),
            "version": version.position,
            "visibility": file.audience.visibility,
            "private_to_project": bool(file.audience.project),
            "author": self._access.author_name(version),
            "written_at": version.valid_from,
            "expires_at": file.expires_at,
        }
