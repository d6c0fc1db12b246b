"""Memory for LangGraph: a store, and the tools and nodes of a graph that remembers."""

from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from wellkept._core import checks
from wellkept._core.extras import needs_extra
from wellkept._integrations.scopes import AnyScope, ScopeSource
from wellkept._integrations.session_memory import SessionMemory
from wellkept._messages import parts
from wellkept._messages.making import assistant_message, tool_message
from wellkept._messages.parts import Json
from wellkept._messages.recall_call import RECALL_TOOL
from wellkept._tools.operation import Operation
from wellkept.errors import InvalidInput

with needs_extra("langgraph"):
    from langchain_core.messages import (
        AIMessage,
        BaseMessage,
        HumanMessage,
        SystemMessage,
        ToolMessage,
        convert_to_messages,
    )
    from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
    from langchain_core.tools import BaseTool, StructuredTool, ToolException

    from wellkept._integrations.langchain_history import cleaned
    from wellkept._integrations.langgraph_store import WellkeptStore

__all__ = ["GraphMemory", "WellkeptStore"]

_RECALLED_AT = "wellkept_recalled_at"  # in the metadata of a message that holds a block


class GraphMemory:
    """Parts for a graph whose state has `messages`. The session is the `thread_id`."""

    def __init__(
        self,
        scope: AnyScope | Callable[[RunnableConfig], AnyScope],
        *,
        tools: Collection[str] | None = "compact",
        budget: int = 1200,
        as_tool: bool = True,
    ) -> None:
        """For many users, pass a function from a run's config to its scope.

        Without `as_tool`, what is recalled is a user message and not a result of `memory_search`.
        """
        self._source = ScopeSource(scope)
        self._operations = self._source.operations(tools)
        self._names = [operation.name for operation in self._operations]
        self._budget = checks.count(budget, "budget")
        self._as_tool = checks.flag(as_tool, "as_tool") and RECALL_TOOL in self._names

    @property
    def tools(self) -> list[BaseTool]:
        """For `bind_tools` and a `ToolNode`."""
        return [*map(self._tool, self._operations)]

    @property
    def recall(self) -> Runnable[Any, Any]:
        """The node before the model. It adds what the user's message recalls to the state."""
        return self._runnable(self._recall, "recall")

    @property
    def record(self) -> Runnable[Any, Any]:
        """The node after the model's answer. It stores the turn."""
        return self._runnable(self._record, "record")

    def prompt(self, instructions: str = "") -> Runnable[Any, Any]:
        """From the state to the model's input: a system message with the core, then the rest."""
        return self._runnable(partial(self._prompt, instructions), "prompt")

    def _recall(self, state: Any, config: RunnableConfig) -> Json:
        memory, messages = self._open(state, config)
        # A message with the id of an earlier one takes its place in the state.
        pairs = zip(messages, _cleaned(memory, messages), strict=True)
        update = [new for old, new in pairs if new != old]
        recalled = memory.recall([*map(_to_chat, messages)], as_tool=self._as_tool)
        noted = {"response_metadata": {_RECALLED_AT: memory.access.runtime.now().isoformat()}}
        update += [message.model_copy(update=noted) for message in convert_to_messages(recalled)]
        return {"messages": update}

    def _record(self, state: Any, config: RunnableConfig) -> Json:
        messages = _messages(state)
        chat = [_to_chat(message) | {"external_id": message.id} for message in messages]
        asked = max((n for n, entry in enumerate(chat) if parts.starts_turn(entry)), default=0)
        start = max((n + 1 for n in range(asked) if parts.ends_turn(chat[n])), default=0)
        if turn := [message for message in chat[start:] if message["role"] != "system"]:
            self._source.get(config).session(_session(messages, config)).add(turn)
        return {}

    def _prompt(self, own: str, state: Any, config: RunnableConfig) -> list[BaseMessage]:
        memory, messages = self._open(state, config)
        text = memory.instructions(self._names, own)
        # A tool may have forgotten something since the turn began.
        messages = _cleaned(memory, messages)
        return [SystemMessage(text), *messages] if text else messages

    def _open(self, state: Any, config: RunnableConfig) -> tuple[SessionMemory, list[BaseMessage]]:
        scope, messages = self._source.get(config), _messages(state)
        return SessionMemory(scope, _session(messages, config), self._budget), messages

    def _runnable(
        self, work: Callable[[Any, RunnableConfig], Any], name: str
    ) -> Runnable[Any, Any]:
        # LangChain passes the config to a parameter of that name.
        def run(state: Any, config: RunnableConfig) -> Any:
            return work(state, config)

        async def run_on_thread(state: Any, config: RunnableConfig) -> Any:
            return await self._source.run(work, state, config)

        return RunnableLambda(run, afunc=run_on_thread, name=name)

    def _tool(self, operation: Operation) -> BaseTool:
        def run(config: RunnableConfig, **arguments: Any) -> str:
            result = self._source.call(config, operation.name, arguments)
            if result.is_error:
                raise ToolException(result.content)
            return result.content

        async def run_on_thread(config: RunnableConfig, **arguments: Any) -> str:
            return await self._source.run(partial(run, config, **arguments))

        return StructuredTool(
            name=operation.name,
            description=operation.description,
            args_schema=self._source.schema(operation),
            func=run,
            coroutine=run_on_thread,
            handle_tool_error=True,
        )


def _messages(state: Any) -> list[BaseMessage]:
    given = (
        state.get("messages") if isinstance(state, Mapping) else getattr(state, "messages", None)
    )
    if not isinstance(given, list):
        raise InvalidInput("The graph's state needs a list of messages, as MessagesState has.")
    return convert_to_messages(given)


def _session(messages: Sequence[BaseMessage], config: RunnableConfig) -> str:
    thread = config.get("configurable", {}).get("thread_id")
    if thread is None and not (messages and (thread := messages[0].id)):
        raise InvalidInput("Name the conversation: config={'configurable': {'thread_id': ...}}.")
    return str(thread)


def _cleaned(memory: SessionMemory, messages: list[BaseMessage]) -> list[BaseMessage]:
    chat = [_to_chat(message) | {"at": _recalled_at(message)} for message in messages]
    return cleaned(messages, memory.forgotten(chat), memory.core())


def _recalled_at(message: BaseMessage) -> datetime | None:
    noted = message.response_metadata.get(_RECALLED_AT)
    return datetime.fromisoformat(noted) if noted else None


def _to_chat(message: BaseMessage) -> Json:
    text = str(message.text)
    if isinstance(message, AIMessage):
        calls = [(call["id"] or "", call["name"], call["args"]) for call in message.tool_calls]
        return assistant_message(text, calls)
    if isinstance(message, ToolMessage):
        return tool_message(message.tool_call_id, text)
    if isinstance(message, HumanMessage):
        return {"role": "user", "content": text} | ({"name": message.name} if message.name else {})
    return {"role": "system", "content": text}
