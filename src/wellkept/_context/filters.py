"""The filters that a search and a context take."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from wellkept._core import checks, labels
from wellkept._core.records import VISIBILITIES, Record, Visibility
from wellkept._runtime.access import Access
from wellkept._stores.searching import checked_kinds


@dataclass(frozen=True, slots=True, kw_only=True)
class RecordFilter:
    """A field that is `None` lets every record pass."""

    kinds: frozenset[str] | None = None
    as_of: datetime | None = None
    since: datetime | None = None
    until: datetime | None = None
    labels: tuple[str, ...] = ()
    visibility: Visibility | None = None

    def within(self, since: datetime, until: datetime) -> "RecordFilter":
        return replace(
            self, since=max(since, self.since or since), until=min(until, self.until or until)
        )

    def for_search(self) -> dict[str, Any]:
        """As fields of a search's `Request`."""
        return {
            name: getattr(self, name) for name in ("kinds", "as_of", "since", "until", "labels")
        }

    def admits_kind(self, kind: str) -> bool:
        return self.kinds is None or kind in self.kinds

    def admits(self, record: Record) -> bool:
        return (
            self.admits_kind(record.kind)
            and (self.as_of is None or record.holds_at(self.as_of))
            and (self.since is None or self.since <= record.valid_from)
            and (self.until is None or record.valid_from <= self.until)
            and set(self.labels).issubset(record.labels)
            and self.visibility in (None, record.audience.visibility)
        )


NO_FILTER = RecordFilter()


def checked_filter(
    access: Access,
    kinds: Collection[str] | None,
    as_of: datetime | None,
    since: datetime | None,
    until: datetime | None,
    category: str | None,
    metadata: Mapping[str, Any] | None,
    visibility: Visibility | None,
) -> RecordFilter:
    wanted = () if metadata is None else access.metadata(metadata)[1]
    if category is not None:
        wanted = (*wanted, labels.category(access.check.id(category, "category")))
    return RecordFilter(
        kinds=None if kinds is None else frozenset(checked_kinds(access.check, kinds)),
        as_of=access.time(as_of, "as_of"),
        since=access.time(since, "since"),
        until=access.time(until, "until"),
        labels=wanted,
        visibility=None
        if visibility is None
        else checks.choice(visibility, "visibility", VISIBILITIES),
    )
