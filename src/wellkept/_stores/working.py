"""A session's scratch notes. They never reach the database."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, Literal, get_args

import msgspec

from wellkept._core import checks
from wellkept._core.frozen import freeze
from wellkept._core.plain import to_plain
from wellkept._core.records import new_id
from wellkept._core.secret_filter import SecretFilter
from wellkept._language.text import terms
from wellkept._runtime.access import Access
from wellkept._stores.arguments import checked_list, optional_choice, scalar_texts
from wellkept._stores.base import Store
from wellkept._stores.paging import page
from wellkept._stores.wording import as_text
from wellkept._volatile.notes import NotesKey, NoteStorage
from wellkept.errors import LimitExceeded

NoteType = Literal["thought", "plan", "critique", "meta", "result"]

_SUMMARY_CHARS = 200


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    id: str
    type: NoteType
    content: Any
    summary: str
    key_points: tuple[str, ...]
    at: datetime
    expires_at: datetime


class WorkingMemory(Store):
    _store = "working"

    def __init__(self, access: Access, session_id: str) -> None:
        super().__init__(access)
        self._notes_key = NotesKey(access.own, session_id)
        self._storage = access.runtime.service(NoteStorage)

    def store(
        self,
        type: NoteType,
        content: Any,
        *,
        summary: str | None = None,
        key_points: Sequence[str] = (),
    ) -> Note:
        """Keep a note of any JSON. Without a summary, the start of the content serves as one."""
        access, check = self._access, self._check
        access.writable("user")
        content = check.json(content, "content")
        points = checked_list(key_points, "key_points")
        summary = _default_summary(content) if summary is None else check.text(summary, "summary")
        now = access.runtime.now()
        note = Note(
            id=new_id(),
            type=checks.choice(type, "type", get_args(NoteType)),
            content=freeze(content),
            summary=summary,
            key_points=tuple(check.text(point, "Each of key_points") for point in points),
            at=now,
            expires_at=now + timedelta(seconds=access.settings.working_ttl),
        )
        body = json.dumps(to_plain(note), ensure_ascii=False).encode()
        most = 2 * access.settings.max_text_bytes  # room for the largest text and all around it
        if len(body) > most:
            raise LimitExceeded(
                f"The note is larger than {most:,} bytes (twice max_text_bytes). Split it."
            )
        self._storage.add(self._notes_key, body, note.expires_at.timestamp())
        access.emit("memory_created", access.own, "note", note.id)
        return note

    def recall(
        self,
        *,
        type: NoteType | None = None,
        since: datetime | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Note]:
        """The notes, newest first: all, or those of one type or from a time on."""
        wanted = optional_choice(type, "type", NoteType)
        start = self._access.time(since, "since")
        notes = (note for note in self._notes() if wanted in (None, note.type))
        return page([note for note in notes if start is None or note.at >= start], limit, offset)

    def latest(self, type: NoteType | None = None) -> Note | None:
        """The newest note, or the newest of one type."""
        return next(iter(self.recall(type=type, limit=1)), None)

    def search(self, query: str, *, limit: int | None = None, offset: int = 0) -> list[Note]:
        """The notes whose texts have any of the query's words: most matches first, then newest."""
        return page(matching(self._notes(), self._check.query(query)), limit, offset)

    def digest(self, limit: int | None = None) -> str:
        """The last few notes, oldest first, each as a line `[type] summary`."""
        notes = self.recall(limit=self._access.settings.working_digest if limit is None else limit)
        secrets = self._access.secrets
        return "\n".join(
            f"[{note.type}] {_summary_line(note, secrets)}" for note in reversed(notes)
        )

    def clear(self) -> int:
        """Drop this session's notes, and return how many there were."""
        own = self._access.writable("user")
        if count := self._storage.clear(self._notes_key):
            self._access.emit("memory_deleted", own, "note", None, count=count)
        return count

    def _notes(self) -> list[Note]:
        if self._access.own not in self._access.readable:
            return []
        return [_to_note(body) for body in reversed(self._storage.read(self._notes_key))]


def matching(notes: Sequence[Note], query: str) -> list[Note]:
    wanted = set(terms(query))
    found = [(len(wanted.intersection(_terms(note))), note) for note in notes]
    return [note for count, note in sorted(found, key=lambda pair: -pair[0]) if count]


def full_text(note: Note) -> str:
    """All that a note says, without a summary that only repeats its start."""
    summary = [] if note.summary == _default_summary(note.content) else [note.summary]
    return " | ".join([*summary, *note.key_points, as_text(note.content)])


def _summary_line(note: Note, secrets: SecretFilter) -> str:
    """A default summary is made anew, since it lacks the keys that tell of a secret."""
    if note.summary == _default_summary(note.content):
        return _default_summary(secrets.json(to_plain(note.content)))
    return " ".join(secrets.text(note.summary).split())


def _terms(note: Note) -> list[str]:
    return terms("\n".join([note.summary, *note.key_points, *scalar_texts(note.content)]))


def _default_summary(content: Any) -> str:
    """The start of the content's values. Keys are left out, because a summary is searched."""
    text = " ".join("; ".join(scalar_texts(content)).split())
    return text if len(text) <= _SUMMARY_CHARS else f"{text[: _SUMMARY_CHARS - 1]}…"


def _to_note(body: bytes) -> Note:
    note = msgspec.convert(json.loads(body), Note)
    return replace(note, content=freeze(note.content))
