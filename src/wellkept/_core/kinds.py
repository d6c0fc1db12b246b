"""Kinds of record: how one is declared, and the tables of all that are registered."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, Literal, TypeVar

from wellkept._core.payloads import LAST_POSITION, Payload, decode
from wellkept._core.records import Record

if TYPE_CHECKING:
    from wellkept._core.checks import Checks

_Payload = TypeVar("_Payload", bound=Payload, covariant=True)


@dataclass(frozen=True, slots=True, kw_only=True)
class RestoreRules:
    """What a record in an export must satisfy, beyond decoding as its payload's type."""

    requires: tuple[Literal["key", "parent", "state"], ...] = ()
    check: Callable[[Record, "Checks"], object] = lambda _record, _check: None
    parent_kind: str | None = None  # the kind of the record whose id is its parent
    # Other ids that must be records of the same audience, each with the kinds that it may have.
    references: Callable[[Record], Iterable[tuple[str, tuple[str, ...]]]] = lambda _record: ()
    unique_key_among: tuple[str, ...] = ()  # the kinds among which its key may occur only once
    key_per_author: bool = False  # or once for each author
    same_if_same_key: bool = False  # a stored record with its key says the same, and stands in
    # Applied before it is written, to renew what a file must not choose.
    prepare: Callable[[Record], Record] = lambda record: record
    user_only: bool = False  # it lies only in a user's own audience
    may_expire: bool = False
    editable: bool = True
    joined_text: bool = False  # its text joins several, each of which is within the limit
    reserved_labels: tuple[str, ...] = ()  # the reserved prefixes that its labels may have
    last_position: int = LAST_POSITION

    def needed_records(self, record: Record) -> list[tuple[str, tuple[str, ...]]]:
        """Its parent and its `references`: the ids of the records that it cannot stand without."""
        parent = [(str(record.parent), (self.parent_kind,))] if self.parent_kind else []
        return [*parent, *self.references(record)]


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class RecordKind(Generic[_Payload]):
    """One value of `Record.kind`, declared beside the store that writes it."""

    name: str
    payload: type[_Payload]
    searchable: bool = False
    # Its heading in the tool `memory_search`, which finds no kind without one.
    search_heading: str | None = None
    sends_events: bool = True
    part_of_parent: bool = False  # `scope.records` gives its parent as `part_of`
    gains_importance: bool = True  # when it is recalled and then used
    restore: RestoreRules | None = RestoreRules()  # None: it is never exported or restored

    def read(self, record: Record) -> _Payload:
        """The record's data as this kind's type. It is decoded once."""
        if type(record.decoded) is not self.payload:
            object.__setattr__(record, "decoded", decode(record, self.payload))
        return record.decoded  # type: ignore[return-value]


# `_kinds.registry` fills these while `wellkept` is imported, so that the layers below `_kinds` need
# not import it. Read them inside functions, never at import time.
RECORD_KINDS: dict[str, RecordKind[Payload]] = {}
SEARCHABLE_KINDS: dict[str, str] = {}  # each with the store that it belongs to
SILENT_KINDS: set[str] = set()  # those that send no events
OWN_TOOLS: set[str] = set()  # the names of our tools


def restore_rules(kind: str) -> RestoreRules | None:
    """None for a kind that no file may bring in, or that this release does not know."""
    return RECORD_KINDS[kind].restore if kind in RECORD_KINDS else None
