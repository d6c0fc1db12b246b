"""Claude's memory tool on a scope's files, for the Anthropic SDK's `tool_runner`."""

from collections.abc import Mapping
from typing import Any, get_args

from wellkept._async.scope import AsyncScope
from wellkept._core.extras import needs_extra
from wellkept._runtime.access import access_of
from wellkept._scope import Scope
from wellkept._stores.files.tree import delete_private_files
from wellkept._tools.files import Command
from wellkept.errors import InvalidInput

with needs_extra("anthropic"):
    from anthropic.lib.tools import BetaFunctionToolResultType, ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
    from anthropic.types import beta
    from anyio import to_thread

__all__ = ["AsyncMemoryTool", "MemoryTool"]


class _Commands:
    def __init__(self, scope: Scope | AsyncScope) -> None:
        scope = scope.sync if isinstance(scope, AsyncScope) else scope
        if not isinstance(scope, Scope):
            raise InvalidInput("Pass a scope, such as memory.user('alice').")
        self._access = access_of(scope)
        self._tools = scope.tools(["memory"])

    def run(self, command: Any) -> str:
        # The SDK builds its command objects without validating them.
        result = self._tools.call("memory", dict(command))
        if result.is_error:
            raise ToolError(result.content)
        return result.content

    def clear(self) -> str:
        delete_private_files(self._access)
        return "All memory cleared"


def _require_known(arguments: object) -> None:
    if not isinstance(arguments, Mapping) or arguments.get("command") not in get_args(Command):
        raise ToolError(f"Error: `command` must be one of: {', '.join(get_args(Command))}.")


class MemoryTool(BetaAbstractMemoryTool):
    """Pass it in `tools` to the `tool_runner` of an `Anthropic` client."""

    def __init__(
        self, scope: Scope, *, cache_control: beta.BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._commands = _Commands(scope)

    def call(self, input: object) -> BetaFunctionToolResultType:
        _require_known(input)
        return super().call(input)

    def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        return self._commands.run(command)

    def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        return self._commands.run(command)

    def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        return self._commands.run(command)

    def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        return self._commands.run(command)

    def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        return self._commands.run(command)

    def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        return self._commands.run(command)

    def clear_all_memory(self) -> str:
        """Delete the user's own files. Shared files and the other stores stay."""
        return self._commands.clear()


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """The same for an `AsyncAnthropic` client. The database is used on a worker thread."""

    def __init__(
        self,
        scope: Scope | AsyncScope,
        *,
        cache_control: beta.BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._commands = _Commands(scope)

    async def call(self, input: object) -> BetaFunctionToolResultType:
        _require_known(input)
        return await super().call(input)

    async def view(self, command: beta.BetaMemoryTool20250818ViewCommand) -> str:
        return await self._run(command)

    async def create(self, command: beta.BetaMemoryTool20250818CreateCommand) -> str:
        return await self._run(command)

    async def str_replace(self, command: beta.BetaMemoryTool20250818StrReplaceCommand) -> str:
        return await self._run(command)

    async def insert(self, command: beta.BetaMemoryTool20250818InsertCommand) -> str:
        return await self._run(command)

    async def delete(self, command: beta.BetaMemoryTool20250818DeleteCommand) -> str:
        return await self._run(command)

    async def rename(self, command: beta.BetaMemoryTool20250818RenameCommand) -> str:
        return await self._run(command)

    async def clear_all_memory(self) -> str:
        """Delete the user's own files. Shared files and the other stores stay."""
        return await to_thread.run_sync(self._commands.clear)

    async def _run(self, command: object) -> str:
        return await to_thread.run_sync(self._commands.run, command)
