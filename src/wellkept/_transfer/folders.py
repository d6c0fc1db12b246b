"""Which files of a folder or an archive are read, and why the others are not."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath, PurePosixPath

from pathspec import GitIgnoreSpec

from wellkept._stores.files.outline import PROSE_SUFFIXES, is_source_code
from wellkept._transfer.documents.recognising import SUFFIXES, UNREAD_SUFFIXES

NOT_TEXT = "files that are not text, or are hidden"
IGNORED = "files that .gitignore names"
KEYS = "files of keys or passwords"
IGNORE_FILE = ".gitignore"
MOST_IGNORE_BYTES = 2**18

_IGNORED_FOLDERS = "folders that .gitignore names"
_OTHER_FOLDERS = "folders that are hidden, or that a program filled"
_GENERATED = "generated files, such as lock files and minified code"
_UNREAD = "documents of a kind that is not read, such as .doc, .odt, .pptx and .xlsx"
_DATA = "data files of a code repository, which are read only if named"
_LINKS = "links that lead out of the folder or to another folder"

_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".zip", ".gz")
_GIT_NAMES = (".git", IGNORE_FILE)
_PROGRAMS_FOLDERS = ("node_modules", "__pycache__", "site-packages", "__MACOSX")
_PLAIN_NAME = re.compile(r"(?i)readme|notes|todo|changelog|changes|news|contributing|install")
_KEY_FILE = re.compile(
    r"(?i)id_(rsa|dsa|ecdsa|ed25519)\w*|\.env(\..*|rc)?|\.(netrc|npmrc|pypirc|pgpass|htpasswd)"
    r"|.*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|tfvars|tfstate)|credentials|kubeconfig"
    r"|(.*[ ._-])?(secrets?|credentials|passwords|(api|access)[_-]?keys?|(recovery|backup).codes)"
    r"(\..*)?\.(ya?ml|toml|ini|cfg|conf|json|txt|csv|xml|properties)"
)
_PRIVATE_KEY = re.compile(rb"\s*(-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File)")
_GENERATED_NAME = re.compile(r".*([.-]min\.(js|css)|[.-]lock(\.json|\.yaml)?|_pb2\.py|\.pb\.go)")
_LARGEST_SOURCE = 2**20
_LONGEST_MEAN_LINE = 500


def is_note(path: PurePosixPath) -> bool:
    """Text that is stored as it is."""
    is_prose = path.suffix.lower() in PROSE_SUFFIXES or _PLAIN_NAME.fullmatch(path.name)
    return bool(is_prose) or _is_code(path)


def is_private_key(head: bytes) -> bool:
    return bool(_PRIVATE_KEY.match(head))


def is_code_repository(paths: Collection[PurePosixPath], has_git_folder: bool) -> bool:
    """Its JSON and CSV files are settings and test data, and not the user's chats or facts."""
    folders = {path.parts[0] for path in paths}
    depth = 2 if len(folders) == 1 else 1  # a zip may hold the repository's folder
    has_mark = any(path.name in _GIT_NAMES and len(path.parts) <= depth for path in paths)
    return (has_mark or has_git_folder) and any(map(_is_code, paths))


def _is_code(path: PurePosixPath) -> bool:
    return path.suffix.lower() not in _DATA_SUFFIXES and is_source_code(path.name)


def skipped_by_name(path: PurePosixPath, *, in_code_repository: bool) -> str | None:
    suffix = path.suffix.lower()
    if _KEY_FILE.fullmatch(path.name):
        return KEYS
    if any(part.startswith(".") or part in _PROGRAMS_FOLDERS for part in path.parts):
        return NOT_TEXT
    if _GENERATED_NAME.fullmatch(path.name):
        return _GENERATED
    if in_code_repository and suffix in _DATA_SUFFIXES:
        return _DATA
    if suffix in UNREAD_SUFFIXES:
        return _UNREAD
    return None if suffix in SUFFIXES or suffix in _DATA_SUFFIXES or is_note(path) else NOT_TEXT


