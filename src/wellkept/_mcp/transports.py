"""MCP over standard input and output, over a socket, and over one HTTP request."""

import socket
from typing import Any

from anyio import wrap_file
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.responses import Response
from starlette.types import Receive, Scope, Send


async def serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def serve_socket(server: Server[Any], connection: socket.socket) -> None:
    """The same lines of JSON, from a client that a relay connects."""
    with (
        connection.makefile("r", encoding="utf-8", errors="replace") as reader,
        connection.makefile("w", encoding="utf-8") as writer,
    ):
        async with stdio_server(wrap_file(reader), wrap_file(writer)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())


class McpResponse(Response):
    """Nothing outlives the request, so any worker can answer and the app needs no lifespan."""

    def __init__(self, server: Server[Any], max_body_bytes: int) -> None:
        super().__init__()
        self._manager = StreamableHTTPSessionManager(
            server, stateless=True, json_response=True, max_request_body_size=max_body_bytes
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._manager.run():
            await self._manager.handle_request(scope, receive, send)
