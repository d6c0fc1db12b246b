"""Removing records together with everything that repeats them."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence

from wellkept._core import labels
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.payloads import CommonPayload, decode
from wellkept._core.records import GLOBAL, Audience, Record
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.restarting import RestartableWriter
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.contract import Tables
from wellkept._storage.query import Query
from wellkept._stores.base import find_by_id
from wellkept._stores.receipts import RECEIPT, ReceiptPayload
from wellkept._stores.sessions import rewrite, summaries
from wellkept._stores.sources import sources_of, without_sources
from wellkept.errors import PermissionDenied

# They keep the requests that they were learned from, so forgetting any one of those removes them.
_QUOTING_KINDS = ("procedure", "tool_entry")

_Passage = tuple[Record, str | None]  # a message that something came from, and the quote


def forget(access: Access, record_id: object) -> None:
    # An expired record can be forgotten too, since stored blocks may still show it.
    id = access.check.id(record_id, "id")
    kinds = [*SEARCHABLE_KINDS]

    def find(tables: Tables, audiences: Sequence[Audience]) -> Record:
        found = tables.records.find(Query(audiences, {"ids": [id], "kind": kinds}))
        if not found and access.own in audiences:
            merged_into = Query([access.own], {"label": labels.formerly(id), "kind": kinds})
            found = tables.records.find(merged_into)
        if not found:
            raise not_found(None)
        return found[0]

    def select(writer: Writer) -> list[Record]:
        current = find(writer.tables, [writer.audience])
        access.require_authorship(current)
        return [current]

    with access.runtime.backend.read() as tables:
        audience = find(tables, access.readable).audience
    remove(access, audience, select)


def remove(
    access: Access,
    visibility: object,
    select: Callable[[Writer], Sequence[Record]],
    *,
    forgets: bool = True,
) -> list[Record]:
    """Remove what `select` finds, in one transaction. It may be called more than once."""

    def work(writer: RestartableWriter) -> list[Record]:
        removal = RemovalPlan(writer, select(writer), forgets=forgets)
        removal.apply(access.runtime)
        return removal.to_delete

    return access.restartable(visibility).run(work)


def revise(
    access: Access,
    kind: str,
    record_id: object,
    change: Callable[[Writer, Record], Record],
    *,
    also: Sequence[Audience] = (),
) -> Record:
    """Edit a record of the user's, and take its old wording out of the blocks that show it."""

    def work(writer: RestartableWriter) -> Record:
        if (record := writer.first(kind, ids=[str(record_id)])) is None:
            raise not_found(kind)
        # Not even a moderator: with two authors in one text, neither could be erased from it.
        if not access.wrote(record) or len(labels.writers(record.labels)) > 1:
            raise PermissionDenied(f"Only its sole author may edit a shared {kind}.")
        revised = change(writer, record)
        if revised.text != record.text:
            RemovalPlan(writer, [], withdrawn=[record]).apply(access.runtime)
        return revised

    return access.restartable(access.get(kind, record_id).audience, also).run(work)


class RemovalPlan:
    """All that must change if some records are deleted. Making the plan only reads."""

    def __init__(
        self,
        writer: RestartableWriter,
        records: Sequence[Record],
        *,
        withdrawn: Sequence[Record] = (),
        forgets: bool = True,
        dropped: Container[Audience] = (),
    ) -> None:
        """`withdrawn` records stay, but are taken out of the blocks that show them.

        Unless it `forgets`, what was learned from deleted messages stays, and they may come back;
        and the messages that deleted records were learned from stay as they are.
        Nothing is changed in the `dropped` audiences, which the caller deletes whole.
        """

        def outside(found: Iterable[Record]) -> list[Record]:
            return [record for record in found if record.audience not in dropped]

        self._writer, self._forgets = writer, forgets
        deleted, derived = _follow_derived(writer, records, forgets=forgets)
        passages = [*_source_passages(writer, deleted.values())] if forgets else []
        if copies := [copy for copy in _carried_copies(writer, passages) if copy.id not in deleted]:
            deleted, derived = _follow_derived(writer, [*records, *copies], forgets=forgets)
        self.to_delete, derived = outside(deleted.values()), outside(derived)
        # These came from a deleted message, but not from that alone.
        self._survivors = [record for record in derived if record.kind != RECEIPT.name]
        # Kept answers to HTTP requests, that show a deleted or withdrawn record.
        derived += pointing_at(writer, withdrawn, labels.derived_from)
        self._receipts = {record.id: record for record in derived if record.kind == RECEIPT.name}
        # The messages that deleted records came from, each with its quote.
        self._passages = [(source, quote) for source, quote in passages if source.id not in deleted]
        changed = [*self.to_delete, *(message for message, _ in self._passages)]
        self._summaries = {
            summary.id: summary
            for message in changed
            if message.kind == "message"
            and (summary := summaries.summary_of(writer, message))
            and summary.id not in deleted
        }
        hidden = [*deleted.values(), *changed, *self._summaries.values(), *withdrawn]
        self._hidden_ids = {record.id for record in hidden}
        # The messages and sessions whose blocks show any of those.
        citing = pointing_at(writer, hidden, labels.cites)
        # Blocks may show a deleted record under an id that it had before a merge.
        for record in self.to_delete:
            if former := labels.former_ids(record.labels):
                self._hidden_ids.update(former)
                citing += writer.on(record.audience).find(None, label=[*map(labels.cites, former)])
        citing = [*{record.id: record for record in citing}.values()]
        self._citing = [record for record in outside(citing) if record.id not in deleted]

    def audiences(self) -> set[Audience]:
        touched = [*self.to_delete, *self._citing, *self._survivors, *self._receipts.values()]
        touched += [message for message, _ in self._passages]
        return {record.audience for record in touched}

    def apply(self, runtime: Runtime) -> None:
        writer = self._writer
        writer.require_locks(*self.audiences())  # all at once, so that it starts over only once
        for record in self.to_delete:
            writer.delete(record)
            if record.kind == "message" and self._forgets:
                rewrite.keep_external_key(writer, record)
        deleted_ids = {record.id for record in self.to_delete}
        for record in self._survivors:
            # Read again: an erase may have changed its author in this transaction.
            if current := find_by_id(writer.tables, record.audience, record.id):
                kept = without_sources(current, deleted_ids)
                changed = writer.now if self._forgets else current.updated_at
                writer.update(current, data=kept.data, labels=kept.labels, updated_at=changed)
        for receipt in self._receipts.values():  # it stays, so that a repeat does not write again
            emptied = ReceiptPayload(request=RECEIPT.read(receipt).request, done=True)
            writer.update(receipt, payload=emptied, labels=())
        for record in self._citing:
            rewrite.remove_items(writer, record, self._hidden_ids)
        for message, quote in self._passages:
            # Read again: one message may cite some of the records and be the source of others.
            for current in writer.on(message.audience).find("message", ids=[message.id]):
                rewrite.hide_passage(writer, current, quote)
        for summary in self._summaries.values():
            summaries.rebuild_summary(runtime, writer, summary)
        self._mark_sessions_rewritten()

    def _mark_sessions_rewritten(self) -> None:
        messages = [record for record in self.to_delete if record.kind == "message"]
        deleted = Counter((record.audience, str(record.parent)) for record in messages)
        cuts: dict[tuple[Audience, str], int] = {}
        for record in (*messages, *self._citing, *(message for message, _ in self._passages)):
            is_core = record.kind == "session"
            session = (record.audience, str(record.key if is_core else record.parent))
            cuts[session] = min(record.position, cuts.get(session, record.position))
        for session, position in cuts.items():
            rewrite.mark_rewritten(self._writer, *session, position, deleted[session])


