"""Commands that serve memory, and the keys that open it."""

import signal
import socket
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wellkept import Grants, Memory
from wellkept._cli.invocation import Invocation, command
from wellkept._cli.output import notify, say, show_table
from wellkept._core import checks
from wellkept._core.extras import needs_extra
from wellkept.errors import InvalidInput

if TYPE_CHECKING:
    from fastapi import FastAPI

commands = typer.Typer()
keys = typer.Typer(help="Manage the server's API keys.", no_args_is_help=True)
commands.add_typer(keys, name="keys")

_SHUTDOWN_SECONDS = 20
_EXTRA_GRANTS = ("tenant", "global", "moderate", "share-patterns")

Model = Annotated[
    str | None, typer.Option(envvar="WELLKEPT_MODEL", help="anthropic:NAME or openai:NAME.")
]
Names = list[str] | None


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
    runtime = memory._runtime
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


@command(keys, "create", creates=True, shared=("db", "tenant", "json"))
def create_key(
    call: Invocation,
    user: Annotated[str | None, typer.Option(help="Bind it to one user, not the tenant.")] = None,
    name: Annotated[str | None, typer.Option(help="A note of what it is for.")] = None,
    project: Annotated[Names, typer.Option(help="One that it may name, or *; repeatable.")] = None,
    agent: Annotated[Names, typer.Option(help="One that it may name, or *; repeatable.")] = None,
    read_only: Annotated[bool, typer.Option("--read-only", help="It may not write.")] = False,
    grant: Annotated[Names, typer.Option(help=f"{', '.join(_EXTRA_GRANTS)}; repeatable.")] = None,
    operator: Annotated[bool, typer.Option("--operator", help="It may read all metrics.")] = False,
) -> None:
    """Make a key and print it. It cannot be shown again."""
    extra = {checks.choice(one, "--grant", _EXTRA_GRANTS) for one in grant or ()}
    if read_only and extra:
        raise InvalidInput("A --read-only key takes no --grant.")
    grants = Grants(
        write=() if read_only else {*Grants().write, *(extra & {"tenant", "global"})},
        moderate="moderate" in extra,
        share_patterns="share-patterns" in extra,
    )
    secret, key = _without_embedder(call).keys.create(
        call.tenant,
        user=user,
        name=name,
        grants=grants,
        projects=project or None,
        agents=agent or None,
        operator=operator,
    )
    call.report({"secret": secret, "key": key}, lambda: print(secret))
    notify(f"Made the key {key.id}. Keep it now: only its hash is stored.")


@command(keys, "list", shared=("db", "json"))
def list_keys(
    call: Invocation, tenant: Annotated[str | None, typer.Option(help="Only this one's.")] = None
) -> None:
    """List the keys, without their secrets."""
    found = _without_embedder(call).keys.list(tenant=tenant)
    columns = ("Id", "Date", "Name", "Tenant", "User", "Writes", "Projects", "Agents")
    rows = [
        (
            *(key.id, key.created_at, key.name, key.tenant, key.user or "(any)"),
            *(", ".join(sorted(names)) for names in (key.grants.write, key.projects, key.agents)),
        )
        for key in found
    ]
    call.report(found, lambda: show_table(columns, rows, empty="No keys."))


@command(keys, "revoke", shared=("db", "json"))
def revoke_key(
    call: Invocation, id: Annotated[str, typer.Argument(help="Its id, or the key.")]
) -> None:
    """Delete a key. Running servers refuse it at once."""
    store = _without_embedder(call).keys
    key = store._verify(id)
    store.revoke(key.id if key else id)
    call.report({"revoked": key.id if key else id}, lambda: say("Revoked."))


def _without_embedder(call: Invocation) -> Memory:
    """A key may be made first, and must not settle which embedder the database uses."""
    call.embedder = "none"
    return call.memory
