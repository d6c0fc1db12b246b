"""Relationships between entities."""

from wellkept._context.sections import entities
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.graph.edge import EDGE
from wellkept._stores.graph.store import Graph
from wellkept._tools import entities as tools

_route = RouteGroup("Graph", Graph)

GRAPH = MemoryKind(
    name="graph",
    store=Graph,
    records=[EDGE],
    sections=[entities.RELATIONSHIPS],
    tools=[tools.query_graph, tools.traverse_entity, tools.add_relationship],
    routes=[
        _route("GET /graph", Graph.snapshot),
        _route("POST /graph/edges", Graph.add),
        _route("GET /graph/edges", Graph.query),
        _route("GET /graph/edges/{id}", Graph.get),
        _route("POST /graph/edges/{id}/retract", Graph.retract),
        _route("POST /graph/traverse", Graph.traverse, reads=True),
        _route("POST /graph/path", Graph.path, reads=True),
    ],
    display={
        EDGE: Display("link", "pink", name="Relationship", retract_path="/graph/edges/{id}/retract")
    },
)
