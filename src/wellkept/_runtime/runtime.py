"""Everything that the scopes of one `Memory` share."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, TypeVar

from wellkept._core import checks
from wellkept._core.budget import TokenBudget
from wellkept._core.clock import Clock
from wellkept._core.events import EventPublisher
from wellkept._core.intents import Intent
from wellkept._core.meter import Meter
from wellkept._core.records import Audience
from wellkept._core.secret_filter import SecretFilter
from wellkept._core.settings import Settings
from wellkept._core.tokens import TokenCounter
from wellkept._models.contract import ChatModel, ModelReply
from wellkept._recall.index import Index
from wellkept._recall.vectors import Vectors
from wellkept._runtime.background import Background
from wellkept._statements.index import StatementIndex
from wellkept._storage.contract import Backend

_Service = TypeVar("_Service")
_SMALL_STEP = timedelta(minutes=1)


@dataclass(kw_only=True, eq=False)
class Runtime:
    backend: Backend
    settings: Settings
    check: checks.Checks
    secrets: SecretFilter
    budget: TokenBudget
    clock: Clock
    count_tokens: TokenCounter
    events: EventPublisher
    vectors: Vectors
    index: Index
    statements: StatementIndex
    background: Background
    intents: tuple[Intent, ...]
    model: ChatModel | None
    meter: Meter = field(default_factory=Meter)
    # Called after an erase, with the audience that `erase` was given, for data kept elsewhere.
    on_erase: list[Callable[[Audience], None]] = field(default_factory=list)
    abandoned_model_calls: set[Future[ModelReply]] = field(default_factory=set)
    _services: dict[object, Any] = field(default_factory=dict)
    _latest: datetime | None = None

    def now(self) -> datetime:
        """It stands still while the clock makes up for a small step back.

        What was just written would otherwise lie in the future. A larger step is a correction.
        """
        now, latest = checks.in_utc(self.clock()), self._latest
        if latest and timedelta(0) < latest - now <= _SMALL_STEP:
            return latest
        self._latest = now
        return now

    def enabled(self, store: str) -> bool:
        return store not in self.settings.disabled_stores

    def service(self, make: Callable[["Runtime"], _Service]) -> _Service:
        """The one instance that `make` builds for this `Memory`, for a store's process state."""
        if make not in self._services:
            self._services.setdefault(make, make(self))
        service: _Service = self._services[make]
        return service
