"""Tool memory: which parameters worked for which tool."""

from wellkept._context.sections import experience
from wellkept._kinds.declaration import Display, MemoryKind
from wellkept._kinds.routes import RouteGroup
from wellkept._stores.tool_memory.payloads import TOOL_ENTRY, TOOL_TOTALS
from wellkept._stores.tool_memory.store import ToolMemory

_route = RouteGroup("Tool memory", ToolMemory)

TOOL_MEMORY = MemoryKind(
    name="tool_memory",
    store=ToolMemory,
    records=[TOOL_ENTRY, TOOL_TOTALS],
    sections=[experience.TOOL_PARAMETERS],
    routes=[
        _route("GET /tool-memory", ToolMemory.list),
        _route("GET /tool-memory/{tool}", ToolMemory.stats),
        _route("DELETE /tool-memory/{tool}", ToolMemory.clear),
        _route("POST /tool-memory/{tool}/uses", ToolMemory.record),
        _route("GET /tool-memory/{tool}/uses", ToolMemory.history),
        _route("GET /tool-memory/{tool}/entries", ToolMemory.entries),
        _route("GET /tool-memory/{tool}/parameter-sets", ToolMemory.parameter_sets),
        _route("POST /tool-memory/{tool}/best", ToolMemory.best, reads=True),
        _route("POST /tool-memory/{tool}/choose", ToolMemory.choose, reads=True),
    ],
    display={TOOL_ENTRY: Display("wrench", name="Tool parameters", plural="Tool parameters")},
)
