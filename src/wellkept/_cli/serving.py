"""Commands that run until stopped: the MCP server, the HTTP server and the worker."""

import gc
import logging
import os
import signal
import socket
import time
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wellkept import Grants, Memory
from wellkept._cli.commands import Commands
from wellkept._cli.invocation import SCOPE, Invocation, Model, Names
from wellkept._cli.output import notify
from wellkept._core import checks
from wellkept._core.extras import needs_extra
from wellkept._core.threads import on_thread
from wellkept._memory import runtime_of
from wellkept.errors import InvalidInput, StorageError

if TYPE_CHECKING:
    import uvicorn
    from fastapi import FastAPI

commands = Commands()

_SHUTDOWN_SECONDS = 20
_RETENTION_SECONDS = 3600


@commands.add(creates=True, shared=SCOPE)
def mcp(
    call: Invocation,
    tools: Annotated[str, "all, compact, or names with commas."] = "all",
    read_only: Annotated[bool, "Offer no tool that writes."] = False,
) -> None:
    """Serve one user's memory to an assistant, over MCP on standard input and output."""
    with needs_extra("mcp"):
        import anyio

        from wellkept._mcp.server import build_server, tool_names
        from wellkept._mcp.transports import serve_stdio

    call.open(background=True)
    # A model is at the controls here, so it gets a program's grants and not the command line's.
    grants = Grants(write=()) if read_only else Grants()
    scope = call.scope_with(grants)
    server = build_server(scope, tool_names(tools))
    anyio.run(serve_stdio, server)


@commands.add(creates=True, shared=("db", "embedder"))
def serve(
    call: Invocation,
    host: Annotated[str, "The address to listen on."] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    allow_host: Annotated[Names, "A name that clients use; repeatable."] = None,
    allow_origin: Annotated[Names, "A site that may call it; repeatable."] = None,
    redis: Annotated[str | None, "A Redis URL, shared by all workers."] = None,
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


@commands.add(creates=True, shared=("db", "embedder"))
def worker(
    call: Invocation,
    model: Model = None,
    redis: Annotated[
        str | None, typer.Option(help="The servers' Redis.", envvar="WELLKEPT_REDIS")
    ] = None,
    poll: Annotated[float, "Seconds between looks for new work."] = 1.0,
) -> None:
    """Run jobs, embed new records and apply the rules of retention, until interrupted."""
    if not checks.number(poll, "--poll", most=3600):
        raise InvalidInput("--poll must be above 0.")
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("wellkept.jobs").setLevel(logging.INFO)  # where an outage shows
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # The servers beside it switch their background work off, often in a shared environment.
    os.environ["WELLKEPT_BACKGROUND_JOBS"] = "true"
    with suppress(KeyboardInterrupt):
        memory = call.open(background=True, model=model, redis=redis)
        notify("The worker is running." + ("" if model else " Jobs that need --model will wait."))
        retention_due = time.monotonic()
        while True:
            runtime_of(memory).background.wake()  # nothing tells it of other processes' writes
            if time.monotonic() >= retention_due:
                _apply_retention(memory)
                retention_due = time.monotonic() + _RETENTION_SECONDS
            time.sleep(poll)
    notify("Stopping. Unfinished jobs go back to the queue.")


def _apply_retention(memory: Memory) -> None:
    log = logging.getLogger("wellkept.jobs")
    try:
        counts = memory.retention.apply()
    except StorageError as error:  # the worker outlasts an outage, and the next round catches up
        log.warning("Retention is put off: %s", error)
    else:
        if total := sum(sum(by_kind.values()) for by_kind in counts.values()):
            log.info("Retention deleted %d records.", total)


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

    from wellkept._server.heap import keep_trimming

    on_thread(keep_trimming)
    # A full collection stops every request, mostly to walk modules and routes that never die.
    gc.freeze()
    # So that the first request does not wait for the embedder.
    runtime = runtime_of(memory)
    runtime.background.warm(partial(runtime.vectors.embed, ["warm"], query=True))
    # uvicorn raises the signal again once it has stopped; we still have a database to close.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: None)
    uvicorn.Server(server_config(app)).run([listener])


def server_config(app: "FastAPI") -> "uvicorn.Config":
    import uvicorn

    from wellkept._server.connections import protocol_with_deadline

    return uvicorn.Config(
        app,
        http=protocol_with_deadline(app.state.service.settings.client_timeout),
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
