"""Telling the user from the other people who write in their conversations."""

from collections.abc import Sequence
from functools import cached_property

from wellkept._core.records import Record
from wellkept._language.text import words
from wellkept._runtime.access import Access
from wellkept._stores.facts.fact import FACT
from wellkept._stores.facts.profile_fields import PROFILE_PREFIX
from wellkept._stores.sessions.stored import MESSAGE, by_position

_MESSAGES_READ = 200
_PLACEHOLDER_IDS = frozenset({"me", "user", "default"})


class Speakers:
    def __init__(self, access: Access, messages: Sequence[Record]) -> None:
        """`messages` are of one session, and need not be stored."""
        self._access = access
        self._messages = messages

    def is_user(self, name: str | None) -> bool:
        if not name or (spelled := words(name)) == ["user"] or spelled in self._user_names:
            return True
        if any(speaker in self._user_names for speaker in self._speakers):
            return False  # the user writes here under their exact name
        if fitting := [speaker for speaker in self._speakers if self._is_short_or_long(speaker)]:
            return fitting == [spelled]
        user_id = self._access.author.user
        id_is_a_name = user_id.isalpha() and user_id not in _PLACEHOLDER_IDS
        return not (self._profile_name or id_is_a_name) and self._speakers == [spelled]

    def _is_short_or_long(self, speaker: list[str]) -> bool:
        """ "Ann" for "Ann Lee", or the other way round."""
        return bool(speaker) and any(
            name[: len(speaker)] == speaker[: len(name)] for name in self._user_names
        )

    @cached_property
    def _profile_name(self) -> Record | None:
        now = self._access.runtime.now()
        return self._access.first("fact", "user", key=f"{PROFILE_PREFIX}name", valid_at=now)

    @cached_property
    def _user_names(self) -> list[list[str]]:
        names = [self._access.author.user]
        if self._profile_name:
            payload = FACT.read(self._profile_name)
            # Ann is still the user after she says "Call me Annie".
            sources = self._access.find("message", "user", ids=[*payload.sources])
            names += [str(payload.value), *(MESSAGE.read(said).name or "" for said in sources)]
        return [*filter(None, map(words, names))]

    @cached_property
    def _speakers(self) -> list[list[str]]:
        """The words of each name in the session. Those of a message without one are empty."""
        session = self._messages[0].parent
        latest = by_position(
            self._access, "message", session, descending=True, limit=_MESSAGES_READ
        )
        payloads = map(MESSAGE.read, (*self._messages, *latest))
        names = {tuple(words(said.name or "")) for said in payloads if said.role == "user"}
        return [*map(list, names)]
