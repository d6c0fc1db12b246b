"""Checks on a request that need no database."""

import asyncio
import ipaddress
import re
from itertools import accumulate
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope

from wellkept._server.problems import HttpError
from wellkept._server.settings import ServerSettings

_JSON_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', flags=re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_ENVELOPE_DEPTH = 4  # the body, and MCP's wrapping, around the caller's own JSON


def check_host_and_origin(headers: Headers, settings: ServerSettings) -> None:
    """A page of another site must not reach us, not even under a name that it points here."""
    host = headers.get("host", "")
    if not _is_allowed(host, settings):
        raise HttpError(
            421, "unknown_host", "This server does not answer to that Host: see --allow-host."
        )
    origin = headers.get("origin")
    is_own = origin in (None, f"http://{host}", f"https://{host}")
    if not is_own and origin not in settings.allowed_origins:
        raise HttpError(
            403, "unknown_origin", "That Origin may not call this server: see --allow-origin."
        )


def _is_allowed(host: str, settings: ServerSettings) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if {"*", name} & {"localhost", *(allowed.lower() for allowed in settings.allowed_hosts)}:
            return True
        ipaddress.ip_address(name)  # an address cannot be pointed elsewhere
    except ValueError:
        return False
    return True


def bearer(headers: Headers) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def routable_path(scope: Scope) -> str:
    """The path with any slash inside a segment still escaped, since an id may hold one."""
    raw: bytes = scope.get("raw_path") or scope["path"].encode()
    try:
        unquote_to_bytes(scope["query_string"]).decode()
        segments = [
            unquote(part, errors="strict") for part in raw.decode().split("?")[0].split("/")
        ]
    except UnicodeDecodeError:
        raise HttpError(422, "invalid_input", "The URL is not valid UTF-8.") from None
    return "/".join(part.replace("%", "%25").replace("/", "%2F") for part in segments)


def limit_body(receive: Receive, headers: Headers, max_bytes: int, seconds: float) -> Receive:
    """Starlette's own limit answers in plain text, and every error of ours is JSON."""
    too_large = HttpError(413, "too_large", f"The body is larger than {max_bytes:,} bytes.")
    declared, received = headers.get("content-length", ""), 0
    if declared.isdecimal() and (len(declared) > 18 or int(declared) > max_bytes):
        raise too_large

    async def receive_counted() -> Message:
        nonlocal received
        try:
            async with asyncio.timeout(seconds):
                message = await receive()
        except TimeoutError:
            raise HttpError(
                408, "incomplete", "The rest of the body did not arrive.", {"connection": "close"}
            ) from None
        received += len(message.get("body", b""))
        if received > max_bytes:
            raise too_large
        return message

    return receive_counted


def check_nesting(body: bytes, max_depth: int) -> None:
    if body.count(b"[") + body.count(b"{") <= max_depth:
        return
    brackets = _JSON_STRING.sub(b"", body).translate(None, _NOT_BRACKETS)
    depths = accumulate(1 if bracket in b"[{" else -1 for bracket in brackets)
    if any(depth > max_depth + _ENVELOPE_DEPTH for depth in depths):
        raise HttpError(
            422, "limit_exceeded", f"The body is deeper than {max_depth} levels (max_json_depth)."
        )
