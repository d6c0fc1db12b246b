"""Links between related records of one audience. Consolidation makes them; they hold no text."""

from collections.abc import Sequence
from dataclasses import dataclass

from wellkept._core import labels
from wellkept._core.kinds import SEARCHABLE_KINDS, RecordKind, RestoreRules
from wellkept._core.payloads import CommonPayload
from wellkept._core.records import Record
from wellkept._runtime.access import Access
from wellkept._runtime.writer import Writer
from wellkept._stores.paging import page
from wellkept._stores.results import as_result

KIND = "link"
LINKED_KINDS = ("fact", "learning", "entity_fact")
DISTINCT = "distinct"  # the state of a link whose records a model would not merge

LINK = RecordKind(
    name="link",
    payload=CommonPayload,
    sends_events=False,
    restore=RestoreRules(
        requires=("key",),
        same_if_same_key=True,
        references=lambda link: [(end, LINKED_KINDS) for end in str(link.key).split()],
    ),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Related:
    id: str
    kind: str
    text: str
    similarity: float  # from 0 to 1


def link_key(first: Record, second: Record) -> str:
    return " ".join(sorted((first.id, second.id)))


def link(
    writer: Writer, first: Record, second: Record, similarity: float, *, distinct: bool
) -> bool:
    """Link two records, unless either is gone. The link is forgotten with either."""
    key, state = link_key(first, second), DISTINCT if distinct else ""
    if len(writer.find(None, ids=[first.id, second.id])) < 2:
        return False
    if known := writer.first(KIND, key=key):
        writer.update(known, state=state or known.state)
    else:
        ends = tuple(map(labels.derived_from, (first.id, second.id)))
        writer.create(KIND, key=key, state=state, labels=ends, importance=round(similarity, 3))
    return True


def linked(access: Access, ids: Sequence[str]) -> list[tuple[Record, float]]:
    """The other records that these are linked to and that hold now, the most similar first."""
    ends = list(map(labels.derived_from, ids))
    similarity: dict[str, float] = {}
    links = access.find(KIND, label=ends, order="importance", descending=True) if ids else ()
    for record in links:
        for end in str(record.key).split():
            if end not in ids:
                similarity.setdefault(end, record.importance)
    if not similarity:
        return []
    records = access.find(None, ids=list(similarity), valid_at=access.runtime.now())
    shown = (other for other in records if access.runtime.enabled(SEARCHABLE_KINDS[other.kind]))
    return sorted(((other, similarity[other.id]) for other in shown), key=lambda pair: -pair[1])


def related(access: Access, id: object, limit: object, offset: object) -> list[Related]:
    found = page(linked(access, [access.get(None, id).id]), limit, offset)
    return [as_result(Related, record, similarity=similarity) for record, similarity in found]
