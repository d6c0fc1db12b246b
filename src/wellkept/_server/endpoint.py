"""An endpoint: a route, with the types and the call that follow from its function's signature."""

import inspect
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BeforeValidator, Field

from wellkept._core.checks import parsed_time
from wellkept._core.plain import to_plain
from wellkept._kinds.routes import Route
from wellkept._server.caller import Caller
from wellkept._tools.operation import Parameters, parameters_of

DEFAULT_PAGE = 100
_Limit = Annotated[int, Field(ge=1, le=1000)]
_Offset = Annotated[int, Field(ge=0, le=10**9)]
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


@dataclass(frozen=True)
class Endpoint:
    route: Route
    subject: Callable[[Caller], object]  # gives the route's target its first argument

    @property
    def name(self) -> str:
        return re.sub(r"\W+", "_", f"{self.route.method}{self.route.path}".lower()).strip("_")

    @cached_property
    def path_names(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.route.path)

    @cached_property
    def parameters(self) -> Parameters:
        """The type and default of each argument that the query or the body gives."""
        found = {
            name: (_JSON_TYPES.get(hint, hint), default)
            for name, (hint, default) in parameters_of(self.route.function, self._hints).items()
            if name not in self.path_names
        }
        if self._is_list and {"limit", "offset"} <= found.keys():
            found["limit"] = (_Limit, found["limit"][1] or DEFAULT_PAGE)
            found["offset"] = (_Offset, 0)
        return found

    @property
    def result_type(self) -> Any:
        returned = self._hints["return"]
        return Page[get_args(returned)[0]] if self._is_list else returned  # type: ignore[misc]

    def call(self, caller: Caller, arguments: dict[str, Any]) -> Any:
        """Run it, and return plain JSON."""
        path_values = {name: arguments.pop(name) for name in self._target_names}
        target = self.route.target(self.subject(caller), **path_values)
        if not self._is_list:
            return to_plain(self.route.function(target, **arguments))
        if "offset" not in self.parameters:
            return to_plain(Page(self.route.function(target, **arguments), None))
        limit, offset = arguments["limit"], arguments["offset"]
        items = self.route.function(target, **{**arguments, "limit": limit + 1})
        return to_plain(Page(items[:limit], offset + limit if len(items) > limit else None))

    @cached_property
    def _hints(self) -> dict[str, Any]:
        hints = {**get_type_hints(self.route.function, include_extras=True), **self.route.types}
        return {**hints, "return": self.route.types.get("returns", hints["return"])}

    @cached_property
    def _is_list(self) -> bool:
        return get_origin(self._hints["return"]) is list

    @cached_property
    def _target_names(self) -> list[str]:
        return list(inspect.signature(self.route.target).parameters)[1:]
