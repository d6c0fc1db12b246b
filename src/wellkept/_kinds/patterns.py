"""Patterns: approaches, and how often they worked."""

from wellkept._context.sections import experience
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.patterns import PATTERN, PATTERN_OUTCOME, Patterns

_route = RouteGroup("Patterns", Patterns)

PATTERNS = MemoryKind(
    name="patterns",
    store=Patterns,
    records=[PATTERN, PATTERN_OUTCOME],
    sections=[experience.PATTERNS],
    routes=[
        _route("POST /patterns", Patterns.record),
        _route("GET /patterns", Patterns.list),
        _route("POST /search/patterns", Patterns.find, reads=True),
        _route("POST /patterns/render", Patterns.render, reads=True),
        _route("GET /patterns/{id}", Patterns.get),
        _route("POST /patterns/{id}/apply", Patterns.apply),
        _route("POST /patterns/{id}/share", Patterns.share),
    ],
    display={PATTERN: Display("sparkles", "indigo", view="learning/patterns")},
)
