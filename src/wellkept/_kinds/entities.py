"""Entities, and the facts about them."""

from wellkept._context.sections import entities
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.entities.entity import ENTITY, ENTITY_FACT
from wellkept._stores.entities.store import Entities
from wellkept._tools import entities as tools

_route = RouteGroup("Entities", Entities)

ENTITIES = MemoryKind(
    name="entities",
    store=Entities,
    records=[ENTITY, ENTITY_FACT],
    sections=[entities.ENTITIES],
    tools=[tools.search_entities, tools.create_entity],
    routes=[
        _route("POST /entities", Entities.upsert),
        _route("GET /entities", Entities.list),
        _route("POST /search/entities", Entities.search, reads=True),
        _route("GET /entities/{entity}", Entities.get),
        _route("DELETE /entities/{entity}/aliases/{alias}", Entities.remove_alias),
        _route("POST /entities/{entity}/merge", Entities.merge),
        _route("POST /entities/{entity}/facts", Entities.add_fact),
        _route("GET /entities/{entity}/facts", Entities.facts),
        _route("POST /entity-facts/{id}/retract", Entities.retract_fact),
    ],
    display={
        ENTITY: Display(
            "box",
            "violet",
            plural="Entities",
            view="graph?entity={id}",
            also_forgotten="Its facts and relationships go too.",
        ),
        ENTITY_FACT: Display(
            "box",
            "violet",
            view="graph?entity={part_of}",
            retract_path="/entity-facts/{id}/retract",
        ),
    },
)
