"""A small loop for people without a framework."""

import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from wellkept._agent.conversation import Conversation, UserMessage
from wellkept._agent.reply import Reply, TurnStop
from wellkept._core import checks
from wellkept._core.records import new_id
from wellkept._models import ChatModel, resolve_model
from wellkept._models.calling import OutOfTime, call_model
from wellkept._models.responses import read_response
from wellkept._scope import Scope
from wellkept._stores.sessions.session import Session
from wellkept._tools.handler import checked_scope
from wellkept.errors import InvalidInput

if TYPE_CHECKING:
    from wellkept._tools.handler import ToolLike

TextReader = Callable[[str], object]


class Agent:
    """A model, tools and one session of a user's memory. It takes one turn at a time."""

    def __init__(
        self,
        scope: Scope,
        model: str | ChatModel | None = None,
        *,
        session: str | Session | None = None,
        instructions: str = "",
        tools: "Iterable[ToolLike]" = (),
        memory_tools: Collection[str] | None = "compact",
        native_memory: bool = False,
        clear_context: bool = False,
        learn_patterns: bool = False,
        max_steps: int = 10,
        retries: int = 3,
        timeout: float = 300.0,
    ) -> None:
        """The model defaults to the `Memory`'s, and the session to a new one.

        A turn is bounded by `max_steps` responses and `timeout` seconds. `retries` bounds both the
        repeats of a failed request, and the further tries of a model whose tool calls all fail.
        """
        self._runtime = checked_scope(scope)._access.runtime
        chosen = resolve_model(model) or self._runtime.model
        if chosen is None:
            raise InvalidInput("An agent needs a model: Agent(scope, 'anthropic:NAME').")
        self._model = chosen
        self._max_steps = checks.count(max_steps, "max_steps", least=1)
        self._retries = checks.count(retries, "retries")
        self._timeout = checks.duration(timeout, "timeout").total_seconds()
        self._conversation = Conversation(
            scope,
            new_id() if session is None else session,
            format=chosen.format,
            instructions=instructions,
            tools=tools,
            memory_tools=memory_tools,
            native_memory=native_memory,
            clear_context=clear_context,
            learn_patterns=learn_patterns,
        )

    @property
    def session(self) -> Session:
        return self._conversation.session

    def run(
        self, message: UserMessage | None = None, *, on_text: TextReader | None = None
    ) -> Reply:
        """Take one turn. `on_text` is given the model's text as it arrives.

        Without a message, it goes on with a turn that an error or a limit ended.
        """
        if on_text is not None and not callable(on_text):
            raise InvalidInput("on_text must be a function that takes a piece of text.")
        conversation = self._conversation
        deadline = time.monotonic() + self._timeout
        writer = _Paragraphs(on_text) if on_text else None
        failed_steps = 0
        stop: TurnStop = "max_steps"
        for step in range(self._max_steps):
            request = conversation._prepare(None if step else message).request
            request = replace(request, on_text=writer.write if writer else None)
            known_runs = len(conversation._reply.tool_runs)
            try:
                answer = call_model(
                    self._runtime, self._model, request, retries=self._retries, deadline=deadline
                )
            except OutOfTime:
                stop = "timeout"
                break
            reply = conversation._accept(read_response(answer), deadline=deadline)
            if reply.finished:
                return reply
            runs = reply.tool_runs[known_runs:]
            failed_steps = failed_steps + 1 if runs and all(one.is_error for one in runs) else 0
            if failed_steps > self._retries:
                stop = "tool_failures"
                break
            if writer and runs:
                writer.end_paragraph()
        return conversation._end(stop)


class _Paragraphs:
    """Puts a blank line between what the model says before its tool calls and after them."""

    def __init__(self, reader: TextReader) -> None:
        self._reader = reader
        self._has_text = self._is_ended = False

    def write(self, text: str) -> None:
        if self._is_ended:
            self._reader("\n\n")
        self._has_text, self._is_ended = True, False
        self._reader(text)

    def end_paragraph(self) -> None:
        self._is_ended = self._has_text
