"""The SDKs' errors as ours.

Theirs may quote a prompt or a key. So none of its text is copied, and ours is raised outside the
`except` block, which would chain it.
"""

import math
import re
import traceback
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

from wellkept.errors import ModelError

_RETRIED = frozenset({408, 409, 429})
# An error inside a stream comes with the status 200, and only its type tells what it is.
_RETRIED_TYPES = frozenset({"overloaded_error", "api_error", "rate_limit_error", "timeout_error"})
_ADVICE = {
    400: "The server refused the request. Check the model's options.",
    401: "Check {prefix}_API_KEY.",
    402: "Check the account's billing.",
    403: "Check what {prefix}_API_KEY may use.",
    404: "Check the model's name and {prefix}_BASE_URL.",
    413: "The request is too large. Lower the token budget.",
    429: "A rate limit or a quota was reached.",
}
# What a server's message means, in our words.
_REASONS = {
    r"context[ _](?:length|size|window)|prompt is too long": (
        "The request is too large for the model's context. Lower the token budget."
    ),
    r"bound to a different conversation": "A thinking block is bound to a different conversation.",
    r"credit balance|insufficient_quota": "Check the account's billing.",
    r"not support tools|--jinja|--enable-auto-tool-choice": (
        "The model or its server was not set up for tools."
    ),
    r"\bmax_(?:completion_)?tokens": "It does not take this max_tokens. Set one in its options.",
    r"response_format|json_schema|output_config": "It does not take a JSON schema for its reply.",
}
_REFUSALS = (400, 413, 422, 429, 500)


class TransientFailure(ModelError):
    """Another attempt may succeed."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def translate(error: Exception, sdk: ModuleType, model: str) -> ModelError:
    """Both SDKs name their errors alike. While streaming, they let the transport's through."""
    import httpx2

    prefix, subject = sdk.__name__.upper(), f"The model '{model}'"
    if isinstance(error, sdk.APITimeoutError | httpx2.TimeoutException):
        return TransientFailure(f"{subject} timed out. If it is just slow, raise model_timeout.")
    if isinstance(error, sdk.APIConnectionError | httpx2.TransportError):
        return TransientFailure(
            f"{subject} could not be reached. Check the network and {prefix}_BASE_URL."
        )
    if isinstance(error, sdk.APIStatusError):
        status, headers = error.status_code, error.response.headers
        advice = _reason(error) if status in _REFUSALS else ""
        advice = advice or _ADVICE.get(status, "").format(prefix=prefix)
        how = "in the middle of its reply" if status == 200 else f"with HTTP {status}"
        message = f"{subject} failed {how}. {advice}".strip()
        transient = status in _RETRIED or status >= 500
        transient |= status == 200 and getattr(error, "type", None) in _RETRIED_TYPES
        if {"true": True, "false": False}.get(headers.get("x-should-retry"), transient):
            return TransientFailure(message, _retry_after(headers))
        return ModelError(message)
    if type(error) is sdk.APIError:
        return TransientFailure(f"{subject} failed in the middle of its reply.")
    return ModelError(
        f"{subject} failed with {type_and_place(error)}. "
        f"Check {prefix}_API_KEY, {prefix}_BASE_URL and the model's options."
    )


def type_and_place(error: Exception) -> str:
    """What can be said of someone else's error without quoting it."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"


def _reason(error: Exception) -> str:
    return next((ours for theirs, ours in _REASONS.items() if re.search(theirs, str(error))), "")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue  # absent, or a date: our own back-off then applies
        if 0 <= seconds < math.inf:
            return seconds
    return None
