"""`wellkept ui`: the inspector on loopback, signed in by a one-time link."""

import os
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Annotated
from urllib.parse import urlencode

import typer

from wellkept import Grants, Memory
from wellkept._cli.commands import Commands
from wellkept._cli.invocation import SCOPE, Invocation, Model
from wellkept._cli.output import notify
from wellkept._cli.serving import address, listen, run
from wellkept._core.extras import needs_extra
from wellkept._core.records import VISIBILITIES
from wellkept._memory import runtime_of
from wellkept._storage.opening import file_named
from wellkept._stores.keys import ANY, Key
from wellkept.errors import InvalidInput

commands = Commands()

USUAL_PORT = 8741  # so that a bookmark outlasts a restart

Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, help=f"{USUAL_PORT} if that is free. 0 picks any free one."),
]
Browser = Annotated[bool, typer.Option(help="Open the inspector's link, besides printing it.")]

# Whoever can run this can read the database, so narrower grants would protect nothing.
_EVERYTHING = Grants(write=VISIBILITIES, moderate=True, share_patterns=True)


@commands.add(shared=SCOPE)
def ui(
    call: Invocation,
    port: Port = None,
    browser: Browser = True,
    read_only: Annotated[bool, "Allow no changes."] = False,
    model: Model = None,
) -> None:
    """Open the inspector: see what is remembered and why, and fix it."""
    with listen_for_inspector(port) as listener:
        if read_only and call.chosen_embedder:
            call.embedder = "auto"  # naming one would record it in a database that has none
        call.creates, is_new = not read_only, call.lacks_file()
        memory = call.open(background=not read_only, model=model)
        scope = call.scope  # a bad name fails here, and not in the page
        if is_new:
            notify(f"Created a new, empty database at {file_named(call.db)}.")
        _mention_other_tenants(memory, scope.tenant)
        named = {"user": call.user, "agent": scope.agent, "project": scope.project}
        opening = {name: value for name, value in named.items() if value is not None}
        grants = Grants(write=()) if read_only else _EVERYTHING
        serve_inspector(listener, memory, owners_key(scope.tenant, grants), opening, browser)


def listen_for_inspector(port: int | None) -> socket.socket:
    """Fails on a missing extra or a busy port, so call it before any database is opened."""
    with needs_extra("server"):
        import wellkept._server.inspector.links
        import wellkept.server  # noqa: F401

    if port is not None:
        return listen("127.0.0.1", port)
    try:
        return listen("127.0.0.1", USUAL_PORT)
    except InvalidInput as refusal:
        notify(f"{refusal} Taking another port, so bookmarks will not lead here.")
        return listen("127.0.0.1", 0)


def serve_inspector(
    listener: socket.socket, memory: Memory, key: Key, opening: Mapping[str, str], browser: bool
) -> None:
    """Serve the key's tenant until stopped. `opening` has the parameters of the first address."""
    from wellkept._server.inspector.links import TICKET_MINUTES
    from wellkept.server import ServerSettings, create_app

    # What the environment allows a deployed server must not open this one to other sites.
    settings = ServerSettings(allowed_hosts=frozenset(), allowed_origins=frozenset())
    app = create_app(memory, settings=settings)

    def print_link() -> str:
        # In the fragment, which browsers send to no server.
        ticket = app.state.service.links.ticket_for(key)
        link = f"{address(listener)}/#/about?{urlencode({**opening, 'ticket': ticket})}"
        print(link, flush=True)
        return link

    notify(f"The inspector is ready. This link works once, within {TICKET_MINUTES} minutes:")
    link = print_link()
    notify("Each start needs its own link. While that is open, your bookmarks work too.")
    if _is_at_terminal():
        notify("Press Enter for another link, or Ctrl+C to stop.")
        _in_background(lambda: _on_each_line(print_link))
    if browser and _has_screen():
        _in_background(lambda: webbrowser.open(link))
    run(app, listener, memory)


def _mention_other_tenants(memory: Memory, tenant: str) -> None:
    with runtime_of(memory).backend.read() as tables:
        if tables.audiences.list(tenant):
            return
        others = sorted({audience.tenant for audience in tables.audiences.list()} - {""})
    if others:
        notify(f"The tenant {tenant!r} is empty. Name another, such as --tenant {others[0]}")


def owners_key(tenant: str, grants: Grants = _EVERYTHING) -> Key:
    return Key(
        id="inspector",
        name="One-time link",
        tenant=tenant,
        user=None,
        grants=grants,
        projects=(ANY,),
        agents=(ANY,),
        operator=True,
        created_at=datetime.now(UTC),
    )


def _is_at_terminal() -> bool:
    """A job in the background that read its terminal would be suspended."""
    if not sys.stdin or not sys.stdin.isatty():
        return False
    try:
        return sys.platform == "win32" or os.tcgetpgrp(0) == os.getpgrp()
    except OSError:  # a terminal, but not this process's own
        return False


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return named or sys.platform in ("darwin", "win32")


def _on_each_line(act: Callable[[], object]) -> None:
    # Not through sys.stdin, whose lock would be held when Python shuts down.
    while os.read(0, 1024):
        act()


def _in_background(work: Callable[[], object]) -> None:
    threading.Thread(target=work, name="wellkept-inspector", daemon=True).start()
