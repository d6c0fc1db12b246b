"""Corrections that people made to an agent's work."""

from wellkept._context.sections import lessons
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.corrections.correction import CORRECTION
from wellkept._stores.corrections.store import Corrections
from wellkept._tools import corrections as tools

_route = RouteGroup("Corrections", Corrections)

CORRECTIONS = MemoryKind(
    name="corrections",
    store=Corrections,
    records=[CORRECTION],
    sections=[lessons.CORRECTIONS],
    tools=[tools.record_correction, tools.search_corrections],
    routes=[
        _route("POST /corrections", Corrections.record),
        _route("GET /corrections", Corrections.list),
        _route("POST /search/corrections", Corrections.recall, reads=True),
        _route("GET /corrections/counts", Corrections.counts),
        _route("GET /corrections/regression-cases", Corrections.regression_cases),
        _route("GET /corrections/{id}", Corrections.get),
        _route("PATCH /corrections/{id}", Corrections.update),
    ],
    display={CORRECTION: Display("replace", "red", view="learning/corrections")},
)