def pointing_at(
    writer: Writer, records: Sequence[Record], label: Callable[[str], str]
) -> list[Record]:
    """The records, of any user, that carry a label about one of these."""
    if not records:
        return []
    tenants = {record.audience.tenant for record in records}
    if GLOBAL.tenant in tenants:  # any tenant may have been shown a global record
        tenants |= {audience.tenant for audience in writer.tables.audiences.list()}
    return find_labelled(writer, tenants, [label(record.id) for record in records])


def find_labelled(writer: Writer, tenants: set[str], wanted: list[str]) -> list[Record]:
    """The records with any of these labels, anywhere in these tenants or among the global ones."""
    return [
        record
        for tenant in sorted(tenants | {GLOBAL.tenant})
        for audience in sorted(writer.tables.records.audiences_with(tenant, wanted))
        for record in writer.on(audience).find_even_expired(None, label=wanted)
    ]


def _follow_derived(
    writer: Writer, records: Sequence[Record], *, forgets: bool
) -> tuple[dict[str, Record], list[Record]]:
    """These and what goes with them, by id. Then what derives from those, but outlives them."""
    deleted = {record.id: record for record in records}
    reached: dict[str, Record] = {}
    while records:
        found = pointing_at(writer, records, labels.derived_from)
        reached |= {record.id: record for record in found if record.id not in deleted}
        records = [
            record
            for record in reached.values()
            if not _outlives(writer, record, deleted, forgets=forgets)
        ]
        deleted |= {record.id: reached.pop(record.id) for record in records}
    return deleted, list(reached.values())


def _outlives(
    writer: Writer, record: Record, deleted: Mapping[str, Record], *, forgets: bool
) -> bool:
    """What came from messages goes with the last of them, unless someone also stated it."""
    if record.kind == RECEIPT.name:
        return True
    payload = decode(record, CommonPayload)
    origins = deleted.keys() & {*labels.origins(record.labels)} - payload.sources.keys()
    if origins:
        is_learned = all(deleted[id].kind == "message" for id in origins)
        return not forgets and is_learned and record.kind in _QUOTING_KINDS
    if not forgets or payload.stated or len(labels.writers(record.labels)) > 1:
        return True
    return bool(_own_messages(writer, record, [id for id in payload.sources if id not in deleted]))


def _source_passages(writer: Writer, records: Iterable[Record]) -> Iterator[_Passage]:
    for record in records:
        quotes = sources_of(record)
        for message in _own_messages(writer, record, list(quotes)):
            yield message, quotes[message.id]


def _carried_copies(writer: Writer, passages: Iterable[_Passage]) -> Iterator[Record]:
    """The copies of these passages that followed their user out of a project."""
    for message, quote in passages:
        if message.audience.project:
            personal = writer.on(message.audience._replace(project=""))
            kept = rewrite.without_passage(message.text, quote)
            copies = personal.find("message", label=labels.derived_from(message.id))
            yield from (copy for copy in copies if copy.text not in kept)


def _own_messages(writer: Writer, record: Record, ids: Sequence[str]) -> list[Record]:
    """Those that are still in the conversations of the record's author."""
    if not (record.author and ids):
        return []
    tenant, user = record.author
    nearest = Audience(tenant, "user", user, record.audience.project)
    found = writer.on(nearest).find("message", ids=ids)
    if len(found) < len(ids):
        everywhere = {
            Audience(tenant, "user", user),
            *writer.tables.audiences.in_projects(tenant, user),
        }
        for audience in sorted(everywhere - {nearest}):
            found += writer.on(audience).find("message", ids=ids)
    return found
