"""Reaching, starting and stopping the resident process.

A connection opens with one line of JSON, and the resident process answers with one.
"""

import fcntl
import json
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, cast

from wellkept import __version__
from wellkept._hooks.options import HookOptions
from wellkept._hooks.state import open_log, open_private, private_folder

SOCKET = "resident.sock"
LOCK = "resident.lock"  # the process holds it for life, and writes its id in it

_POLL = 0.02
_STOP_SECONDS = 10


class Unavailable(Exception):
    """The resident process did not do what was asked."""


def connect(folder: Path) -> socket.socket | None:
    """Nothing if no resident process is listening."""
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(1)
    before = os.open(".", os.O_RDONLY)  # it has no name if the agent has removed its worktree
    try:
        os.chdir(folder)  # a socket's path may have only about 100 bytes
        connection.connect(SOCKET)
    except OSError:
        connection.close()
        return None
    finally:
        os.fchdir(before)
        os.close(before)
    return connection


def ask(options: HookOptions, request: dict[str, Any], seconds: float) -> dict[str, Any]:
    answer, stream = open_stream(options, request, seconds)
    stream.close()
    return answer


def open_stream(
    options: HookOptions, request: dict[str, Any], seconds: float
) -> tuple[dict[str, Any], BinaryIO]:
    """Send a request, starting the process if need be. The stream stays open after the answer."""
    deadline = time.monotonic() + seconds
    request = {**request, "version": __version__, "tenant": options.tenant, "user": options.user}
    started = None
    while (left := deadline - time.monotonic()) > 0:
        if connection := connect(options.folder):
            connection.settimeout(left)
            with connection, suppress(ConnectionError, TimeoutError):
                connection.sendall(json.dumps(request).encode() + b"\n")
                stream = cast(BinaryIO, connection.makefile("rwb"))
                # A process that is ending hangs up, and the next one is asked.
                if (line := stream.readline()).endswith(b"\n"):
                    if "error" in (answer := json.loads(line)):
                        raise Unavailable(answer["error"])
                    return answer, stream
        elif started is None or started.poll() == 0:
            started = None if is_running(options.folder) else _start(options)
        elif started.poll() is not None:
            raise Unavailable("The resident process failed to start.")
        time.sleep(_POLL)
    raise Unavailable(f"The resident process did not answer within {seconds:g} seconds.")


def _start(options: HookOptions) -> Any:
    import subprocess

    flags = "-EP" if sys.flags.ignore_environment else "-P"  # as the hook was started
    with os.fdopen(open_log(private_folder(options.folder)), "wb") as log:
        # It must hold none of the hook's pipes, or the client would wait for it.
        return subprocess.Popen(
            [sys.executable, flags, "-m", "wellkept._resident", *options.arguments()],
            cwd=options.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            start_new_session=True,
        )


def is_running(folder: Path) -> bool:
    with os.fdopen(open_private(folder / LOCK), "rb") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def stop(folder: Path) -> bool:
    """End the resident process, which first stores what is queued. Says whether one ran."""
    if not (folder / LOCK).exists() or not is_running(folder):
        return False
    for chosen in (signal.SIGTERM, signal.SIGKILL):
        deadline, is_sent = time.monotonic() + _STOP_SECONDS, False
        while is_running(folder) and time.monotonic() < deadline:
            if not is_sent and (process := (folder / LOCK).read_bytes()).isdigit():
                with suppress(ProcessLookupError):
                    os.kill(int(process), chosen)
                is_sent = True
            time.sleep(_POLL)
    return True
