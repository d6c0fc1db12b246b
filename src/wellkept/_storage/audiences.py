"""One row for each audience: its write lock, its sequence and its epoch."""

from collections.abc import Sequence
from typing import NamedTuple

from wellkept._core.records import Audience, new_id
from wellkept._storage.connection import Connection, audience_from, audience_key


class Head(NamedTuple):
    """How far an audience has come. Under a new epoch, all that was cached of it is void."""

    epoch: str
    seq: int


class AudienceTable:
    def __init__(self, connection: Connection) -> None:
        self._db = connection

    def heads(self, audiences: Sequence[Audience]) -> dict[Audience, Head]:
        """An audience that was never written to, or was erased, has no head."""
        if not audiences:
            return {}
        one = "SELECT {}, epoch, seq FROM audiences WHERE tenant = ? AND audience = ?"
        rows = self._db.rows(
            " UNION ALL ".join(one.format(place) for place in range(len(audiences))),
            [part for audience in audiences for part in audience_key(audience)],
        )
        return {audiences[place]: Head(epoch, seq) for place, epoch, seq in rows}

    def list(self, tenant: str | None = None) -> list[Audience]:
        where, values = ("", ()) if tenant is None else ("WHERE tenant = ?", (tenant,))
        rows = self._db.rows(f"SELECT tenant, audience FROM audiences {where}", values)
        return sorted(audience_from(*row) for row in rows)

    def advance(self, audience: Audience, count: int = 1) -> int:
        """Lock the audience until the commit, take `count` numbers and return the last."""
        rows = self._db.rows(
            "INSERT INTO audiences (tenant, audience, epoch, seq) VALUES (?, ?, ?, ?) "
            "ON CONFLICT (tenant, audience) DO UPDATE SET seq = audiences.seq + excluded.seq "
            "RETURNING seq",
            (*audience_key(audience), new_id(), count),
        )
        return int(rows[0][0])

    def renew_epochs(self) -> None:
        self._db.run("UPDATE audiences SET epoch = ?", (new_id(),))
