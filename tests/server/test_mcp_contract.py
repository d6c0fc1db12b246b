import asyncio

import pytest
from mcp import Client, MCPError, types

from wellkept._mcp.server import build_server


def test_only_tools_that_replace_nothing_promise_so(alice):
    async def main():
        async with Client(build_server(alice)) as client:
            return (await client.list_tools()).tools

    hints = {tool.name: tool.annotations for tool in asyncio.run(main())}
    adding = {name for name, of in hints.items() if not (of.destructive_hint or of.read_only_hint)}
    assert adding == {"save_learning", "log_decision", "record_outcome", "create_goal"}


@pytest.mark.parametrize("name", ["no_such_tool", "create_entity"])
def test_a_tool_that_is_not_offered_is_a_protocol_error(alice, name):
    async def main():
        async with Client(build_server(alice, "compact")) as client:
            with pytest.raises(MCPError, match="memory_search") as failure:
                await client.call_tool(name, {})
            assert (await client.call_tool("memory_search", {})).is_error
            return failure.value.code

    assert asyncio.run(main()) == types.INVALID_PARAMS
