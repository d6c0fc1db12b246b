"""The state folder: files that only their user can read, and the log."""

import os
import time
from pathlib import Path

LOG = "hooks.log"

_LOG_BYTES = 2**20


def private_folder(path: Path) -> Path:
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path


def open_private(path: Path, flags: int = os.O_RDWR) -> int:
    private_folder(path.parent)
    return os.open(path, flags | os.O_CREAT, 0o600)


def write_atomically(path: Path, content: bytes, mode: int = 0o600) -> None:
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        with os.fdopen(open_private(draft), "wb") as file:
            file.write(content)
        draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def open_log(folder: Path) -> int:
    path = folder / LOG
    if path.exists() and path.stat().st_size > _LOG_BYTES:
        path.replace(path.with_suffix(".log.1"))
    return open_private(path, os.O_WRONLY | os.O_APPEND)


def log(folder: Path, message: str) -> None:
    """One dated line. Callers give causes, never what was said."""
    with os.fdopen(open_log(folder), "w", encoding="utf-8", errors="replace") as file:
        file.write(f"{time.strftime('%Y-%m-%dT%H:%M:%S%z')} {' '.join(message.split())}\n")


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {str(error)[:400]}"
