"""The async twins of the agent loop and its parts."""

import asyncio
import threading
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from wellkept._agent.agent import Agent, TextReader
from wellkept._agent.conversation import Conversation, UserMessage
from wellkept._agent.handler import ToolHandler, ToolLike, checked_tools
from wellkept._agent.runs import Reply
from wellkept._async.awaiting import AwaitingTask, CancellableModel, as_blocking, current_task
from wellkept._async.goals import AsyncGoal
from wellkept._async.scope import AsyncScope, AsyncSession
from wellkept._async.twin import Sync, Twin, TwinProperty, sync_of, threaded, threads_of
from wellkept._models.contract import ChatModel, Format
from wellkept._scope import session_id_of
from wellkept.errors import InvalidInput, NotFound

_Result = TypeVar("_Result")


class _TurnTwin(Twin[Sync]):
    """Its sync object has state, so it is made once and serves one call at a time."""

    def __init__(self, scope: AsyncScope, make: Callable[[], Sync]) -> None:
        if not isinstance(scope, AsyncScope):
            raise InvalidInput("The first argument must be a scope of an AsyncMemory.")
        making, make_cached = threading.Lock(), cache(make)

        def make_once() -> Sync:
            with making:
                return make_cached()

        super().__init__(threads_of(scope), make_once)
        self._scope = scope
        # A cancelled call may still be winding up when the next one comes.
        self._busy: AbstractContextManager[object] = threading.Lock()

    async def _run(self, work: Callable[[Sync], _Result], operation: Hashable = None) -> _Result:
        task = AwaitingTask()

        def serve() -> _Result:
            current_task.set(task)
            with self._busy, self._scope.activate():
                task.stop_if_cancelled()
                return work(self._make())

        try:
            return await self._threads.run(serve, is_turn=True)
        except asyncio.CancelledError:
            task.cancel()
            raise


class _CancellableAgent(Agent):
    def _adapted(self, model: ChatModel) -> ChatModel:
        return CancellableModel(model)


class AsyncAgent(_TurnTwin[Agent]):
    """`Agent` for asyncio. Tools and `on_text` may be async, and cancelling ends the turn."""

    def __init__(
        self,
        scope: AsyncScope,
        model: str | ChatModel | None = None,
        *,
        session: str | AsyncSession | None = None,
        instructions: str = "",
        tools: Iterable[ToolLike] = (),
        memory_tools: Collection[str] | None = "compact",
        native_memory: bool = False,
        clear_context: bool = False,
        learn_patterns: bool = False,
        max_steps: int = 10,
        retries: int = 3,
        timeout: float = 300.0,
    ) -> None:
        blocking = _as_blocking_tools(tools)

        def make() -> Agent:
            return _CancellableAgent(
                scope.sync,
                model,
                session=session_id_of(scope.sync, session),
                instructions=instructions,
                tools=blocking,
                memory_tools=memory_tools,
                native_memory=native_memory,
                clear_context=clear_context,
                learn_patterns=learn_patterns,
                max_steps=max_steps,
                retries=retries,
                timeout=timeout,
            )

        super().__init__(scope, make)

    session = TwinProperty(AsyncSession)

    async def run(
        self, message: UserMessage | None = None, *, on_text: TextReader | None = None
    ) -> Reply:
        """Take one turn. Without a message, it goes on with one that was cut short."""
        return await self._run(lambda agent: agent.run(message, on_text=_on_loop(on_text)))

    async def work_on(self, goal: AsyncGoal, *, on_text: TextReader | None = None) -> Reply | None:
        """Claim the goal's next step and take a turn on it. None if no step is ready."""
        if not isinstance(goal, AsyncGoal):
            raise InvalidInput("goal must come from an async scope's goals.create() or get().")
        reply = await self._run(
            lambda agent: agent.work_on(sync_of(goal), on_text=_on_loop(on_text))
        )
        with suppress(NotFound):  # it was forgotten during the turn
            await goal.info()  # brings its status and progress up to date
        return reply


class AsyncConversation(_TurnTwin[Conversation]):
    """`Conversation` for an async loop of your own. Tools may be async."""

    def __init__(
        self,
        scope: AsyncScope,
        session: str | AsyncSession,
        *,
        format: Format = "openai",
        instructions: str = "",
        tools: Iterable[ToolLike] = (),
        memory_tools: Collection[str] | None = "compact",
        native_memory: bool = False,
        clear_context: bool = False,
        learn_patterns: bool = False,
        as_tool: bool = True,
    ) -> None:
        blocking = _as_blocking_tools(tools)
        super().__init__(
            scope,
            lambda: Conversation(
                scope.sync,
                session_id_of(scope.sync, session) or "",
                format=format,
                instructions=instructions,
                tools=blocking,
                memory_tools=memory_tools,
                native_memory=native_memory,
                clear_context=clear_context,
                learn_patterns=learn_patterns,
                as_tool=as_tool,
            ),
        )

    before = threaded(Conversation.before)
    after = threaded(Conversation.after)
    session = TwinProperty(AsyncSession)


class AsyncToolHandler(_TurnTwin[ToolHandler]):
    """`ToolHandler` for asyncio. Tools may be async."""

    def __init__(
        self,
        scope: AsyncScope,
        tools: Iterable[ToolLike] = (),
        *,
        memory_tools: Collection[str] | None = None,
    ) -> None:
        blocking = _as_blocking_tools(tools)
        super().__init__(
            scope, lambda: ToolHandler(scope.sync, blocking, memory_tools=memory_tools)
        )
        self._busy = nullcontext()  # it keeps nothing between calls

    handle = threaded(ToolHandler.handle)

    def schemas(self, format: Format = "openai") -> list[dict[str, Any]]:
        """The request's `tools`, in that provider's form."""
        return self._make().schemas(format)


def _as_blocking_tools(tools: Iterable[ToolLike]) -> list[ToolLike]:
    return [
        tool if isinstance(tool, Mapping) else replace(tool, function=as_blocking(tool.function))
        for tool in checked_tools(tools)
    ]


def _on_loop(reader: TextReader | None) -> TextReader | None:
    if not callable(reader):
        return reader  # the agent says what is wrong with it
    return lambda text: current_task.get().on_loop(lambda: reader(text))
