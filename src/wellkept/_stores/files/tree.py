"""The rules of the file tree, which the store and Claude's memory tool share.

A file is a record whose key is its path, with a label for each folder above it. A folder exists
while it holds something. A private one that was emptied is kept by a record of its own.
"""

from collections.abc import Callable
from datetime import datetime, timedelta

from wellkept._core import blocks, labels
from wellkept._core.checks import Checks
from wellkept._core.kinds import RecordKind, RestoreRules
from wellkept._core.payloads import CommonPayload, replace
from wellkept._core.records import Audience, Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores.files.origin import FilePayload, Origin, origin_labels
from wellkept._stores.files.passages import passages_of, store_passages, update_file
from wellkept._stores.files.paths import SHARED, FilePath, parse_path, stored_path
from wellkept._stores.forgetting import remove
from wellkept.errors import Conflict, InvalidInput, NotFound, PermissionDenied

ENTRY_KINDS = ("file", "folder")
VERSIONS_KEPT = 50


def inside(folder: FilePath) -> str:
    return f"in:{folder}"


def _check_path(record: Record, check: Checks) -> None:
    path = parse_path(check, record.key, "Its key")
    if str(path) != record.key or path.visibility != record.audience.visibility or path.is_top:
        raise InvalidInput("Its path does not fit its visibility.")
    folder_labels = {label for label in record.labels if label.startswith("in:")}
    if folder_labels != set(map(inside, path.parents)):
        raise InvalidInput("Its labels do not follow from its path.")


FILE = RecordKind(
    name="file",
    payload=FilePayload,
    searchable=True,
    search_heading="Files",
    restore=RestoreRules(
        check=_check_path, unique_key_among=ENTRY_KINDS, may_expire=True, reserved_labels=("in:",)
    ),
)
FOLDER = RecordKind(
    name="folder",
    payload=CommonPayload,
    sends_events=False,
    restore=RestoreRules(
        check=_check_path, unique_key_among=ENTRY_KINDS, user_only=True, reserved_labels=("in:",)
    ),
)
FILE_VERSION = RecordKind(
    name="file_version",
    payload=CommonPayload,
    sends_events=False,
    restore=RestoreRules(parent_kind=FILE.name, may_expire=True, editable=False),
)


def writable_shared_folders(access: Access) -> list[str]:
    return [
        f"{FilePath((name,))}/"
        for name, visibility in SHARED.items()
        if visibility in access.grants.write and access.audiences(visibility)
    ]


def find_file(access: Access, path: FilePath) -> Record | None:
    """The project's file, if the user has that path both there and everywhere."""
    return next(iter(_unshadowed(access.find("file", path.visibility, key=str(path)))), None)


def entries_in(access: Access, folder: FilePath, kind: str | None = None) -> list[Record]:
    """The files and folders at any depth in a folder, or those of one kind."""
    return _unshadowed(access.find(kind, label=inside(folder)))


def write_file(
    access: Access,
    path: FilePath,
    text: str,
    *,
    ttl: timedelta | float | None = None,
    expected_version: int | None = None,
) -> Record:
    text, expires_at = _checked(access, text), access.expiry(ttl)
    with access.write(_destination(access, path)) as writer:
        current = writer.first("file", key=str(path))
        seen = current or _personal_file(access, writer, path)
        version = seen.position if seen else 0
        if expected_version not in (None, version):
            raise Conflict(f"The file is at version {version} now. Read it again.")
        if current is None:
            return create_file(writer, path, text, version + 1, expires_at)
        _require_own(access, current)
        if expires_at and expires_at != current.expires_at:
            for earlier in writer.find("file_version", parent=current.id):
                writer.update(earlier, expires_at=expires_at)
            current = update_file(writer, current, {"expires_at": expires_at})
        return _new_version(writer, current, text)


def edit_file(access: Access, path: FilePath, change: Callable[[str], str]) -> Record | None:
    """Read, change and write in one transaction. None if there is no such file."""
    with access.write(_destination(access, path)) as writer:
        if current := writer.first("file", key=str(path)):
            _require_own(access, current)
            return _new_version(writer, current, _checked(access, change(current.text)))
        if seen := _personal_file(access, writer, path):
            text = _checked(access, change(seen.text))
            return create_file(writer, path, text, seen.position + 1, seen.expires_at)
        return None


def create_file(
    writer: Writer,
    path: FilePath,
    text: str,
    version: int = 1,
    expires_at: datetime | None = None,
    origin: Origin | None = None,
) -> Record:
    if path.is_top or _subtree(writer, path, limit=1):
        raise Conflict(f"The path {path} is a directory. Choose a name inside it.")
    _require_no_file_above(writer, path)
    passages = passages_of(path, text)
    fields: Fields = {"text": text, "position": version, "expires_at": expires_at}
    fields |= {"searchable": not passages, "payload": FilePayload(origin=origin)}
    file = writer.create("file", **_path_fields(path, origin) | fields)
    if passages:
        store_passages(writer, file, passages)
    return file


def update_imported(writer: Writer, file: Record, text: str, origin: Origin) -> None:
    fields = _path_fields(stored_path(file.key), origin)
    fields["payload"] = replace(FILE.read(file), origin=origin)
    _new_version(writer, file, text, fields)


def is_free(writer: Writer, path: FilePath) -> bool:
    """Whether a file can be created there."""
    return not (_subtree(writer, path, limit=1) or _file_above(writer, path))


