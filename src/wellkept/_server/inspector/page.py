"""The page's files. They are public: all data comes through the API, with a key."""

import hashlib
import json
from pathlib import Path

from fastapi import FastAPI, Request
from starlette.exceptions import HTTPException
from starlette.responses import Response

from wellkept._core.kinds import SEARCHABLE_KINDS
from wellkept._kinds.registry import KINDS

_FOLDER = Path(__file__).parent / "static"
# Named here, because the system's own table is wrong for scripts on some machines.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".woff2": "font/woff2",
    ".txt": "text/plain",
}
_POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "font", "img", "connect")),
    *(f"{name} 'none'" for name in ("base-uri", "form-action", "frame-ancestors")),
    # No text can become markup, even through a slip in our code or a library's.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    "content-security-policy": "; ".join(_POLICY),
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
}

# A request's path is looked up here, and never joined to a folder.
PAGE_FILES = {
    "/": _FOLDER / "index.html",
    **{
        f"/inspector/{file.relative_to(_FOLDER).as_posix()}": file
        for file in _FOLDER.rglob("*")
        if file.suffix in _MEDIA_TYPES and file.suffix != ".html"
    },
}
_KINDS_PATH = "/inspector/core/declared-kinds.js"
PAGE_PATHS = frozenset({*PAGE_FILES, _KINDS_PATH})


def add_page(app: FastAPI) -> None:
    for path in ("/", "/inspector/{file:path}"):
        app.add_route(path, _serve, methods=["GET"], include_in_schema=False)


def _serve(request: Request) -> Response:
    name = request.path_params.get("file")
    path = "/" if name is None else f"/inspector/{name}"
    if path == _KINDS_PATH:
        content, suffix = _kinds_script().encode(), ".js"
    elif file := PAGE_FILES.get(path):
        content, suffix = file.read_bytes(), file.suffix
    else:
        raise HTTPException(404)
    headers = {**_HEADERS, "etag": f'"{hashlib.sha256(content).hexdigest()[:32]}"'}
    if request.headers.get("if-none-match") == headers["etag"]:
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[suffix])


def _kinds_script() -> str:
    """The kinds of record that can be browsed, and how each kind asks to be shown."""
    displays = {
        record.name: display._asdict()
        for kind in KINDS.values()
        for record, display in kind.display.items()
    }
    declared = {"searchable": [*SEARCHABLE_KINDS], "displays": displays}
    return f"export default {json.dumps(declared)};"
