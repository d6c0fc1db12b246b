"""Merging two entities, so that their facts and edges read as if they had always been one."""

import heapq
from collections.abc import Iterable, Set
from datetime import datetime

from wellkept._core import labels
from wellkept._core.clock import from_micros
from wellkept._core.payloads import replace
from wellkept._core.records import Record
from wellkept._core.settings import Settings
from wellkept._runtime.writer import Fields, Writer
from wellkept._stores import links
from wellkept._stores.entities.entity import DEFAULT_TYPE, ENTITY, ENTITY_FACT, EntityFactPayload
from wellkept._stores.entities.writing import entity_fact_fields, entity_fact_key, entity_fields
from wellkept._stores.graph.edge import (
    EDGE,
    EdgePayload,
    edge_fields,
    edge_key,
    end_labels,
    ends,
    is_single_valued,
)
from wellkept._stores.timeline import close, cut, revised, timed_payload
from wellkept._stores.wording import listed


def merge_entities(writer: Writer, settings: Settings, source: Record, target: Record) -> Record:
    """Give `target` all that `source` has, and delete `source`. Returns the merged entity."""
    facts = writer.find("entity_fact", parent=source.id)
    edges = writer.find("edge", label=end_labels([source.id], "both"))
    moved = [_move(writer, record, source, target) for record in (*facts, *edges)]
    for link in writer.find(links.KIND, label=[labels.derived_from(fact.id) for fact in facts]):
        writer.move_to_end(link)  # it must come after the facts that it joins
    for before, edge in zip(edges, moved[len(facts) :], strict=True):
        if {*ends(before)} == {source.id, target.id} and _ever_held(edge):
            close(writer, edge, edge.valid_from)  # it would relate the entity to itself

    brought = {record.id for record in (*facts, *edges) if record.parent == source.id}
    for kind, state in sorted({(record.kind, record.state) for record in moved}):
        if state and (kind == "entity_fact" or is_single_valued(state, settings)):
            _one_at_a_time(writer, writer.find(kind, parent=target.id, state=state), brought)
    moved_ids = {record.id for record in moved}
    for kind, key in sorted({(record.kind, str(record.key)) for record in moved}):
        _join_repeats(writer, writer.find(kind, key=key), moved_ids)

    _keep_lost_properties(writer, source, target)
    return _absorb(writer, source, target, _merged_entity(source, target))


def _merged_entity(source: Record, target: Record) -> Fields:
    theirs, ours = ENTITY.read(source), ENTITY.read(target)
    added = {
        name: value for name, value in theirs.properties.items() if name not in ours.properties
    }
    entity = replace(
        ours,
        type=theirs.type if ours.type == DEFAULT_TYPE else ours.type,
        aliases=list(dict.fromkeys([*ours.names, *theirs.names]))[1:],
        properties=ours.properties | added,
        sources={},  # the caller vouches for it now, so it outlives the messages that named it
    )
    return entity_fields(entity) | {"valid_from": min(source.valid_from, target.valid_from)}


def _keep_lost_properties(writer: Writer, source: Record, target: Record) -> None:
    """A value that gives way to the target's stays in the history, as a fact that ends now."""
    ours = ENTITY.read(target).properties
    for name, value in ENTITY.read(source).properties.items():
        if ours.get(name, value) != value:
            fact = EntityFactPayload(text=listed({name: value}))
            fields = entity_fact_fields(target, fact)
            fields |= {"key": entity_fact_key(target.id, fact.text), "searchable": True}
            fields |= {"valid_from": min(source.valid_from, writer.now), "valid_to": writer.now}
            writer.create("entity_fact", **fields)


def _move(writer: Writer, record: Record, source: Record, target: Record) -> Record:
    if record.kind == "entity_fact":
        fact = ENTITY_FACT.read(record)
        fields = entity_fact_fields(target, fact) | {"key": entity_fact_key(target.id, fact.text)}
    else:
        edge, name = EDGE.read(record), ENTITY.read(target).name
        start, end = (target.id if id == source.id else id for id in ends(record))
        edge = replace(
            edge,
            source=name if start == target.id else edge.source,
            target=name if end == target.id else edge.target,
            target_id=end,
        )
        fields = edge_fields(start, record.state, edge)
        fields["key"] = edge_key(start, record.state, end)
    # Consolidation ties a duplicate to the fact that it kept.
    origins = map(labels.derived_from, {*labels.origins(record.labels)} - {source.id})
    fields["labels"] += tuple(sorted(origins))
    record = writer.update(record, **fields)
    # Exports and snapshots go by serial, and must give an entity before what belongs to it.
    return writer.move_to_end(record) if record.serial < target.serial else record


