"""What the hooks know of a conversation. It is in files, so it outlasts the resident process."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict

from wellkept._hooks.state import open_private

FOLDER = "conversations"


class Seen(TypedDict):
    """What the model has before it. It holds ids and hashes, and no text."""

    keys: list[str]  # of what was recalled since the start or the last compaction
    compacted_at: float  # the model still has what was said after this
    needs_opening: bool  # the rules and the last work are due, and were not yet delivered


def nothing_seen(compacted_at: float = 0) -> Seen:
    return Seen(keys=[], compacted_at=compacted_at, needs_opening=False)


class Conversation:
    def __init__(self, folder: Path, user: str, session: str) -> None:
        name = hashlib.sha256(json.dumps([user, session]).encode()).hexdigest()[:32]
        self._seen = folder / FOLDER / f"{name}.json"
        self._private = self._seen.with_suffix(".private")

    @property
    def is_in_private_turn(self) -> bool:
        return self._private.exists()

    def begin_turn(self, *, private: bool) -> None:
        if private:
            os.close(open_private(self._private))
        else:
            self._private.unlink(missing_ok=True)

    @contextmanager
    def seen(self) -> Iterator[Seen]:
        """To change in place. A hook that fires twice at once waits here for its twin."""
        import fcntl  # Windows lacks it, and the demo imports this module there too

        with os.fdopen(open_private(self._seen), "r+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            seen = nothing_seen()
            with suppress(ValueError, TypeError):  # it is new, or a crash cut it short
                seen.update(json.load(file))
            try:
                yield seen
            finally:
                file.seek(0)
                file.write(json.dumps(seen).encode())
                file.truncate()
