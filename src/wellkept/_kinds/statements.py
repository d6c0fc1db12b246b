"""The user's standing statements, which are read from their messages and fill the core."""

from wellkept._kinds.declaration import MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.statements import DISMISSAL, STORE, Statements

_route = RouteGroup("Statements", Statements)

STATEMENTS = MemoryKind(
    name=STORE,
    store=Statements,
    records=[DISMISSAL],
    routes=[
        _route("GET /statements", Statements.list),
        _route("POST /statements/{id}/correct", Statements.correct),
        _route("POST /statements/{id}/dismiss", Statements.dismiss, keeps_answer=False),
        _route("POST /statements/{id}/restore", Statements.restore, keeps_answer=False),
    ],
)
