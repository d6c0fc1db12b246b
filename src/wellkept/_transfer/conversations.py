"""Storing imported conversations."""

from wellkept._learning.jobs import without_model_calls
from wellkept._runtime.access import Access, access_of
from wellkept._stores.sessions.append import Incoming, append, check_incoming
from wellkept._stores.sessions.session import Sessions
from wellkept._transfer.items import Conversation
from wellkept._transfer.repair import storable_messages, without_surrogates
from wellkept._transfer.report import Tally

_BATCH_MESSAGES = 500
_BATCH_CHARACTERS = 4 * 2**20
_LONGEST_TITLE = 500


class ConversationSink:
    """Gathers messages by session, so that a transaction holds many."""

    def __init__(self, access: Access, tally: Tally, *, dry_run: bool) -> None:
        self._access = access
        self._tally = tally
        self._dry_run = dry_run
        self._waiting: dict[str, list[Incoming]] = {}
        self._titles: dict[str, str] = {}
        self._count = self._characters = 0
        self._would_add: set[int] = set()

    def add(self, item: Conversation, file: str) -> None:
        access = access_of(Sessions(self._access))  # raises if the store is switched off
        session = access.check.id(
            without_surrogates(item.session, self._tally), "The conversation's id"
        )
        for given in item.messages:
            with self._tally.record(file, item.place):
                pieces = storable_messages(given, access.settings.max_text_bytes, self._tally)
                for incoming in [
                    check_incoming(access, session, piece, "The message") for piece in pieces
                ]:
                    self._waiting.setdefault(session, []).append(incoming)
                    self._count += 1
                    self._characters += len(str(incoming.message))
                self._tally.sessions[session] = None
                if item.title and session not in self._titles:
                    self._titles[session] = without_surrogates(item.title[:_LONGEST_TITLE], Tally())
            if self._count >= _BATCH_MESSAGES or self._characters >= _BATCH_CHARACTERS:
                self.flush()

    def flush(self) -> None:
        for session, incoming in self._waiting.items():
            new = self._count_new(incoming) if self._dry_run else self._append(session, incoming)
            self._tally.added["message"] += new
            self._tally.unchanged["message"] += len(incoming) - new
        self._waiting, self._titles = {}, {}
        self._count = self._characters = 0

    def _append(self, session: str, incoming: list[Incoming]) -> int:
        with without_model_calls():
            return len(append(self._access, session, incoming, title=self._titles.get(session)).new)

    def _count_new(self, incoming: list[Incoming]) -> int:
        keys = {str(message.key) for message in incoming}
        for kind in ("message", "forgotten"):
            keys -= {
                str(record.key) for record in self._access.find(kind, self._access.own, key=[*keys])
            }
        before = len(self._would_add)
        self._would_add.update(int(key[:16], 16) for key in keys)
        return len(self._would_add) - before
