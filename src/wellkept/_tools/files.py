"""Claude's memory tool. The result texts are those that Anthropic documents for it."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Literal, TypeVar

from wellkept._core.secrets import REDACTED
from wellkept._runtime.access import Access
from wellkept._stores.files import tree
from wellkept._stores.files.paths import FilePath, parse_path
from wellkept._tools.file_views import directory_view, file_view, numbered
from wellkept._tools.operation import Argument, operation
from wellkept.errors import InvalidInput, NotFound, WellkeptError

Command = Literal["view", "create", "str_replace", "insert", "delete", "rename"]

_Value = TypeVar("_Value")
_SNIPPET_LINES = 2
_ECHOED_CHARS = 2000
_LISTED_MATCHES = 100
_NO_SUCH_PATH = "The path {} does not exist. Please provide a valid path."
_UNPREFIXED = "No replacement was performed"
_HIDDEN_SECRET = f" {REDACTED} may stand for a secret in the file. Replace the text beside it."


@operation("delete", anthropic_type="memory_20250818")
def memory(
    access: Access,
    command: Command,
    path: Annotated[str | None, Argument("Like /memories/notes.md.")] = None,
    view_range: Annotated[
        list[int] | None, Argument("view: the first and last line; -1 is the end.")
    ] = None,
    file_text: Annotated[str | None, Argument("create: the whole text.")] = None,
    old_str: Annotated[str | None, Argument("str_replace: must occur once.")] = None,
    new_str: str | None = None,
    insert_line: Annotated[int | None, Argument("insert: after this line; 0 is the top.")] = None,
    insert_text: str | None = None,
    old_path: Annotated[str | None, Argument("rename: from here to new_path.")] = None,
    new_path: str | None = None,
) -> str:
    """Keep notes in text files under /memories, which last between conversations.
    View /memories to see what is there. create overwrites, and delete takes a whole directory."""

    def required(value: _Value | None, name: str) -> _Value:
        if value is None:
            raise InvalidInput(f"The command {command} needs `{name}`.")
        return value

    def checked_path(value: str | None, name: str = "path") -> FilePath:
        return parse_path(access.check, required(value, name), name)

    try:
        if command == "rename":
            old, new = checked_path(old_path, "old_path"), checked_path(new_path, "new_path")
            tree.move_path(access, old, new)
            return f"Successfully renamed {old} to {new}"
        target = checked_path(path)
        if command == "create":
            tree.write_file(access, target, required(file_text, "file_text"))
            return f"File created successfully at: {target}"
        if command == "str_replace":
            return _str_replace(access, target, required(old_str, "old_str"), new_str or "")
        if command == "insert":
            line, text = required(insert_line, "insert_line"), required(insert_text, "insert_text")
            return _insert(access, target, line, text)
        if command == "delete":
            tree.delete_path(access, target)
            return f"Successfully deleted {target}"
    except WellkeptError as error:
        if str(error).startswith(_UNPREFIXED):
            raise
        raise type(error)(f"Error: {error}") from error
    return _view(access, target, view_range)


def _view(access: Access, path: FilePath, view_range: list[int] | None) -> str:
    with access.snapshot():
        file = tree.find_file(access, path)
        view = file_view(file, view_range, access.secrets) if file else directory_view(access, path)
    if view is None:
        raise NotFound(_NO_SUCH_PATH.format(path))
    return view


def _str_replace(access: Access, path: FilePath, old: str, new: str) -> str:
    changed_line = 0
    echoed = old if len(old) <= _ECHOED_CHARS else old[:_ECHOED_CHARS] + "…"

    def change(text: str) -> str:
        nonlocal changed_line
        starts = islice(_occurrences(old, text), _LISTED_MATCHES)
        lines = [text.count("\n", 0, start) + 1 for start in starts]
        if not lines:
            hint = _HIDDEN_SECRET if REDACTED in old else ""
            raise InvalidInput(
                f"{_UNPREFIXED}, old_str `{echoed}` did not appear verbatim in {path}.{hint}"
            )
        if len(lines) > 1:
            raise InvalidInput(
                f"{_UNPREFIXED}. Multiple occurrences of old_str `{echoed}` in lines: "
                f"{', '.join(map(str, lines))}. Please ensure it is unique"
            )
        changed_line = lines[0]
        return text.replace(old, new)

    file = tree.edit_file(access, path, change)
    if file is None:
        raise NotFound(_NO_SUCH_PATH.format(path))
    first = max(1, changed_line - _SNIPPET_LINES)
    lines = access.secrets.lines(file.text)
    snippet = lines[first - 1 : changed_line + _SNIPPET_LINES]
    header = (
        "The memory file has been edited. "
        "Here is the snippet showing the change (with line numbers):"
    )
    return numbered(file, header, snippet, first)


def _occurrences(part: str, text: str) -> Iterator[int]:
    """Not by a pattern, which `re` would cache beyond an erase."""
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + max(len(part), 1))


def _insert(access: Access, path: FilePath, after: int, inserted: str) -> str:
    def change(text: str) -> str:
        lines = text.removesuffix("\n").split("\n") if text else []
        if not 0 <= after <= len(lines):
            raise InvalidInput(
                f"Invalid `insert_line` parameter: {after}. "
                f"It should be within the range of lines of the file: [0, {len(lines)}]"
            )
        lines.insert(after, inserted.rstrip("\n"))
        return "\n".join(lines).removesuffix("\n") + "\n"

    if tree.edit_file(access, path, change) is None:
        raise NotFound(f"The path {path} does not exist")
    return f"The file {path} has been edited."
