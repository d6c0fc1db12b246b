"""The resident process's life: one for each database, on a socket that only its user can open."""

import fcntl
import json
import logging
import os
import signal
import socket
import sys
import threading
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import wellkept
from wellkept._hooks import conversation
from wellkept._hooks.connection import LOCK, SOCKET
from wellkept._hooks.options import HookOptions
from wellkept._hooks.state import describe, log, open_private, private_folder
from wellkept._resident.configuration import load_configuration

if TYPE_CHECKING:
    from wellkept._resident.service import Service

_IDLE_SECONDS = 1800
_TICK = 1.0
_REQUEST_SECONDS = 60
_LAST_REQUESTS_SECONDS = 5
_CONVERSATION_SECONDS = 90 * 86_400


def run_resident(options: HookOptions) -> None:
    folder = private_folder(options.folder)
    folder.chmod(0o700)
    os.umask(0o077)
    os.chdir(folder)
    stopping = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    lock = open_private(folder / LOCK)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return  # another hook started one first
    os.ftruncate(lock, 0)
    os.write(lock, str(os.getpid()).encode())
    try:
        _serve(options, stopping)
    except Exception as error:  # noqa: BLE001 - nobody else would see it
        log(folder, f"The resident process failed. {describe(error)}")
        sys.exit(1)
    finally:
        os.ftruncate(lock, 0)


def _serve(options: HookOptions, stopping: threading.Event) -> None:
    Path(SOCKET).unlink(missing_ok=True)
    with socket.create_server(SOCKET, family=socket.AF_UNIX, backlog=128) as listener:
        configuration = load_configuration(options.folder)
        os.environ.update(configuration.environment)
        os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
        logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S%z")
        warnings.showwarning = lambda message, *_: log(options.folder, str(message))
        # Only now, so that hooks can connect while the library loads.
        from wellkept._resident.service import Service

        service = Service(options.folder, options.db or configuration.url, options.embedder)
        resident = _Resident(options.folder, service, stopping)
        _remove_old_conversations(options.folder)
        threading.Thread(target=resident.watch, daemon=True).start()
        listener.settimeout(0.1)
        while not stopping.is_set():
            with suppress(TimeoutError):
                resident.accept(listener.accept()[0])
        Path(SOCKET).unlink(missing_ok=True)
    resident.finish()


class _Resident:
    def __init__(self, folder: Path, service: "Service", stopping: threading.Event) -> None:
        self._folder, self._service, self._stopping = folder, service, stopping
        self._idle_seconds = float(os.environ.get("WELLKEPT_IDLE_SECONDS") or _IDLE_SECONDS)
        self._last_request = time.monotonic()
        self._requests: list[threading.Thread] = []
        loaded = (module for name, module in [*sys.modules.items()] if name.startswith("wellkept"))
        self._code = {file: _stamp(file) for module in loaded if (file := module.__file__)}

    def accept(self, connection: socket.socket) -> None:
        self._last_request = time.monotonic()
        request = threading.Thread(target=self._answer, args=(connection,), daemon=True)
        request.start()
        self._requests = [*filter(threading.Thread.is_alive, self._requests), request]

    def watch(self) -> None:
        while not self._stopping.wait(_TICK):
            is_idle = time.monotonic() - self._last_request > self._idle_seconds
            if is_idle or self._is_outdated(*self._code) or not (self._folder / SOCKET).exists():
                self._stopping.set()
            else:
                self._service.catch_up()

    def finish(self) -> None:
        deadline = time.monotonic() + _LAST_REQUESTS_SECONDS
        for request in self._requests:
            request.join(max(0, deadline - time.monotonic()))
        self._service.close()

    def _is_outdated(self, *files: str) -> bool:
        is_upgraded = any(_stamp(file) != self._code[file] for file in files)
        return is_upgraded or self._service.has_lost_its_file()

    def _answer(self, connection: socket.socket) -> None:
        connection.settimeout(_REQUEST_SECONDS)
        with connection, suppress(ConnectionError, TimeoutError):  # the hook has logged that
            with connection.makefile("rb") as incoming:
                line = incoming.readline()
            if not line.endswith(b"\n"):
                return
            try:
                request = json.loads(line)
                is_other_version = request["version"] != wellkept.__version__
                if is_other_version or self._is_outdated(wellkept.__file__):
                    self._stopping.set()  # the hook starts a new one, and asks again
                    return
                self._service.answer(request, connection)
            except Exception as error:  # noqa: BLE001 - the hook logs it
                connection.sendall(json.dumps({"error": describe(error)}).encode() + b"\n")


def _stamp(file: str) -> tuple[int, int] | None:
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _remove_old_conversations(folder: Path) -> None:
    for file in (folder / conversation.FOLDER).glob("*"):
        with suppress(FileNotFoundError):
            if time.time() - file.stat().st_mtime > _CONVERSATION_SECONDS:
                file.unlink()
