"""Commands that serve memory: over MCP, and over HTTP."""

import signal
import socket
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wellkept import Grants, Memory
from wellkept._cli.invocation import Invocation, Names, command
from wellkept._cli.output import notify
from wellkept._core.extras import needs_extra
from wellkept._memory import runtime_of
from wellkept.errors import InvalidInput

if TYPE_CHECKING:
    from fastapi import FastAPI

commands = typer.Typer()

_SHUTDOWN_SECONDS = 20

Model = Annotated[
    str | None, typer.Option(envvar="WELLKEPT_MODEL", help="anthropic:NAME or openai:NAME.")
]


@command(commands, creates=True, shared=("db", "user", "tenant", "agent", "project", "embedder"))
def mcp(
    call: Invocation,
    tools: Annotated[str, typer.Option(help="all, compact, or names with commas.")] = "all",
    read_only: Annotated[
        bool, typer.Option("--read-only", help="Offer no tool that writes.")
    ] = False,
) -> None:
    """Serve one user's memory to an assistant, over MCP on standard input and output."""
    with needs_extra("mcp"):
        import anyio

        from wellkept._mcp.server import build_server, tool_names
        from wellkept._mcp.transports import serve_stdio

    memory = call.open(background=True)
    # A model is at the controls here, so it gets a program's grants and not the command line's.
    grants = Grants(write=()) if read_only else Grants()
    scope = memory.user(call.scope.user, call.tenant, call.agent, call.project, grants)
    server = build_server(scope, tool_names(tools))
    anyio.run(serve_stdio, server)


@command(commands, creates=True, shared=("db", "embedder"))
def serve(
    call: Invocation,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    allow_host: Annotated[Names, typer.Option(help="A name that clients use; repeatable.")] = None,
    allow_origin: Annotated[
        Names, typer.Option(help="A site that may call it; repeatable.")
    ] = None,
    redis: Annotated[str | None, typer.Option(help="A Redis URL, shared by all workers.")] = None,
    model: Model = None,
) -> None:
    """Serve the HTTP API, MCP and the inspector."""
    with needs_extra("server"):
        from wellkept._server.logs import log_as_json
        from wellkept.server import ServerSettings, create_app

    given: dict[str, Any] = {"allowed_hosts": allow_host, "allowed_origins": allow_origin}
    settings = ServerSettings(**{name: value for name, value in given.items() if value})
    listener = call.closing.enter_context(listen(host, port))
    memory = call.open(background=True, model=model, redis=redis)
    app = create_app(memory, settings=settings)
    notify(f"Serving on {address(listener)}")
    if not memory.keys.list():
        where = f" --db {call.db}" if call.db and "://" not in call.db else ""
        notify(
            f"No data is served without a key. Make one: wellkept keys create{where} --user NAME"
        )
    log_as_json()
    run(app, listener, memory)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InvalidInput(f"Cannot listen on {host} port {port}: {error.strerror}.") from error
    # Connections inherit this. Without it each answer's body waits for its headers' ack.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run(app: "FastAPI", listener: socket.socket, memory: Memory) -> None:
    import uvicorn

    # So that the first request does not wait for the embedder.
    runtime = runtime_of(memory)
    runtime.background.warm(partial(runtime.vectors.embed, ["warm"], query=True))
    # uvicorn raises the signal again once it has stopped; we still have a database to close.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])
