"""Memory for the OpenAI Agents SDK: a session, with its tools and its context."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import Any, cast

from wellkept._core import checks
from wellkept._core.extras import needs_extra
from wellkept._core.records import Record
from wellkept._integrations import responses
from wellkept._integrations.scopes import AnyScope, ScopeSource
from wellkept._integrations.session_memory import SessionMemory, takes_recall_call
from wellkept._messages import parts
from wellkept._messages.making import marked
from wellkept._messages.parts import Json
from wellkept._messages.responses_form import to_input
from wellkept._runtime.access import access_of
from wellkept._runtime.writer import Writer
from wellkept._stores.forgetting import remove
from wellkept._stores.sessions.append import append, check_messages
from wellkept._stores.sessions.session import Session, records_of_session
from wellkept._stores.sessions.stored import by_position, unpack
from wellkept.errors import InvalidInput

with needs_extra("openai-agents"):
    from agents import Agent, FunctionTool, RunConfig, SessionSettings, Tool, TResponseInputItem
    from agents.memory.session import await_session_mutation
    from agents.memory.session_settings import coerce_session_settings, resolve_session_limit
    from agents.run_config import CallModelData, ModelInputData

__all__ = ["WellkeptSession"]


class WellkeptSession:
    """The SDK's `Session`. Items come back as they were given, and their words are searchable."""

    def __init__(
        self,
        scope: AnyScope,
        session_id: str,
        *,
        session_settings: SessionSettings | dict[str, Any] | None = None,
    ) -> None:
        if not isinstance(scope, AnyScope):
            raise InvalidInput("The first argument must be a scope, such as memory.user('alice').")
        self._source = ScopeSource(scope)
        self.session_id = session_id
        self.session_settings = _checked_settings(session_settings)
        # Compaction removes items and adds some back, which must not undo a forget. So until the
        # next add, this has what was left of each removed message's words.
        self._left_of: dict[str, str] = {}

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        """All the items or the latest `limit`, oldest first."""
        most = resolve_session_limit(limit, self.session_settings)
        if isinstance(most, int) and most < 0:
            return []
        items = await self._source.run(self._latest, checks.optional_count(most, "limit"))
        if limit is None and len(items) == most:
            responses.mend_start(items)
        return cast(list[TResponseInputItem], items)

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        """Store the items, all or none."""
        await self._write(partial(self._add, items))

    async def pop_item(self) -> TResponseInputItem | None:
        """Remove and return the last item. The facts that came from it stay."""
        return cast(TResponseInputItem | None, await self._write(self._pop))

    async def clear_session(self) -> None:
        """Remove all the items. The facts that came from them stay, since compaction calls this."""
        await self._write(self._clear)

    def tools(self, names: Collection[str] | None = "compact") -> list[Tool]:
        """The scope's tools, for `Agent(tools=...)`: the "compact" few, those named, or all."""
        return [
            FunctionTool(
                name=operation.name,
                description=operation.description,
                params_json_schema=self._source.schema(operation),
                on_invoke_tool=partial(self._call, operation.name),
                strict_json_schema=False,  # strict schemas allow no optional argument
            )
            for operation in self._source.operations(names)
        ]

    def run_config(
        self, base: RunConfig | None = None, *, budget: int = 1200, as_tool: bool = True
    ) -> RunConfig:
        """`base`, with the core in the instructions and what is recalled after the user's message.

        That is shown as a result of `memory_search` or, without `as_tool`, as a user message.
        A model that refuses a call which it did not make gets the user message anyway.
        """
        if not isinstance(base, RunConfig | None):
            raise InvalidInput("base must be the SDK's RunConfig.")
        given = base or RunConfig()
        budget, as_tool = checks.count(budget, "budget"), checks.flag(as_tool, "as_tool")

        async def add_recalled(history: list[Any], new: list[Any]) -> list[Any]:
            settings = (self.session_settings or SessionSettings()).resolve(given.session_settings)
            if len(history) == settings.limit:
                responses.mend_start(history)
            items: list[Any] = history + new
            if given.session_input_callback:
                items = await _awaited(given.session_input_callback(history, new))
            return items + await self._source.run(self._recall, items, budget, as_tool)

        async def add_core(data: CallModelData[Any]) -> ModelInputData:
            sent = data.model_data
            if given.call_model_input_filter:
                sent = await _awaited(given.call_model_input_filter(data))
            names = [tool.name for tool in data.agent.tools]
            text = await self._source.run(self._instructions, names, sent.instructions, budget)
            if not _takes_recall_call(data.agent, given):
                sent = replace(sent, input=responses.with_recall_as_text(sent.input))
            return replace(sent, instructions=text)

        return replace(given, session_input_callback=add_recalled, call_model_input_filter=add_core)

    async def _write(self, work: Callable[[], object]) -> object:
        """A thread cannot be stopped, so a cancellation waits until the write has settled."""
        return await await_session_mutation(self._source.run(work))

    def _add(self, items: list[TResponseInputItem]) -> None:
        session = self._session()
        access = access_of(session)
        incoming = [
            replace(item, recallable=self._left_of.get(parts.own_words(item.message)))
            for item in check_messages(access, session.id, [*map(responses.to_message, items)])
        ]
        append(access, session.id, incoming)
        self._left_of.clear()

    def _clear(self) -> None:
        self._remove(partial(records_of_session, self._session().id))

    def _remove(self, select: Callable[[Writer], list[Record]]) -> list[Record]:
        removed = remove(access_of(self._session()), "user", select, forgets=False)
        for message in (record for record in removed if record.kind == "message"):
            if (words := parts.own_words(unpack(message))) and words != message.text:
                self._left_of[words] = message.text
        return removed

    def _session(self) -> Session:
        return self._source.get().session(self.session_id)

    def _latest(self, limit: int | None) -> list[Json]:
        session, asked = self._session(), limit
        access = access_of(session)
        while True:
            records = by_position(access, "message", session.id, descending=True, limit=asked)
            items = list(responses.to_items(map(unpack, reversed(records))))
            if limit is None or asked is None or len(items) >= limit or len(records) < asked:
                return items[-limit:] if limit else items
            asked *= 2  # some of the messages made no item

    def _pop(self) -> Json | None:
        session = self._session()

        def last(writer: Writer) -> list[Record]:
            before = None
            while record := writer.first(
                "message", parent=session.id, order="position", descending=True, max_position=before
            ):
                if responses.to_item(unpack(record)) is not None:
                    return [record]
                before = record.position - 1
            return []

        removed = self._remove(last)
        return responses.to_item(unpack(removed[0])) if removed else None

    def _instructions(self, tools: list[str], own: str | None, budget: int) -> str:
        return SessionMemory(self._source.get(), self.session_id, budget).instructions(tools, own)

    def _recall(self, items: list[Any], budget: int, as_tool: bool) -> list[Json]:
        chat = [responses.to_message(item) for item in items]
        memory = SessionMemory(self._source.get(), self.session_id, budget)
        return list(to_input(memory.recall(chat, as_tool=as_tool)))

    async def _call(self, name: str, _context: object, arguments: str) -> str:
        result = await self._source.run(self._source.call, None, name, arguments)
        return marked(result.content, is_error=result.is_error)


def _checked_settings(given: SessionSettings | dict[str, Any] | None) -> SessionSettings | None:
    try:
        return None if given is None else coerce_session_settings(given)
    except (TypeError, ValueError):
        raise InvalidInput(
            "session_settings must be the SDK's SessionSettings, or a dict such as {'limit': 50}."
        ) from None


def _takes_recall_call(agent: Agent[Any], config: RunConfig) -> bool:
    model = config.model or agent.model
    name = str(getattr(model, "model", model)).lower()
    settings = agent.model_settings.resolve(config.model_settings)
    extras = [body for body in (settings.extra_args, settings.extra_body) if isinstance(body, dict)]
    return takes_recall_call(name, settings.reasoning, extras)


async def _awaited(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result
