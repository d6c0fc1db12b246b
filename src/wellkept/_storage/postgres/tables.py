"""The few places where the shared tables behave differently on PostgreSQL."""

from wellkept._core.records import Audience
from wellkept._storage.connection import audience_key
from wellkept._storage.contract import AUDIENCE_TABLES, Tables
from wellkept._storage.postgres.dialect import WHOLE_AUDIENCE
from wellkept._storage.postgres.transaction import Transaction
from wellkept._storage.postgres.wire import Call, call


class PostgresTables(Tables):
    def __init__(self, transaction: Transaction, before_meta: list[Call] | None = None) -> None:
        """`before_meta` runs before `meta` is first read or written."""
        super().__init__(transaction)
        self.transaction = transaction
        self._before_meta = before_meta

    def get_meta(self, name: str) -> str | None:
        self._reach_meta()
        return super().get_meta(name)

    def set_meta(self, name: str, value: str) -> None:
        self._reach_meta()
        super().set_meta(name, value)

    def drop_audience(self, audience: Audience) -> None:
        deletes = []
        for table in AUDIENCE_TABLES:
            # These conditions admit the index that spans the audience.
            every_row = "seq >= 0" if table in ("entries", "removals") else WHOLE_AUDIENCE
            sql = f"DELETE FROM {table} WHERE tenant = ? AND audience = ? AND {every_row}"
            deletes.append(call(sql, *audience_key(audience)))
        self.transaction.last_rows(deletes)

    def _reach_meta(self) -> None:
        if self._before_meta:
            self.transaction.last_rows(self._before_meta)
            self._before_meta = None
