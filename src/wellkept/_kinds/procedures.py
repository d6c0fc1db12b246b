"""Procedures: sequences of steps, and how often they worked."""

from wellkept._context.sections import experience
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.procedures.store import PROCEDURE, PROCEDURE_OUTCOME, Procedures
from wellkept._tools import procedures as tools

_route = RouteGroup("Procedures", Procedures)

PROCEDURES = MemoryKind(
    name="procedures",
    store=Procedures,
    records=[PROCEDURE, PROCEDURE_OUTCOME],
    sections=[experience.BEST_PROCEDURE],
    tools=[tools.recall_procedure],
    routes=[
        _route("POST /procedures", Procedures.record),
        _route("GET /procedures", Procedures.list),
        _route("POST /search/procedures", Procedures.recall, reads=True),
        _route("GET /procedures/{id}", Procedures.get),
        _route("POST /procedures/{id}/outcomes", Procedures.record_outcome),
    ],
    display={PROCEDURE: Display("list-ordered", "brown", view="learning/procedures")},
)
