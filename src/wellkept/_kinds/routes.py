"""Declaring HTTP routes without importing the server. `_server` makes endpoints of them."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple


class Route(NamedTuple):
    """A function at a path. The request's and the answer's types come from its signature."""

    method: str
    path: str
    tag: str
    effect: Literal["read", "write"]
    target: Callable[..., object]  # see `RouteGroup`
    function: Callable[..., Any]
    keeps_answer: bool  # false where forget could not find the copy in a receipt
    types: Mapping[str, Any]  # in place of the function's annotations; "returns" for its result


class RouteGroup:
    """Makes routes to the methods of one object, under one tag in the API's documentation."""

    def __init__(self, tag: str, target: Callable[..., object]) -> None:
        """`target` makes that object, from an `Access` and any values of the path that it names."""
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
    ) -> Route:
        """`reads` marks a POST that changes nothing: its body only keeps text out of URLs."""
        method, path = route.split()
        effect: Literal["read", "write"] = "read" if reads or method == "GET" else "write"
        return Route(method, path, self._tag, effect, self._target, function, keeps_answer, types)
