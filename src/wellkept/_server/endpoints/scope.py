"""The routes to a scope's own methods, and to records of any kind."""

from dataclasses import replace

from wellkept import Scope
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.browsing import Records
from wellkept._stores.corrections.store import Corrections

scope = RouteGroup("Memory", lambda caller: caller.scope)
records = RouteGroup("Memory", lambda caller: caller.scope.records)
facts = RouteGroup("Facts", lambda caller: caller.scope)
# It is here because the agent in its path must be checked against the caller's key.
for_agent = RouteGroup(
    "Corrections", lambda caller, name: replace(caller, agent=name).scope.corrections
)

ROUTES = (
    scope("POST /search", Scope.search, reads=True, session=str | None),
    scope("POST /context", Scope.context, reads=True, session=str | None),
    records("GET /records", Records.list),
    records("GET /records/{id}", Records.get),
    records("GET /changes", Records.changes),
    scope("POST /records/used", Scope.mark_used),
    scope("GET /records/{id}/related", Scope.related),
    scope("DELETE /records/{id}", Scope.forget),
    scope("POST /erase", Scope.erase),
    scope("POST /project/erase", Scope.erase_project),
    facts("POST /facts", Scope.remember),
    for_agent("POST /agents/{name}/corrections", Corrections.record),
)
