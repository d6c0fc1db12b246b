"""What the models behind a vendor's SDK have in common."""

import importlib
import inspect
import threading
from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import replace
from types import ModuleType
from typing import Any

from wellkept._core.extras import needs_extra
from wellkept._core.forks import ForkAware, no_fork
from wellkept._core.plain import without_keyword
from wellkept._models.contract import Format, ModelReply, ModelRequest, Prices, Usage, cost_of
from wellkept._models.failures import TransientFailure, translate
from wellkept.errors import InvalidInput, ModelError

# Yields pieces of text as they arrive (an empty one for any other sign of life), then the reply.
# It ends without a reply if the server's stream did.
ReplyStream = Generator[str | ModelReply, None, None]


class _Shared(ForkAware):
    """A model's state that threads share. A forked child needs its own lock and connections."""

    def __init__(self) -> None:
        self.usage = Usage()
        self.after_fork_in_child()
        self.watch_forks()

    def after_fork_in_child(self) -> None:
        self.lock = threading.Lock()
        self.client: Any = None


class SdkModel(ABC):
    format: Format

    def __init__(
        self,
        model: str,
        *,
        client: Any = None,
        prices: Prices | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """`client` is the SDK's sync client. `options` are further arguments of each request."""
        if not isinstance(model, str) or not model.strip() or not model.isprintable():
            raise InvalidInput("The model's name must be non-empty text.")
        if not isinstance(prices, Prices | None) or not isinstance(options, Mapping | None):
            raise InvalidInput("prices must be a Prices, and options a dict.")
        if client is not None and (
            not hasattr(client, "messages" if self.format == "anthropic" else "chat")
            or inspect.iscoroutinefunction(getattr(client, "close", None))
        ):
            raise InvalidInput(f"client must be a sync client of the {self.format} package.")
        self._model = model
        self._given_client = client
        self._prices = prices
        self._options = dict(options or {})
        self._shared = _Shared()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._model!r})"

    @property
    def name(self) -> str:
        return f"{self.format}:{self._model}"

    @property
    def usage(self) -> Usage:
        """All that this object has spent, background work included."""
        return self._shared.usage

    def complete(self, request: ModelRequest) -> ModelReply:
        """Make one attempt. Raises `ModelError` if there is no reply."""
        with closing(self._translated(request)) as pieces:
            while isinstance(reply := next(pieces, None), str):
                # Called out here, so that the caller's own errors stay theirs.
                if request.on_text:
                    request.on_text(reply)
        if reply is None:
            raise TransientFailure(f"The model '{self.name}' broke off its reply.")
        if self._prices:
            priced = replace(reply.usage, cost=cost_of(reply.usage, self._prices))
            reply = replace(reply, usage=priced)
        with self._shared.lock:
            self._shared.usage += reply.usage
        return reply

    def _translated(self, request: ModelRequest) -> ReplyStream:
        with needs_extra(self.format):
            sdk = importlib.import_module(self.format)
        try:
            yield from self._send(self._client(sdk), request)
        except ModelError:
            raise
        except Exception as error:  # noqa: BLE001 - raised below, without its text
            failure = translate(error, sdk, self.name)
        else:
            return
        raise failure

    def _client(self, sdk: ModuleType) -> Any:
        with self._shared.lock:
            if self._shared.client is None:
                with no_fork():  # OpenSSL loads the certificates under its locks
                    client = self._given_client or self._new_client(sdk)
                # The SDK would obey a retry-after of days, so the retries are ours.
                # The class's own method leaves out a memory that `wrap` gave the client.
                self._shared.client = type(client).with_options(client, max_retries=0)
            return self._shared.client

    @abstractmethod
    def _new_client(self, sdk: ModuleType) -> Any: ...

    @abstractmethod
    def _send(self, client: Any, request: ModelRequest) -> ReplyStream: ...


def options_of(model: SdkModel) -> Mapping[str, Any]:
    return model._options  # noqa: SLF001


def longest_reply(model: object, request: ModelRequest) -> int:
    options = options_of(model) if isinstance(model, SdkModel) else {}
    return options.get("max_tokens") or options.get("max_completion_tokens") or request.max_tokens


def without_list_bounds(schema: Mapping[str, Any]) -> Any:
    """Only local models need `maxItems`. Anthropic refuses it, and each new schema is compiled."""
    return without_keyword(dict(schema), "maxItems", int)
