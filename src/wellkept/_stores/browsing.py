"""`scope.records`: every store's records in one list, for when there is nothing to search for."""

import builtins
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from heapq import merge
from itertools import islice
from operator import attrgetter
from typing import get_args

from wellkept._core import checks
from wellkept._core.kinds import RECORD_KINDS, SEARCHABLE_KINDS
from wellkept._core.records import VISIBILITIES, Audience, Record, Validity, Visibility
from wellkept._recall.analysis import shown_text
from wellkept._runtime.access import not_found
from wellkept._storage.query import Filters
from wellkept._stores.base import Store
from wellkept._stores.changes import Change, latest_changes
from wellkept._stores.facts.fact import FACT
from wellkept._stores.paging import read_cursor, write_cursor
from wellkept._stores.results import as_result
from wellkept._stores.searching import checked_kinds
from wellkept._stores.sessions.stored import MESSAGE
from wellkept._stores.timeline import time_asked

_LARGEST_PAGE = 1000
_IN_PROJECT = "private to the project"


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordInfo:
    """What records of all kinds have in common. The kind's own store has the rest."""

    id: str
    kind: str
    text: str
    at: datetime  # when it was said, or began to hold
    invalidated_at: datetime | None
    recorded_at: datetime
    visibility: Visibility
    private_to_project: bool = False
    author: str | None
    part_of: str | None  # the id of its session, entity or decision
    role: str | None  # of a message
    key: str | None  # of a fact
    pinned: bool
    validity: Validity = "holding"  # whether it holds now, has ended or is upcoming


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordPage:
    items: tuple[RecordInfo, ...]
    next_cursor: str | None  # None on the last page


class Records(Store):
    _store = "records"

    def list(
        self,
        *,
        kinds: Collection[str] | None = None,
        visibility: Visibility | None = None,
        validity: Validity = "holding",
        as_of: datetime | None = None,
        limit: int = 100,
        cursor: str | None = None,
    ) -> RecordPage:
        """A page of the records of all stores, the last stored first.

        `validity` keeps those that hold now (or held at `as_of`), those that had ended, those
        that were yet to begin, or all. Pass a page's `next_cursor` for the next, which costs the
        same however deep it lies.
        """
        access, wanted = self._access, self._kinds(kinds)
        most = min(checks.count(limit, "limit", least=1), _LARGEST_PAGE)
        moment = time_asked(access, as_of)
        validity = checks.choice(validity, "validity", get_args(Validity))
        filters: Filters = {"descending": True, "limit": most + 1}
        filters["valid_at"] = moment if validity == "holding" else None
        filters["ended_by"] = moment if validity == "ended" else None
        filters["begins_after"] = moment if validity == "upcoming" else None
        places = [*VISIBILITIES, *[_IN_PROJECT] * (access.project is not None)]
        reached = read_cursor(cursor, places)

        def newest(place: Audience) -> builtins.list[Record]:
            # The index is in order within one kind, so each is asked for alone.
            rest = filters | {"before_serial": reached[_place(place)] or None}
            found = [record for kind in wanted for record in access.find(kind, place, **rest)]
            return sorted(found, key=attrgetter("serial"), reverse=True)

        with access.snapshot():
            lists = [newest(audience) for audience in access.audiences(visibility)]
        # Merging keeps each list's own order, so one serial for each says where a page ends.
        shown = [*islice(merge(*lists, key=attrgetter("recorded_at"), reverse=True), most)]
        reached |= {_place(record.audience): record.serial for record in shown}
        is_last = sum(map(len, lists)) <= most
        return RecordPage(
            items=tuple(map(self._info, shown)),
            next_cursor=None if is_last else write_cursor(reached),
        )

    def get(self, id: str) -> RecordInfo:
        """A record of any store, such as a search hit or an item of a context."""
        record = self._access.get(None, id)
        if record.kind not in self._kinds(None):
            raise not_found(None)
        return self._info(record)

    def changes(self, *, limit: int = 20) -> builtins.list[Change]:
        """What changed in the user's own facts and statements, newest first: old and new value."""
        most = min(checks.count(limit, "limit", least=1), _LARGEST_PAGE)
        return latest_changes(self._access, most)

    def _kinds(self, kinds: Collection[str] | None) -> builtins.list[str]:
        chosen = checked_kinds(self._check, kinds)
        return [kind for kind in chosen if self._access.runtime.enabled(SEARCHABLE_KINDS[kind])]

    def _info(self, record: Record) -> RecordInfo:
        is_fact = record.kind == "fact"
        return as_result(
            RecordInfo,
            record,
            text=shown_text(record),
            author=self._access.author_name(record),
            part_of=(record.parent or None) if RECORD_KINDS[record.kind].part_of_parent else None,
            role=MESSAGE.read(record).role if record.kind == "message" else None,
            key=record.key if is_fact else None,
            pinned=is_fact and FACT.read(record).pinned,
            validity=_validity(record, self._access.runtime.now()),
        )


def _validity(record: Record, now: datetime) -> Validity:
    if record.holds_at(now):
        return "holding"
    return "upcoming" if now < record.valid_from != record.valid_to else "ended"


def _place(audience: Audience) -> str:
    """Which of a cursor's serials is this audience's."""
    return _IN_PROJECT if audience.project else audience.visibility
