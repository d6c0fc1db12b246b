"""An endpoint: a method of the library at a path. Its types come from that method's signature."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property, partial
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BeforeValidator, Field

from wellkept._core.checks import parsed_time
from wellkept._core.plain import to_plain
from wellkept._server.caller import Caller

DEFAULT_PAGE = 100
_Limit = Annotated[int, Field(ge=1, le=1000)]
_Offset = Annotated[int, Field(ge=0, le=10**9)]
_Item = TypeVar("_Item")

# The library takes any collection, and a span in either form. JSON has lists and seconds.
_ON_THE_WIRE: dict[Any, Any] = {
    Collection[str]: Sequence[str],
    Collection[str] | None: Sequence[str] | None,
    timedelta | float | None: float | None,
    datetime | None: Annotated[datetime, BeforeValidator(partial(parsed_time, name="It"))] | None,
}

REQUIRED: Any = inspect.Parameter.empty


@dataclass(frozen=True)
class Page(Generic[_Item]):
    items: Sequence[_Item]
    next_offset: int | None  # None on the last page


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    method: str
    path: str
    tag: str
    effect: Literal["read", "write"]
    # Given the caller and the path's values that it names, gives `function` its first argument.
    target: Callable[..., object]
    function: Callable[..., Any]
    keeps_answer: bool  # false where forget could not find the copy in a receipt
    types: Mapping[str, Any]  # in place of the function's annotations; "returns" for its result

    @property
    def name(self) -> str:
        return re.sub(r"\W+", "_", f"{self.method}{self.path}".lower()).strip("_")

    @cached_property
    def path_names(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    @cached_property
    def parameters(self) -> dict[str, tuple[Any, Any]]:
        """The type and default of each argument that the query or the body gives."""
        found = {
            one.name: (_ON_THE_WIRE.get(self._hints[one.name], self._hints[one.name]), one.default)
            for one in list(inspect.signature(self.function).parameters.values())[1:]
            if one.name not in self.path_names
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
        target = self.target(caller, **{name: arguments.pop(name) for name in self._target_names})
        if not self._is_list:
            return to_plain(self.function(target, **arguments))
        if "offset" not in self.parameters:
            return to_plain(Page(self.function(target, **arguments), None))
        limit, offset = arguments["limit"], arguments["offset"]
        items = self.function(target, **{**arguments, "limit": limit + 1})
        return to_plain(Page(items[:limit], offset + limit if len(items) > limit else None))

    @cached_property
    def _hints(self) -> dict[str, Any]:
        hints = {**get_type_hints(self.function, include_extras=True), **self.types}
        return {**hints, "return": self.types.get("returns", hints["return"])}

    @cached_property
    def _is_list(self) -> bool:
        return get_origin(self._hints["return"]) is list

    @cached_property
    def _target_names(self) -> list[str]:
        return list(inspect.signature(self.target).parameters)[1:]


class Group:
    """Makes the endpoints of one store."""

    def __init__(self, tag: str, target: Callable[..., object]) -> None:
        self._tag = tag
        self._target = target

    def __call__(
        self,
        route: str,
        function: Callable[..., Any],
        *,
        reads: bool = False,
        keeps_answer: bool = True,
        **types: Any,
    ) -> Endpoint:
        """`reads` marks a POST that changes nothing: its body only keeps text out of URLs."""
        method, path = route.split()
        return Endpoint(
            method=method,
            path=path,
            tag=self._tag,
            effect="read" if reads or method == "GET" else "write",
            target=self._target,
            function=function,
            keeps_answer=keeps_answer,
            types=types,
        )
