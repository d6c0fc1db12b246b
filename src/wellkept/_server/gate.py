"""The middleware in which every request is checked, authenticated, limited and logged."""

import asyncio
import logging
import math
import time
from functools import partial

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellkept._core.advice import called_through
from wellkept._core.fair_pool import Overloaded
from wellkept._recall.vectors import keyword_fallbacks
from wellkept._server import guards
from wellkept._server.caller import Caller
from wellkept._server.inspector.links import SIGN_IN_PATH
from wellkept._server.inspector.page import PAGE_PATHS
from wellkept._server.problems import HttpError, respond_to
from wellkept._server.service import Service
from wellkept._volatile.limits import Limiter

_log = logging.getLogger("wellkept.server")

# Everything else needs a key, so a new route is closed unless it is named here.
PUBLIC_PATHS = frozenset({"/healthz", "/openapi.json", *PAGE_PATHS})
UPLOAD_PATH = "/v1/import"
_KEY_SECONDS = 20.0
_REFUSAL_SECONDS = 0.25


class Gate:
    def __init__(self, app: ASGIApp, service: Service) -> None:
        self._app = app
        self._service = service

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        scope = dict(scope)
        started, status = time.perf_counter(), 0
        fallbacks: list[str] = []

        async def send_marked(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                headers.setdefault("cache-control", "no-store")
                headers["x-content-type-options"] = "nosniff"
                if fallbacks:
                    headers["wellkept-search"] = "keywords-only"
            await send(message)

        listening = keyword_fallbacks.set(fallbacks)
        try:
            is_page = Headers(scope=scope).get("wellkept-interface") == "page"
            with called_through("page" if is_page else "http"):
                await self._app(scope, await self._admit(scope, receive), send_marked)
        except Exception as error:
            if status:  # too late to answer: breaking the connection shows the client
                raise
            if isinstance(error, Overloaded) or getattr(error, "status", None) == 429:
                await asyncio.sleep(_REFUSAL_SECONDS)  # a client that retries at once hogs the CPU
            await respond_to(error)(scope, receive, send_marked)
        finally:
            keyword_fallbacks.reset(listening)
            _log_request(scope, status, started)

    async def _admit(self, scope: Scope, receive: Receive) -> Receive:
        headers, settings = Headers(scope=scope), self._service.settings
        guards.check_host_and_origin(headers, settings)
        scope["path"] = guards.routable_path(scope)
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        if path in PUBLIC_PATHS and scope["method"] in ("GET", "HEAD"):
            return receive
        if path == SIGN_IN_PATH and scope["method"] == "POST":  # it checks a ticket itself
            return receive
        authenticate = partial(self._authenticate, guards.bearer(headers))
        scope["caller"] = await self._service.check("key", authenticate, _KEY_SECONDS)
        most = settings.max_upload_bytes if path == UPLOAD_PATH else settings.max_body_bytes
        limited = guards.limit_body(receive, headers, most, settings.client_timeout)
        if path == UPLOAD_PATH:
            return limited
        body = await Request(scope, limited).body()
        guards.check_nesting(body, self._service.memory.settings.max_json_depth)
        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return replay

    def _authenticate(self, secret: str) -> Caller:
        """The database is asked every time, so that a revoked key stops at once everywhere."""
        key = self._service.verify(secret)
        if key is None:
            advice = "Send 'Authorization: Bearer KEY' with a key from `wellkept keys create`."
            raise HttpError(401, "unauthorized", advice, {"www-authenticate": "Bearer"})
        rate = self._service.settings.requests_per_minute
        if rate and (wait := self._service.runtime.service(Limiter).take(key.id, rate)):
            message = f"This key is over its {rate:,} requests a minute."
            raise HttpError(429, "rate_limited", message, {"retry-after": str(math.ceil(wait))})
        return Caller(self._service, key, secret)


def _log_request(scope: Scope, status: int, started: float) -> None:
    # The route's pattern and not the URL, which names users and holds queries.
    details = {
        "method": scope["method"],
        "route": getattr(scope.get("route"), "path", None),
        "status": status,
        "ms": round((time.perf_counter() - started) * 1000, 1),
        "key": scope["caller"].key.id if "caller" in scope else None,
    }
    _log.info("request", extra=details)
