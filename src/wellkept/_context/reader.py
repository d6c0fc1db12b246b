"""What the steps of one context read through."""

from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from wellkept._context.filters import NO_FILTER, RecordFilter
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._stores.learned import LearnedFrom
from wellkept._stores.statements import UserStatements


class ContextReader(NamedTuple):
    access: Access
    wanted: RecordFilter
    now: datetime
    statements: UserStatements
    learned: LearnedFrom

    @classmethod
    def of(
        cls, access: Access, statements: UserStatements, wanted: RecordFilter = NO_FILTER
    ) -> "ContextReader":
        now = wanted.as_of or access.runtime.now()
        return cls(access, wanted, now, statements, LearnedFrom(access, now))


def own_records(access: Access, ids: Iterable[str], known: Iterable[Record]) -> dict[str, Record]:
    """By id: the `known` records, and those of the user's with the other ids that still exist."""
    records = {record.id: record for record in known}
    missing = [id for id in ids if id not in records]
    with access.runtime.backend.read() as tables:
        for audience in access.audiences("user"):
            fetched = tables.records.fetch(audience, missing, access.runtime.now())
            records |= {record.id: record for record in fetched}
    return records
