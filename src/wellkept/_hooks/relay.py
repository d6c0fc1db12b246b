"""`wellkept mcp --client`: pass MCP requests to the resident process, which has the model loaded.

Each request has a connection of its own, so the resident process may end between any two.
"""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from wellkept._hooks import connection
from wellkept._hooks.options import HookOptions
from wellkept._hooks.repository import find_repository
from wellkept._hooks.state import describe, log

_SECONDS = 50
_PARSE_ERROR, _INTERNAL_ERROR = -32700, -32603
_INITIALIZED = b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n'


def run_relay(arguments: list[str]) -> None:
    try:
        options = HookOptions.parse(arguments)
    except ValueError as error:
        sys.exit(f"error: {error}")
    directory = Path(options.workspace) if Path(options.workspace).is_dir() else Path()
    directory = directory.absolute()
    handshake = None
    for line in filter(bytes.strip, sys.stdin.buffer):
        try:
            request = json.loads(line)
            if "id" not in request or "method" not in request:
                continue  # a notification, which no tool here acts on
            request_id, method = request["id"], request["method"]
        except (ValueError, TypeError, RecursionError):
            _print(_error(None, _PARSE_ERROR, "That is not a JSON-RPC message."))
            continue
        try:
            _print(_relay(options, directory, None if method == "initialize" else handshake, line))
        except (connection.Unavailable, OSError) as error:
            log(options.folder, f"{options.client}: An MCP request failed. {describe(error)}")
            _print(_error(request_id, _INTERNAL_ERROR, f"{error} Run `wellkept doctor`."))
        if method == "initialize":
            handshake = line


def _relay(options: HookOptions, directory: Path, handshake: bytes | None, line: bytes) -> bytes:
    repository = find_repository(directory)
    wanted = {"project": repository.project, "read_only": repository.is_opted_out}
    _, stream = connection.open_stream(options, {"mcp": wanted}, _SECONDS)
    with stream:
        if handshake:
            _exchange(stream, handshake)
            stream.write(_INITIALIZED)
        return _exchange(stream, line)


def _exchange(stream: BinaryIO, request: bytes) -> bytes:
    stream.write(request.rstrip() + b"\n")
    stream.flush()
    if not (response := stream.readline()).endswith(b"\n"):
        raise connection.Unavailable("The resident process hung up.")
    return response


def _error(request_id: Any, code: int, message: str) -> bytes:
    error = {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
    return json.dumps(error).encode() + b"\n"


def _print(line: bytes) -> None:
    """A client may have stopped listening, which is no failure of ours."""
    with suppress(BrokenPipeError), open(1, "wb", closefd=False) as output:
        output.write(line)
