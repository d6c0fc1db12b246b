"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from wellkept import Memory, __version__
from wellkept._kinds.declaration import MemoryKind
from wellkept._kinds.registry import KINDS
from wellkept._mcp.server import build_server, tool_names
from wellkept._mcp.transports import answer_request
from wellkept._memory import runtime_of
from wellkept._server.caller import (
    Caller,
    CurrentCaller,
    refuse_undeclared_parameters,
    refuse_unknown_parameters,
)
from wellkept._server.endpoints import all_endpoints
from wellkept._server.events import stream_events
from wellkept._server.gate import PUBLIC_PATHS, Gate, Service
from wellkept._server.inspector.links import SIGN_IN_PATH
from wellkept._server.inspector.page import add_page
from wellkept._server.metrics import Metrics
from wellkept._server.problems import ErrorBody, handle_errors
from wellkept._server.routing import add_endpoint
from wellkept._server.settings import ServerSettings
from wellkept._server.transfer import add_transfer_routes

_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorBody, "description": "The request was refused."},
    503: {"model": ErrorBody, "description": "Storage or a model failed."},
}


def create_app(memory: Memory | None = None, *, settings: ServerSettings | None = None) -> FastAPI:
    """The server as an app that you can run or mount. A `memory` that you give is yours to close.

    Without one it opens `Memory()`, which suits `uvicorn --factory wellkept.server:create_app`.
    """
    service = Service(memory or Memory(), settings or ServerSettings())

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        yield
        if memory is None:
            service.memory.close()

    app = FastAPI(
        title="wellkept",
        version=__version__,
        lifespan=lifespan,
        docs_url=None,  # those pages load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    handle_errors(app)
    app.add_middleware(Gate, service=service)
    if origins := service.settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=sorted(origins), allow_methods=["*"], allow_headers=["*"]
        )

    app.router.routes.extend(_api(*KINDS.values()).routes)
    _add_operations(app, service)
    add_page(app)
    app.add_route(SIGN_IN_PATH, service.links.sign_in, methods=["POST"], include_in_schema=False)
    app.add_route("/mcp", _McpRoute(), methods=["POST"], include_in_schema=False)  # type: ignore[arg-type]
    _declare_keys(app)
    return app


@cache
def _api(*kinds: MemoryKind) -> APIRouter:
    """Slow to build, and the same for every app: routes find their memory through the gate."""
    guards = [Depends(refuse_undeclared_parameters)]
    api = APIRouter(prefix="/v1", responses=_ERRORS, dependencies=guards)
    for endpoint in all_endpoints(kinds):
        add_endpoint(api, endpoint)
    add_transfer_routes(api)
    stream: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}
    api.get("/events", tags=["Events"], response_class=Response, responses=stream)(stream_events)
    return api


def _add_operations(app: FastAPI, service: Service) -> None:
    metrics = Metrics(service.memory)

    @app.get("/healthz", tags=["Operations"], responses=_ERRORS)
    def health() -> dict[str, str]:
        """Succeeds while the database answers. It needs no key."""
        with runtime_of(service.memory).backend.read() as tables:
            tables.get_meta("embedder")
        return {"status": "ok"}

    @app.get("/metrics", tags=["Operations"], response_class=Response, responses=_ERRORS)
    def prometheus(caller: CurrentCaller) -> Response:
        """This process's metrics: all for an operator's key, its own tenant's for a tenant's."""
        caller.require_tenant_key()
        text = metrics.render(None if caller.key.operator else caller.key.tenant)
        return Response(text, media_type=CONTENT_TYPE_LATEST)


class _McpRoute:
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refuse_unknown_parameters(Request(scope), ["tools"])
        query = Request(scope).query_params
        caller = Caller(scope["authenticated"], *map(query.get, ("user", "agent", "project")))
        server = build_server(caller.scope, tool_names(query.get("tools")))
        max_bytes = caller.authenticated.service.settings.max_body_bytes
        await answer_request(server, scope, receive, send, max_body_bytes=max_bytes)


def _declare_keys(app: FastAPI) -> None:
    """The gate checks keys, and FastAPI cannot see that, so the schema is told."""
    describe = app.openapi

    def openapi() -> dict[str, Any]:
        schema = describe()
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        for path, operations in schema["paths"].items():
            for operation in operations.values():
                operation["security"] = [] if path in PUBLIC_PATHS else [{"key": []}]
        return schema

    app.openapi = openapi  # type: ignore[method-assign]
