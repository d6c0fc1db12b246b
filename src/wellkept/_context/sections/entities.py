"""Entities that the message names, with their facts and edges, and others that fit it."""

from collections.abc import Iterator

from wellkept._context.candidates import ContextCandidate, candidate_for
from wellkept._context.section import Section, SectionRequest
from wellkept._core.records import Record
from wellkept._stores.entities.entity import ENTITY
from wellkept._stores.entities.finding import latest_facts, mentioned
from wellkept._stores.graph.edge import end_labels
from wellkept._stores.paging import newest_first

_ENTITIES = 5
_EACH = 5  # relevant facts, relevant edges, and edges of one named entity
_RELEVANT_WEIGHT = 0.5
_OF_NAMED = "of an entity that the message names"


def _entities(request: SectionRequest) -> Iterator[ContextCandidate]:
    named = _named(request)
    for place, entity in enumerate(named, start=1):
        if _says_more_than_its_name(entity):
            yield candidate_for(entity, "named in the message", place)
        yield from _latest(latest_facts(request.access, entity, request.now), place)
    for candidate in request.by_relevance("entity", weight=_RELEVANT_WEIGHT):
        if candidate.hit and _says_more_than_its_name(candidate.hit.record):
            yield candidate
    yield from request.by_relevance("entity_fact")


def _edges(request: SectionRequest) -> Iterator[ContextCandidate]:
    yield from request.by_relevance("edge")
    for place, entity in enumerate(_named(request), start=1):
        touching, latest = end_labels([entity.id], "both"), newest_first("valid_from", _EACH)
        edges = request.access.find("edge", "user", label=touching, valid_at=request.now, **latest)
        yield from _latest(edges, place)


def _named(request: SectionRequest) -> list[Record]:
    return mentioned(request.access, request.message)[:_ENTITIES]


def _latest(records: list[Record], after: int) -> list[ContextCandidate]:
    places = enumerate(records, start=after + 1)
    return [candidate_for(record, _OF_NAMED, place) for place, record in places]


def _says_more_than_its_name(entity: Record) -> bool:
    return entity.text != ENTITY.read(entity).name


ENTITIES = Section(
    title="Entities",
    position=400,
    needs_kinds=("entity",),
    candidates=_entities,
    search_limits=lambda _: {"entity": _ENTITIES, "entity_fact": _EACH},
)
RELATIONSHIPS = Section(
    title="Relationships",
    position=450,
    needs_kinds=("edge",),
    candidates=_edges,
    search_limits=lambda _: {"edge": _EACH},
)
