"""Tool memory: which parameters work for a tool, in which context."""

from wellkept._stores.tool_memory.store import ToolMemory

__all__ = ["ToolMemory"]
