"""Erasing all of a user, a project or a tenant."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import filterfalse

from wellkept._core import labels
from wellkept._core.frozen import freeze
from wellkept._core.payloads import replace
from wellkept._core.records import GLOBAL, Audience, Author, Record
from wellkept._runtime.access import transaction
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
    is_user = owner.visibility == "user"
    is_project = bool(owner.project) or owner.visibility == "project"

    def is_erased(author: Author) -> bool:
        return author.tenant == owner.tenant and (not is_user or author.user == owner.name)

    def find_shared(writer: Writer) -> list[Record]:
        if owner.visibility == "project":
            return []
        if is_user:
            signature = labels.written_by(Author(owner.tenant, owner.name))
            if owner.project:
                project = Audience(owner.tenant, "project", owner.project)
                return writer.tables.records.find(Query([project], {"label": signature}))
            return find_labelled(writer, {owner.tenant}, [signature])
        records = _all_of(writer, GLOBAL)
        return [record for record in records if any(map(is_erased, labels.writers(record.labels)))]

    def survives(record: Record) -> bool:
        return keep_shared or not all(map(is_erased, labels.writers(record.labels)))

    locks: set[Audience] = set()
    while True:
        with transaction(runtime, None, GLOBAL, *sorted(locks)) as writer:
            audiences = _contained(writer.tables, owner)
            shared = find_shared(writer)
            kept = [record for record in shared if survives(record)]
            # Blocks show a shared record with its author's name.
            named = [record for record in kept if record.author and is_erased(record.author)]
            to_delete = [record for record in shared if not survives(record)]
            if is_project:
                # Its users stay, and their other records may quote it or derive from it.
                inside = [record for place in audiences for record in _all_of(writer, place)]
                removal = RemovalPlan(
                    writer, [*to_delete, *inside], withdrawn=named, dropped=audiences
                )
            else:
                to_delete += keys_of(writer, owner) if is_user else ()
                removal = RemovalPlan(writer, to_delete, withdrawn=named)
            touched = {*audiences, *removal.audiences(), *(record.audience for record in kept)}
            if touched <= locks | {GLOBAL}:
                counts = _count(writer, audiences, to_delete)
                for record in kept:
                    _pass_to_next_author(writer, record, is_erased)
                removal.apply(runtime, writer)
                left = {record.audience for record in (*kept, *to_delete)}
                if is_project:
                    left |= removal.audiences()
                left.difference_update(audiences)
                _clear(writer.tables, audiences, left)
                if owner.visibility == "tenant":
                    writer.tables.delete_meta(retention_row(owner.tenant))
                break
        locks |= touched

    try:
        for hook in runtime.on_erase:
            hook(owner)
    finally:
        _remove_traces(runtime, {*audiences, *left})
    result: Mapping[str, int] = freeze(dict(sorted(counts.items())))
    return result


def _contained(tables: Tables, owner: Audience) -> list[Audience]:
    if owner.visibility != "user":
        return [*filter(owner.contains, tables.audiences.list(owner.tenant))]
    return [
        owner,
        *(() if owner.project else tables.audiences.in_projects(owner.tenant, owner.name)),
    ]


def _all_of(writer: Writer, audience: Audience) -> list[Record]:
    return writer.tables.records.find(Query([audience], {}))


def _clear(tables: Tables, erased: Iterable[Audience], shared: Iterable[Audience]) -> None:
    for audience in erased:
        tables.drop_audience(audience)
    for audience in shared:
        if tables.records.find(Query([audience], {"limit": 1})):
            tables.invalidate_caches(audience)
        else:  # a project or an agent that was theirs alone may be named after them
            tables.drop_audience(audience)
    tables.note_erase()


def _remove_traces(runtime: Runtime, audiences: Iterable[Audience]) -> None:
    try:
        if runtime.settings.scrub_on_erase:
            runtime.backend.scrub()
    finally:  # last, since a scrub outwaits the readers that could load them again
        for audience in audiences:
            runtime.index.drop(audience)


def _count(
    writer: Writer, audiences: Sequence[Audience], to_delete: Sequence[Record]
) -> Counter[str]:
    """Their own records. What others derived from them is not theirs to know of."""
    shared = (record.kind for record in to_delete if record.audience not in audiences)
    counts = Counter(kind for kind in shared if kind not in _UNCOUNTED)
    for audience in audiences:
        tally = writer.tables.records.tally(Query([audience], {}), "kind")
        tally = {kind: count for kind, count in tally.items() if kind not in _UNCOUNTED}
        counts.update(tally)
        for kind, count in tally.items():
            writer.emit_about("memory_deleted", audience, kind, None, count=count)
    return counts


def _pass_to_next_author(
    writer: Writer, record: Record, is_erased: Callable[[Author], bool]
) -> None:
    """Pass a shared record to the next person who stated it, or to nobody."""
    writers = labels.writers(record.labels)
    gone = set(map(labels.written_by, filter(is_erased, writers)))
    author, kept = record.author, record
    fields: Fields = {}
    if author and is_erased(author):
        author, kept = next(filterfalse(is_erased, writers), None), without_private_parts(record)
        fields = {"data": kept.data, "hidden_text": kept.hidden_text}
        if author and record.kind == "fact":  # the next author stated it, but did not file it
            gone.update(labels.metadata(FACT.read(kept).metadata))
            unfiled = replace(FACT.read(kept), metadata={}, topic=None)
            fields = {"payload": unfiled, "hidden_text": "", "parent": None}
    writer.tables.records.left_traces = True
    remaining = tuple(label for label in kept.labels if label not in gone)
    writer.update(record, **fields | {"author": author, "labels": remaining})
