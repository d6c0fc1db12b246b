"""The few places where the shared tables behave differently on PostgreSQL."""

from collections.abc import Sequence

from wellkept._core.records import Audience, Record
from wellkept._storage.audiences import AudienceTable, Head
from wellkept._storage.connection import Sql, audience_key, placeholders
from wellkept._storage.contract import AUDIENCE_TABLES, Tables
from wellkept._storage.entries import Analysis, EntryTable
from wellkept._storage.postgres.dialect import WHOLE_AUDIENCE, Call, call, short_name
from wellkept._storage.postgres.mirrors import MirrorTable
from wellkept._storage.postgres.transaction import Transaction
from wellkept._storage.records import Choices, RecordTable

_CHANGES_PER_JOB = 128


class PostgresTables(Tables):
    def __init__(self, transaction: Transaction, schema: str, mirror_above: int | None) -> None:
        super().__init__(transaction)
        self.transaction = transaction
        self.meta_locks: list[Call] = []  # runs before `meta` is first read or written
        self.mirrors = MirrorTable(transaction, schema)
        self.audiences = PostgresAudiences(transaction, self.mirrors, mirror_above)
        self.records = PostgresRecords(transaction)
        self.entries = MirroredEntries(transaction, self.mirrors)

    def get_meta(self, name: str) -> str | None:
        self._lock_for_meta()
        return super().get_meta(name)

    def set_meta(self, name: str, value: str) -> None:
        self._lock_for_meta()
        super().set_meta(name, value)

    def invalidate_caches(self, audience: Audience) -> None:
        """A mirror loses its rows along with the entries, so one that is in use stays so."""
        head = self.audiences.heads([audience])[audience]
        self.transaction.run(
            "UPDATE mirrors SET epoch = ? WHERE tenant = ? AND audience = ? AND epoch = ?",
            (self.audiences.renew_epoch(audience), *audience_key(audience), head.epoch),
        )

    def drop_audience(self, audience: Audience) -> None:
        deletes = []
        for table in AUDIENCE_TABLES:
            # These conditions admit the index that spans the audience.
            every_row = "seq >= 0" if table in ("entries", "removals") else WHOLE_AUDIENCE
            sql = f"DELETE FROM {table} WHERE tenant = ? AND audience = ? AND {every_row}"
            deletes.append(call(sql, *audience_key(audience)))
        self.transaction.last_rows(deletes)
        if mirror := self.mirrors.get(audience):
            mirror.drop()

    def _lock_for_meta(self) -> None:
        if self.meta_locks:
            self.transaction.last_rows(self.meta_locks)
            self.meta_locks = []


class PostgresRecords(RecordTable):
    def _lookup(self, start: str, place: Sql, column: str, wanted: Choices) -> Sql:
        """Look up each value by itself. Given the list, the planner may scan the tenant instead."""
        if isinstance(wanted, list):
            if len(wanted) < 2:
                return super()._lookup(start, place, column, wanted)
            if column == "key":
                column, wanted = "short_key", [*map(short_name, wanted)]
            array = f"ARRAY[{placeholders(wanted)}]::{'bytea' if column == 'label' else 'text'}[]"
            wanted = Sql(f"SELECT unnest({array})", wanted)
        return Sql(
            f"FROM (SELECT DISTINCT v FROM ({wanted.text}) AS given (v)) AS wanted, LATERAL "
            f"(SELECT * {start} {place.text} AND {column} = v OFFSET 0) AS found WHERE true",
            [*wanted.values, *place.values],
        )


class PostgresAudiences(AudienceTable):
    def __init__(self, transaction: Transaction, mirrors: MirrorTable, above: int | None) -> None:
        super().__init__(transaction)
        self._mirrors = mirrors
        self._above = above
        self._writes = transaction.writes
        self._heads: dict[Audience, Head | None] = {}

    def heads(self, audiences: Sequence[Audience]) -> dict[Audience, Head]:
        """In a snapshot they cannot change, so each is asked for once."""
        if self._writes or not self._heads.keys() >= set(audiences):
            self._heads |= dict.fromkeys(audiences) | super().heads(audiences)
        return {audience: head for audience in audiences if (head := self._heads[audience])}

    def advance(self, audience: Audience, count: int = 1, tokens: int = 0) -> int:
        """Every so often, this asks for a large audience's mirror to be brought up to date."""
        seq = super().advance(audience, count, tokens)
        if self._above is not None and seq > self._above and seq % _CHANGES_PER_JOB < count:
            self._mirrors.ask_for(audience)
        return seq


class MirroredEntries(EntryTable):
    """What is forgotten or rewritten leaves the mirror in the same transaction."""

    def __init__(self, transaction: Transaction, mirrors: MirrorTable) -> None:
        super().__init__(transaction)
        self._mirrors = mirrors

    def put(self, record: Record, seq: int, analysis: Analysis) -> None:
        super().put(record, seq, analysis)
        if record.serial != seq:
            self._leave_mirror(record)

    def remove(self, record: Record, seq: int) -> None:
        super().remove(record, seq)
        self._leave_mirror(record)

    def _leave_mirror(self, record: Record) -> None:
        if mirror := self._mirrors.get(record.audience):
            mirror.remove([record.serial])
            mirror.save()
