"""The scope that an adapter was given, and work on it away from the event loop."""

import asyncio
from collections.abc import Callable, Collection
from functools import partial
from typing import Any, TypeVar

from wellkept._async.scope import AsyncScope
from wellkept._async.twin import threads_of
from wellkept._core import checks
from wellkept._kinds.registry import COMPACT_TOOLS, TOOLS
from wellkept._runtime.access import access_of
from wellkept._scope import Scope
from wellkept._tools.operation import Operation
from wellkept._tools.toolset import ToolResult
from wellkept.errors import InvalidInput, StoreDisabled

AnyScope = Scope | AsyncScope
_Result = TypeVar("_Result")


class ScopeSource:
    """A scope, or a function that picks one by what the framework knows of the call."""

    def __init__(self, given: AnyScope | Callable[[Any], AnyScope]) -> None:
        if not isinstance(given, AnyScope) and not callable(given):
            raise InvalidInput("Pass a scope, such as memory.user('alice').")
        self._given = given

    def get(self, context: object = None) -> Scope:
        """It may open the database, so it belongs on a thread."""
        scope = self._given if isinstance(self._given, AnyScope) else self._given(context)
        if not isinstance(scope, AnyScope):
            raise InvalidInput("The function must return a scope, such as memory.user('alice').")
        return scope.sync if isinstance(scope, AsyncScope) else scope

    async def run(self, work: Callable[..., _Result], *arguments: object) -> _Result:
        if isinstance(self._given, AsyncScope):  # on its threads, so that close() waits for it
            return await threads_of(self._given).run(partial(work, *arguments), "adapter")
        return await asyncio.to_thread(work, *arguments)

    def operations(self, names: Collection[str] | None) -> list[Operation]:
        """The tools of these names. Only an open scope can say which stores are switched off."""
        if isinstance(self._given, Scope):
            names = self._given.tools(names).names
        elif names is None or names == "compact":
            names = TOOLS if names is None else COMPACT_TOOLS
        listed = dict.fromkeys([names] if isinstance(names, str) else names)
        return [TOOLS[checks.choice(name, "Each tool name", TOOLS)] for name in listed]

    def schema(self, operation: Operation) -> dict[str, Any]:
        """What a scope may write is known only if it is the same for every call."""
        is_fixed = isinstance(self._given, AnyScope)
        return operation.schema(access_of(self.get()) if is_fixed else None)

    def call(self, context: object, name: str, arguments: Any) -> ToolResult:
        scope = self.get(context)
        try:
            return scope.tools([name]).call(name, arguments)
        except StoreDisabled as error:
            return ToolResult(str(error), is_error=True)
