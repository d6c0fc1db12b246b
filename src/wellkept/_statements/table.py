"""One user's statements as arrays, kept in step with the database."""

import threading
import zlib
from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from wellkept._core.records import Audience
from wellkept._language.cues import Trait
from wellkept._recall.analysis import TRAITS
from wellkept._recall.arrays import Floats, Ints, with_room
from wellkept._recall.postings import Postings
from wellkept._recall.vector_table import VectorTable, passage_layout
from wellkept._recall.working_set import Codes, or_never
from wellkept._statements.classifier import DIMENSIONS
from wellkept._statements.labels import LABELS
from wellkept._statements.statement import CERTAIN, STATEMENT, Flag, Reading, is_informative
from wellkept._storage.contract import Tables
from wellkept._storage.damage import UNDECODABLE, damaged
from wellkept._storage.statements import StatementEntry
from wellkept.errors import WellkeptError

UNNAMED = 0  # the speaker of a fact, and of a message without a name
NO_VECTOR = -1


class Source(NamedTuple):
    """Where and when a statement was made."""

    alive: bool
    informative: bool
    is_fact: bool
    session: int
    speaker: int
    passage: int  # its row in `vectors`
    serial: int
    said_at: int  # microseconds, as is the next
    until: int  # when a fact closes or expires


_SOURCE = np.dtype({"names": Source._fields, "formats": ["?"] * 3 + ["<i4"] * 3 + ["<i8"] * 3})
_NOT_THE_USERS = Trait.ASSISTANT.value | Trait.TOOL.value
_PASSAGE_BYTES = passage_layout(DIMENSIONS).itemsize
_LIKELY = CERTAIN // 5  # a statement is indexed under each label that is at least this likely
_INDEXED_LABELS = np.array(
    [label.startswith(("kind=", "slot=", "domains=")) for label in LABELS], np.bool_
)
_BYTES_PER_ROW = 200  # in the lists and dictionaries

Moment = tuple[int, int, int]  # when a row was said, its record's serial, and the row
Key = tuple[int, int]  # a record's serial and a sentence's checksum


class Change(NamedTuple):
    row: int  # of the later statement
    probability: float


class _Held(NamedTuple):
    id: str
    rows: range
    traits: bytes  # they change with its text
    checksum: int  # of its stored form


