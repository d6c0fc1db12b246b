"""Erasing all of a user, a project or a tenant."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import filterfalse

from wellkept._core import labels
from wellkept._core.frozen import freeze
from wellkept._core.payloads import replace
from wellkept._core.records import GLOBAL, Audience, Author, Record
from wellkept._runtime.access import transaction
from wellkept._runtime.restarting import Restartable, RestartableWriter
from wellkept._runtime.runtime import Runtime
from wellkept._runtime.writer import Fields, Writer
from wellkept._storage.contract import Tables, retention_row
from wellkept._storage.query import Query
from wellkept._stores.facts.fact import FACT
from wellkept._stores.forgetting import RemovalPlan, find_labelled
from wellkept._stores.keys import keys_of
from wellkept._stores.sources import without_private_parts

_UNCOUNTED = ("forgotten", "receipt", "file_passage")


def erase(runtime: Runtime, owner: Audience, *, keep_shared: bool) -> Mapping[str, int]:
    """`owner` is the audience of a user, of a user in one project, of a project or of a tenant."""

    def work(writer: RestartableWriter) -> tuple[_ErasePlan, Counter[str]]:
        plan = _ErasePlan(writer, owner, keep_shared)
        writer.require_locks(*plan.audiences())
        counts = plan.count()
        plan.apply(runtime)
        return plan, counts

    plan, counts = Restartable(partial(transaction, runtime, None, GLOBAL)).run(work)
    try:
        for hook in runtime.on_erase:
            hook(owner)
    finally:
        _remove_traces(runtime, {*plan.whole, *plan.in_part})
    result: Mapping[str, int] = freeze(dict(sorted(counts.items())))
    return result


class _ErasePlan:
    """All that an erase changes. Making the plan only reads."""

    def __init__(self, writer: RestartableWriter, owner: Audience, keep_shared: bool) -> None:
        self._writer, self._owner = writer, owner
        self.whole = _contained(writer.tables, owner)  # the audiences of which nothing stays
        self._kept: list[Record] = []
        self._to_delete: list[Record] = []
        for record in self._written_to_shared():
            stays = keep_shared or not all(map(self._is_erased, labels.writers(record.labels)))
            (self._kept if stays else self._to_delete).append(record)
        # Blocks show a shared record with its author's name.
        named = [kept for kept in self._kept if kept.author and self._is_erased(kept.author)]
        if owner.project or owner.visibility == "project":
            # Its users stay, and their other records may quote it or derive from it.
            inside = [record for place in self.whole for record in _all_of(writer, place)]
            going = [*self._to_delete, *inside]
            self._removal = RemovalPlan(writer, going, withdrawn=named, dropped=self.whole)
            changed = self._removal.audiences()
        else:
            self._to_delete += keys_of(writer, owner) if owner.visibility == "user" else ()
            self._removal = RemovalPlan(writer, self._to_delete, withdrawn=named)
            changed = set()
        changed.update(record.audience for record in (*self._kept, *self._to_delete))
        self.in_part = changed.difference(self.whole)  # those that lose only some of their records

    def audiences(self) -> set[Audience]:
        return {*self.whole, *self.in_part, *self._removal.audiences()}

    def count(self) -> Counter[str]:
        """Their own records. What others derived from them is not theirs to know of."""
        shared = (record.kind for record in self._to_delete if record.audience not in self.whole)
        counts = Counter(kind for kind in shared if kind not in _UNCOUNTED)
        for audience in self.whole:
            tally = self._writer.tables.records.tally(Query([audience], {}), "kind")
            for kind, count in tally.items():
                if kind not in _UNCOUNTED:
                    counts[kind] += count
                    self._writer.emit_about("memory_deleted", audience, kind, None, count=count)
        return counts

    def apply(self, runtime: Runtime) -> None:
        tables = self._writer.tables
        for record in self._kept:
            self._pass_to_next_author(record)
        self._removal.apply(runtime)
        for audience in self.whole:
            tables.drop_audience(audience)
        for audience in self.in_part:
            if tables.records.find(Query([audience], {"limit": 1})):
                tables.invalidate_caches(audience)
            else:  # a project or an agent that was theirs alone may be named after them
                tables.drop_audience(audience)
        tables.note_erase()
        if self._owner.visibility == "tenant":
            tables.delete_meta(retention_row(self._owner.tenant))

    def _is_erased(self, author: Author) -> bool:
        owner = self._owner
        is_user = owner.visibility == "user"
        return author.tenant == owner.tenant and (not is_user or author.user == owner.name)

    def _written_to_shared(self) -> list[Record]:
        writer, owner = self._writer, self._owner
        if owner.visibility == "project":
            return []
        if owner.visibility == "tenant":
            return [
                record
                for record in _all_of(writer, GLOBAL)
                if any(map(self._is_erased, labels.writers(record.labels)))
            ]
        signature = labels.written_by(Author(owner.tenant, owner.name))
        if owner.project:
            project = Audience(owner.tenant, "project", owner.project)
            return writer.on(project).find_even_expired(None, label=signature)
        return find_labelled(writer, {owner.tenant}, [signature])

    def _pass_to_next_author(self, record: Record) -> None:
        """Pass a shared record to the next person who stated it, or to nobody."""
        writers = labels.writers(record.labels)
        gone = set(map(labels.written_by, filter(self._is_erased, writers)))
        author, kept = record.author, record
        fields: Fields = {}
        if author and self._is_erased(author):
            author = next(filterfalse(self._is_erased, writers), None)
            kept = without_private_parts(record)
            fields = {"data": kept.data, "hidden_text": kept.hidden_text}
            if author and record.kind == "fact":  # the next author stated it, but did not file it
                gone.update(labels.metadata(FACT.read(kept).metadata))
                unfiled = replace(FACT.read(kept), metadata={}, topic=None)
                fields = {"payload": unfiled, "hidden_text": "", "parent": None}
        self._writer.tables.records.left_traces = True
        remaining = tuple(label for label in kept.labels if label not in gone)
        self._writer.update(record, **fields | {"author": author, "labels": remaining})


def _contained(tables: Tables, owner: Audience) -> list[Audience]:
    if owner.visibility != "user":
        return [*filter(owner.contains, tables.audiences.list(owner.tenant))]
    in_projects = () if owner.project else tables.audiences.in_projects(owner.tenant, owner.name)
    return [owner, *in_projects]


def _all_of(writer: Writer, audience: Audience) -> list[Record]:
    return writer.on(audience).find_even_expired(None)


def _remove_traces(runtime: Runtime, audiences: Iterable[Audience]) -> None:
    try:
        if runtime.settings.scrub_on_erase:
            runtime.backend.scrub()
    finally:  # last, since a scrub outwaits the readers that could load them again
        for audience in audiences:
            runtime.index.drop(audience)
