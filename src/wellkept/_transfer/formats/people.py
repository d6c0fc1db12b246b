"""What the chats between people share: everyone is a `user`, with a name."""

from collections import Counter
from datetime import datetime
from typing import Any

from wellkept._transfer.formats.dialogue import chat_message, numbered

FORWARDED = "forwarded_from"  # in a message's metadata: its words are not its sender's

_KEYS_KEPT = 10_000


class PeoplesMessages:
    """Makes a chat's messages one at a time, in memory that does not grow with the chat."""

    def __init__(self) -> None:
        self._repeats: Counter[str] = Counter()
        self._at: datetime | None = None

    def next(
        self, name: str, text: str, at: datetime | None, key: str, **metadata: object
    ) -> dict[str, Any]:
        """Equal keys are numbered. They lie close together, since a key depends on the time."""
        if at and at != self._at and len(self._repeats) > _KEYS_KEPT:
            self._repeats.clear()
        self._at = at or self._at
        self._repeats[key] += 1
        message = chat_message("user", text, self._at, numbered(key, self._repeats[key]))
        given = {field: value for field, value in metadata.items() if value}
        return message | {"name": name, "metadata": given}