def delete_path(access: Access, path: FilePath) -> int:
    """Delete a file or a whole folder, versions included. Returns the number of files."""
    _require_not_top(path, "deleted")

    def select(writer: Writer) -> list[Record]:
        entries = _entries_to_change(access, writer, path)
        _keep_parent(writer, path, entries)
        return entries

    return sum(record.kind == "file" for record in remove(access, _holder(access, path), select))


def delete_private_files(access: Access) -> None:
    remove(access, "user", lambda writer: writer.find(None, label=inside(FilePath())))


def move_path(access: Access, old: FilePath, new: FilePath) -> None:
    _require_not_top(old, "renamed")
    if old.visibility != new.visibility:
        raise InvalidInput(
            "A rename cannot change who may read a file. Create it at the new path instead."
        )
    with access.write(_holder(access, old)) as writer:
        entries = _entries_to_change(access, writer, old)
        if new.is_top or _subtree(writer, new, limit=1):
            raise Conflict(f"The destination {new} already exists")
        if old.holds(new):
            raise InvalidInput(f"The path {old} cannot be moved into itself.")
        _require_no_file_above(writer, new)
        _keep_parent(writer, old, entries)
        for entry in entries:
            moved = FilePath(new.names + stored_path(entry.key).names[len(old.names) :])
            access.check.id(str(moved), "A path after the rename")
            if entry.kind == FILE.name:
                update_file(writer, entry, _path_fields(moved, FILE.read(entry).origin))
            else:
                writer.update(entry, **_path_fields(moved))


def _unshadowed(entries: list[Record]) -> list[Record]:
    in_project = {entry.key for entry in entries if entry.audience.project}
    return [entry for entry in entries if entry.audience.project or entry.key not in in_project]


def _holder(access: Access, path: FilePath) -> Audience:
    """Where the file or folder lies that this scope sees at a path, or else where it writes."""
    default = access.writable(path.visibility)
    if path.visibility == "user" and access.project is not None:
        for audience in access.private:
            below = access.first(None, audience, label=inside(path))
            if below or access.first(ENTRY_KINDS, audience, key=str(path)):
                return audience
    return default


def _destination(access: Access, path: FilePath) -> Audience:
    """A project's file is changed in place. New text never leaves a scope's project."""
    holder = _holder(access, path)
    return holder if holder.project else access.writable(path.visibility)


def _personal_file(access: Access, writer: Writer, path: FilePath) -> Record | None:
    """The file that the project sees at this path until it has a version of its own."""
    if writer.audience.project and access.personal in access.readable:
        return writer.on(access.personal).first("file", key=str(path))
    return None


def _checked(access: Access, text: str) -> str:
    text = access.check.text(text, "The file", blank=True)
    # A copy of a recalled item would outlive the forgetting of its original.
    if blocks.items(text):
        raise InvalidInput("That text holds a block of recalled memory. Leave the block out.")
    return text


def _path_fields(path: FilePath, origin: Origin | None = None) -> Fields:
    found_by = (*map(inside, path.parents), *origin_labels(origin))
    return {"key": str(path), "labels": found_by, "hidden_text": " ".join(path.names)}


def _new_version(writer: Writer, current: Record, text: str, also: Fields | None = None) -> Record:
    if text == current.text:
        return update_file(writer, current, also or {})
    writer.create(
        "file_version",
        text=current.text,
        parent=current.id,
        position=current.position,
        labels=(labels.derived_from(current.id),),
        valid_from=current.valid_from,
        valid_to=writer.now,
        expires_at=current.expires_at,
    )
    oldest = current.position - VERSIONS_KEPT
    for earlier in writer.find("file_version", parent=current.id, max_position=oldest):
        writer.delete(earlier)
    fields: Fields = {"text": text, "position": current.position + 1, "valid_from": writer.now}
    return update_file(writer, current, fields | (also or {}))


def _subtree(writer: Writer, path: FilePath, limit: int | None = None) -> list[Record]:
    """What is at the path and below it."""
    at = writer.find(ENTRY_KINDS, key=str(path))
    return at + writer.find(None, label=inside(path), limit=limit)


def _entries_to_change(access: Access, writer: Writer, path: FilePath) -> list[Record]:
    entries = _subtree(writer, path)
    if not entries:
        raise NotFound(f"The path {path} does not exist")
    for entry in entries:
        access.require_authorship(entry)
    return entries


def _keep_parent(writer: Writer, path: FilePath, leaving: list[Record]) -> None:
    parent = path.parents[-1]
    # A shared folder's name may be someone else's words, which must go when they are erased.
    if parent.is_top or path.visibility != "user":
        return
    if len(_subtree(writer, parent, limit=len(leaving) + 1)) == len(leaving):
        writer.create("folder", **_path_fields(parent))


def _require_own(access: Access, file: Record) -> None:
    # Not even a moderator: with two authors in one text, neither could be erased from it.
    if not access.wrote(file):
        raise PermissionDenied("Only its author may edit a shared file. Create one beside it.")


def _require_not_top(path: FilePath, done: str) -> None:
    if path.is_top:
        raise InvalidInput(f"The directory {path} itself cannot be {done}.")


def _file_above(writer: Writer, path: FilePath) -> Record | None:
    return writer.first("file", key=[str(parent) for parent in path.parents])


def _require_no_file_above(writer: Writer, path: FilePath) -> None:
    if file := _file_above(writer, path):
        raise Conflict(f"The path {file.key} is a file, so it cannot hold others.")
