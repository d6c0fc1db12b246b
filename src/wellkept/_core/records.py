"""The record: the one shape in which every store keeps its data."""

import secrets
import string
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple, get_args

Validity = Literal["holding", "ended", "upcoming", "any"]
Visibility = Literal["user", "project", "agent", "tenant", "global"]
VISIBILITIES: tuple[Visibility, ...] = get_args(Visibility)

DEFAULT_IMPORTANCE = 0.5
ID_LENGTH = 12


class Audience(NamedTuple):
    """Who may read a record. It is also the unit of locking, caching and ranking."""

    tenant: str
    visibility: Visibility
    name: str  # of the user, project or agent; empty for a tenant and for everyone
    project: str = ""  # the one project in which a user reads it; empty for all of them

    def contains(self, other: "Audience") -> bool:
        """Whether erasing this user, project or tenant erases all of the other audience."""
        if other.tenant != self.tenant or self.visibility == "tenant":
            return other.tenant == self.tenant
        if self.visibility == "project":
            return other == self or other.project == self.name
        return self in (other, other._replace(project=""))

    @property
    def parts(self) -> tuple[str, ...]:
        """For digests, which must stay as they were before an audience could have a project."""
        return tuple(self) if self.project else tuple(self[:3])


# No tenant has an empty name, so this cannot be mistaken for one.
GLOBAL = Audience("", "global", "")


class Author(NamedTuple):
    tenant: str
    user: str


def new_id() -> str:
    """Ids appear in prompts, so they are short, and letters cost fewer tokens than hex."""
    number = secrets.randbits(96)
    letters = []
    for _ in range(ID_LENGTH):
        number, letter = divmod(number, 26)
        letters.append(string.ascii_lowercase[letter])
    return "".join(letters)


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    id: str
    audience: Audience
    kind: str
    author: Author | None
    text: str = ""  # searched, and shown to every reader
    hidden_text: str = ""  # searched, but never shown by search or context
    searchable: bool = False
    data: dict[str, Any] = field(default_factory=dict)

    # Indexed fields. Each store gives them its own meaning.
    key: str | None = None  # what the record is about: a fact's key, a file's path
    parent: str | None = None  # the group it lies in: a message's session, a step's goal
    position: int = 0  # its place in that group
    state: str = ""
    labels: tuple[str, ...] = ()  # any other way to look it up; see `labels.py`

    importance: float = DEFAULT_IMPORTANCE
    valid_from: datetime  # when it began to hold; for a message, when it was said
    valid_to: datetime | None = None
    recorded_at: datetime
    updated_at: datetime
    expires_at: datetime | None = None

    serial: int = 0  # order of creation in the audience, from 1; 0 until stored
    decoded: object = field(default=None, init=False, repr=False, compare=False)  # see `RecordKind`

    def author_name(self, reader_tenant: str) -> str | None:
        """Who wrote it, unless they are in another tenant than the reader."""
        return self.author.user if self.author and self.author.tenant == reader_tenant else None

    def holds_at(self, moment: datetime) -> bool:
        return self.valid_from <= moment and (self.valid_to is None or moment < self.valid_to)
