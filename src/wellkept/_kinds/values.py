"""Values under keys, and the items of LangGraph's store."""

from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.adapted.items import STORE_ITEM
from wellkept._stores.values.store import Values
from wellkept._stores.values.value import SESSION_VALUE, VALUE

_route = RouteGroup("Values", Values)

VALUES = MemoryKind(
    name="values",
    store=Values,
    records=[VALUE, SESSION_VALUE, STORE_ITEM],
    routes=[
        _route("GET /values", Values.list),
        _route("PUT /values/{key}", Values.set, keeps_answer=False),
        _route("GET /values/{key}", Values.entry),
        _route("DELETE /values/{key}", Values.delete),
        _route("POST /value-cache/invalidate", Values.invalidate),
        _route("POST /value-cache/bump", Values.bump_version),
    ],
    display={STORE_ITEM: Display(name="LangGraph item")},
)