class StatementTable:
    """Rows are only ever appended. A record that goes, or is read again, leaves dead rows.

    Hold `lock` to read or change it.
    """

    def __init__(self, audience: Audience, epoch: str) -> None:
        self.audience = audience
        self.epoch = epoch
        self.lock = threading.Lock()
        self._version = 0  # rises with every change of its informative rows
        self._memo: tuple[object, dict[Hashable, Any]] = (None, {})
        self._reset()

    def _reset(self) -> None:
        self.seq = self.size = self._dead = 0
        self._version += 1
        self.statements = np.zeros(0, STATEMENT)
        self.sources = np.zeros(0, _SOURCE)
        self.ids: list[str] = []  # of each row's record
        self.postings = Postings()  # of the informative rows: their terms and their likely labels
        self.vectors = VectorTable(DIMENSIONS)
        self.sessions = Codes[str | None]({None: 0})
        self.speakers = Codes[str]({"": UNNAMED})
        self.heard: set[int] = set()  # the speakers who have made a statement
        self.unread: dict[int, StatementEntry] = {}  # by serial
        self._waiting: dict[int, StatementEntry] = {}  # those, and the ones read in memory only
        self._in_session: dict[int, list[Moment]] = defaultdict(list)  # sorted
        self._held: dict[int, _Held] = {}
        self._rows_of_id: dict[str, range] = {}
        self._links: dict[Key, list[Change]] = defaultdict(list)  # the rows that link to a key
        self._changes: dict[int, list[Change]] = defaultdict(list)

    @property
    def nbytes(self) -> int:
        parts = (self.statements, self.sources, self.postings, self.vectors)
        return sum(part.nbytes for part in parts) + _BYTES_PER_ROW * (self.size + len(self.unread))

    def memo(self, reader: Hashable) -> dict[Hashable, Any]:
        """A place for results that hold until the informative rows or the reader change."""
        if self._memo[0] != (self._version, reader):
            self._memo = (self._version, reader), {}
        return self._memo[1]

    def rows_of(self, record_id: str) -> range:
        return self._rows_of_id.get(record_id, range(0))

    def rows_in_session(self, session: str) -> Ints:
        moments = self._in_session.get(self.sessions.get(session, -1), ())
        rows = np.array([row for *_, row in moments], np.intp)
        return rows.compress(self.sources["alive"][rows])

    def changes_of(self, row: int) -> Sequence[Change]:
        """The later statements that may outdate it. Some of their rows may be dead."""
        return self._changes.get(row, ())

    def changed_rows(self) -> list[int]:
        """Those that have `changes_of`."""
        return [*self._changes]

    def labels(self, rows: Ints) -> Floats:
        labels: Floats = self.statements["labels"][rows] * np.float32(1 / CERTAIN)
        return labels

    def unit_vectors(self, rows: Ints) -> Floats:
        """Zeros for the rows that have none."""
        passages = self.sources["passage"][rows]
        vectors = np.zeros((len(rows), DIMENSIONS), np.float32)
        vectors[passages != NO_VECTOR] = self.vectors.vectors(passages[passages != NO_VECTOR])
        return vectors

    def cosines(self, rows: Ints, vector: Floats | None) -> Floats:
        """0 where either has no vector."""
        if vector is None or not self.vectors.size:
            return np.zeros(len(rows), np.float32)
        passages = self.sources["passage"][rows]
        return np.where(passages == NO_VECTOR, 0, self.vectors.dot(np.maximum(passages, 0), vector))

    def nearest(self, vector: Floats | None, count: int) -> Ints:
        """About the rows closest in meaning, in no order. Dead ones are among them."""
        owners = self.vectors.owners[: self.vectors.size]
        if vector is None or len(owners) <= count:
            return owners[: 0 if vector is None else count]
        return owners[self.vectors.distances(vector).argpartition(count)[:count]]

    def newest_with_labels(self, label_columns: Sequence[int], count: int) -> Ints:
        """For each label, the last informative rows that may have it. A row can come twice."""
        found = self.postings.find(np.array(label_columns, np.uint64))
        each = (found.row[found.term == place] for place in range(len(label_columns)))
        return np.concatenate([np.sort(rows)[-count:] for rows in each])

    def catch_up(self, tables: Tables, seq: int) -> None:
        """Apply what was written since the last call."""
        if self._dead > self.size // 2 + 256:
            self._reset()
        try:
            for serial in tables.entries.removed(self.audience, self.seq) if self.seq else ():
                self._waiting.pop(serial, None)
                self._remove(serial)
            for batch in tables.statements.changed(self.audience, self.seq):
                self.add([entry for entry in batch if self._is_news(entry)])
        except BaseException as error:
            self._reset()
            if isinstance(error, UNDECODABLE) and not isinstance(error, WellkeptError):
                raise damaged("The search index", "a statement cannot be read") from error
            raise
        self.seq = seq

    def add(self, entries: Sequence[StatementEntry]) -> None:
        """Append the statements of entries that have been read."""
        if not entries:
            return
        entries = sorted(entries)
        readings = [Reading.from_blob(entry.statements or b"") for entry in entries]
        counts = [len(reading.statements) for reading in readings]
        start, self.size = self.size, self.size + sum(counts)
        new = slice(start, self.size)
        self.statements = with_room(self.statements, self.size)
        self.sources = with_room(self.sources, self.size)
        joined = b"".join([reading.statements.tobytes() for reading in readings])
        statements = self.statements[new] = np.frombuffer(joined, STATEMENT)
        self.sources[new] = np.array([*map(self._source_of, entries)], _SOURCE).repeat(counts)
        self.sources["informative"][new] = is_informative(statements)
        self.heard.update(self.sources["speaker"][new].tolist())
        self._add_vectors(start, b"".join([reading.vectors for reading in readings]))
        self._add_postings(new)
        first = start
        for entry, count in zip(entries, counts, strict=True):
            self._remove(entry.serial)
            rows = self._rows_of_id[entry.id] = range(first, first + count)
            self._held[entry.serial] = _Held(
                entry.id, rows, entry.traits, zlib.crc32(entry.statements or b"")
            )
            self.ids += [entry.id] * count
            if entry.kind == "message":
                moments = self._in_session[self.sessions[entry.parent]]
                for row in rows:
                    insort(moments, (entry.valid_from, entry.serial, row))
            first += count
        if len(informative := start + np.flatnonzero(self.sources["informative"][new])):
            self.link(informative)

    def still_waiting(self, entries: Sequence[StatementEntry]) -> list[StatementEntry]:
        """Those that neither changed nor went while they were read. They count as read now."""
        waiting = [entry for entry in entries if self._waiting.get(entry.serial) == entry]
        for entry in waiting:
            self.unread.pop(entry.serial, None)
        return waiting

    def stored_form(self, entry: StatementEntry) -> bytes:
        """An added entry's statements, with the links that they were given since."""
        held = self._held[entry.serial]
        statements = self.statements[held.rows.start : held.rows.stop]
        blob = Reading(statements, Reading.from_blob(entry.statements or b"").vectors).to_blob()
        self._held[entry.serial] = held._replace(checksum=zlib.crc32(blob))
        return blob

    def row_before(self, session: int, moment: Moment) -> int | None:
        """The last row of a session that was said before that moment."""
        moments = self._in_session.get(session, [])
        for place in reversed(range(bisect_left(moments, moment))):
            if self.sources["alive"][row := moments[place][2]]:
                return row
        return None

    def rows_after(self, row: int, count: int) -> list[int]:
        """The next rows of its session. Dead ones are among them."""
        moments = self._in_session.get(self.source(row).session, [])
        start = bisect_right(moments, self.in_order(row))
        return [later for *_, later in moments[start : start + count]]

    def link(self, rows: Ints) -> None:
        """Take in the links that these rows hold, and those that were waiting for them."""
        self._version += 1
        links = self.statements["links"][rows]
        serials, checksums = self.sources["serial"][rows], self.statements["checksum"][rows]
        keys = zip(serials.tolist(), checksums.tolist(), strict=True)
        for row, key in zip(rows.tolist(), keys, strict=True):
            for other, probability in self._links.get(key, ()):
                self._connect(row, other, probability)
        places = links["probability"].nonzero()
        for row, link in zip(rows[places[0]].tolist(), links[places].tolist(), strict=True):
            serial, checksum, probability = link
            self._links[serial, checksum].append(Change(row, probability / CERTAIN))
            for other in self._held[serial].rows if serial in self._held else ():
                if self.statements["checksum"][other] == checksum:
                    self._connect(row, other, probability / CERTAIN)

    def source(self, row: int) -> Source:
        return Source._make(self.sources.item(row))

    def in_order(self, row: int) -> Moment:
        """A key that sorts rows by when they were said."""
        source = self.source(row)
        return source.said_at, source.serial, row

    def _connect(self, row: int, other: int, probability: float) -> None:
        earlier, later = sorted((row, other), key=self.in_order)
        if all(change.row != later for change in self._changes[earlier]):
            self._changes[earlier].append(Change(later, probability))

    def _is_news(self, entry: StatementEntry) -> bool:
        """Follow a change that needs no new rows, and say whether this one does."""
        held, blob = self._held.get(entry.serial), entry.statements
        self._waiting.pop(entry.serial, None)
        if blob is None and could_be_the_users(entry):
            self._waiting[entry.serial] = entry
        if held and held.rows and held.traits == entry.traits:
            old, new = self.source(held.rows.start), self._source_of(entry)
            # While a text waits to be read again, what was read of it before will do.
            is_same = blob is None or held.checksum == zlib.crc32(blob)
            if is_same and (old.session, old.said_at) == (new.session, new.said_at):
                self.sources["until"][held.rows] = new.until
                self._version += old.until != new.until
                return False
        self._remove(entry.serial)
        if entry.serial in self._waiting:
            self.unread[entry.serial] = entry
        return bool(blob)

    def _source_of(self, entry: StatementEntry) -> Source:
        return Source(
            alive=True,
            informative=False,
            is_fact=entry.kind == "fact",
            session=0 if entry.kind == "fact" else self.sessions[entry.parent],
            speaker=self.speakers[entry.traits[TRAITS.itemsize :].decode()],
            passage=NO_VECTOR,
            serial=entry.serial,
            said_at=entry.valid_from,
            until=min(or_never(entry.valid_to), or_never(entry.expires_at)),
        )

    def _add_vectors(self, start: int, packed: bytes) -> None:
        rows = start + np.flatnonzero(Flag.HAS_VECTOR.is_set(self.statements[start : self.size]))
        blobs = [packed[at : at + _PASSAGE_BYTES] for at in range(0, len(packed), _PASSAGE_BYTES)]
        if len(rows):
            self.sources["passage"][rows], _ = self.vectors.add(rows, blobs)

    def _add_postings(self, new: slice) -> None:
        statements, informative = self.statements[new], self.sources["informative"][new, None]
        # No word's hash is as small as a label's column.
        columns = np.broadcast_to(np.arange(len(LABELS)), statements["labels"].shape)
        hashes = np.hstack([statements["terms"], columns])
        likely = (statements["labels"] >= _LIKELY) & _INDEXED_LABELS
        indexed = np.hstack([statements["terms"] > 0, likely]) & informative
        self.postings.add_pairs(hashes[indexed], indexed.nonzero()[0] + new.start)
        self.postings.settle()

    def _remove(self, serial: int) -> None:
        self.unread.pop(serial, None)
        if held := self._held.pop(serial, None):
            self.sources["alive"][held.rows] = False
            if self._rows_of_id.get(held.id) == held.rows:
                del self._rows_of_id[held.id]
            self._dead += len(held.rows)
            self._version += bool(self.sources["informative"][held.rows].any())


def could_be_the_users(entry: StatementEntry) -> bool:
    """Whether it is a fact, or a message that neither the assistant nor a tool wrote."""
    flags = np.frombuffer(entry.traits, TRAITS, 1)["flags"][0]
    return entry.kind == "fact" or (entry.kind == "message" and not flags & _NOT_THE_USERS)
