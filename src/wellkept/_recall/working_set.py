"""One audience's search index as arrays, kept in step with the database."""

import threading
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np

from wellkept._core.records import ID_LENGTH, Audience
from wellkept._language.cues import Trait
from wellkept._language.text import words
from wellkept._recall.analysis import MESSAGE, MICROS_PER_DAY, TRAITS
from wellkept._recall.arrays import Hashes, Ints, Mask, with_room
from wellkept._recall.passages import Span
from wellkept._recall.postings import MAX_ROWS, Postings
from wellkept._recall.request import FILE_PASSAGE
from wellkept._recall.vector_table import VectorTable
from wellkept._storage.damage import UNDECODABLE, damaged
from wellkept._storage.entries import Entry, EntryTable
from wellkept.errors import LimitExceeded, WellkeptError

NEVER = 2**62
NOWHERE = 0  # row 0 is a blank, so that a missing neighbour can be looked up like any other
PENDING = -1  # as a number of passages
_BYTES_PER_NAME = 140 + ID_LENGTH

_Key = TypeVar("_Key", bound=Hashable)


class Codes(dict[_Key, int]):
    """Numbers each key as it is first seen."""

    def __missing__(self, key: _Key) -> int:
        code = self[key] = len(self)
        return code


class Columns:
    """An array for each field, with spare room at the end."""

    def __init__(self) -> None:
        self.alive = np.zeros(1, np.bool_)
        self.kind = np.zeros(1, np.int16)
        self.parent = np.zeros(1, np.int32)
        self.position = np.zeros(1, np.int64)
        self.valid_from = np.zeros(1, np.int64)
        self.valid_to = np.zeros(1, np.int64)
        self.expires_at = np.zeros(1, np.int64)
        self.importance = np.zeros(1, np.float32)
        self.checksum = np.zeros(1, np.uint32)
        self.length = np.zeros(1, np.float32)
        self.tokens = np.zeros(1, np.uint16)
        self.flags = np.zeros(1, np.uint16)
        self.you_percent = np.zeros(1, np.uint8)
        self.speaker = np.zeros(1, np.int32)
        self.utc_offset = np.zeros(1, np.int32)  # of the speaker's clock, in seconds
        self.mentioned_first = np.zeros(1, np.int32)
        self.mentioned_last = np.zeros(1, np.int32)
        self.first_passage = np.zeros(1, np.int32)
        self.passages = np.zeros(1, np.int16)
        self.before = np.zeros(1, np.intp)  # the neighbouring messages of a session
        self.after = np.zeros(1, np.intp)

    def make_room(self, size: int) -> None:
        if size > len(self.alive):
            vars(self).update({name: with_room(old, size) for name, old in vars(self).items()})


