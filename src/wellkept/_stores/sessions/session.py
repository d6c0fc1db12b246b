"""One conversation: adding to it, reading it and deleting it."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from wellkept._core import checks
from wellkept._core.records import Record
from wellkept._models.contract import FORMATS, Format
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.base import Store
from wellkept._stores.forgetting import remove
from wellkept._stores.paging import oldest_first
from wellkept._stores.sessions.append import append, check_messages
from wellkept._stores.sessions.history import build_history
from wellkept._stores.sessions.stored import Message, by_position, to_message
from wellkept._stores.sessions.summaries import Summaries
from wellkept._stores.working import WorkingMemory


class Session(Store):
    """One conversation of one user. It comes into being with its first write."""

    _store = "sessions"

    def __init__(self, access: Access, session_id: str) -> None:
        super().__init__(access)
        self._id = self._check.id(session_id, "The session id")

    def __repr__(self) -> str:
        return f"Session({self._id!r})"

    @property
    def id(self) -> str:
        return self._id

    @property
    def summaries(self) -> Summaries:
        return Summaries(self._access, self._id)

    @property
    def working(self) -> WorkingMemory:
        return WorkingMemory(self._access, self._id)

    def add(self, messages: Mapping[str, Any] | Iterable[Any]) -> list[Message]:
        """Store one message or several, all or none, in OpenAI's or Anthropic's form.

        Each may also have `name` (the speaker), `at` (when it was said), `metadata` (to filter
        searches by) and `external_id` (a message whose id is known is not added again).
        """
        incoming = check_messages(self._access, self._id, messages)
        appended = append(self._access, self._id, incoming)
        if len(appended.new) in (1, 2) and appended.new[0].position == 0:
            # A live conversation has begun, so a search is about to follow.
            runtime = self._access.runtime
            runtime.background.warm(partial(runtime.index.warm, self._access.readable))
        return [to_message(record) for record in appended.records]

    def history(
        self, *, budget: int | None = None, format: Format = "openai"
    ) -> list[dict[str, Any]]:
        """The messages, valid for that provider: all of them, or what fits `budget` tokens.

        Under a budget, a recap stands in for the oldest turns.
        """
        form = checks.choice(format, "format", FORMATS)
        return build_history(self._access, self._id, checks.optional_count(budget, "budget"), form)

    def messages(
        self, *, start: int = 0, limit: int | None = None, offset: int = 0
    ) -> list[Message]:
        """The messages exactly as they were stored, oldest first, from the position `start` on."""
        page, first = oldest_first("position", limit, offset), checks.count(start, "start")
        records = by_position(self._access, "message", self._id, min_position=first, **page)
        return list(map(to_message, records))

    def last_messages(self, *, count: int = 20, before: int | None = None) -> list[Message]:
        """The latest messages, or those just before a position, oldest first."""
        end = checks.optional_count(before, "before")
        newest = by_position(
            self._access,
            "message",
            self._id,
            max_position=None if end is None else end - 1,
            descending=True,
            limit=checks.count(count, "count"),
        )
        return [to_message(record) for record in reversed(newest)]

    def delete(self) -> None:
        """Forget the whole conversation, and the facts that came from it."""
        remove(self._access, "user", partial(records_of_session, self._id))
        if self._access.runtime.enabled("working"):
            self.working.clear()


def records_of_session(session_id: str, writer: Writer) -> list[Record]:
    return [
        *writer.find("session", key=session_id),
        *writer.find("summary", parent=session_id),
        *writer.find("message", parent=session_id),
    ]
