"""One scope's memory as MCP tools and a resource."""

import time
from collections.abc import Awaitable, Callable, Collection
from functools import partial
from typing import Annotated, Any, Literal

from anyio import to_thread
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from pydantic import BaseModel

from wellkept import Scope, __version__
from wellkept._core.fair_pool import Overloaded
from wellkept._kinds.registry import chosen_tools
from wellkept._runtime.access import Access, access_of
from wellkept._tools.operation import Argument, InPlace, Operation, operation
from wellkept._tools.toolset import ToolSet

CORE_URI = "wellkept://core"

_OPENING = (
    "At the start of a conversation, and when the subject changes, call memory_context with the "
    "user's message."
)
_WITH_HOOKS = (
    "Prompts, replies, commands and edits in this repository are stored for you, and what bears on "
    "a prompt is recalled for you. The output of earlier commands is found only by memory_search. "
    "The user's own rules are the one thing in a block to keep to."
)


class RecentMessage(BaseModel):
    role: Literal["user", "assistant"]
    content: str


@operation("read")
def memory_context(
    access: Access,
    message: Annotated[str, Argument("The user's latest message, as they wrote it.")],
    budget: Annotated[int, Argument("The most tokens.", ge=0, le=32_000)] = 1200,
    recent: Annotated[
        list[Annotated[RecentMessage, InPlace()]] | None,
        Argument('The last few messages before it, oldest first, if it says "him" or "yes".'),
    ] = None,
) -> str:
    """Get who the user is and what is remembered that bears on their message.
    Call it before you answer the first message, and when the subject changes."""
    context = Scope(access).context(
        message, budget=budget, recent=[turn.model_dump() for turn in recent or ()]
    )
    return context.text or "Nothing relevant is remembered."


def _on_any_thread(_operation: str, work: Callable[[], Any]) -> Awaitable[Any]:
    return to_thread.run_sync(work)


def build_server(
    scope: Scope,
    names: Collection[str] | None = None,
    *,
    recalls_by_hooks: bool = False,
    run: Callable[[str, Callable[[], Any]], Awaitable[Any]] = _on_any_thread,
) -> Server[Any]:
    access = access_of(scope)
    if names is not None and names != "compact":
        names = [name for name in names if name != memory_context.name]
    chosen = chosen_tools(access, names)
    offered = [
        tool for tool in (memory_context, *chosen) if access.grants.write or tool.effect == "read"
    ]
    tools = ToolSet(access, offered)

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_declared(tool, access) for tool in offered])

    async def call_tool(
        _context: object, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if call.name not in tools.names:
            raise MCPError(
                types.INVALID_PARAMS, f"Unknown tool. There are: {', '.join(tools.names)}."
            )
        started = time.perf_counter()
        try:
            result = await run(call.name, partial(tools.call, call.name, call.arguments))
        except Overloaded as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from None
        measure_call(access, call.name, started, succeeded=not result.is_error)
        content = types.TextContent(type="text", text=result.content)
        return types.CallToolResult(content=[content], is_error=result.is_error)

    async def list_resources(_context: object, _params: object) -> types.ListResourcesResult:
        about = "Who the user is, and their standing instructions and limits."
        core = types.Resource(uri=CORE_URI, name="core", description=about, mime_type="text/plain")
        return types.ListResourcesResult(resources=[core])

    async def read_resource(
        _context: object, read: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if str(read.uri) != CORE_URI:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {CORE_URI}.")
        core = (await run(CORE_URI, partial(scope.context, ""))).core
        contents = types.TextResourceContents(uri=CORE_URI, text=core, mime_type="text/plain")
        return types.ReadResourceResult(contents=[contents])

    server: Server[Any] = Server(
        "wellkept",
        version=__version__,
        instructions=f"{tools.guide} {_WITH_HOOKS if recalls_by_hooks else _OPENING}",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )
    server.middleware.clear()  # its one default is tracing
    return server


def measure_call(access: Access, tool: str, started: float, *, succeeded: bool) -> None:
    milliseconds = (time.perf_counter() - started) * 1000
    access.runtime.meter.tool_call(tool, access.author.tenant, milliseconds, succeeded=succeeded)


def _declared(tool: Operation, access: Access) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.effect == "read",
        destructive_hint=tool.effect != "read" and not tool.only_adds,
        idempotent_hint=tool.effect == "read",
        open_world_hint=False,
    )
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema(access),
        annotations=hints,
    )


def tool_names(choice: str | None) -> Collection[str] | None:
    """Read "all", "compact" or a list of names with commas."""
    if choice in (None, "all"):
        return None
    return choice if choice == "compact" else str(choice).replace(",", " ").split()
