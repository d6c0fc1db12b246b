"""Removing records together with everything that repeats them."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass

from wellkept._core import labels
from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._core.records import GLOBAL, Audience, Record
from wellkept._runtime.access import Access, not_found
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Writer
from wellkept._storage.query import Query
from wellkept._stores.sessions import rewrite


def forget(access: Access, record_id: object) -> None:
    record = access.get(None, record_id)
    if record.kind not in SEARCHABLE_KINDS:
        raise not_found(None)

    def select(writer: Writer) -> list[Record]:
        current = writer.first(record.kind, ids=[record.id])
        if current is None:
            raise not_found(None)
        access.require_authorship(current)
        return [current]

    remove(access, record.audience.visibility, select)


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

    @classmethod
    def plan(
        cls, writer: Writer, records: Sequence[Record], *, withdrawn: Sequence[Record] = ()
    ) -> "Removal":
        """`withdrawn` records stay, but are taken out of the blocks that show them."""
        doomed = {record.id: record for record in records}
        newest = list(records)
        while newest := [
            one
            for one in _labelled(writer, newest, labels.derived_from)
            if one.id not in doomed and not _is_named_elsewhere(writer, one, doomed)
        ]:
            doomed |= {record.id: record for record in newest}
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
        return cls([*doomed.values()], passages, [*summaries.values()], holders, hidden_ids)

    def audiences(self) -> set[Audience]:
        touched = [*self.doomed, *(message for message, _ in self.passages), *self.holders]
        return {record.audience for record in touched}

    def apply(self, runtime: Runtime, writer: Writer) -> None:
        for record in self.doomed:
            writer.delete(record)
            if record.kind == "message":
                rewrite.leave_stub(writer, record)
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


def _is_named_elsewhere(writer: Writer, record: Record, doomed: Container[str]) -> bool:
    """An entity goes only with the last of the messages that name it."""
    others = [one for one in record.data.get("sources", ()) if one not in doomed]
    home = writer.on(record.audience)
    return record.kind == "entity" and home.first("message", ids=others) is not None


def _passages(writer: Writer, records: Iterable[Record]) -> list[tuple[Record, str | None]]:
    """A record that came from messages has `data["sources"]`: a quote or None for each id."""
    passages = []
    for record in records:
        if record.author and (sources := record.data.get("sources")):
            home = writer.on(Audience(record.author.tenant, "user", record.author.user))
            passages += [(one, sources[one.id]) for one in home.find("message", ids=[*sources])]
    return passages
