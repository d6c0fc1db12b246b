"""Learnings: insights that apply beyond one conversation."""

from wellkept._context.sections import lessons
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.learnings.learning import LEARNING
from wellkept._stores.learnings.store import Learnings
from wellkept._tools import learnings as tools

_route = RouteGroup("Learnings", Learnings)

LEARNINGS = MemoryKind(
    name="learnings",
    store=Learnings,
    records=[LEARNING],
    sections=[lessons.LEARNINGS],
    tools=[tools.save_learning, tools.search_learnings],
    routes=[
        _route("POST /learnings", Learnings.save),
        _route("GET /learnings", Learnings.list),
        _route("POST /search/learnings", Learnings.search, reads=True),
        _route("GET /learnings/{id}", Learnings.get),
        _route("PATCH /learnings/{id}", Learnings.update),
        _route("POST /learnings/{id}/retire", Learnings.retire),
    ],
    display={LEARNING: Display("lightbulb", "lime", retract_path="/learnings/{id}/retire")},
)
