"""Storing imported conversations."""

from wellkept._core.batches import batches
from wellkept._learning.jobs import without_model_calls
from wellkept._messages.parts import Json
from wellkept._runtime.access import Access, access_of
from wellkept._stores.sessions.append import Incoming, append, check_incoming, external_key
from wellkept._stores.sessions.rewrite import set_speaker
from wellkept._stores.sessions.store import Sessions
from wellkept._stores.sessions.stored import MESSAGE
from wellkept._transfer.formats.dialogue import EARLIER_PART
from wellkept._transfer.import_options import ImportOptions
from wellkept._transfer.items import Conversation, FileReading
from wellkept._transfer.repair import storable_messages, without_surrogates
from wellkept._transfer.report import Tally

_BATCH_MESSAGES = 500
_BATCH_CHARACTERS = 4 * 2**20
_LONGEST_TITLE = 500
_TOO_LATE = "tool calls in conversations that were imported without them"


class ConversationSink:
    """Gathers messages by session, so that a transaction holds many."""

    def __init__(self, access: Access, tally: Tally, options: ImportOptions) -> None:
        self._access = access
        self._tally = tally
        self._options = options
        self._waiting: dict[str, list[Incoming]] = {}
        self._titles: dict[str, str] = {}
        self._count = self._characters = 0
        self._would_add: set[int] = set()

    def add(self, item: Conversation, reading: FileReading) -> None:
        access = access_of(Sessions(self._access))  # raises if the store is switched off
        session = access.check.id(
            without_surrogates(item.session, self._tally), "The conversation's id"
        )
        for given in self._in_their_place(session, item):
            with reading.record(item.place):
                pieces = storable_messages(given, access.settings.max_text_bytes, self._tally)
                for incoming in [
                    check_incoming(access, session, piece, "The message") for piece in pieces
                ]:
                    self._waiting.setdefault(session, []).append(incoming)
                    self._count += 1
                    self._characters += len(str(incoming.message))
                self._tally.sessions[session] = None
                if item.title and session not in self._titles:
                    self._titles[session] = without_surrogates(item.title[:_LONGEST_TITLE])
            if self._count >= _BATCH_MESSAGES or self._characters >= _BATCH_CHARACTERS:
                self.flush()

    def flush(self) -> None:
        for session, incoming in self._waiting.items():
            renamed = self._rename(incoming) if self._options.me else 0
            restored = self._restore_or_count_forgotten(incoming)
            new = (
                self._count_new(incoming, restored)
                if self._options.dry_run
                else self._append(session, incoming)
            )
            self._tally.added["message"] += new
            self._tally.updated["message"] += renamed
            self._tally.unchanged["message"] += len(incoming) - new - renamed
        self._waiting, self._titles = {}, {}
        self._count = self._characters = 0

    def _in_their_place(self, session: str, item: Conversation) -> list[Json]:
        """The first release kept no tool calls, and now they could only go after the last reply."""
        messages = item.messages
        if not item.is_whole or not any("tool_calls" in message for message in messages):
            return messages
        keys = [external_key(session, message["external_id"]) for message in messages]
        known = self._known(keys)
        end = max((n for n, key in enumerate(keys) if key in known), default=0)
        documents = {m["tool_call_id"] for m in messages if m.get("metadata", {}).get("document")}
        kept = [
            message
            for n, message in enumerate(messages)
            if n >= end or keys[n] in known or not _came_with_calls(message, documents)
        ]
        self._tally.skipped[_TOO_LATE] += len(messages) - len(kept)
        return kept

    def _append(self, session: str, incoming: list[Incoming]) -> int:
        with without_model_calls():
            return len(append(self._access, session, incoming, title=self._titles.get(session)).new)

    def _rename(self, incoming: list[Incoming]) -> int:
        """A message that is there already takes the speaker that it has now."""
        spoken = {str(item.key): item for item in incoming if item.message["role"] == "user"}
        stored = self._access.find("message", self._access.own, key=[*spoken]) if spoken else []
        changed = [
            record.id
            for record in stored
            if MESSAGE.read(record).name != spoken[str(record.key)].message.get("name")
        ]
        if changed and not self._options.dry_run:
            with self._access.write("user") as writer:
                for record in writer.find("message", ids=changed):
                    item = spoken[str(record.key)]
                    set_speaker(writer, record, item.message.get("name"), item.metadata)
        return len(changed)

    def _restore_or_count_forgotten(self, incoming: list[Incoming]) -> set[str]:
        """Returns the keys of the forgotten messages that may be stored again."""
        keys = [str(message.key) for message in incoming]
        marks = self._access.find("forgotten", self._access.own, key=keys)
        if not self._options.restore_forgotten:
            self._tally.forgotten += len(marks)
            return set()
        if marks and not self._options.dry_run:
            with self._access.write("user") as writer:
                for mark in writer.find("forgotten", key=keys):
                    writer.delete(mark)
        return {str(mark.key) for mark in marks}

    def _count_new(self, incoming: list[Incoming], restored: set[str]) -> int:
        keys = [str(message.key) for message in incoming]
        before, new = len(self._would_add), set(keys) - self._known(keys) | restored
        self._would_add.update(int(key[:16], 16) for key in new)
        return len(self._would_add) - before

    def _known(self, keys: list[str]) -> set[str]:
        return {
            str(record.key)
            for some in batches(keys, _BATCH_MESSAGES)
            for kind in ("message", "forgotten")
            for record in self._access.find(kind, self._access.own, key=some)
        }


def _came_with_calls(message: Json, documents: set[str]) -> bool:
    """A call, its result, or the part of a reply before it. A document is kept anywhere."""
    if calls := message.get("tool_calls"):
        return calls[0]["id"] not in documents
    if message["role"] == "tool":
        return message["tool_call_id"] not in documents
    return bool(EARLIER_PART.search(message["external_id"]))
