"""Inserting restored records under the serials that they had."""

from wellkept._core.records import Audience, Record
from wellkept._runtime.writer import Writer

_BATCH = 200


class Inserter:
    """Serials order the records of several audiences whose times are equal.

    They are kept in an audience that was empty. In any other, new records go to the end.
    """

    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._was_empty: dict[Audience, bool] = {}
        self._waiting: list[Record] = []

    def insert(self, record: Record) -> Record:
        self.flush()
        return self._insert([record])[0]

    def queue(self, record: Record) -> None:
        """For a record that need not be found before the next `flush`."""
        if self._waiting:
            last = self._waiting[-1]
            follows = (record.audience, record.serial) == (last.audience, last.serial + 1)
            if not follows or len(self._waiting) >= _BATCH:
                self.flush()
        self._waiting.append(record)

    def flush(self) -> None:
        if self._waiting:
            self._insert(self._waiting)
            self._waiting = []

    def _insert(self, records: list[Record]) -> list[Record]:
        audience, audiences = records[0].audience, self._writer.tables.audiences
        head = audiences.heads([audience]).get(audience)
        gap = records[0].serial - 1 - (head.seq if head else 0)
        if self._was_empty.setdefault(audience, head is None) and gap > 0:
            audiences.advance(audience, gap)
        return self._writer.on(audience).insert(records)