def _one_at_a_time(writer: Writer, records: Iterable[Record], brought: Set[str]) -> None:
    """Of two values that the two entities had at once, the later closes the earlier."""
    waiting = [(_start(record), record.id in brought, record) for record in records]
    waiting = sorted(entry for entry in waiting if _ever_held(entry[-1]))
    holding: list[tuple[bool, Record]] = []
    while waiting:
        _, side, later = heapq.heappop(waiting)
        earlier, holding = holding, [(side, later)]
        for other_side, record in earlier:
            if not record.holds_at(later.valid_from):
                continue
            if other_side == side or record.key == later.key:
                holding.append((other_side, record))
                continue
            for resumed in cut(writer, record, later.valid_from)[1:]:
                heapq.heappush(waiting, (_start(resumed), other_side, resumed))


def _join_repeats(writer: Writer, records: Iterable[Record], moved_ids: Set[str]) -> None:
    """These say the same. Those whose times overlap or meet become one record."""
    waiting = sorted(filter(_ever_held, records), key=_start)
    while len(waiting) > 1:
        earlier, later = waiting[:2]
        del waiting[0]
        if earlier.valid_to is None or earlier.valid_to >= later.valid_from:
            keeps_later = earlier.id in moved_ids and later.id not in moved_ids
            joined = _join(writer, earlier, later, keeps_later=keeps_later)
            waiting = sorted([*joined, *waiting[1:]], key=_start)


def _join(writer: Writer, earlier: Record, later: Record, *, keeps_later: bool) -> list[Record]:
    """The joined record, and a second if it ended and was stated again after that."""
    kept, repeat = (later, earlier) if keeps_later else (earlier, later)
    first, second = timed_payload(earlier), timed_payload(later)
    # What code or a tool stated must not come to go with a message.
    is_stated = any(payload.stated or not payload.sources for payload in (first, second))
    sources = first.sources | second.sources
    payload = replace(timed_payload(kept), sources=sources, stated=is_stated and bool(sources))
    for moment in (later.valid_from, *map(from_micros, timed_payload(repeat).restated)):
        payload = payload.restated_at(moment)
    fields: Fields = {"importance": max(earlier.importance, later.importance)}
    if isinstance(payload, EdgePayload):
        properties = EDGE.read(earlier).properties | EDGE.read(later).properties
        payload = replace(payload, properties=properties)
        fields["text"] = edge_fields(str(kept.parent), kept.state, payload)["text"]

    known_ends = [end for end in (earlier.valid_to, later.valid_to) if end]
    fields |= revised(writer, kept, payload, valid_from=earlier.valid_from)
    fields["valid_to"] = max(known_ends) if len(known_ends) == 2 else None
    fields["labels"] = (*kept.labels, *map(labels.derived_from, sources))
    joined = _absorb(writer, repeat, kept, fields)
    # An end that was given under one name also ends what was said earlier under the other.
    if len(known_ends) == 1 and known_ends[0] > later.valid_from:
        return cut(writer, joined, known_ends[0])
    return [joined]


def _absorb(writer: Writer, gone: Record, kept: Record, fields: Fields) -> Record:
    """Delete `gone`. `kept` gets these fields, answers to its id, and has what derived from it."""
    old, new = labels.derived_from(gone.id), labels.derived_from(kept.id)
    for derived in writer.find(None, label=old):
        if derived.kind == links.KIND:
            writer.delete(derived)  # consolidation makes it anew
        elif derived.id != kept.id:
            found = (new if label == old else label for label in derived.labels)
            writer.update(derived, labels=tuple(found))
    writer.delete(gone)
    former = map(labels.formerly, (gone.id, *labels.former_ids(gone.labels)))
    own = (label for label in fields["labels"] if label != old)
    return writer.update(kept, **fields | {"labels": (*own, *former)})


def _ever_held(record: Record) -> bool:
    return record.valid_from != record.valid_to


def _start(record: Record) -> tuple[datetime, datetime, int]:
    return record.valid_from, record.recorded_at, record.serial
