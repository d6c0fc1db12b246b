"""The statements of all users: reading new records in the background, and serving the tables."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import takewhile

import numpy as np

from wellkept._core.clock import to_micros
from wellkept._core.payloads import CommonPayload, decode
from wellkept._core.records import Audience, Record
from wellkept._embedders.files import LOCAL
from wellkept._recall.arrays import Floats
from wellkept._recall.backlog import Backlog
from wellkept._recall.cache import WorkingSets
from wellkept._recall.vector_table import unpack_vectors
from wellkept._recall.vectors import Vectors
from wellkept._statements.classifier import DIMENSIONS
from wellkept._statements.linking import link_statements
from wellkept._statements.personal import personal_sentences
from wellkept._statements.reading import SplitText, read_texts, split_fact, split_user_message
from wellkept._statements.table import StatementTable, could_be_the_users
from wellkept._statements.wording import correct_labels
from wellkept._storage.contract import Backend, Tables
from wellkept._storage.entries import Pending
from wellkept._storage.query import Query
from wellkept._storage.statements import StatementEntry, Unread
from wellkept.errors import EmbedderError

# A reader does not wait for the background. It reads a short backlog itself, in memory, and a
# longer one by its wording alone.
SHORT_BACKLOG = 32
_LONGEST_BACKLOG = 512
_CARRIES_OVER = 3600 * 10**6  # microseconds for which a role-play or an announced paste holds


class StatementIndex:
    """Call it outside write transactions: it would keep what a rollback then undoes."""

    def __init__(self, backend: Backend, vectors: Vectors, cache: WorkingSets) -> None:
        self._backend = backend
        self._vectors = vectors
        self._cache = cache
        self._backlog = Backlog(backend, lambda tables: tables.statements.unread_by_audience())
        # Takes the sentences of a project's messages that are about the person.
        self.carry: Callable[[Audience, Sequence[tuple[Record, str]]], None] | None = None

    def current(self, audience: Audience) -> StatementTable | None:
        """A user's table, up to date. What a long backlog leaves over stays in its `unread`."""
        table = self._caught_up(audience)
        if table is None or not table.unread:
            return table
        with table.lock:
            backlog = list(table.unread.values())
        if len(backlog) <= _LONGEST_BACKLOG:
            self._read(table, backlog, None, with_vectors=len(backlog) <= SHORT_BACKLOG)
        return table

    def pending(self) -> int:
        with self._backend.read() as tables:
            return tables.statements.count_unread()

    def nbytes(self) -> int:
        """Of the tables that this process holds."""
        return self._cache.nbytes_of(StatementTable)

    def fill(self, limit: int, *, wait_for_vectors: bool, skip_locked: bool = False) -> int:
        """Read and store unread entries, and return how many."""

        def readable(most: int, audience: Audience) -> list[Unread] | None:
            # None is skipped, because each is read in the light of those before it.
            oldest = tables.statements.unread(most, audience)
            if oldest and wait_for_vectors:
                return [*takewhile(lambda found: found.vectors is not None, oldest)] or None
            return oldest

        with self._backend.read() as tables:
            unread = self._backlog.next_batch(tables, limit, readable)
        blobs = {audience: self._stored_forms(audience, some) for audience, some in unread.items()}
        if blobs:
            self._backlog.store(blobs, _store, skip_locked=skip_locked)
        return sum(map(len, unread.values()))

    def _caught_up(self, audience: Audience) -> StatementTable | None:
        with self._backend.read() as tables:
            head = tables.audiences.heads([audience]).get(audience)
            if head is None:
                return None
            table = self._cache.get(StatementTable, audience, head.epoch)
            with table.lock:
                if table.seq < head.seq:
                    table.catch_up(tables, head.seq)
                    self._cache.account(table)
        return table

    def _stored_forms(self, audience: Audience, unread: list[Unread]) -> dict[Pending, bytes]:
        """One that changed while it was read is left out, and is read again later."""
        own = [
            found
            for found in unread
            if audience.visibility == "user" and could_be_the_users(found.entry)
        ]
        blobs = {found.place: b"" for found in unread}
        if not own or not (table := self._caught_up(audience)):
            return blobs
        vectors = {entry.serial: vectors for _, entry, vectors in own if vectors}
        read = self._read(table, [found.entry for found in own], vectors, with_vectors=True)
        if audience.project:  # before they are stored as read, so that a crash loses none
            self._carry_personal(audience, [found.entry.id for found in own], read)
        for found in own:
            del blobs[found.place]
        return blobs | {place: read[place.serial] for place, *_ in own if place.serial in read}

    def _carry_personal(self, audience: Audience, ids: list[str], read: dict[int, bytes]) -> None:
        with self._backend.read() as tables:
            messages = tables.records.find(Query([audience], {"kind": "message", "ids": ids}))
        said = [
            (message, sentence)
            for message in messages
            if read.get(message.serial)
            for sentence in personal_sentences(message.text, read[message.serial])
        ]
        if said and self.carry:
            self.carry(audience, said)

    def _read(
        self,
        table: StatementTable,
        entries: list[StatementEntry],
        passage_vectors: dict[int, bytes] | None,
        *,
        with_vectors: bool,
    ) -> dict[int, bytes]:
        """Add these entries' statements to the table, and return their stored forms by serial.

        A reader, who cannot wait long for the embedder, has no `passage_vectors`.
        """
        with self._backend.read() as tables:
            ids = [entry.id for entry in entries]
            records = tables.records.find(Query([table.audience], {"ids": ids}))
        facts = (record for record in records if record.kind == "fact")
        sources = {fact.id: decode(fact, CommonPayload).sources for fact in facts}
        with table.lock:
            texts = _split(table, records)
        embed = None
        if with_vectors and self._vectors.usable_name == LOCAL:
            known = _whole_vectors(records, passage_vectors or {})
            embed = partial(self._embed, known, patient=passage_vectors is not None)
        try:
            readings = read_texts(list(texts.values()), embed)
        except EmbedderError:  # the embedding of the records reports it
            readings = read_texts(list(texts.values()), None)
        by_serial, blobs = {record.serial: record for record in records}, {}
        for (serial, text), reading in zip(texts.items(), readings, strict=True):
            correct_labels(reading.statements, text, by_serial[serial])
            blobs[serial] = reading.to_blob()
        with table.lock:
            entries = table.still_waiting(entries)
            read = [
                entry._replace(statements=blobs[entry.serial])
                for entry in entries
                if entry.serial in blobs
            ]
            first_row = table.size
            table.add(read)
            link_statements(table, first_row, sources)
            self._cache.account(table)
            forms = {entry.serial: table.stored_form(entry) for entry in read}
        return {entry.serial: forms.get(entry.serial, b"") for entry in entries}

    def _embed(self, known: dict[str, Floats], texts: Sequence[str], *, patient: bool) -> Floats:
        if missing := [text for text in dict.fromkeys(texts) if text not in known]:
            vectors = self._vectors.embed_or_raise(missing, patient=patient)
            known = known | dict(zip(missing, vectors, strict=True))
        return np.array([known[text] for text in texts])


