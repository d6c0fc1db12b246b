"""Erasing all of a user or a tenant."""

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
from wellkept._storage.contract import Tables
from wellkept._storage.query import Query
from wellkept._stores.facts.fact import FACT
from wellkept._stores.forgetting import RemovalPlan, find_labelled
from wellkept._stores.keys import keys_of
from wellkept._stores.sources import without_private_parts

_UNCOUNTED = ("forgotten", "receipt")


def erase(runtime: Runtime, owner: Audience, *, keep_shared: bool) -> Mapping[str, int]:
    """`owner` is a user's own audience, or a tenant's for all of that tenant."""
    is_user = owner.visibility == "user"

    def is_erased(author: Author) -> bool:
        return author.tenant == owner.tenant and (not is_user or author.user == owner.name)

    def find_shared(writer: Writer) -> list[Record]:
        if is_user:
            signature = labels.written_by(Author(owner.tenant, owner.name))
            return find_labelled(writer, {owner.tenant}, [signature])
        records = writer.tables.records.find(Query([GLOBAL], {}))
        return [record for record in records if any(map(is_erased, labels.writers(record.labels)))]

    def survives(record: Record) -> bool:
        return keep_shared or not all(map(is_erased, labels.writers(record.labels)))

    locks: set[Audience] = set()
    while True:
        with transaction(runtime, None, GLOBAL, *sorted(locks)) as writer:
            audiences = [owner] if is_user else writer.tables.audiences.list(owner.tenant)
            shared = find_shared(writer)
            kept = [record for record in shared if survives(record)]
            # Blocks show a shared record with its author's name.
            named = [record for record in kept if record.author and is_erased(record.author)]
            to_delete = [record for record in shared if not survives(record)]
            to_delete += keys_of(writer, owner) if is_user else ()
            removal = RemovalPlan(writer, to_delete, withdrawn=named)
            touched = {*audiences, *removal.audiences(), *(record.audience for record in kept)}
            if touched <= locks | {GLOBAL}:
                counts = _count(writer, audiences, to_delete)
                for record in kept:
                    _pass_to_next_author(writer, record, is_erased)
                removal.apply(runtime, writer)
                left = {record.audience for record in (*kept, *to_delete)}.difference(audiences)
                _clear(writer.tables, audiences, left)
                break
        locks |= touched

    try:
        for hook in runtime.on_erase:
            hook(owner)
    finally:
        _remove_traces(runtime, {*audiences, *left})
    result: Mapping[str, int] = freeze(dict(sorted(counts.items())))
    return result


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
    counts = Counter(record.kind for record in to_delete if record.audience not in audiences)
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
    remaining = tuple(label for label in kept.labels if label not in gone)
    writer.update(record, **fields | {"author": author, "labels": remaining})
