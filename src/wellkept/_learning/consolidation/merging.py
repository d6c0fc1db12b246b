"""Merging a duplicate into the record that is kept. The duplicate is closed, never deleted."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from wellkept._core import labels
from wellkept._core.payloads import replace
from wellkept._core.records import Record
from wellkept._language.sameness import may_merge, statement_key
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores.facts.fact import DEFAULT_CATEGORY, FACT, FactPayload, fact_fields
from wellkept._stores.learnings.learning import ORIGINS
from wellkept._stores.timeline import revised, timed_payload


@dataclass(frozen=True, slots=True, kw_only=True)
class Merge:
    kind: str
    kept: str  # an id
    duplicate: str  # the id of the record that was closed
    by: Literal["wording", "model"]


class Duplicate(NamedTuple):
    kept: Record
    duplicate: Record


def by_wording(records: Iterable[Record], now: datetime) -> Iterator[Duplicate]:
    kept: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: (trust_rank(record), record.serial)):
        same = kept[statement_key(record.text)]
        if first := next((other for other in same if can_merge(other, record, now)), None):
            yield Duplicate(first, record)
        else:
            same.append(record)


def trust_rank(record: Record) -> int:
    """The lower is kept: what a person or code stated goes before what was extracted."""
    if record.kind == "learning":
        return [*map(str, ORIGINS)].index(record.state)
    return int(bool(timed_payload(record).sources))


def can_merge(kept: Record, duplicate: Record, now: datetime) -> bool:
    return (
        _is_mergeable(kept, now)
        and _is_mergeable(duplicate, now)
        and _filing(kept) == _filing(duplicate)
        and (kept.kind != "fact" or _agree(FACT.read(kept), FACT.read(duplicate)))
        and trust_rank(kept) <= trust_rank(duplicate)
        # Or erasing one person would take away what another stated.
        and set(labels.writers(duplicate.labels)) <= set(labels.writers(kept.labels))
        and may_merge(kept.text, duplicate.text)
    )


def merge(writer: Writer, planned: Duplicate) -> bool:
    """Merge two records as they stand under the lock, unless a write since then forbids it."""
    kept, duplicate = (writer.first(record.kind, ids=[record.id]) for record in planned)
    if kept is None or duplicate is None or not can_merge(kept, duplicate, writer.now):
        return False
    fields: Fields = {}
    payload, found = replace(timed_payload(duplicate), replaced_by=kept.id), duplicate.labels
    if kept.kind == "fact":
        fields = _with_filing(kept, duplicate)
        # The sources move, as a message whose fact is closed would be shown as outdated.
        moved = set(map(labels.derived_from, payload.sources))
        payload = replace(payload, sources={})
        found = tuple(label for label in found if label not in moved)
    fields["importance"] = max(kept.importance, duplicate.importance)
    writer.update(kept, **fields)
    closing = revised(writer, duplicate, payload, valid_to=writer.now)
    closing["labels"] = (*found, labels.derived_from(kept.id))  # forgetting one forgets both
    writer.update(duplicate, **closing)
    return True


def _is_mergeable(record: Record, now: datetime) -> bool:
    """It holds with no end in sight, and has no key whose history it is part of."""
    key = {"fact": record.key, "entity_fact": record.state}.get(record.kind)
    return not key and record.valid_to is None and record.valid_from <= now


def _filing(record: Record) -> tuple[object, ...]:
    entity = record.parent if record.kind == "entity_fact" else None
    return record.kind, record.author, entity, record.expires_at, timed_payload(record).metadata


def _agree(first: FactPayload, second: FactPayload) -> bool:
    categories = {first.category, second.category} - {DEFAULT_CATEGORY}
    return len(categories) < 2 and len({first.topic, second.topic} - {None, DEFAULT_CATEGORY}) < 2


def _with_filing(kept: Record, duplicate: Record) -> Fields:
    ours, theirs = FACT.read(kept), FACT.read(duplicate)
    payload = replace(
        ours,
        sources=ours.sources | theirs.sources,
        category=theirs.category if ours.category == DEFAULT_CATEGORY else ours.category,
        topic=ours.topic or theirs.topic,
        pinned=ours.pinned or theirs.pinned,
    )
    return fact_fields(kept.text, kept.key, payload)
