"""Entities that the message names, with their facts and edges, and others that fit it."""

from collections.abc import Iterator

from wellkept._context.offers import Offer, Section, Turn
from wellkept._core.records import Record
from wellkept._stores.entities.finding import latest_facts, mentioned
from wellkept._stores.graph.edge import end_labels

_ENTITIES = 5
_EACH = 5  # relevant facts, relevant edges, and edges of one named entity
_RELEVANT_WEIGHT = 0.5
_OF_NAMED = "of an entity that the message names"


def _entities(turn: Turn) -> Iterator[Offer]:
    named = _named(turn)
    for place, entity in enumerate(named, start=1):
        if _says_more_than_its_name(entity):
            yield turn.offer(entity, "named in the message", place)
        yield from _latest(turn, latest_facts(turn.access, entity, turn.now), place)
    for offer in turn.by_relevance("entity", weight=_RELEVANT_WEIGHT):
        if offer.hit and _says_more_than_its_name(offer.hit.record):
            yield offer
    yield from turn.by_relevance("entity_fact")


def _edges(turn: Turn) -> Iterator[Offer]:
    yield from turn.by_relevance("edge")
    for place, entity in enumerate(_named(turn), start=1):
        edges = turn.access.find(
            "edge",
            "user",
            label=end_labels([entity.id], "both"),
            valid_at=turn.now,
            order="valid_from",
            descending=True,
            limit=_EACH,
        )
        yield from _latest(turn, edges, place)


def _named(turn: Turn) -> list[Record]:
    return mentioned(turn.access, turn.message)[:_ENTITIES]


def _latest(turn: Turn, records: list[Record], after: int) -> list[Offer]:
    return [turn.offer(one, _OF_NAMED, after + place) for place, one in enumerate(records, start=1)]


def _says_more_than_its_name(entity: Record) -> bool:
    return bool(entity.text != entity.data["name"])


SECTIONS = (
    Section(
        title="Entities",
        store="entities",
        needs=("entity",),
        offers=_entities,
        searches=lambda _: {"entity": _ENTITIES, "entity_fact": _EACH},
    ),
    Section(
        title="Relationships",
        store="graph",
        needs=("edge",),
        offers=_edges,
        searches=lambda _: {"edge": _EACH},
    ),
)
