from wellkept._stores.base import Store


class ToolMemory(Store):
    _store = "tool_memory"