def skipped_by_content(path: PurePosixPath, size: int, head: bytes) -> str | None:
    if is_private_key(head):
        return KEYS
    if not _is_code(path):
        return None
    if b"\0" in head and not head.startswith((b"\xff\xfe", b"\xfe\xff")):  # a video may be a .ts
        return NOT_TEXT
    is_minified = len(head) > _LONGEST_MEAN_LINE * (head.count(b"\n") + 2)
    return _GENERATED if is_minified or size > _LARGEST_SOURCE else None


class IgnoreRules:
    """The rules of .gitignore files, each for the folder that it lies in."""

    def __init__(self) -> None:
        self._by_folder: dict[PurePath, GitIgnoreSpec] = {}

    def add(self, folder: PurePath, content: bytes) -> None:
        lines = content.decode("utf-8-sig", "replace").splitlines()
        self._by_folder[folder] = GitIgnoreSpec.from_lines(filter(_is_valid_rule, lines))

    def name(self, path: PurePath, *, is_folder: bool = False) -> bool:
        """Whether they name this path. The nearest file that has a rule for it decides."""
        for folder in path.parents if self._by_folder else ():
            if (rules := self._by_folder.get(folder)) is not None:
                below = path.relative_to(folder).as_posix() + "/" * is_folder
                if (is_ignored := rules.check_file(below).include) is not None:
                    return is_ignored
        return False

    def cover(self, path: PurePath, *, is_folder: bool = False) -> bool:
        """Whether they name this path, or a folder that it lies in."""
        above = (self.name(folder, is_folder=True) for folder in path.parents)
        return self.name(path, is_folder=is_folder) or any(above)


def _is_valid_rule(line: str) -> bool:
    """Git passes over a rule that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def walk(root: Path, skipped: Counter[str]) -> Iterator[Path]:
    """The files below a resolved path that Git would not ignore."""

    def fail(error: OSError) -> None:
        raise error

    rules = _rules_above(root)
    for found, folders, names in os.walk(root, onerror=fail):
        folder = Path(found)
        rules.add(folder, _ignore_rules_in(folder))
        reasons = {
            name: _skipped_folder(folder / name, rules) for name in folders if name != ".git"
        }
        folders[:] = [name for name, reason in reasons.items() if not reason]
        skipped.update(filter(None, reasons.values()))
        for path in (folder / name for name in names):
            if not path.is_file():
                skipped[NOT_TEXT] += 1
            elif not path.resolve().is_relative_to(root):  # it could be any file of this machine
                skipped[_LINKS] += 1
            elif rules.name(path):
                skipped[IGNORED] += 1
            else:
                yield path


def _skipped_folder(folder: Path, rules: IgnoreRules) -> str | None:
    if rules.name(folder, is_folder=True):
        return _IGNORED_FOLDERS
    if folder.is_symlink():
        return _LINKS
    saved_page = (folder.with_name(folder.name[:-6] + suffix) for suffix in (".html", ".htm"))
    is_filled = (
        folder.name in _PROGRAMS_FOLDERS
        or (folder / "pyvenv.cfg").exists()
        or (folder.name.endswith("_files") and any(page.exists() for page in saved_page))
    )
    return _OTHER_FOLDERS if is_filled or folder.name.startswith(".") else None


def _rules_above(root: Path) -> IgnoreRules:
    """Those of the repository that the folder lies in, unless they ignore the folder itself."""
    rules = IgnoreRules()
    top = next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)
    for folder in root.parents:
        if folder.is_relative_to(top):
            rules.add(folder, _ignore_rules_in(folder))
    return IgnoreRules() if rules.cover(root, is_folder=True) else rules


def _ignore_rules_in(folder: Path) -> bytes:
    rules = []
    for file in (folder / ".git" / "info" / "exclude", folder / IGNORE_FILE):
        if file.is_file() and not file.is_symlink():
            with file.open("rb") as stream:
                rules.append(stream.read(MOST_IGNORE_BYTES))
    return b"\n".join(rule.removeprefix(b"\xef\xbb\xbf") for rule in rules)
