"""A copy of an SDK's client whose chat requests pass through memory.

Every helper of both SDKs (`create`, `parse`, `stream`, the raw responses, the tool runner) ends in
the client's `post`, so that is the one method that the copy replaces.
"""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from wellkept._wrap.apis import APIS
from wellkept._wrap.call import Call, MemoryOptions, ScopeChoice, SessionChoice
from wellkept._wrap.streams import observed_async_stream, observed_stream
from wellkept.errors import InvalidInput

Client = TypeVar("Client")
_SDKS = ("openai", "anthropic")


def wrap(
    client: Client, scope: ScopeChoice, session: SessionChoice = "default", *, budget: int = 1200
) -> Client:
    """Return a copy of an OpenAI or Anthropic client, sync or async, that has a memory.

    Its chat requests get what the scope recalls, within `budget` tokens, and their turns are stored
    in the session. `scope` and `session` may be functions, which are called for each request with
    its arguments, or with none. If memory fails, that is logged and the request goes through.
    """
    kind = type(client)
    is_of_sdk = any(base.__module__.partition(".")[0] in _SDKS for base in kind.__mro__)
    if not is_of_sdk or not all(hasattr(kind, name) for name in ("copy", "post")):
        raise InvalidInput("Pass a client itself, such as OpenAI() or AsyncAnthropic().")
    return _copy_with_memory(client, MemoryOptions(scope, session, budget), {})


def _copy_with_memory(original: Client, options: MemoryOptions, changes: dict[str, Any]) -> Client:
    # The class's own method, so that wrapping again replaces the memory and does not add a second.
    kind: Any = type(original)
    client = kind.copy(original, **changes)

    @wraps(client.copy)
    def copy(**further: Any) -> Any:
        return _copy_with_memory(client, options, further)

    with_memory = _async_post if inspect.iscoroutinefunction(client.post) else _sync_post
    client.post = with_memory(client.post, options)
    client.copy = client.with_options = copy
    # The clients for Bedrock and Vertex have made their resources already, with the old `post`.
    for name, value in list(vars(client).items()):
        if any(base.__name__.endswith("APIResource") for base in type(value).__mro__):
            setattr(client, name, type(value)(client))
    wrapped: Client = client
    return wrapped


def _call_for(path: str, arguments: dict[str, Any], options: MemoryOptions) -> Call | None:
    api, body = APIS.get(path.partition("?")[0]), arguments.get("body")
    return Call(api, body, options) if api and isinstance(body, dict) else None


def _sync_post(post: Callable[..., Any], options: MemoryOptions) -> Callable[..., Any]:
    @wraps(post)
    def post_with_memory(path: str, **arguments: Any) -> Any:
        if (call := _call_for(path, arguments, options)) is None:
            return post(path, **arguments)
        with call.failure_logged("recall"):
            call.prepare()
        arguments["body"] = call.body
        if arguments.get("stream") and call.awaits_reply:
            arguments["stream_cls"] = observed_stream(arguments["stream_cls"], call)
        result = post(path, **arguments)
        if not arguments.get("stream") and call.awaits_reply:
            with call.failure_logged("store the reply"):
                call.finish(result)
        return result

    return post_with_memory


def _async_post(post: Callable[..., Any], options: MemoryOptions) -> Callable[..., Any]:
    @wraps(post)
    async def post_with_memory(path: str, **arguments: Any) -> Any:
        if (call := _call_for(path, arguments, options)) is None:
            return await post(path, **arguments)
        with call.failure_logged("recall"):
            await call.on_thread(call.prepare)
        arguments["body"] = call.body
        if arguments.get("stream") and call.awaits_reply:
            arguments["stream_cls"] = observed_async_stream(arguments["stream_cls"], call)
        result = await post(path, **arguments)
        if not arguments.get("stream") and call.awaits_reply:
            with call.failure_logged("store the reply"):
                await call.on_thread(call.finish, result)
        return result

    return post_with_memory
