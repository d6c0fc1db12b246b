"""Endpoints as FastAPI routes."""

import inspect
from functools import partial
from typing import Annotated, Any
from urllib.parse import unquote

from anyio import to_thread
from fastapi import APIRouter, Body, Header, Path, Query, Request
from starlette.responses import JSONResponse

from wellkept._server.caller import Caller, CurrentCaller
from wellkept._server.endpoint import Endpoint
from wellkept._server.idempotency import run_once
from wellkept._tools.operation import REQUIRED, Parameters, arguments_model

_IdempotencyKey = Annotated[
    str | None,
    Header(description="Any unique text. A repeat gets the first answer and changes nothing."),
]


def add_endpoint(router: APIRouter, endpoint: Endpoint) -> None:
    route = endpoint.route
    in_body = route.method not in ("GET", "DELETE")
    model = None
    if in_body and endpoint.parameters:
        model = arguments_model(endpoint.name.title().replace("_", ""), endpoint.parameters)

    async def handle(request: Request, caller: Caller, **given: Any) -> JSONResponse:
        idempotency_key = given.pop("idempotency_key", None)
        arguments = {name: unquote(given.pop(f"path_{name}")) for name in endpoint.path_names}
        arguments |= dict(given.pop("body") or model()) if model else given
        work = partial(endpoint.call, caller, arguments)
        if route.effect == "write":
            caller.require_writing()
        if idempotency_key is not None:
            sent = f"{request.method} {request.url}"
            work = partial(run_once, caller, idempotency_key, sent, work, route.keeps_answer)
        return JSONResponse(await to_thread.run_sync(work))

    handle.__signature__ = _signature(endpoint, model, in_body)  # type: ignore[attr-defined]
    router.add_api_route(
        route.path,
        handle,
        methods=[route.method],
        response_model=endpoint.result_type,
        operation_id=endpoint.name,
        summary=(inspect.getdoc(route.function) or endpoint.name).split("\n\n")[0],
        description=inspect.getdoc(route.function),
        tags=[route.tag],
    )


def _signature(endpoint: Endpoint, model: Any, in_body: bool) -> inspect.Signature:
    declared: Parameters = {
        "request": (Request, REQUIRED),
        "caller": (CurrentCaller, REQUIRED),
    }
    for name in endpoint.path_names:
        declared[f"path_{name}"] = (Annotated[str, Path(alias=name)], REQUIRED)
    if endpoint.route.effect == "write":
        declared["idempotency_key"] = (_IdempotencyKey, None)
    if model and any(default is REQUIRED for _, default in endpoint.parameters.values()):
        declared["body"] = (Annotated[model, Body()], REQUIRED)
    elif model:
        declared["body"] = (Annotated[model | None, Body()], None)
    elif not in_body:
        for name, (kind, default) in endpoint.parameters.items():
            declared[name] = (Annotated[kind, Query()], default)
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Signature(
        [
            inspect.Parameter(name, keyword, annotation=kind, default=default)
            for name, (kind, default) in declared.items()
        ]
    )
