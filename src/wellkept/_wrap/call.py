"""One call of a wrapped client: whose it is, and that no failure of memory reaches the caller."""

import inspect
import io
import logging
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from contextlib import contextmanager
from typing import Any

from wellkept._core import checks
from wellkept._integrations.scopes import AnyScope, ScopeSource
from wellkept._integrations.session_memory import SessionMemory
from wellkept._messages.parts import Json
from wellkept._models.contract import plain_response
from wellkept._models.failures import type_and_place
from wellkept._runtime.access import access_of
from wellkept._scope import Scope, SessionHandle, session_id_of
from wellkept._wrap.apis import Api
from wellkept._wrap.turn import Turn
from wellkept.errors import InvalidInput, WellkeptError

ScopeChoice = AnyScope | Callable[[], AnyScope | None] | Callable[[Json], AnyScope | None]
_Session = str | SessionHandle
SessionChoice = _Session | Callable[[], _Session] | Callable[[Json], _Session]

_NOT_GIVEN = ("Omit", "NotGiven")  # the classes of the SDKs' marks for an argument left out
_log = logging.getLogger("wellkept.wrap")


class MemoryOptions:
    """The arguments of `wrap`. What can be checked before a request is checked here."""

    def __init__(self, scope: ScopeChoice, session: SessionChoice, budget: int) -> None:
        self.scope_for = _of_request(scope)
        self.source = ScopeSource(scope if isinstance(scope, AnyScope) else self.scope_for)
        self.session_for = _of_request(session)
        self.budget = checks.count(budget, "budget")
        if not callable(session) and not (
            session and isinstance(getattr(session, "id", session), str)
        ):
            raise InvalidInput("session must be an id, a Session, or a function that returns one.")
        if not isinstance(scope, AnyScope) and not callable(scope):
            raise InvalidInput("Pass a scope, such as memory.user('alice'), or a function to one.")
        if isinstance(scope, Scope):
            access_of(scope).require_conversations()
            if not callable(session):
                session_id_of(scope, session)


class Call:
    def __init__(self, api: Api, body: Json, options: MemoryOptions) -> None:
        self._api = api
        self._options = options
        # The history may be an iterator, which can be read only once.
        self._given = body | {
            key: _plain(body[key]) for key in (api.history_key, "system") if key in body
        }
        self._turn: Turn | None = None
        self._streamed = api.streamed()
        self.body = self._given

    @property
    def awaits_reply(self) -> bool:
        return self._turn is not None

    def prepare(self) -> None:
        """Put the memory into `body`. It reads and writes the database."""
        request = {k: v for k, v in self._given.items() if type(v).__name__ not in _NOT_GIVEN}
        chosen = self._options.scope_for(request)
        if chosen is None:
            return
        if not isinstance(chosen, AnyScope):
            raise InvalidInput("The function must return a scope, or None for no memory.")
        scope = ScopeSource(chosen).get()
        access_of(scope).require_conversations()
        session_id = session_id_of(scope, self._options.session_for(request) or "") or ""
        turn = Turn(self._api, SessionMemory(scope, session_id, self._options.budget))
        self.body = self._given | turn.with_memory(request)
        self._turn = turn

    def collect(self, event: Any) -> Json | None:
        """Follow a stream. Returns the response at the event that completes it."""
        if not self._turn:
            return None
        self._streamed.add(plain_response(event))
        return self._streamed.response

    def finish(self, result: Any) -> None:
        """Store the reply: the SDK's object, a raw response or JSON."""
        turn, self._turn = self._turn, None
        raw = getattr(result, "http_response", None)
        # A body that the caller will stream is theirs to read. The next history brings the reply.
        if turn and (raw is None or raw.is_closed):
            turn.store_reply(plain_response(result) if raw is None else raw.json())

    async def on_thread(self, work: Callable[..., None], *arguments: object) -> None:
        await self._options.source.run(work, *arguments)

    @contextmanager
    def failure_logged(self, action: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 - the caller's request matters more
            # Only our own errors are known to quote nothing of the conversation.
            is_ours = isinstance(error, WellkeptError)
            cause = f"{type(error).__name__}: {error}" if is_ours else type_and_place(error)
            _log.error("Memory could not %s, so the call goes on without it. %s", action, cause)
            self._turn = None
            self.body = self._without_memory()

    def _without_memory(self) -> Json:
        """Earlier thinking may be bound to memory that this request now lacks."""
        history = self._given.get(self._api.history_key)
        if not self._api.binds_thinking or not isinstance(history, list):
            return self._given
        try:
            return self._given | {self._api.history_key: self._api.without_thinking(history)}
        except (AttributeError, LookupError, TypeError):
            return self._given  # it is malformed, which the server will tell the caller


def _of_request(choice: Any) -> Callable[[Json], Any]:
    """A value, a function of no arguments or a function of the request, as the last of those."""
    if not callable(choice):
        return lambda _: choice
    if checks.is_async(choice):
        raise InvalidInput("A function that picks the scope or the session must not be async.")
    try:
        inspect.signature(choice).bind()
    except TypeError:
        return lambda request: choice(request)
    except ValueError:  # a built-in without a signature, such as ContextVar.get
        pass
    return lambda _: choice()


def _plain(value: Any) -> Any:
    """A copy in the lists and dicts that the SDK would send. Anything else is left for it."""
    if isinstance(value, Mapping):
        return {key: _plain(inner) for key, inner in value.items()}
    if hasattr(value, "model_dump"):
        left_out = getattr(value, "__api_exclude__", None)
        return value.model_dump(
            mode="json", by_alias=True, exclude_unset=True, exclude=left_out, warnings=False
        )
    is_listed = isinstance(value, Sequence | MappingView | Iterator)
    if is_listed and not isinstance(value, str | bytes | bytearray | io.IOBase):
        return [*map(_plain, value)]
    return value
