"""Short-lived state: in this process, or shared through Redis."""

from collections.abc import Callable

from wellkept._runtime.runtime import Runtime
from wellkept.errors import InvalidInput


def attach_volatile(runtime: Runtime, redis_url: str | None) -> Callable[[], None]:
    """Returns the function that releases it."""
    if redis_url is not None:
        raise InvalidInput("This version does not use Redis.")
    return lambda: None
