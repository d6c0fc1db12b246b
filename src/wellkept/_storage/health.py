"""What only one kind of database can say about its own state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from wellkept._storage.connection import Row
from wellkept._storage.migrations import Migration

JOB_COLUMNS = "tenant, audience, kind, key, payload"
MEDIA_COLUMNS = "tenant, audience, content"


class HealthWarning(NamedTuple):
    message: str
    advice: str
    is_certain: bool = True  # otherwise it is only worth knowing


class Health(Protocol):
    @property
    def migrations(self) -> Sequence[Migration]: ...

    def describe(self) -> str: ...

    def corruption(self) -> list[str]:
        """What is wrong with its pages. It may raise `DamagedDatabase` instead."""

    def present(self) -> set[str]:
        """The names of its tables and indexes."""

    def broken_mirrors(self, *, drop: bool) -> int:
        """How many mirrors lack a table. One that is dropped is built again."""

    def warnings(self) -> list[HealthWarning]: ...


@dataclass(kw_only=True)
class SalvagedData:
    """What can still be read of a damaged database. Read all of `records` before the rest."""

    records: Iterator[Row] = field(default_factory=lambda: iter(()))  # of `records.COLUMNS`
    jobs: list[Row] = field(default_factory=list)  # of `JOB_COLUMNS`
    media: list[Row] = field(default_factory=list)  # of `MEDIA_COLUMNS`
    meta: dict[str, str] = field(default_factory=dict)
    known: int = 0  # it had at least so many records
