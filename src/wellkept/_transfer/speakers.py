"""In a chat between people, one of the speakers may be the user."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from wellkept._messages.parts import Json
from wellkept._transfer.formats.people import FORWARDED
from wellkept._transfer.items import Conversation, Item
from wellkept._transfer.repair import without_surrogates
from wellkept._transfer.report import none_called, quoted


class Speakers:
    def __init__(self) -> None:
        self._messages: Counter[str] = Counter()
        self._users: set[str] = set()

    def count(self, item: Item) -> None:
        self._messages.update(names_in(item))

    def choose(self, wanted: Sequence[str]) -> None:
        """By the whole name, or by a first name that only one speaker has."""
        for name in wanted:
            found = [known for known in self._messages if known == name]
            found = found or [known for known in self._messages if _same_name(known, name)]
            by_first = [
                known for known in self._messages if _words(known)[:1] == _words(name) != []
            ]
            if not found and len(by_first) != 1:
                shown = [f"{quoted(known)} ({n:,})" for known, n in self._messages.most_common()]
                raise none_called(name, "speaker", "me", shown)
            self._users.update(found or by_first)

    def as_stored(self, item: Conversation) -> Conversation:
        """A message without a name is the user's own, so their name moves to its metadata."""
        if not self._users:
            return item
        return replace(item, messages=[self._unnamed(message) for message in item.messages])

    def _unnamed(self, message: Json) -> Json:
        name, metadata = _speaker(message), message.get("metadata") or {}
        if name not in self._users or not isinstance(metadata, dict) or FORWARDED in metadata:
            return message
        others = {key: value for key, value in message.items() if key != "name"}
        return others | {"metadata": metadata | {"speaker": name}}


def names_in(item: Item) -> Iterator[str]:
    """The speaker of each of its messages that names one."""
    return filter(None, map(_speaker, item.messages if isinstance(item, Conversation) else ()))


def _speaker(message: Json) -> str | None:
    name = message.get("name") if message["role"] == "user" else None
    return name and str(without_surrogates(name))


def _same_name(known: str, given: str) -> bool:
    """Whatever the letter case, the emoji, or the spaces in a phone number."""
    return "".join(_words(known)) == "".join(_words(given)) != ""


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFKC", name).casefold())
