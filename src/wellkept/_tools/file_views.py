"""What Claude's memory tool shows of files and directories.

The user's own files are shown exactly as Anthropic documents. Shared ones are other people's
words, so they stand in a block: marked as data, and taken out of histories when forgotten.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from wellkept._core import blocks
from wellkept._core.records import Record
from wellkept._core.secret_filter import SecretFilter
from wellkept._runtime.access import Access
from wellkept._stores.files.paths import FilePath, stored_path
from wellkept._stores.files.tree import entries_in
from wellkept.errors import LimitExceeded

VIEW_CHARS = 16_000  # what Claude is told to expect
_MOST_LINES = 999_999
_DEPTH = 2
_SHARED = "Shared with other people"
_OUR_TAG = re.compile(r"<(?=\s*/?\s*wellkept)", flags=re.IGNORECASE)


@dataclass(slots=True)
class _Row:
    entry: Record  # the file, or the first one in the directory
    is_directory: bool
    size: int = 0


def file_view(file: Record, view_range: Sequence[int] | None, secrets: SecretFilter) -> str:
    lines = secrets.lines(file.text)
    if len(lines) > _MOST_LINES:
        raise LimitExceeded(f"File {file.key} exceeds maximum line limit of 999,999 lines.")
    first, last = view_range if view_range and len(view_range) == 2 else (1, -1)
    first = max(1, first)
    header = f"Here's the content of {file.key} with line numbers:"
    return numbered(file, header, lines[first - 1 : None if last == -1 else last], first)


def numbered(file: Record, header: str, lines: Sequence[str], first: int) -> str:
    shown = _fitting(f"{number:>6}\t{line}" for number, line in enumerate(lines, start=first))
    notes = []
    if shown and len(shown[0]) > VIEW_CHARS:
        shown = [shown[0][:VIEW_CHARS]]
        notes.append(f"(Line {first} is cut at {VIEW_CHARS:,} characters.)")
    if len(shown) < len(lines):
        rest = f"[{first + len(shown)}, {first + len(lines) - 1}]"
        notes.append(f"(The view ends here. For the rest, use view_range {rest}.)")
    view = "\n".join([header, *(shown or [""])])
    if file.audience.visibility != "user":
        view = blocks.render({_SHARED: [f"[{file.id}] {_OUR_TAG.sub('&lt;', view)}"]})
    return "\n".join([view, *notes])


def directory_view(access: Access, path: FilePath) -> str | None:
    """None if there is no such directory."""
    entries = entries_in(access, path)
    exists = path.is_top and (not path.names or access.audiences(path.visibility))
    if not (entries or exists or access.first("folder", "user", key=str(path))):
        return None
    rows = _rows(path, entries)
    # The user's own come first, so that no one else can crowd them out of the view.
    order = sorted(rows, key=lambda child: (child.visibility != "user", child.names))
    lines = _fitting(
        f"{_size(rows[child].size)}\t{child}{'/' * rows[child].is_directory}" for child in order
    )
    own, shared = [], []
    for child, line in zip(order, lines, strict=False):
        if child.visibility == "user":
            own.append(line)
        else:
            shared.append(f"[{rows[child].entry.id}] {_OUR_TAG.sub('&lt;', line)}")
    left = len(order) - len(lines)
    view = [
        f"Here're the files and directories up to 2 levels deep in {path}, "
        "excluding hidden items and node_modules:",
        f"{_size(sum(len(entry.text.encode()) for entry in entries))}\t{path}",
        *own,
        blocks.render({_SHARED: shared}),
        f"({left} more are left out. View a directory further down.)" if left else "",
    ]
    return access.secrets.block("\n".join(filter(None, view)))


def _rows(directory: FilePath, entries: Iterable[Record]) -> dict[FilePath, _Row]:
    rows: dict[FilePath, _Row] = {}
    top = len(directory.names)
    for entry in entries:
        names, size = stored_path(entry.key).names, len(entry.text.encode())
        for depth, name in enumerate(names[top : top + _DEPTH], start=top + 1):
            if name.startswith(".") or name == "node_modules":
                break
            row = _Row(entry, depth < len(names) or entry.kind == "folder")
            rows.setdefault(FilePath(names[:depth]), row).size += size
    return rows


def _fitting(lines: Iterable[str]) -> list[str]:
    """As many whole lines as a view holds, and at least one."""
    kept: list[str] = []
    room = VIEW_CHARS
    for line in lines:
        room -= len(line) + 1
        if room < 0 and kept:
            break
        kept.append(line)
    return kept


def _size(size: int) -> str:
    if size < 1024:
        return f"{size}B"
    return f"{size / 1024:.1f}K" if size < 2**20 else f"{size / 2**20:.1f}M"
