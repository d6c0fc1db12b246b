"""What the resident process does for a request: store, recall, or serve an MCP call."""

import json
import socket
import threading
from functools import partial
from pathlib import Path
from typing import Any

from wellkept import Grants, Memory, Settings
from wellkept._core.extras import needs_extra
from wellkept._hooks import queue
from wellkept._hooks.events import Event
from wellkept._hooks.redaction import redacted
from wellkept._hooks.state import describe, log
from wellkept._memory import runtime_of
from wellkept._resident.capture import capture, injection, own_scope
from wellkept._resident.recall import recall
from wellkept._storage.opening import file_named
from wellkept.errors import InvalidInput, NotFound

_LOCK_SECONDS = 0.5  # the queue keeps what a locked database does not take
_BACKLOG_SECONDS = 1.5
_MOST_OPENINGS = 200


class Service:
    def __init__(self, folder: Path, url: str, embedder: str) -> None:
        self._folder, self._url = folder, url
        self._embedder = None if embedder.lower() == "none" else embedder
        self._opened: Memory | None = None
        self._file: tuple[Path, int] | None = None  # the SQLite file, and its inode when opened
        self._opening, self._storing = threading.Lock(), threading.Lock()
        self._last_failure = ""
        # By tenant, user and session, until there is a prompt to keep each with.
        self._openings: dict[tuple[str, str, str], str] = {}

    def answer(self, request: dict[str, Any], connection: socket.socket) -> None:
        tenant, user = request["tenant"], request["user"]
        if "mcp" in request:
            self._serve_mcp(connection, tenant, user, **request["mcp"])
            return
        event, answer = Event(**request["event"]), {}
        if request["seen"] is not None:
            self.catch_up()
            scope = own_scope(self._memory(), tenant, user, event.project)
            # The prompt is redacted here too, as the embedder may be a hosted one.
            answer = recall(scope, redacted(event), request["seen"])._asdict()
        if event.kind != "start":
            self._keep(tenant, user, event)
        connection.sendall(json.dumps(answer).encode() + b"\n")
        if answer:  # only now, as a hook that gave up has injected nothing
            self._note_injection(tenant, user, event, answer["context"])

    def _note_injection(self, tenant: str, user: str, event: Event, block: str) -> None:
        conversation = tenant, user, event.session
        if event.kind == "start":
            self._openings[conversation] = block or self._openings.get(conversation, "")
            for oldest in [*self._openings][:-_MOST_OPENINGS]:
                self._openings.pop(oldest, None)
        elif (opening := self._openings.pop(conversation, "")) or block:
            given = {"start": opening, "prompt": block}
            self._keep(tenant, user, injection(event, given))

    def _keep(self, tenant: str, user: str, event: Event) -> None:
        if _is_capturing():
            queue.put(self._folder, tenant, user, event)
        self.catch_up()

    def catch_up(self) -> None:
        """Store the queued events in order. What the database cannot take now stays queued."""
        if not self._storing.acquire(timeout=_BACKLOG_SECONDS):
            return
        try:
            for file in queue.waiting(self._folder):
                if _is_capturing():
                    self._store(self._memory(), file)
                else:  # a hook queued it while this process was starting
                    file.unlink(missing_ok=True)
                self._last_failure = ""
        except Exception as error:  # noqa: BLE001 - tried again every second
            if self._last_failure != (failure := describe(error)):
                log(self._folder, f"Captured events wait in the queue. {failure}")
            self._last_failure = failure
        finally:
            self._storing.release()

    def has_lost_its_file(self) -> bool:
        """After the database was deleted or replaced, writes would go to a file with no name."""
        try:
            return self._file is not None and self._file[0].stat().st_ino != self._file[1]
        except OSError:
            return True

    def close(self) -> None:
        if self._folder.exists() and not self.has_lost_its_file():
            self.catch_up()
        if self._opened:
            self._opened.close()

    def _memory(self) -> Memory:
        with self._opening:
            if self._opened is None:
                if not self._url:
                    raise NotFound("The database's URL is lost. Run `wellkept install` again.")
                settings = Settings(lock_timeout=_LOCK_SECONDS, background_jobs=True)
                self._opened = Memory(self._url, embedder=self._embedder, settings=settings)
                if path := file_named(self._url):
                    self._file = path, path.stat().st_ino
                runtime = runtime_of(self._opened)
                runtime.background.warm(partial(runtime.vectors.embed, ["warm"], query=True))
            return self._opened

    def _store(self, memory: Memory, file: Path) -> None:
        try:
            tenant, user, event = queue.read(file)
        except (ValueError, TypeError) as error:
            self._set_aside(file, error)
            return
        try:
            capture(own_scope(memory, tenant, user, event.project), event)
        except InvalidInput as error:
            self._set_aside(file, error)
        file.unlink(missing_ok=True)

    def _set_aside(self, file: Path, error: Exception) -> None:
        """It would never be taken, and must not hold up the others."""
        kept = file.replace(file.with_suffix(queue.REFUSED))
        log(self._folder, f"An event cannot be stored, and is kept in {kept}. {describe(error)}")

    def _serve_mcp(
        self, connection: socket.socket, tenant: str, user: str, project: str, read_only: bool
    ) -> None:
        with needs_extra("mcp"):
            import anyio

            from wellkept._mcp.server import build_server
            from wellkept._mcp.transports import serve_socket

        grants = Grants(write=()) if read_only else Grants()
        scope = self._memory().user(
            user, tenant, project=project, grants=grants, private_to_project=True
        )
        server = build_server(scope, "compact", recalls_by_hooks=True)
        connection.sendall(b"{}\n")
        anyio.run(serve_socket, server, connection)


def _is_capturing() -> bool:
    """Events are stored as the messages of sessions. This needs no database."""
    return "sessions" not in Settings().disabled_stores