def _store(tables: Tables, blobs: Mapping[Audience, dict[Pending, bytes]]) -> None:
    for audience, of_entries in blobs.items():
        # Readers need not hear that an entry has no statements, so it takes no number.
        # Taking numbers would also bring an erased audience back.
        count = sum(map(bool, of_entries.values()))
        if count and not tables.audiences.heads([audience]):
            continue
        seq = tables.audiences.advance(audience, count) - count if count else 0
        for place, blob in of_entries.items():
            tables.statements.store(place, blob, (seq := seq + 1) if blob else place.seq)


def _split(table: StatementTable, records: list[Record]) -> dict[int, SplitText]:
    """By serial. A message is read in the light of the user's one before it."""
    texts = {}
    latest: dict[str | None, tuple[int, int]] = {}  # each session's last flags, and their time
    for record in records:
        if record.kind == "fact":
            texts[record.serial] = split_fact(record.text)
        elif record.data["role"] == "user":
            said_at = to_micros(record.valid_from)
            flags, then = latest.get(record.parent) or _flags_before(table, record, said_at)
            flags *= said_at - then < _CARRIES_OVER
            text = texts[record.serial] = split_user_message(record.text, flags)
            latest[record.parent] = (text.flags, said_at)
    return texts


def _flags_before(table: StatementTable, message: Record, said_at: int) -> tuple[int, int]:
    row = table.row_before(table.sessions.get(message.parent, 0), (said_at, message.serial, 0))
    if row is None:
        return 0, 0
    return int(table.statements["flags"][row]), int(table.sources["said_at"][row])


def _whole_vectors(records: list[Record], blobs: dict[int, bytes]) -> dict[str, Floats]:
    """By text, for the records that were embedded in one piece."""
    found: dict[str, Floats] = {}
    for record in records:
        if record.serial in blobs and not record.hidden_text:
            vectors = unpack_vectors(blobs[record.serial], DIMENSIONS)
            found |= {record.text: vectors[0]} if len(vectors) == 1 else {}
    return found
