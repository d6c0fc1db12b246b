"""The model's tools over HTTP: one typed endpoint for each."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any, Literal

from wellkept import Scope
from wellkept._kinds.routes import Route, RouteGroup
from wellkept._mcp.server import measure_call, tool_names
from wellkept._runtime.access import access_of
from wellkept._tools.operation import Operation
from wellkept._tools.toolset import ToolResult

tools = RouteGroup("Tools", lambda caller: caller.scope)


def list_tools(
    scope: Scope, format: Literal["openai", "anthropic"] = "openai", names: str = "all"
) -> list[dict[str, Any]]:
    """The tools' schemas for a model's request. `names` is all, compact, or names with commas."""
    return scope.tools(tool_names(names)).schemas(format)


def _runner(operation: Operation) -> Callable[..., ToolResult]:
    """A failed call gets its HTTP status, and its message is the text to show the model."""

    @wraps(operation.function)
    def run(scope: Scope, **arguments: Any) -> ToolResult:
        scope.tools([operation.name])  # refuses a tool whose store is switched off
        access, started, succeeded = access_of(scope), time.perf_counter(), False
        try:
            result = operation.perform(access, arguments)
            succeeded = True
        finally:
            measure_call(access, operation.name, started, succeeded=succeeded)
        return ToolResult(result)

    return run


def route_to(operation: Operation) -> Route:
    reads = operation.effect == "read"
    return tools(
        f"POST /tools/{operation.name}", _runner(operation), reads=reads, returns=ToolResult
    )


LIST_ROUTE = tools("GET /tools", list_tools)
