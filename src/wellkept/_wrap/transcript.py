"""A session, kept in step with the history that a wrapped client's caller holds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

from wellkept._core import blocks, payloads
from wellkept._core.plain import map_texts
from wellkept._messages import parts
from wellkept._messages.parts import Json
from wellkept._runtime.access import Access
from wellkept._storage.query import Filters
from wellkept._stores.forgetting import remove
from wellkept._stores.sessions.append import append, check_incoming
from wellkept._stores.sessions.state import SessionState
from wellkept._stores.sessions.stored import MESSAGE, by_position, message_fields, unpack
from wellkept._wrap.apis import LATEST_REPLY
from wellkept._wrap.matching import NOTES, Matcher, Stored

_MOST_READ = 400  # messages, of a history that a server holds or of a branch that was left


class Transcript:
    def __init__(self, access: Access, session_id: str) -> None:
        self._access = access
        self._session_id = session_id

    def state(self) -> SessionState:
        return SessionState.read(self._access, self._session_id)

    def matcher(self, messages: Sequence[Json]) -> Matcher:
        return Matcher(self._access, self._session_id, messages)

    def path_to(self, response_id: str) -> list[Stored]:
        """The history that a server holds, up to this reply."""
        recent = self._read(descending=True)
        by_name = {stored.name: stored for stored in recent}
        replies = (stored for stored in recent if "response" in stored.notes)
        ends = (r for r in replies if response_id in (LATEST_REPLY, r.notes["response"]))
        path, stored = [], next(ends, None)
        while stored:
            path.append(stored)
            stored = by_name.pop(stored.follows or "", None)
        return path[::-1]

    def after(self, parent: Stored) -> list[Stored]:
        """All that has followed from this message."""
        names, found = {parent.name}, []
        for stored in self._read(min_position=parent.record.position + 1):
            if stored.follows in names:
                names.add(stored.name)
                found.append(stored)
        return found

    def add(
        self,
        messages: Sequence[Json],
        matched: Sequence[Stored | None],
        matcher: Matcher,
        parent: Stored | None,
        *,
        notes: Json | None = None,
        prefix: str | None = None,
    ) -> list[Stored]:
        """Store those without a match, in one transaction. Returns them all.

        A `prefix` marks them as a model's reply.
        """
        names, incoming = [], []
        follows, previous = parent.name if parent else None, parent
        for message, stored in zip(messages, matched, strict=True):
            name = stored.name if stored else matcher.new_name(message)
            if stored is None:
                if previous and message["role"] == "assistant":
                    self._discard_reply_to(previous, keep=matched)
                noted = {NOTES: {"follows": follows, **(notes or {})}, "external_id": name}
                given = map_texts(message, partial(storable_text, self._access)) | noted
                item = check_incoming(self._access, self._session_id, given, "A message")
                stop = "tool_calls" if parts.calls(message) else "done"
                incoming.append(item if prefix is None else replace(item, prefix=prefix, stop=stop))
            names.append(name)
            follows, previous = name, stored
        added = iter(append(self._access, self._session_id, incoming).records)
        return [old or Stored(name, next(added)) for name, old in zip(names, matched, strict=True)]

    def revise(self, stored: Stored, notes: Json, prefix: str = "") -> Stored:
        """After a retry: what was recalled for a message, or what a reply was written under."""
        if stored.notes | notes == stored.notes and MESSAGE.read(stored.record).prefix == prefix:
            return stored
        cited = blocks.cited_ids(notes)
        shown = self._access.find(None, ids=cited) if cited else []
        # With those audiences locked, no forget can slip between the check below and the commit.
        with self._access.write("user", also=[record.audience for record in shown]) as writer:
            alive = (writer.on(r.audience).first(None, ids=[r.id]) for r in shown)
            notes = blocks.without(notes, set(cited) - {record.id for record in alive if record})
            for record in writer.find("message", ids=[stored.record.id]):
                message = {**unpack(record), NOTES: stored.notes | notes}
                payload = payloads.replace(MESSAGE.read(record), prefix=prefix)
                fields = message_fields(message, record.text, payload)
                stored = Stored(stored.name, writer.update(record, **fields))
        return stored

    def set_recallable(self, messages: Sequence[Stored], recallable: bool) -> None:
        """A branch that the caller has left stays in the session, but is not recalled."""
        ids = [
            stored.record.id
            for stored in messages
            if stored.record.text.strip() and stored.record.searchable != recallable
        ]
        if ids:
            with self._access.write("user") as writer:
                for record in writer.find("message", ids=ids):
                    writer.update(record, searchable=recallable and bool(record.text.strip()))

    def holds(self, stored: Stored) -> bool:
        return bool(self._access.first(stored.record.kind, "user", ids=[stored.record.id]))

    def _discard_reply_to(self, parent: Stored, keep: Sequence[Stored | None]) -> None:
        """A new reply takes the place of the session's last, if nothing has followed that."""
        old = self.after(parent)
        kept = {stored.name for stored in keep if stored}
        is_reply = all(MESSAGE.read(s.record).role == "assistant" for s in old)
        if not old or not is_reply or any(stored.name in kept for stored in old):
            return
        if old[-1].name == self._read(descending=True, limit=1)[0].name:
            ids = [stored.record.id for stored in old]
            remove(self._access, "user", lambda w: w.find("message", ids=ids), forgets=False)

    def _read(self, **filters: Unpack[Filters]) -> list[Stored]:
        filters.setdefault("limit", _MOST_READ)
        records = by_position(self._access, "message", self._session_id, **filters)
        return [Stored(MESSAGE.read(record).external_id or record.id, record) for record in records]


def storable_text(access: Access, text: str) -> str:
    """A text that is too large or broken would otherwise fail every later turn as well."""
    most = access.settings.max_text_bytes
    return text[:most].encode(errors="ignore")[:most].decode(errors="ignore")
