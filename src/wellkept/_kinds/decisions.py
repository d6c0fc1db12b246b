"""Decisions, and how they turned out."""

from wellkept._context.sections import lessons
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.decisions import DECISION, DECISION_OUTCOME, Decisions
from wellkept._tools import decisions as tools

_route = RouteGroup("Decisions", Decisions)

DECISIONS = MemoryKind(
    name="decisions",
    store=Decisions,
    records=[DECISION, DECISION_OUTCOME],
    sections=[lessons.DECISIONS],
    tools=[tools.log_decision, tools.record_outcome, tools.search_decisions],
    routes=[
        _route("POST /decisions", Decisions.log),
        _route("GET /decisions", Decisions.list),
        _route("POST /search/decisions", Decisions.search, reads=True),
        _route("GET /decisions/{id}", Decisions.get),
        _route("POST /decisions/{id}/outcomes", Decisions.record_outcome),
    ],
    display={
        DECISION: Display(
            "signpost", "teal", view="learning/decisions", also_forgotten="Its outcomes go too."
        ),
        DECISION_OUTCOME: Display("signpost", "teal", name="Outcome", view="learning/decisions"),
    },
)
