"""The little that the tables need from a database driver."""

import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from typing import Any, NamedTuple, Protocol, cast

from wellkept._core.records import Audience, Visibility
from wellkept._storage.damage import damaged

Row = tuple[Any, ...]

_IN_PROJECT = re.compile("user/([0-9]{1,9})")


class Sql(NamedTuple):
    """A part of a statement, with the values of its placeholders."""

    text: str
    values: Sequence[object] = ()


class Connection(Protocol):
    """Runs SQL with `?` placeholders inside the transaction that the backend opened."""

    skip_locked: str  # the clause that passes over rows that others hold, if any can be held

    def from_where(self, table: str, index: str | None) -> str:
        """The start of a query that reads a table by this index. A condition must follow."""

    def rows(self, sql: str, values: Sequence[object] = ()) -> list[Row]: ...

    def batches(self, sql: str, values: Sequence[object], size: int) -> Iterator[list[Row]]: ...

    def run(self, sql: str, values: Sequence[object] = ()) -> int:
        """Return the number of rows changed."""

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None: ...


class Table:
    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def _count_by_audience(self, rows: str) -> dict[Audience, int]:
        counts = self._db.rows(f"SELECT tenant, audience, count(*) FROM {rows} GROUP BY 1, 2")
        return {audience_from(tenant, name): count for tenant, name, count in counts}


def placeholders(values: Sized) -> str:
    return ", ".join("?" * len(values))


def audience_key(audience: Audience) -> tuple[str, str]:
    """The `tenant` and `audience` columns, such as `user:ann` or `user/3:ann/shop`.

    No visibility has a colon, and the number is the name's length, so names cannot collide.
    """
    tenant, visibility, name, project = audience
    return tenant, f"{user_prefix(name)}/{project}" if project else f"{visibility}:{name}"


def user_prefix(user: str) -> str:
    """How the `audience` column starts for each of a user's projects."""
    return f"user/{len(user)}:{user}"


def audience_from(tenant: object, column: object) -> Audience:
    if not isinstance(tenant, str) or not isinstance(column, str):  # another table's page
        raise damaged("The database", "a row has no audience")
    visibility, _, name = column.partition(":")
    if in_project := _IN_PROJECT.fullmatch(visibility):
        length = int(in_project[1])
        return Audience(tenant, "user", name[:length], name[length + 1 :])
    return Audience(tenant, cast(Visibility, visibility), name)
