"""The SDKs' errors as ours. A server's message may quote a prompt or a key, so none is copied."""

import math
from collections.abc import Mapping
from types import ModuleType

from wellkept.errors import ModelError

_RETRIED = frozenset({408, 409, 429})
# An error inside a stream comes with the status 200, and only its type tells what it is.
_RETRIED_TYPES = frozenset({"overloaded_error", "api_error", "rate_limit_error", "timeout_error"})
_ADVICE = {
    400: "The server refused the request; the error's __cause__ has its reason.",
    401: "Check {prefix}_API_KEY.",
    402: "Check the account's billing.",
    403: "Check what {prefix}_API_KEY may use.",
    404: "Check the model's name and {prefix}_BASE_URL.",
    413: "The request is too large. Lower the token budget.",
    429: "A rate limit or a quota was reached.",
}


class PassingFailure(ModelError):
    """Another attempt may succeed."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


def translate(error: Exception, sdk: ModuleType, model: str) -> ModelError:
    """Both SDKs name their errors alike. While streaming, they let the transport's through."""
    import httpx2

    prefix, subject = sdk.__name__.upper(), f"The model '{model}'"
    if isinstance(error, sdk.APITimeoutError | httpx2.TimeoutException):
        return PassingFailure(f"{subject} timed out. If it is just slow, raise model_timeout.")
    if isinstance(error, sdk.APIConnectionError | httpx2.TransportError):
        return PassingFailure(
            f"{subject} could not be reached. Check the network and {prefix}_BASE_URL."
        )
    if isinstance(error, sdk.APIStatusError):
        status, headers = error.status_code, error.response.headers
        advice = _ADVICE.get(status, "").format(prefix=prefix)
        how = "in the middle of its reply" if status == 200 else f"with HTTP {status}"
        message = f"{subject} failed {how}. {advice}".strip()
        passing = status in _RETRIED or status >= 500
        passing |= status == 200 and getattr(error, "type", None) in _RETRIED_TYPES
        if {"true": True, "false": False}.get(headers.get("x-should-retry"), passing):
            return PassingFailure(message, _retry_after(headers))
        return ModelError(message)
    if type(error) is sdk.APIError:
        return PassingFailure(f"{subject} failed in the middle of its reply.")
    return ModelError(
        f"{subject} failed with {type(error).__name__}. "
        f"Check {prefix}_API_KEY, {prefix}_BASE_URL and the model's options."
    )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue  # absent, or a date: our own back-off then applies
        if 0 <= seconds < math.inf:
            return seconds
    return None
