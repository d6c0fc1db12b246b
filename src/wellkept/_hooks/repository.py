"""From a working directory to its repository. It reads Git's files, as running Git is slow."""

import hashlib
import os
import re
from pathlib import Path
from typing import NamedTuple

OPT_OUT_FILE = ".wellkept-off"

_VERSION_CONTROL = (".git", ".jj", ".hg", ".svn")
_PROJECT_FILES = (
    *("AGENTS.md", "CLAUDE.md", "GEMINI.md"),
    *("pyproject.toml", "package.json", "Cargo.toml", "go.mod", "pom.xml"),
)


class Repository(NamedTuple):
    project: str  # its name and a hash of its path, so that two of one name differ
    checkout: Path  # the top of the working tree that holds the directory
    is_opted_out: bool


def find_repository(directory: str | Path) -> Repository:
    """Subfolders and worktrees give the same project. A lone folder is a project of its own."""
    start = Path(os.path.realpath(directory))
    above = [start, *start.parents]
    # Many people keep their dotfiles in a repository at the top of their home.
    home = Path(os.path.realpath(Path.home()))
    inside = above[: above.index(home)] if home in above else above
    checkout = (
        next((folder for folder in inside if _has_any(folder, *_VERSION_CONTROL)), None)
        or next((folder for folder in inside if _has_any(folder, *_PROJECT_FILES)), None)
        or start
    )
    root = _main_checkout(checkout)
    name = re.sub(r"[^A-Za-z0-9._-]+", "-", root.name.removesuffix(".git")).strip("-.")[:40]
    digest = hashlib.sha256(os.fsencode(root)).hexdigest()[:12]
    is_opted_out = any(_has_any(folder, OPT_OUT_FILE) for folder in {*above, root, *root.parents})
    return Repository(f"{name or 'project'}-{digest}", checkout, is_opted_out)


def _has_any(folder: Path, *names: str) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def _main_checkout(checkout: Path) -> Path:
    """A worktree's `.git` is a file that leads to the folder that all worktrees share."""
    try:
        own = checkout / _path_in(checkout / ".git").removeprefix("gitdir: ")
        shared = Path(os.path.realpath(own / _path_in(own / "commondir")))
    except (OSError, ValueError):  # an ordinary checkout, or a submodule
        return checkout
    return shared.parent if shared.name == ".git" else shared


def _path_in(file: Path) -> str:
    return os.fsdecode(file.read_bytes()).strip()
