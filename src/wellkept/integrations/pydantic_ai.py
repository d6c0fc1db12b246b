"""Memory for Pydantic AI, as one capability."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from wellkept._core import blocks, checks
from wellkept._core.extras import needs_extra
from wellkept._core.records import new_id
from wellkept._integrations.scopes import AnyScope, ScopeSource
from wellkept._integrations.session_memory import SessionMemory, takes_recall_call
from wellkept._messages import parts
from wellkept._messages.making import assistant_message, marked, tool_message
from wellkept._messages.parts import Json
from wellkept._messages.recall_call import RECALL_TOOL
from wellkept._tools.toolset import ToolSet

with needs_extra("pydantic-ai"):
    from pydantic_ai import AgentRunResult, FunctionToolset, RunContext, Tool
    from pydantic_ai.capabilities import AbstractCapability
    from pydantic_ai.messages import (
        ModelMessage,
        ModelRequest,
        ModelResponse,
        RetryPromptPart,
        TextContent,
        TextPart,
        ThinkingPart,
        ToolCallPart,
        ToolReturnPart,
        UserPromptPart,
    )

__all__ = ["WellkeptMemory"]


class WellkeptMemory(AbstractCapability[Any]):
    """Adds the tools, puts what is recalled after the user's prompt, and stores the turn."""

    def __init__(
        self,
        scope: AnyScope | Callable[[RunContext[Any]], AnyScope],
        *,
        session: str | None = None,
        tools: Collection[str] | None = "compact",
        budget: int = 1200,
    ) -> None:
        """For many users, pass a function from a run's context to its scope.

        The session is the run's `conversation_id` unless given.
        """
        super().__init__()
        self._source = ScopeSource(scope)
        self._source.operations(tools)  # a wrong name fails here, not in the first run
        self._session = session
        self._tools = tools
        self._budget = checks.count(budget, "budget")

    @classmethod
    def get_serialization_name(cls) -> None:
        """A scope cannot be written in an agent's spec."""

    async def for_run(self, ctx: RunContext[Any]) -> AbstractCapability[Any]:
        """The capability for this run's user and conversation."""
        return await self._source.run(self._begin, ctx)

    def _begin(self, ctx: RunContext[Any]) -> "_Run":
        scope = self._source.get(ctx)
        session = (ctx.conversation_id or new_id()) if self._session is None else self._session
        memory = SessionMemory(scope, session, self._budget)
        return _Run(self._source, memory, scope.tools(self._tools))


class _Run(AbstractCapability[Any]):
    def __init__(self, source: ScopeSource, memory: SessionMemory, tools: ToolSet) -> None:
        super().__init__()
        self._source = source
        self._memory = memory
        self._tools = tools
        self._instructions = memory.instructions(tools.names)
        self._has_recalled = False

    def get_instructions(self) -> str:
        return self._instructions

    def get_toolset(self) -> FunctionToolset[Any]:
        access = self._memory.access
        tools: list[Tool[Any]] = [
            Tool.from_schema(
                partial(self._call, op.name), op.name, op.description, op.schema(access)
            )
            for op in self._source.operations(self._tools.names)
        ]
        return FunctionToolset(tools, id="wellkept")

    async def process_history(
        self, ctx: RunContext[Any], messages: list[ModelMessage]
    ) -> list[ModelMessage]:
        if self._has_recalled:
            return messages
        self._has_recalled = True
        as_tool = RECALL_TOOL in self._tools.names and _takes_recall_call(ctx)
        return await self._source.run(self._with_recalled, messages, as_tool)

    async def after_run(
        self, ctx: RunContext[Any], *, result: AgentRunResult[Any]
    ) -> AgentRunResult[Any]:
        session = self._memory.scope.session(self._memory.session_id)
        await self._source.run(session.add, _to_chat(result.new_messages()))
        return result

    async def _call(self, name: str, /, **arguments: Any) -> str:
        # Not a ModelRetry: a second bad call would end the whole run.
        result = await self._source.run(self._tools.call, name, arguments)
        return marked(result.content, is_error=result.is_error)

    def _with_recalled(self, messages: list[ModelMessage], as_tool: bool) -> list[ModelMessage]:
        chat = list(_to_chat(messages))
        cores = [{"content": m.instructions} for m in messages if isinstance(m, ModelRequest)]
        if gone := self._memory.forgotten(chat + cores):
            messages = list(_cleaned(messages, gone))
        last = messages[-1]
        if not isinstance(last, ModelRequest):
            return messages
        recalled = self._memory.recall(chat, as_tool=as_tool)
        if not recalled:
            return messages
        text = recalled[-1]["content"]
        if not as_tool:
            return [*messages[:-1], replace(last, parts=[*last.parts, UserPromptPart(text)])]
        call_id, name, arguments = parts.calls(recalled[0])[0]
        call = ModelResponse(
            [ToolCallPart(name, arguments, call_id)],
            run_id=last.run_id,
            conversation_id=last.conversation_id,
        )
        return [*messages, call, replace(last, parts=[ToolReturnPart(name, text, call_id)])]


