"""All of a user's conversations: lists of them, and their messages by id."""

import builtins
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from wellkept._core import checks
from wellkept._core.payloads import replace
from wellkept._core.records import Audience, Record
from wellkept._language.text import normalised
from wellkept._recall.analysis import shown_text
from wellkept._recall.excerpt import excerpt
from wellkept._runtime.access import Access
from wellkept._storage.query import Order
from wellkept._stores.base import Store
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import (
    MESSAGE,
    Message,
    by_position,
    to_message,
    unpack,
    update_message,
)

_PREVIEW_CHARS = 200
_FIRST_MESSAGES = 4  # a system prompt or a greeting may come before the user's first
_MOST_HITS = 500


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionInfo:
    id: str
    title: str | None
    messages: int
    last_message_at: datetime | None


@dataclass(frozen=True, slots=True, kw_only=True)
class SessionPreview(SessionInfo):
    opening: str  # the start of the user's first message
    match: str | None  # the id of the message that a search found
    excerpt: str | None  # the part of that message which fits the query


class Sessions(Store):
    _store = "sessions"

    def list(self, *, limit: int | None = None, offset: int = 0) -> builtins.list[SessionInfo]:
        """The user's conversations, the last written to first."""
        start, end = _page_bounds(limit, offset)
        return [*map(_to_info, conversations(self._access, self._access.own, end)[start:])]

    def browse(
        self, query: str = "", *, limit: int | None = 50, offset: int = 0
    ) -> builtins.list[SessionPreview]:
        """Conversations by the time of their last message, newest first, each with its opening.

        With a `query`, those whose title or messages match it, the best first.
        """
        start, end = _page_bounds(limit, offset)
        access, query = self._access, self._check.query(query)
        if query.strip():
            found = _matches(access, query)
        else:
            newest = conversations(access, access.own, end, "valid_from")
            found = [(session, None) for session in newest]
        with access.snapshot():
            return [_preview(access, session, match, query) for session, match in found[start:end]]

    def message(self, id: str) -> Message:
        """One message of any session, such as a fact's source."""
        return to_message(self._access.get("message", id))

    def update_message(self, id: str, *, metadata: Mapping[str, Any]) -> Message:
        """Replace a message's metadata. What was said never changes."""
        pairs = self._check.json_object(metadata, "metadata")
        with self._access.edit("message", id) as (writer, record):
            payload = replace(MESSAGE.read(record), metadata=pairs)
            return to_message(update_message(writer, record, unpack(record), record.text, payload))


def _page_bounds(limit: object, offset: object) -> tuple[int, int | None]:
    most, start = checks.optional_count(limit, "limit"), checks.count(offset, "offset")
    return start, None if most is None else start + most


def _to_info(record: Record) -> SessionInfo:
    state = SessionState.of(record)
    return SessionInfo(
        id=str(record.key),
        title=state.title,
        messages=state.messages,
        last_message_at=datetime.fromisoformat(state.last_at) if state.last_at else None,
    )


def conversations(
    access: Access,
    audience: Audience | None = None,
    limit: int | None = None,
    order: Order = "updated_at",
) -> list[Record]:
    """The sessions that have had a message, by default the last written to first.

    One that has only a frozen core, from a context, is no conversation yet.
    """
    asked = limit
    while True:
        found = access.find("session", audience, order=order, descending=True, limit=asked)
        begun = [record for record in found if SessionState.of(record).next_position]
        if not asked or not limit or len(found) < asked or len(begun) >= limit:
            return begun[:limit]
        asked *= 4


def _matches(access: Access, query: str) -> list[tuple[Record, Record | None]]:
    """Each session once, with its best message. A title with all the words goes first."""
    best: dict[str | None, Record] = {}
    for hit in access.search(query, access.own, kinds=frozenset({"message"}), limit=_MOST_HITS):
        if hit.relevant or hit.keyword_share > 0.99:
            best.setdefault(hit.record.parent, hit.record)
    newest = conversations(access, access.own, order="valid_from")
    sessions, wanted = {session.key: session for session in newest}, normalised(query).split()

    def is_named(session: Record) -> bool:
        name = normalised(SessionState.of(session).title or str(session.key))
        return bool(wanted) and all(word in name for word in wanted)

    named = [session.key for session in newest if is_named(session)]
    return [(sessions[id], best.get(id)) for id in dict.fromkeys([*named, *best]) if id in sessions]


def _preview(access: Access, session: Record, match: Record | None, query: str) -> SessionPreview:
    info = _to_info(session)
    first = by_position(access, "message", info.id, limit=_FIRST_MESSAGES)
    said = (message.text for message in first if MESSAGE.read(message).role == "user")
    return SessionPreview(
        id=info.id,
        title=info.title,
        messages=info.messages,
        last_message_at=info.last_message_at,
        opening=next(filter(None, said), "")[:_PREVIEW_CHARS],
        match=match.id if match else None,
        excerpt=excerpt(shown_text(match), query, _PREVIEW_CHARS) if match else None,
    )
