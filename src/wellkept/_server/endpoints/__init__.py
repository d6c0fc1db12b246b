"""Every endpoint under /v1. A test fails if a store gains a method that has none."""

from collections.abc import Sequence

from wellkept._kinds.declaration import MemoryKind
from wellkept._runtime.access import access_of
from wellkept._server.endpoint import Endpoint
from wellkept._server.endpoints import admin, keys, scope, tools


def all_endpoints(kinds: Sequence[MemoryKind]) -> list[Endpoint]:
    """A kind's routes start from the caller's `Access`, and the server's own from the caller."""
    of_kinds = [route for kind in kinds for route in kind.routes]
    of_tools = [tools.route_to(tool) for kind in kinds for tool in kind.tools]
    of_server = [*scope.ROUTES, tools.LIST_ROUTE, *of_tools, *keys.ROUTES, *admin.ROUTES]
    return [
        *(Endpoint(route, lambda caller: access_of(caller.scope)) for route in of_kinds),
        *(Endpoint(route, lambda caller: caller) for route in of_server),
    ]
