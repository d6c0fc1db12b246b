"""An audience's records, and all that derives from them: search entries, labels and counters."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from wellkept._core.batches import batches
from wellkept._core.kinds import RECORD_KINDS
from wellkept._core.records import VISIBILITIES, Audience, Record
from wellkept._doctor.findings import RESTORE, Finding, fault, some_of
from wellkept._recall.analysis import TERM, analyze
from wellkept._recall.vector_table import is_packed
from wellkept._runtime.writer import searched_tokens
from wellkept._statements.statement import is_readable
from wellkept._storage.audit import AuditTable, Label
from wellkept._storage.connection import Row, audience_from
from wellkept._storage.contract import Backend, Tables
from wellkept._storage.entries import Entry, mutable_fields
from wellkept._storage.query import Query
from wellkept._storage.records import label_digest, to_record
from wellkept.errors import DamagedDatabase

CHECK = "index"

_BATCH = 500
_CHECKSUM = 4  # bytes at the start of the traits; it depends on the order of the labels
_SUSPECT = "Unless someone edited the tables, check the disk, and compare these with a backup."


@dataclass(kw_only=True)
class Audit:
    """How one audience stood in one snapshot."""

    audience: Audience
    records: int = 0
    unreadable: list[str] = field(default_factory=list)
    unindexed: list[str] = field(default_factory=list)
    misindexed: list[str] = field(default_factory=list)
    stray_entries: list[int] = field(default_factory=list)
    missing_labels: set[Label] = field(default_factory=set)
    stray_labels: set[Label] = field(default_factory=set)
    seq_behind: int = 0  # how far its counter is below the highest sequence number in use
    tokens_off: int = 0

    @property
    def miscounted(self) -> bool:
        return bool(self.tokens_off or self.seq_behind)

    @property
    def needs_repair(self) -> bool:
        entries = self.unindexed or self.misindexed or self.stray_entries
        return bool(entries or self.missing_labels or self.stray_labels or self.miscounted)


def check_index(
    backend: Backend, *, repair: bool, progress: Callable[[float], None] = lambda _: None
) -> Iterator[Finding]:
    with backend.read() as tables:
        audiences = AuditTable(tables.connection).audiences()
    records, faulty = 0, []
    for done, audience in enumerate(audiences, 1):
        with backend.read() as tables:
            found = audit(tables, audience)
        if repair and found.needs_repair:  # a sound one is only read, so its writers do not wait
            with backend.write(audience) as tables:
                found = audit(tables, audience)
                repair_audience(tables, found)
        records += found.records
        if found.needs_repair or found.unreadable:
            faulty.append(found)
        progress(done / len(audiences))
    if unreadable := [name for found in faulty for name in found.unreadable]:
        message = f"Records that cannot be read: {len(unreadable):,} ({some_of(unreadable)})."
        yield Finding("records", "problem", message, RESTORE)
    else:
        yield Finding("records", "ok", f"All can be read: {records:,}.")
    if wrong := [name for found in faulty for name in found.misindexed]:
        message = f"Records that differ from their entries: {len(wrong):,} ({some_of(wrong)})."
        yield fault(CHECK, message, repaired=repair, advice=_SUSPECT)
    for what, count in (
        ("Records that search cannot find", sum(len(found.unindexed) for found in faulty)),
        ("Entries of records that are gone", sum(len(found.stray_entries) for found in faulty)),
        ("Wrong labels", sum(len(found.missing_labels | found.stray_labels) for found in faulty)),
        ("Audiences with wrong counters", sum(found.miscounted for found in faulty)),
    ):
        if count:
            yield fault(CHECK, f"{what}: {count:,}.", repaired=repair)
    if not any(found.needs_repair for found in faulty):
        yield Finding(CHECK, "ok", "It agrees with the records.")


def audit(tables: Tables, audience: Audience) -> Audit:
    table, dimensions = AuditTable(tables.connection), tables.get_meta("embedder_dimensions") or ""
    found, highest = Audit(audience=audience), 0
    head = tables.audiences.heads([audience]).get(audience)
    entries: dict[int, int | None] = {}
    for seq, entry in table.entries(audience):
        is_sound = _is_well_formed(seq, entry, int(dimensions) if dimensions.isdecimal() else 0)
        entries[entry.serial] = _digest(*entry[1:-1]) if is_sound else None
        highest = max(highest, seq if is_sound else 0)
    for batch in tables.statements.changed(audience, 0):
        entries |= {entry.serial: None for entry in batch if not is_readable(entry.statements)}
    labels, tokens = set[Label](), 0
    for row in table.records(audience):
        found.records += 1
        if (record := readable_record(row)) is None:
            found.unreadable.append(str(row[2]))
            entries.pop(row[3], None)
            continue
        highest = max(highest, record.serial)
        tokens += searched_tokens(record)
        labels.update((record.id, label_digest(label)) for label in record.labels)
        if record.searchable and record.serial not in entries:
            found.unindexed.append(record.id)
        elif record.searchable and entries.pop(record.serial) != _expected(record):
            found.misindexed.append(record.id)
    stored, unknown = table.labels(audience), set(found.unreadable)
    found.seq_behind = max(0, highest - (head.seq if head else 0))
    found.stray_entries = [*entries]
    found.missing_labels = labels - stored
    found.stray_labels = {label for label in stored - labels if label[0] not in unknown}
    if not unknown:
        found.tokens_off = tokens - tables.audiences.tokens([audience]).get(audience, 0)
    return found


def repair_audience(tables: Tables, found: Audit) -> None:
    table, audience = AuditTable(tables.connection), found.audience
    table.drop_entries(audience, found.stray_entries)
    table.drop_labels(audience, found.stray_labels)
    table.add_labels(audience, found.missing_labels)
    tables.audiences.advance(audience, found.seq_behind, found.tokens_off)
    ids = [*found.unindexed, *found.misindexed]
    for some in batches(ids, _BATCH):
        for record in tables.records.find(Query([audience], {"ids": some})):
            tables.entries.put(record, tables.audiences.advance(audience), analyze(record))
    tables.audiences.renew_epoch(audience)  # every process then loads it afresh


def readable_record(row: Row) -> Record | None:
    """Nothing if the stored row is no longer a record that its store can use."""
    try:
        record = to_record(row, audience_from(*map(str, row[:2])))
        if record.kind in RECORD_KINDS:
            RECORD_KINDS[record.kind].read(record)
    except DamagedDatabase:
        return None
    texts = (record.text, record.hidden_text, *record.labels)
    is_typed = isinstance(record.data, dict) and all(isinstance(text, str) for text in texts)
    is_placed = record.audience.visibility in VISIBILITIES and isinstance(record.serial, int)
    return record if is_typed and is_placed else None


def _is_well_formed(seq: object, entry: Entry, dimensions: int) -> bool:
    blobs = (entry.terms, entry.traits, b"" if entry.vectors is None else entry.vectors)
    if not isinstance(seq, int) or seq < 1 or not all(isinstance(blob, bytes) for blob in blobs):
        return False
    return not entry.vectors or is_packed(entry.vectors, dimensions)


def _expected(record: Record) -> int:
    return _digest(record.id, record.kind, *mutable_fields(record), *analyze(record))


def _digest(*fields: object) -> int:
    """Of an entry's fields from its id to its traits, whatever the order of its terms."""
    *plain, terms, traits = fields
    assert isinstance(terms, bytes) and isinstance(traits, bytes)
    each = (terms[at : at + TERM.itemsize] for at in range(0, len(terms), TERM.itemsize))
    return hash((*plain, *sorted(each), traits[_CHECKSUM:]))