def _takes_recall_call(ctx: RunContext[Any]) -> bool:
    settings: dict[str, Any] = dict(ctx.model_settings or {})
    name = ctx.model.model_name  # that of a fallback model lists all its candidates
    for_claude = {"thinking": settings.get("anthropic_thinking")}
    return takes_recall_call(name, settings.get("thinking"), [for_claude])


def _cleaned(messages: list[ModelMessage], gone: Collection[str]) -> Iterator[ModelMessage]:
    """Thinking after a change may quote what is gone, and Claude would refuse it."""
    has_changed = False
    for message in messages:
        if isinstance(message, ModelRequest):
            edited = _without(message, gone)
            has_changed |= edited != message
            yield edited
        else:
            yield _without_thinking(message) if has_changed else message


def _without(request: ModelRequest, gone: Collection[str]) -> ModelRequest:
    kept = [
        replace(part, content=blocks.without(part.content, gone))
        if isinstance(part, ToolReturnPart | UserPromptPart) and isinstance(part.content, str)
        else part
        for part in request.parts
    ]
    return replace(request, parts=kept, instructions=blocks.without(request.instructions, gone))


def _without_thinking(response: ModelResponse) -> ModelResponse:
    if not any(isinstance(part, ThinkingPart) for part in response.parts):
        return response
    # OpenAI refuses an item that it knows by id, if the reasoning before it is missing.
    kept = [
        replace(part, id=None) if isinstance(part, TextPart | ToolCallPart) else part
        for part in response.parts
        if not isinstance(part, ThinkingPart)
    ]
    return replace(response, parts=kept)


def _to_chat(messages: Iterable[ModelMessage]) -> Iterator[Json]:
    """The words and the tool traffic, without thinking, instructions and media."""
    for message in messages:
        if isinstance(message, ModelResponse):
            text = "\n".join(part.content for part in message.parts if isinstance(part, TextPart))
            calls = [(c.tool_call_id, c.tool_name, c.args or {}) for c in message.tool_calls]
            yield assistant_message(text, calls)
            continue
        for part in message.parts:
            if isinstance(part, UserPromptPart):
                yield {"role": "user", "content": _words(part)}
            elif isinstance(part, ToolReturnPart):
                yield tool_message(part.tool_call_id, part.model_response_str())
            elif isinstance(part, RetryPromptPart) and part.tool_name:
                yield tool_message(part.tool_call_id, part.model_response())


def _words(prompt: UserPromptPart) -> str:
    pieces = [prompt.content] if isinstance(prompt.content, str) else prompt.content
    texts = (piece.content if isinstance(piece, TextContent) else piece for piece in pieces)
    return "\n".join(text for text in texts if isinstance(text, str))
