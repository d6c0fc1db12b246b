"""Events, sent after their transaction commits. They carry ids and numbers, never content."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol, get_args

from wellkept._core import checks
from wellkept._core.frozen import FrozenDict
from wellkept._core.records import Visibility
from wellkept.errors import InvalidInput

EventName = Literal[
    "memory_created",
    "memory_updated",
    "memory_deleted",
    "pattern_learned",
    "pattern_applied",
    "context_cleared",
    "job_failed",
]

_log = logging.getLogger("wellkept.events")


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    name: EventName
    at: datetime
    tenant: str  # empty for a global record
    visibility: Visibility
    audience: str  # the user, project or agent that may read the record
    user: str | None  # who caused it
    kind: str
    id: str | None  # of the record or job; None when a whole kind was erased
    numbers: Mapping[str, float] = field(default_factory=FrozenDict)
    remote: bool = False  # it happened in another worker, and came through Redis
    project: str | None = None  # the one that a user's record is private to


Handler = Callable[[Event], object]


class Relay(Protocol):
    """Carries events between the buses of one database's workers."""

    def send(self, events: Sequence[Event]) -> None: ...

    def listen(self) -> None: ...


class EventBus:
    def __init__(self) -> None:
        self._handlers: dict[object, tuple[Handler, frozenset[str]]] = {}
        self._relay: Relay | None = None

    def subscribe(self, handler: Handler, *names: EventName) -> Callable[[], None]:
        """Call `handler` for the named events, or for all. Returns a function that stops it.

        It runs on the thread that wrote, after the commit. If it raises, that is logged.
        With Redis it also gets the other workers' events, on a background thread.
        """
        if not callable(handler):
            raise InvalidInput("handler must be a function that takes an Event.")
        wanted = frozenset(checks.choice(name, "An event", get_args(EventName)) for name in names)
        ticket = object()
        self._handlers[ticket] = (handler, wanted)
        if self._relay:
            self._relay.listen()

        def unsubscribe() -> None:
            self._handlers.pop(ticket, None)

        return unsubscribe


class EventPublisher(EventBus):
    """The bus as our own code sees it. Applications only subscribe."""

    def relay_through(self, relay: Relay) -> None:
        self._relay = relay

    def publish(self, events: Sequence[Event]) -> None:
        # Sent first, so that what a handler writes does not overtake its cause.
        if self._relay and events:
            self._relay.send(events)
        self.dispatch(events)

    def dispatch(self, events: Iterable[Event]) -> None:
        """Call this process's handlers, without relaying."""
        handlers = list(self._handlers.copy().values())
        for event in events if handlers else ():
            for handler, names in handlers:
                if not names or event.name in names:
                    _deliver(handler, event)


def _deliver(handler: Handler, event: Event) -> None:
    try:
        handler(event)
    except Exception as error:  # noqa: BLE001 - the write has committed and must not look failed
        # The error's own text may quote a record, so only its type is logged.
        details = {"event": event.name, "record": event.id, "error": type(error).__name__}
        name = getattr(handler, "__qualname__", type(handler).__name__)
        _log.error("Event handler %s raised %s", name, details["error"], extra=details)
