"""The one shape of every error response."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from wellkept import errors
from wellkept._core.advice import advice, in_json_terms
from wellkept._core.fair_pool import Overloaded
from wellkept._core.threads import NoThread

_log = logging.getLogger("wellkept.server")

_RETRY_AFTER = {"retry-after": "2"}
_STATUSES: tuple[tuple[type[errors.WellkeptError], int, str], ...] = (
    (errors.LimitExceeded, 422, "limit_exceeded"),
    (errors.StoreDisabled, 422, "store_disabled"),
    (errors.InvalidInput, 422, "invalid_input"),
    (errors.NotFound, 404, "not_found"),
    (errors.PermissionDenied, 403, "permission_denied"),
    (errors.Conflict, 409, "conflict"),
)


@dataclass(frozen=True)
class Problem:
    code: str
    message: str


@dataclass(frozen=True)
class ErrorBody:
    error: Problem


class HttpError(Exception):
    """An error that only HTTP has."""

    def __init__(
        self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status, self.code, self.headers = status, code, headers


def respond_to(error: Exception) -> JSONResponse:
    http_error = _as_http_error(error)
    message = str(http_error).encode(errors="replace").decode()
    body = {"error": {"code": http_error.code, "message": message}}
    return JSONResponse(body, http_error.status, http_error.headers)


def _place(location: Sequence[object]) -> str:
    path = ".".join(map(str, location))
    return advice(path, http=path, page=str(location[-1]).replace("_", " ").capitalize())


def _as_http_error(error: Exception) -> HttpError:
    if isinstance(error, HttpError):
        return error
    for kind, status, code in _STATUSES:
        if isinstance(error, kind):
            return HttpError(status, code, str(error))
    if isinstance(error, Overloaded | NoThread):
        return HttpError(503, "overloaded", str(Overloaded()), _RETRY_AFTER)
    if isinstance(error, ClientDisconnect):
        return HttpError(400, "incomplete", "The body did not arrive whole.")
    if isinstance(error, RequestValidationError):
        faults = (
            f"{_place(fault['loc'])[:80]}: {in_json_terms(fault)}" for fault in error.errors()[:5]
        )
        return HttpError(422, "invalid_input", "; ".join(faults))
    if isinstance(error, HTTPException):
        if error.status_code == 400:
            return HttpError(422, "invalid_input", "The body is not valid JSON in UTF-8.")
        status = HTTPStatus(error.status_code)
        return HttpError(status, status.name.lower(), f"{status.phrase}.", error.headers)
    if isinstance(error, errors.WellkeptError):
        # Its text may name the server's files or hosts, so it goes to the log alone.
        _log.error("A request failed: %s", error, extra={"error": type(error).__name__})
        return HttpError(
            503,
            "unavailable",
            "Storage or a model failed. Try again, or see the log.",
            _RETRY_AFTER,
        )
    _log.error("A request crashed", exc_info=error)
    return HttpError(500, "internal", "The server failed. See its log.")
