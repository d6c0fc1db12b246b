"""Export and import, whose bodies are files and not JSON."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack
from functools import partial
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Query, Request
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse, Response, StreamingResponse

from wellkept._core.fair_pool import Overloaded
from wellkept._core.plain import to_plain
from wellkept._server.caller import Caller, CurrentCaller
from wellkept._server.problems import respond_to
from wellkept._transfer.options import IN_MEMORY_BYTES, DateOrder, ExportFormat, Progress
from wellkept._transfer.report import ImportReport

_LINES_PER_CHUNK = 256
_SECONDS_BETWEEN_LINES = 0.5
_MEDIA = {"jsonl": "application/x-ndjson", "markdown": "text/markdown"}
_UPLOAD = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


def add_transfer_routes(api: APIRouter) -> None:
    files: dict[int | str, dict[str, Any]] = {
        200: {"content": {media_type: {} for media_type in _MEDIA.values()}}
    }
    api.get("/export", tags=["Transfer"], response_class=StreamingResponse, responses=files)(export)
    body = {"requestBody": {"content": _UPLOAD}}
    api.post("/import", tags=["Transfer"], response_model=ImportReport, openapi_extra=body)(
        import_file
    )


async def export(caller: CurrentCaller, format: ExportFormat = "jsonl") -> StreamingResponse:
    """All that the user wrote, with its history, in every project and agent of the key's."""
    lines = await caller.run("export", partial(caller.scope.export, format=format))
    chunks = _in_turns(caller, lambda: "".join(islice(lines, _LINES_PER_CHUNK)))
    saved_as = f'attachment; filename="wellkept.{"md" if format == "markdown" else format}"'
    return StreamingResponse(chunks, 200, {"content-disposition": saved_as}, _MEDIA[format])


async def _in_turns(caller: Caller, read: Callable[[], str]) -> AsyncIterator[str]:
    while True:
        try:
            if not (chunk := await caller.run("export", read)):
                return
        except Overloaded:  # an answer that has begun cannot be refused
            await asyncio.sleep(1)
        else:
            yield chunk


async def import_file(
    request: Request,
    caller: CurrentCaller,
    name: Annotated[
        str, Query(description="The file's name, which hints at its format.")
    ] = "upload",
    account: Annotated[str | None, Query(description="For an export of several accounts.")] = None,
    me: Annotated[
        list[str] | None, Query(description="The user's name in a chat between people.")
    ] = None,
    session: str | None = None,
    date_order: DateOrder | None = None,
    encoding: Annotated[str | None, Query(description="Such as cp1250; else detected.")] = None,
    dry_run: bool = False,
    prune: Annotated[
        bool, Query(description="Delete the files that are gone from a zip of this name.")
    ] = False,
    all_shared: Annotated[
        bool, Query(description="Restore an export into each project and agent of the key's.")
    ] = False,
    restore_forgotten: Annotated[
        bool, Query(description="Bring back the messages that were forgotten.")
    ] = False,
    progress: Annotated[
        bool, Query(description="Answer in JSON Lines: the share done, then the report or error.")
    ] = False,
) -> Response:
    """Import the file that is the body. Sending it again adds nothing."""
    scope, max_bytes = caller.scope, caller.service.settings.max_upload_bytes
    caller.require_writing()
    with ExitStack() as closing:
        upload = closing.enter_context(SpooledTemporaryFile(IN_MEMORY_BYTES))
        async for chunk in request.stream():  # the gate ends it at `max_bytes`
            await to_thread.run_sync(upload.write, chunk)
        closing.pop_all()  # the work closes it, and may outlast this call

    async def run(on_progress: Progress | None) -> ImportReport:
        def work() -> ImportReport:
            with upload:
                upload.seek(0)
                return scope.import_(
                    upload,
                    name=name,
                    account=account,
                    me=me,
                    session=session,
                    date_order=date_order,
                    encoding=encoding,
                    dry_run=dry_run,
                    prune=prune,
                    all_shared=all_shared,
                    restore_forgotten=restore_forgotten,
                    progress=on_progress,
                    max_bytes=8 * max_bytes,  # for what an archive unpacks to
                )

        return await caller.run("import", work)

    if progress:
        unbuffered = {"x-accel-buffering": "no"}  # for nginx
        return StreamingResponse(_with_progress(run), 200, unbuffered, _MEDIA["jsonl"])
    return JSONResponse(to_plain(await run(None)))


async def _with_progress(
    run: Callable[[Progress], Awaitable[ImportReport]],
) -> AsyncIterator[bytes]:
    """The import stops once nobody reads these lines."""
    done, is_read = 0.0, True

    def advance(share: float) -> None:
        nonlocal done
        if not is_read:
            raise ClientDisconnect
        done = share

    async def last_line() -> bytes:
        try:
            return _line({"report": to_plain(await run(advance))})
        except Exception as error:  # noqa: BLE001 - the gate could no longer answer it
            return bytes(respond_to(error).body) + b"\n"

    task = asyncio.create_task(last_line())
    try:
        while not task.done():
            yield _line({"progress": round(done, 3)})
            await asyncio.wait([task], timeout=_SECONDS_BETWEEN_LINES)
        yield task.result()
    finally:
        is_read = False


def _line(value: object) -> bytes:
    return json.dumps(value).encode() + b"\n"
