"""Removing records together with everything that repeats them."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass

from wellkept._core import labels
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.records import GLOBAL, Audience, Author, Record
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.contract import Tables
from wellkept._storage.query import Filters, Query
from wellkept._stores.sessions import rewrite

_RECEIPT = "receipt"


def forget(access: Access, record_id: object) -> None:
    # An expired record can be forgotten too, since stored blocks may still show it.
    wanted: Filters = {"ids": [access.check.id(record_id, "id")], "kind": [*SEARCHABLE_KINDS]}

    def find(tables: Tables, audiences: Sequence[Audience]) -> Record:
        for record in tables.records.find(Query(audiences, wanted)):
            return record
        raise not_found(None)

    def select(writer: Writer) -> list[Record]:
        current = find(writer.tables, [writer.audience])
        access.require_authorship(current)
        return [current]

    with access.runtime.backend.read() as tables:
        visibility = find(tables, access.readable).audience.visibility
    remove(access, visibility, select)


def remove(
    access: Access, visibility: object, select: Callable[[Writer], Sequence[Record]]
) -> list[Record]:
    """Remove what `select` finds, in one transaction. It may be called more than once."""
    locks: set[Audience] = set()
    while True:
        with access.write(visibility, also=sorted(locks)) as writer:
            removal = Removal.plan(writer, select(writer))
            # Which audiences are touched is only known once we look, so we may have to start over.
            if removal.audiences() <= locks | {writer.audience}:
                removal.apply(access.runtime, writer)
                return removal.doomed
        locks |= removal.audiences()


@dataclass(frozen=True, slots=True)
class Removal:
    doomed: list[Record]
    passages: list[tuple[Record, str | None]]  # messages that doomed records came from
    summaries: list[Record]  # that cover a doomed message or a passage
    holders: list[Record]  # messages and sessions whose blocks show any of these
    hidden_ids: frozenset[str]
    spared: list[Record]  # came from a doomed message, but not from that alone
    receipts: list[Record]  # kept answers to HTTP requests, that show any of these

    @classmethod
    def plan(
        cls, writer: Writer, records: Sequence[Record], *, withdrawn: Sequence[Record] = ()
    ) -> "Removal":
        """`withdrawn` records stay, but are taken out of the blocks that show them."""
        doomed = {record.id: record for record in records}
        reached: dict[str, Record] = {}
        newest = [*records]
        while newest:
            found = _labelled(writer, newest, labels.derived_from)
            reached |= {one.id: one for one in found if one.id not in doomed}
            newest = [one for one in reached.values() if not _outlives(writer, one, doomed)]
            doomed |= {record.id: reached.pop(record.id) for record in newest}
        reached |= {
            one.id: one
            for one in _labelled(writer, withdrawn, labels.derived_from)
            if one.kind == _RECEIPT
        }
        passages = [one for one in _passages(writer, doomed.values()) if one[0].id not in doomed]
        changed = [*doomed.values(), *(message for message, _ in passages)]
        summaries = {
            summary.id: summary
            for message in changed
            if message.kind == "message"
            and (summary := rewrite.summary_of(writer, message))
            and summary.id not in doomed
        }
        hidden = [*changed, *summaries.values(), *withdrawn]
        holders = [one for one in _labelled(writer, hidden, labels.cites) if one.id not in doomed]
        hidden_ids = frozenset(record.id for record in hidden)
        return cls(
            doomed=[*doomed.values()],
            passages=passages,
            summaries=[*summaries.values()],
            holders=holders,
            hidden_ids=hidden_ids,
            spared=[one for one in reached.values() if one.kind != _RECEIPT],
            receipts=[one for one in reached.values() if one.kind == _RECEIPT],
        )

    def audiences(self) -> set[Audience]:
        touched = [*self.doomed, *self.holders, *self.spared, *self.receipts]
        return {record.audience for record in (*touched, *(one for one, _ in self.passages))}

    def apply(self, runtime: Runtime, writer: Writer) -> None:
        for record in self.doomed:
            writer.delete(record)
            if record.kind == "message":
                rewrite.keep_external_key(writer, record)
        doomed_ids = {record.id for record in self.doomed}
        for record in self.spared:
            _drop_sources(writer, record, doomed_ids)
        for receipt in self.receipts:  # it stays, so that a repeat does not write again
            writer.update(
                receipt, data={"request": receipt.data["request"], "done": True}, labels=()
            )
        for holder in self.holders:
            rewrite.remove_items(writer, holder, self.hidden_ids)
        for message, quote in self.passages:
            # Read again: one message may be both a holder and the source of several records.
            for current in writer.on(message.audience).find("message", ids=[message.id]):
                rewrite.hide_passage(writer, current, quote)
        for summary in self.summaries:
            rewrite.rebuild_summary(runtime, writer, summary)
        self._mark_cuts(writer)

    def _mark_cuts(self, writer: Writer) -> None:
        messages = [record for record in self.doomed if record.kind == "message"]
        deleted = Counter((record.audience, str(record.parent)) for record in messages)
        cuts: dict[tuple[Audience, str], int] = {}
        for record in (*messages, *self.holders, *(message for message, _ in self.passages)):
            is_core = record.kind == "session"
            session = (record.audience, str(record.key if is_core else record.parent))
            cuts[session] = min(record.position, cuts.get(session, record.position))
        for session, position in cuts.items():
            rewrite.mark_cut(writer, *session, position, deleted[session])


def _labelled(
    writer: Writer, records: Sequence[Record], label: Callable[[str], str]
) -> list[Record]:
    """The records, of any user, that carry a label about one of these."""
    if not records:
        return []
    wanted = [label(record.id) for record in records]
    tenants = {record.audience.tenant for record in records}
    if GLOBAL.tenant in tenants:  # any tenant may have been shown a global record
        tenants |= {audience.tenant for audience in writer.tables.audiences.list()}
    table = writer.tables.records
    return [
        record
        for tenant in sorted(tenants | {GLOBAL.tenant})
        for audience in sorted(table.audiences_with(tenant, wanted))
        for record in table.find(Query([audience], {"label": wanted}))
    ]


def _outlives(writer: Writer, record: Record, doomed: Container[str]) -> bool:
    """What came from messages goes with the last of them, unless someone also stated it."""
    if record.kind == _RECEIPT:
        return True
    sources = record.data.get("sources", {})
    if any(one in doomed and one not in sources for one in labels.origins(record.labels)):
        return False
    if record.data.get("stated") or len(labels.writers(record.labels)) > 1:
        return True
    others = [one for one in sources if one not in doomed]
    return bool(
        record.author and others and _home(writer, record.author).first("message", ids=others)
    )


def _drop_sources(writer: Writer, record: Record, doomed: set[str]) -> None:
    # Read again: an erase may have changed its author in this transaction.
    for current in writer.tables.records.find(Query([record.audience], {"ids": [record.id]})):
        data = dict(current.data)
        if kept := {key: one for key, one in data.pop("sources", {}).items() if key not in doomed}:
            data["sources"] = kept
        gone = set(map(labels.derived_from, doomed.intersection(labels.origins(current.labels))))
        writer.update(
            current, data=data, labels=tuple(one for one in current.labels if one not in gone)
        )


def _home(writer: Writer, author: Author) -> Writer:
    return writer.on(Audience(author.tenant, "user", author.user))


def _passages(writer: Writer, records: Iterable[Record]) -> list[tuple[Record, str | None]]:
    """A record that came from messages has `data["sources"]`: a quote or None for each id."""
    passages = []
    for record in records:
        if record.author and (sources := record.data.get("sources")):
            home = _home(writer, record.author)
            passages += [(one, sources[one.id]) for one in home.find("message", ids=[*sources])]
    return passages
