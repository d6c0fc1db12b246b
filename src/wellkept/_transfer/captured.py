"""Leaving out the turns of a transcript that a coding agent's hooks stored, or must not store."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from wellkept._core import blocks, checks
from wellkept._core.records import Audience
from wellkept._core.secrets import redact
from wellkept._hooks.events import is_private
from wellkept._language.text import fingerprint
from wellkept._messages.parts import Json
from wellkept._runtime.access import Access
from wellkept._stores.sessions.stored import MESSAGE
from wellkept._transfer.items import Transcript
from wellkept._transfer.repair import without_surrogates
from wellkept._transfer.report import Tally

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


class HookedTurns:
    """The hooks' project is found by the session's id, since an upload's folder means nothing."""

    def __init__(self, access: Access, tally: Tally) -> None:
        self._access = access
        self._tally = tally
        self._stored: dict[Audience, StoredPrompts] = {}

    def leave_out(self, transcript: Transcript) -> Transcript:
        turns: list[list[Json]] = [[]]  # the first is what comes before any prompt
        for message in transcript.messages:
            turns += [[]] if message["role"] == "user" else []
            turns[-1].append(message)
        public = [turn for turn in turns[1:] if not is_private(turn[0]["content"])]
        captured = self._captured([turn[0] for turn in public], transcript)
        self._tally.skipped["turns marked private"] += len(turns) - 1 - len(public)
        self._tally.skipped["turns that the hooks captured"] += len(captured)
        kept = [turns[0], *(turn for place, turn in enumerate(public) if place not in captured)]
        return replace(transcript, messages=[message for turn in kept for message in turn])

    def _captured(self, asked: list[Json], transcript: Transcript) -> set[int]:
        ids = without_surrogates([transcript.session, *transcript.client_sessions])
        project = next((access for access in self._projects if self._holds(access, ids)), None)
        if project is None:
            return set()
        if project.own not in self._stored:
            self._stored[project.own] = StoredPrompts(project)
        stored = self._stored[project.own]
        if stored.has_forgotten_some_of(ids):  # any of these turns may be the forgotten one
            return set(range(len(asked)))
        texts = without_surrogates([message["content"] for message in asked])
        times = (
            checks.aware(message["at"]).timestamp() if message["at"] else 0 for message in asked
        )
        return stored.places_among(list(map(Prompt, texts, times)), ids)

    def _holds(self, project: Access, sessions: list[str]) -> bool:
        for session in sessions:
            if message := project.first("message", project.own, parent=session):
                return "client" in MESSAGE.read(message).metadata
            is_elsewhere = project.own != self._access.own
            if is_elsewhere and project.first("forgotten", project.own, parent=session):
                return True
        return False

    @cached_property
    def _projects(self) -> list[Access]:
        access = self._access
        with access.runtime.backend.read() as tables:
            audiences = tables.audiences.in_projects(access.author.tenant, access.author.user)
        return [
            Access(
                access.runtime,
                access.author,
                project=audience.project,
                grants=access.grants,
                private_to_project=True,
            )
            for audience in audiences
            if access.exported_projects is None or audience.project in access.exported_projects
        ]