class WorkingSet:
    """Rows are only ever appended. A record that goes, or whose text changes, leaves a dead row.

    Hold `lock` to read or change it.
    """

    def __init__(self, audience: Audience, epoch: str) -> None:
        self.audience = audience
        self.epoch = epoch
        self.lock = threading.Lock()
        self.embedder: str | None = None  # the one that made its vectors
        self._reset()

    def _reset(self) -> None:
        self.seq = 0
        self.size = 1
        self.columns = Columns()
        self.postings = Postings()
        self.vectors: VectorTable | None = None
        self.ids = [""]
        self.row_of_id: dict[str, int] = {}
        self.kinds = Codes[str]({MESSAGE: 0})
        self.parents = Codes[str | None]({None: 0})
        self.speakers = Codes[bytes]({b"": 0})
        self.speakers_called: dict[str, list[bytes]] = {}  # by each word of a name
        self.pending: set[int] = set()  # the rows without vectors
        self.unranked: list[int] = []  # rows that are held only as the neighbours of others
        self.messages = self.file_passages = 0
        # Bounds over all rows, dead ones too, which spare most searches a pass over a column.
        self.first_expiry = self.first_end = NEVER
        self.last_start_of_note = -NEVER
        self.total_length = 0.0
        self._row_of_serial: dict[int, int] = {}
        self._last_message: dict[int, int] = {}
        self._sessions_to_relink: set[int] = set()

    def __len__(self) -> int:
        return len(self.row_of_id)

    @property
    def nbytes(self) -> int:
        arrays = sum(column.nbytes for column in vars(self.columns).values())
        names = _BYTES_PER_NAME * (self.size + len(self.parents) + len(self.speakers) + 50)
        return int(arrays + names + self.postings.nbytes + getattr(self.vectors, "nbytes", 0))

    def among_speakers(self, names: Iterable[bytes]) -> Mask:
        """For each speaker's number, whether it has one of these names."""
        wanted = np.zeros(len(self.speakers), np.bool_)
        wanted[[self.speakers[name] for name in names if name in self.speakers]] = True
        return wanted

    def day_said(self, rows: Ints | slice, readers_offset: int) -> Ints:
        """By the speaker's clock. A time given in UTC names no place, so the reader's serves."""
        offsets = self.columns.utc_offset[rows]
        micros = np.where(offsets, offsets, readers_offset) * np.int64(10**6)
        days: Ints = (self.columns.valid_from[rows] + micros) // MICROS_PER_DAY
        return days

    def unloaded_counts(self, hashes: Hashes) -> Ints | int:
        """How many records that are not held here have each term. A whole set lacks none."""
        return 0

    def span(self, passage: int) -> Span | None:
        if passage < 0 or self.vectors is None:
            return None
        start, end = self.vectors.spans[passage].tolist()
        return start, end

    def catch_up(self, entries: EntryTable, seq: int, dimensions: int) -> None:
        """Apply what was written since the last call. `dimensions` is 0 to leave vectors out."""
        if self.size > 2 * len(self) + 64:
            self._reset()
        try:
            for serial in entries.removed(self.audience, self.seq) if self.seq else ():
                self._remove(serial)
            for batch in entries.changed(self.audience, self.seq):
                self.apply(batch, dimensions)
            self.settle()
        except BaseException as error:
            self._reset()
            if isinstance(error, UNDECODABLE) and not isinstance(error, WellkeptError):
                raise damaged("The search index", "an entry cannot be read") from error
            raise
        self.seq = seq

    def apply(self, batch: Sequence[Entry], dimensions: int) -> None:
        """Add or update entries. Call `settle` before the next search."""
        # A first batch has nothing to update.
        fresh = [entry for entry in batch if not self._refresh(entry)] if self.row_of_id else batch
        if fresh:
            self._append(fresh)
        if dimensions:
            blobs = ((self._row_of_serial[entry.serial], entry.vectors) for entry in batch)
            self.set_vectors(blobs, dimensions)

    def settle(self) -> None:
        self.postings.settle()
        if self._sessions_to_relink:
            self._link_sessions()

    def set_vectors(self, blobs: Iterable[tuple[int, bytes | None]], dimensions: int) -> None:
        """Give each row its vectors, if it still waits for them."""
        if self.vectors is None:
            self.vectors = VectorTable(dimensions)
        ready = {row: blob for row, blob in blobs if blob is not None and row in self.pending}
        if ready:
            rows = np.array(list(ready))
            firsts, counts = self.vectors.add(rows, list(ready.values()))
            self.columns.first_passage[rows], self.columns.passages[rows] = firsts, counts
            self.pending.difference_update(ready)

    def _refresh(self, entry: Entry) -> bool:
        """Update the entry's row in place, unless it has none or its text or place changed."""
        row, columns = self._row_of_serial.get(entry.serial), self.columns
        if row is None:
            return False
        if (
            columns.checksum[row] != int.from_bytes(entry.traits[:4], "little")
            or columns.parent[row] != self.parents[entry.parent or None]
            or columns.position[row] != entry.position
            or columns.valid_from[row] != entry.valid_from
        ):
            self._remove(entry.serial)
            return False
        columns.valid_to[row] = or_never(entry.valid_to)
        columns.expires_at[row] = or_never(entry.expires_at)
        columns.importance[row] = entry.importance
        self._widen_bounds(slice(row, row + 1))
        return True

    def _append(self, entries: Sequence[Entry]) -> None:
        serials, ids, kinds, parents, positions, *rest = zip(*entries, strict=True)
        valid_from, valid_to, expires_at, importance, terms, traits, _ = rest
        rows = range(self.size, self.size + len(entries))
        if rows.stop > MAX_ROWS:
            raise LimitExceeded(f"Search handles at most {MAX_ROWS:,} records in one audience.")
        self.size, new, columns = rows.stop, slice(rows.start, rows.stop), self.columns
        columns.make_room(self.size)
        fixed = np.frombuffer(b"".join([blob[: TRAITS.itemsize] for blob in traits]), TRAITS)
        for name in TRAITS.names or ():
            getattr(columns, name)[new] = fixed[name]
        columns.alive[new] = True
        columns.kind[new] = [self.kinds[kind] for kind in kinds]
        columns.parent[new] = [self.parents[parent or None] for parent in parents]
        columns.speaker[new] = self._number_speakers([blob[TRAITS.itemsize :] for blob in traits])
        columns.position[new] = positions
        columns.valid_from[new] = valid_from
        columns.valid_to[new] = [or_never(moment) for moment in valid_to]
        columns.expires_at[new] = [or_never(moment) for moment in expires_at]
        columns.importance[new] = importance
        columns.passages[new] = PENDING
        self.messages += kinds.count(MESSAGE)
        self.file_passages += kinds.count(FILE_PASSAGE)
        self.total_length += float(fixed["length"].sum())
        self.postings.add(rows.start, terms)
        self.ids += ids
        numbers = list(rows)
        self.row_of_id.update(zip(ids, numbers, strict=True))
        self._row_of_serial.update(zip(serials, numbers, strict=True))
        self.pending.update(numbers)
        self._widen_bounds(new)
        self._link_new(new)

    def _widen_bounds(self, rows: slice) -> None:
        columns = self.columns
        self.first_expiry = int(columns.expires_at[rows].min(initial=self.first_expiry))
        self.first_end = int(columns.valid_to[rows].min(initial=self.first_end))
        starts = columns.valid_from[rows][columns.kind[rows] != 0]
        self.last_start_of_note = int(starts.max(initial=self.last_start_of_note))

    def _number_speakers(self, names: list[bytes]) -> list[int]:
        for name in set(names).difference(self.speakers):
            for word in set(words(name.decode())):
                if len(word) > 1:
                    self.speakers_called.setdefault(word, []).append(name)
        return [self.speakers[name] for name in names]

    def _remove(self, serial: int) -> None:
        row, columns = self._row_of_serial.pop(serial, None), self.columns
        if row is None:
            return
        columns.alive[row] = False
        if self.row_of_id.get(self.ids[row]) == row:
            del self.row_of_id[self.ids[row]]
        self.pending.discard(row)
        self.messages -= int(columns.kind[row] == 0)
        self.file_passages -= int(columns.kind[row] == self.kinds.get(FILE_PASSAGE, -1))
        self.total_length -= float(columns.length[row])
        if columns.kind[row] == 0 and columns.parent[row]:
            self._sessions_to_relink.add(int(columns.parent[row]))

    def _in_dialogue(self, rows: slice) -> Ints:
        """Tool output is no part of the exchange, so a question and its answer link across it."""
        columns = self.columns
        spoken = (columns.kind[rows] == 0) & (columns.flags[rows] & Trait.TOOL.value == 0)
        spoken &= columns.alive[rows] & (columns.parent[rows] > 0)
        return np.flatnonzero(spoken) + int(rows.start)

    def _link_new(self, new: slice) -> None:
        columns, rows = self.columns, self._in_dialogue(new)
        if len(rows) > 16:
            self._sessions_to_relink.update(columns.parent[rows].tolist())
            return
        for row in rows.tolist():
            session = int(columns.parent[row])
            last = self._last_message.get(session, NOWHERE)
            if last and columns.position[last] > columns.position[row]:
                self._sessions_to_relink.add(session)
            elif last:
                columns.before[row], columns.after[last] = last, row
            self._last_message[session] = row

    def _link_sessions(self) -> None:
        columns, rows = self.columns, self._in_dialogue(slice(0, self.size))
        rows = rows[np.isin(columns.parent[rows], list(self._sessions_to_relink))]
        rows = rows[np.lexsort((columns.position[rows], columns.parent[rows]))]
        sessions = columns.parent[rows]
        columns.before[rows] = columns.after[rows] = NOWHERE
        joined = np.flatnonzero(sessions[1:] == sessions[:-1])
        columns.before[rows[joined + 1]] = rows[joined]
        columns.after[rows[joined]] = rows[joined + 1]
        for session in self._sessions_to_relink:
            self._last_message.pop(session, None)
        self._last_message.update(zip(sessions.tolist(), rows.tolist(), strict=True))
        self._sessions_to_relink.clear()


def or_never(moment: int | None) -> int:
    return NEVER if moment is None else moment
