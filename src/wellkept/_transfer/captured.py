"""Knowing a transcript's turns again, when a coding agent's hooks have stored them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wellkept._core import blocks
from wellkept._core.secrets import redact
from wellkept._language.text import fingerprint
from wellkept._runtime.access import Access
from wellkept._stores.sessions.stored import MESSAGE

_SAME_MOMENT = 10  # seconds between a hook's clock and the transcript's
_COMPARED_CHARS = 2000
_PAGE = 2000


class Prompt(NamedTuple):
    text: str
    at: float


class StoredPrompts:
    """Those of the audience that `access` writes to. A turn is known by its prompt."""

    def __init__(self, access: Access) -> None:
        self._access = access
        self._said: dict[str, list[tuple[str | None, float]]] = {}
        serial = 0
        while page := access.find("message", access.own, after_serial=serial, limit=_PAGE):
            serial = page[-1].serial
            for found in (message for message in page if MESSAGE.read(message).role == "user"):
                self.add(found.parent, [Prompt(found.text, found.valid_from.timestamp())])

    def add(self, session: str | None, prompts: Iterable[Prompt]) -> None:
        for text, at in prompts:
            self._said.setdefault(_key(text), []).append((session, at))

    def places_among(self, prompts: Sequence[Prompt], sessions: Sequence[str]) -> set[int]:
        """Each stored prompt accounts for one of these: the nearest in time that has its words."""
        keys = [_key(prompt.text) for prompt in prompts]
        pairs = sorted(
            (distance, place, keys[place], number)
            for place, prompt in enumerate(prompts)
            for number, (session, at) in enumerate(self._said.get(keys[place], ()))
            # A fork of a conversation repeats its turns under another id.
            if (distance := abs(at - prompt.at)) < _SAME_MOMENT or session in sessions
        )
        places: set[int] = set()
        used = set()
        for _, place, key, number in pairs:
            if place not in places and (key, number) not in used:
                places.add(place)
                used.add((key, number))
        return places

    def has_forgotten_some_of(self, sessions: Sequence[str]) -> bool:
        """A forgotten prompt cannot be known again."""
        access = self._access
        return any(access.first("forgotten", access.own, parent=name) for name in sessions)


def _key(text: str) -> str:
    """The same before and after a hook has redacted and cut the text."""
    return fingerprint(redact(blocks.strip(text)[: 2 * _COMPARED_CHARS])[:_COMPARED_CHARS])
