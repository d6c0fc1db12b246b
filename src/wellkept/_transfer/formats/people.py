"""What the chats between people share: everyone is a `user`, with a name."""

from datetime import datetime

from wellkept._messages.parts import Json
from wellkept._transfer.formats.dialogue import chat_message
from wellkept._transfer.items import Repeats

FORWARDED = "forwarded_from"  # in a message's metadata: its words are not its sender's

_KEYS_KEPT = 10_000


class PeoplesMessages:
    """Makes a chat's messages one at a time, in memory that does not grow with the chat."""

    def __init__(self) -> None:
        self._repeats = Repeats()
        self._at: datetime | None = None

    def next(self, name: str, text: str, at: datetime | None, key: str) -> Json:
        """Equal keys are numbered. They lie close together, since a key depends on the time."""
        if at and at != self._at and len(self._repeats) > _KEYS_KEPT:
            self._repeats.clear()
        self._at = at or self._at
        message = chat_message("user", text, self._at, self._repeats.numbered(key))
        return message | {"name": name, "metadata": {}}
