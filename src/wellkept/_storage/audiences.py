"""One row for each audience: its sequence, its epoch and its size."""

import builtins
from collections.abc import Sequence
from typing import NamedTuple

from wellkept._core.records import Audience, new_id
from wellkept._storage.connection import Row, Table, audience_from, audience_key, user_prefix
from wellkept._storage.damage import damaged


class Head(NamedTuple):
    """An audience's latest sequence number. A new epoch makes every cache of it stale."""

    epoch: str
    seq: int


class AudienceTable(Table):
    def heads(self, audiences: Sequence[Audience]) -> dict[Audience, Head]:
        """An audience that was never written to, or was erased, has no head."""
        rows = self._select("epoch, seq", audiences)
        return {audience: Head(*row) for audience, row in rows.items()}

    def list(self, tenant: str | None = None) -> builtins.list[Audience]:
        where, values = ("", ()) if tenant is None else ("WHERE tenant = ?", (tenant,))
        rows = self._db.rows(f"SELECT tenant, audience FROM audiences {where}", values)
        return sorted(audience_from(*row) for row in rows)

    def in_projects(self, tenant: str, user: str) -> builtins.list[Audience]:
        """The audiences in which a user keeps records to one project."""
        prefix = user_prefix(user)
        rows = self._db.rows(
            "SELECT tenant, audience FROM audiences "
            "WHERE tenant = ? AND audience > ? AND audience < ?",
            (tenant, f"{prefix}/", f"{prefix}0"),  # "0" is the character after "/"
        )
        return sorted(audience_from(*row) for row in rows)

    def advance(self, audience: Audience, count: int = 1, tokens: int = 0) -> int:
        """Take `count` sequence numbers and return the last. This creates a missing audience."""
        rows = self._db.rows(
            "INSERT INTO audiences (tenant, audience, epoch, seq, tokens) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (tenant, audience) DO UPDATE SET seq = audiences.seq + excluded.seq, "
            "tokens = audiences.tokens + excluded.tokens RETURNING seq",
            (*audience_key(audience), new_id(), count, tokens),
        )
        return int(rows[0][0])

    def tokens(self, audiences: Sequence[Audience]) -> dict[Audience, int]:
        """What all the searchable text of each existing audience would cost in a prompt."""
        return {audience: row[0] for audience, row in self._select("tokens", audiences).items()}

    def renew_epoch(self, audience: Audience) -> str:
        epoch = new_id()
        self._db.run(
            "UPDATE audiences SET epoch = ? WHERE tenant = ? AND audience = ?",
            (epoch, *audience_key(audience)),
        )
        return epoch

    def renew_epochs(self) -> None:
        self._db.run("UPDATE audiences SET epoch = ?", (new_id(),))

    def _select(self, columns: str, audiences: Sequence[Audience]) -> dict[Audience, Row]:
        if not audiences:
            return {}
        where = "FROM audiences WHERE tenant = ? AND audience = ?"
        rows = self._db.rows(
            " UNION ALL ".join(f"SELECT {n}, {columns} {where}" for n in range(len(audiences))),
            [part for audience in audiences for part in audience_key(audience)],
        )
        if any(type(row[-1]) is not int for row in rows):
            raise damaged("The database", "an audience's counter cannot be read")
        return {audiences[row[0]]: row[1:] for row in rows}
