"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

from fastapi import APIRouter, Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import Response

from wellkept import Memory, __version__
from wellkept._kinds.declaration import MemoryKind
from wellkept._kinds.registry import KINDS
from wellkept._mcp.server import build_server, tool_names
from wellkept._mcp.transports import McpResponse
from wellkept._server.caller import CurrentCaller, refuse_unknown_parameters
from wellkept._server.endpoints import all_endpoints
from wellkept._server.events import stream_events
from wellkept._server.gate import Gate
from wellkept._server.inspector.links import SIGN_IN_PATH
from wellkept._server.inspector.page import add_page
from wellkept._server.metrics import Metrics
from wellkept._server.problems import ErrorBody, respond_to
from wellkept._server.service import Service
from wellkept._server.settings import ServerSettings
from wellkept._server.transfer import add_transfer_routes

_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorBody, "description": "The request was refused."},
    503: {"model": ErrorBody, "description": "It is overloaded, or storage or a model failed."},
}
_HEALTH_SECONDS = 3.0
_GUARDS = [Depends(refuse_unknown_parameters)]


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
    for kind in (RequestValidationError, HTTPException):  # the gate answers all other errors
        app.add_exception_handler(kind, lambda _request, error: respond_to(error))
    app.add_middleware(Gate, service=service)
    if origins := service.settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=sorted(origins), allow_methods=["*"], allow_headers=["*"]
        )

    app.router.routes.extend(_api(*KINDS.values()).routes)
    _add_operations(app, service)
    add_page(app)
    app.add_route(SIGN_IN_PATH, service.links.sign_in, methods=["POST"], include_in_schema=False)
    app.post("/mcp", dependencies=_GUARDS, include_in_schema=False)(_answer_mcp)
    return app


@cache
def _api(*kinds: MemoryKind) -> APIRouter:
    """Slow to build, and the same for every app: routes find their memory through the gate."""
    api = APIRouter(prefix="/v1", responses=_ERRORS, dependencies=_GUARDS)
    for endpoint in all_endpoints(kinds):
        endpoint.add_to(api)
    add_transfer_routes(api)
    stream: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}
    api.get("/events", tags=["Events"], response_class=Response, responses=stream)(stream_events)
    return api


def _add_operations(app: FastAPI, service: Service) -> None:
    metrics, runtime = Metrics(service.runtime), service.runtime

    def ask_database() -> None:
        with runtime.backend.read() as tables:
            tables.get_meta("embedder")

    @app.get("/healthz", tags=["Operations"], responses=_ERRORS, openapi_extra={"security": []})
    async def health() -> dict[str, str]:
        """Succeeds while the database answers. It needs no key."""
        await service.check("health", ask_database, _HEALTH_SECONDS)
        search = {"search": "keywords-only"} if runtime.vectors.calls.failure else {}
        return {"status": "ok", **search}

    @app.get("/metrics", tags=["Operations"], response_class=Response, responses=_ERRORS)
    def prometheus(caller: CurrentCaller) -> Response:
        """This process's metrics: all for an operator's key, its own tenant's for a tenant's."""
        caller.require_tenant_key()
        text = metrics.render(None if caller.key.operator else caller.key.tenant)
        return Response(text, media_type=CONTENT_TYPE_LATEST)


async def _answer_mcp(caller: CurrentCaller, tools: str | None = None) -> McpResponse:
    server = build_server(caller.scope, tool_names(tools), run=caller.run)
    return McpResponse(server, caller.service.settings.max_body_bytes)
