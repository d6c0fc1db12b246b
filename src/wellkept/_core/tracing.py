"""OpenTelemetry spans. They hold counts and models' names, and never anyone's text or name."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from opentelemetry.trace import TracerProvider

Attributes = dict[str, str | int]


def span(name: str, *, is_remote: bool = False) -> AbstractContextManager[Attributes]:
    """Gives a dict, whose items the span gets when it ends."""
    # An application that set a provider has imported the API, so we neither need nor import it.
    trace: Any = sys.modules.get("opentelemetry.trace")
    if get_provider := getattr(trace, "get_tracer_provider", None):  # not there while it loads
        provider = get_provider()
        if not isinstance(provider, trace.ProxyTracerProvider):
            return _recorded(provider, name, is_remote)
    return nullcontext({})


@contextmanager
def _recorded(provider: "TracerProvider", name: str, is_remote: bool) -> Iterator[Attributes]:
    from opentelemetry.trace import SpanKind, StatusCode

    attributes: Attributes = {}
    kind = SpanKind.CLIENT if is_remote else SpanKind.INTERNAL
    # An error's message and traceback may quote text, so only its type is recorded.
    with provider.get_tracer("wellkept").start_as_current_span(
        name, kind=kind, record_exception=False, set_status_on_exception=False
    ) as current:
        try:
            yield attributes
        except Exception as error:
            attributes["error.type"] = type(error).__name__
            current.set_status(StatusCode.ERROR)
            raise
        finally:
            current.set_attributes(attributes)
