"""What the importers find, in one form for all formats."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from wellkept._messages.parts import Json
from wellkept._transfer.documents.recognising import DocumentKind
from wellkept._transfer.fields import Fields
from wellkept._transfer.report import Tally
from wellkept._transfer.sources import Source
from wellkept._transfer.times import TimeParser
from wellkept.errors import InvalidInput

Records = Iterator[tuple[str, Fields]]  # a file's JSON objects, each with its place


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    place: str = ""  # such as "line 12"; empty if it is the whole file
    account: str | None = None  # whose it is, where the file says so


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation(Item):
    """A whole conversation, or the next messages of one."""

    session: str
    title: str | None = None
    messages: list[Json]  # as `Session.add` takes them, each with an external id
    is_whole: bool = False  # it is all there, and grows only at its end


@dataclass(frozen=True, slots=True, kw_only=True)
class Transcript(Conversation):
    """A conversation with a coding client."""

    client_sessions: tuple[str, ...]  # the client's ids for it; resuming it may add one
    directory: str | None = None  # where the client was started
    directory_hash: str | None = None  # its SHA-256, which is all that Gemini CLI records


@dataclass(frozen=True, slots=True, kw_only=True)
class StatedFact(Item):
    text: str
    key: str | None = None
    category: str | None = None
    topic: str | None = None
    importance: float | None = None
    pinned: bool | None = None  # None keeps the pin of the key's earlier value
    metadata: dict[str, Any] = field(default_factory=dict)
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    expires_at: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class NamedEntity(Item):
    name: str
    type: str | None
    observations: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Relation(Item):
    source: str
    relation: str
    target: str


Knowledge = StatedFact | NamedEntity | Relation


@dataclass(frozen=True, slots=True, kw_only=True)
class Note(Item):
    path: str  # below /memories
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Document(Item):
    """It is converted to text only if it is new or has changed."""

    path: str  # below /memories
    kind: DocumentKind
    content: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class AccountNames(Item):
    """Other names by which an account can be picked."""

    names: tuple[str, ...]


class Repeats(Counter[int]):
    """Tells the second "yes" of a conversation from the first. Hashes take less room than keys."""

    def numbered(self, key: str) -> str:
        self[hash(key)] += 1
        occurrence = self[hash(key)]
        return key if occurrence == 1 else f"{key}-{occurrence}"


@dataclass(kw_only=True)
class FileReading:
    """One pass over one file."""

    source: Source
    tally: Tally
    times: TimeParser
    session: str | None = None  # for messages that name none
    format: str | None = None  # once it is known
    has_text: bool = False
    # What a first pass finds out for the second, or for other files. The whole import shares it.
    learned: dict[tuple[object, object], Any] = field(default_factory=dict)
    repeats: Repeats = field(default_factory=Repeats)
    accounts: dict[str, str] = field(default_factory=dict)  # by session
    array: int = 0  # which of the file's outermost JSON arrays is being read, from 1

    @property
    def default_session(self) -> str:
        return self.session or self.source.path.stem

    def time_or_none(self, value: object, place: str) -> datetime | None:
        try:
            return self.times.read(value or None, place)
        except InvalidInput:
            self.tally.repaired["unreadable times replaced by the one before"] += 1
            return None

    def skip(self, reason: str, count: int = 1) -> None:
        self.tally.skipped[reason] += count

    def problem(self, place: str, reason: object) -> None:
        self.tally.problem(self.source.name, place, reason)

    @contextmanager
    def record(self, place: str) -> Iterator[None]:
        """Report a record that turns out to be broken, and go on with the next."""
        try:
            yield
        except InvalidInput as error:
            self.problem(place, error)
        except RecursionError:
            self.problem(place, "It is nested too deeply.")
