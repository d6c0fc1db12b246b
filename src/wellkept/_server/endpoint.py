"""A declared route as a FastAPI endpoint, whose types follow from its function's signature."""

import inspect
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin, get_type_hints
from urllib.parse import unquote

from fastapi import APIRouter, Body, Header, Path, Query, Request
from pydantic import BaseModel, BeforeValidator, Field
from starlette.responses import JSONResponse

from wellkept._core.checks import parsed_time
from wellkept._core.plain import to_plain
from wellkept._kinds.routes import Route
from wellkept._server.caller import Caller, CurrentCaller
from wellkept._server.idempotency import run_once
from wellkept._tools.operation import REQUIRED, Parameters, arguments_model, parameters_of

DEFAULT_PAGE = 100
_Limit = Annotated[int, Field(ge=1, le=1000)]
_Offset = Annotated[int, Field(ge=0, le=10**9)]
_IdempotencyKey = Annotated[
    str | None,
    Header(description="Any unique text. A repeat gets the first answer and changes nothing."),
]
_Item = TypeVar("_Item")

# The library takes any collection, and a span in either form. JSON has lists and seconds.
_JSON_TYPES: dict[Any, Any] = {
    Collection[str]: Sequence[str],
    Collection[str] | None: Sequence[str] | None,
    timedelta | float | None: float | None,
    datetime | None: Annotated[datetime, BeforeValidator(partial(parsed_time, name="It"))] | None,
}


@dataclass(frozen=True)
class Page(Generic[_Item]):
    items: Sequence[_Item]
    next_offset: int | None  # None on the last page


def _arguments_in(body: BaseModel) -> dict[str, Any]:
    """A flag that was not sent is not passed on, since `False` may mean more than silence."""
    return {
        name: value for name, value in body if value is not False or name in body.model_fields_set
    }


class Endpoint:
    def __init__(self, route: Route, subject: Callable[[Caller], object]) -> None:
        """`subject` gives the route's target its first argument."""
        self.route = route
        self._subject = subject
        self._name = re.sub(r"\W+", "_", f"{route.method}{route.path}".lower()).strip("_")
        self._path_names: list[str] = re.findall(r"{(\w+)}", route.path)
        _, *self._target_names = inspect.signature(route.target).parameters
        hints = {**get_type_hints(route.function, include_extras=True), **route.types}
        self._result = hints.get("returns", hints["return"])
        self._is_list = get_origin(self._result) is list
        self._parameters = self._request_parameters(hints)
        self._body: type[BaseModel] | None = None
        if self._parameters and route.method not in ("GET", "DELETE"):
            self._body = arguments_model(self._name.title().replace("_", ""), self._parameters)

    def add_to(self, router: APIRouter) -> None:
        async def handle(**given: Any) -> JSONResponse:
            return await self._handle(**given)

        handle.__signature__ = self._signature()  # type: ignore[attr-defined]
        about = inspect.getdoc(self.route.function)
        router.add_api_route(
            self.route.path,
            handle,
            methods=[self.route.method],
            response_model=Page[get_args(self._result)[0]] if self._is_list else self._result,  # type: ignore[misc]
            operation_id=self._name,
            summary=(about or self._name).split("\n\n")[0],
            description=about,
            tags=[self.route.tag],
        )

    def _request_parameters(self, hints: dict[str, Any]) -> Parameters:
        """The type and default of each argument that the query or the body gives."""
        found = {
            name: (_JSON_TYPES.get(hint, hint), default)
            for name, (hint, default) in parameters_of(self.route.function, hints).items()
            if name not in self._path_names
        }
        if self._is_list and {"limit", "offset"} <= found.keys():
            found["limit"] = (_Limit, found["limit"][1] or DEFAULT_PAGE)
            found["offset"] = (_Offset, 0)
        return found

    def _signature(self) -> inspect.Signature:
        """What FastAPI reads from a request and passes to `_handle`."""
        declared: Parameters = {"request": (Request, REQUIRED), "caller": (CurrentCaller, REQUIRED)}
        for name in self._path_names:
            declared[f"path_{name}"] = (Annotated[str, Path(alias=name)], REQUIRED)
        if self.route.effect == "write":
            declared["idempotency_key"] = (_IdempotencyKey, None)
        if self._body is None:
            for name, (hint, default) in self._parameters.items():
                declared[name] = (Annotated[hint, Query()], default)
        elif any(default is REQUIRED for _, default in self._parameters.values()):
            declared["body"] = (Annotated[self._body, Body()], REQUIRED)
        else:
            declared["body"] = (Annotated[self._body | None, Body()], None)
        keyword = inspect.Parameter.KEYWORD_ONLY
        return inspect.Signature(
            [
                inspect.Parameter(name, keyword, annotation=hint, default=default)
                for name, (hint, default) in declared.items()
            ]
        )

    async def _handle(
        self, request: Request, caller: Caller, idempotency_key: str | None = None, **given: Any
    ) -> JSONResponse:
        if self.route.effect == "write":
            caller.require_writing()
        arguments = {name: unquote(given.pop(f"path_{name}")) for name in self._path_names}
        arguments |= _arguments_in(given["body"] or self._body()) if self._body else given
        work = partial(self._call, caller, arguments)
        if idempotency_key is not None:
            address, body = str(request.url).partition("/v1/")[2], await request.body()
            sent = [address, request.method, body.hex()]
            work = partial(run_once, caller, idempotency_key, sent, work, self.route.keeps_answer)
        return JSONResponse(await caller.run(self._name, work))

    def _call(self, caller: Caller, arguments: dict[str, Any]) -> Any:
        """Run it, and return plain JSON."""
        path_values = {name: arguments.pop(name) for name in self._target_names}
        call = partial(self.route.function, self.route.target(self._subject(caller), **path_values))
        if not self._is_list:
            return to_plain(call(**arguments))
        if "offset" not in self._parameters:
            return to_plain(Page(call(**arguments), None))
        limit, offset = arguments["limit"], arguments["offset"]
        items = call(**{**arguments, "limit": limit + 1})
        return to_plain(Page(items[:limit], offset + limit if len(items) > limit else None))
