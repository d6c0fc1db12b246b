"""All that memory does before a request and after it."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from wellkept._agent.advice import Adviser
from wellkept._agent.experience import Recorder
from wellkept._agent.handler import ToolHandler, checked_scope
from wellkept._agent.reply import NO_REPLY, Reply, TurnStop
from wellkept._agent.request import Prepared, RequestBuilder
from wellkept._agent.runs import ToolRun, not_run, result_messages
from wellkept._core import checks
from wellkept._core.records import Record
from wellkept._messages import parts
from wellkept._models.anthropic import anthropic_arguments
from wellkept._models.contract import FORMATS, Format, ModelReply
from wellkept._models.openai import openai_arguments
from wellkept._models.responses import read_response
from wellkept._runtime.model_calls import record_usage
from wellkept._scope import Scope
from wellkept._stores.sessions.append import append, check_incoming
from wellkept._stores.sessions.session import Session
from wellkept._stores.sessions.state import SessionState
from wellkept.errors import Conflict, InvalidInput, PermissionDenied

if TYPE_CHECKING:
    from wellkept._agent.handler import ToolLike

UserMessage = str | Sequence[Mapping[str, Any]]

_INTERRUPTED = "The turn was interrupted. This call may not have run, or not to its end."


class Conversation:
    """Memory for a loop of your own: call `before` for each request, and `after` its response.

    One object serves one turn at a time. A new one carries on the same session.
    """

    def __init__(
        self,
        scope: Scope,
        session: str | Session,
        *,
        format: Format = "openai",
        instructions: str = "",
        tools: "Iterable[ToolLike]" = (),
        memory_tools: Collection[str] | None = "compact",
        native_memory: bool = False,
        clear_context: bool = False,
        learn_patterns: bool = False,
    ) -> None:
        access = self._access = checked_scope(scope)._access
        self._scope = scope
        self._session = scope.session(scope._session_id(session) or "")
        self._format = checks.choice(format, "format", FORMATS)
        if access.writable("user") not in access.readable:
            raise PermissionDenied("A conversation needs a scope that reads at 'user' visibility.")
        if checks.flag(clear_context, "clear_context") and self._format != "anthropic":
            raise InvalidInput("clear_context is a feature of Anthropic's API. Leave it off here.")
        names = [
            name
            for name in scope.tools(memory_tools).names
            if name != "memory" or memory_tools is not None
        ]
        names += ["memory"] if checks.flag(native_memory, "native_memory") else []
        self._handler = ToolHandler(scope, tools, memory_tools=names)
        instructions = access.check.text(instructions, "instructions", blank=True).strip()
        self._builder = RequestBuilder(
            access,
            self._session.id,
            self._format,
            "\n\n".join(filter(None, [instructions, self._handler._ours.guide])),
            self._handler.schemas(self._format),
            clear_context=clear_context,
        )
        self._recalls_by_tool = "memory_search" in names
        self._recorder = Recorder(scope, self._session, learn_patterns=learn_patterns)
        self._sent: Prepared | None = None
        self._reply = NO_REPLY

    @property
    def session(self) -> Session:
        return self._session

    def before(self, message: UserMessage | None = None) -> dict[str, Any]:
        """Store the user's message with what it recalls, and return the request's arguments.

        Without a message, the turn goes on: after tool calls, or after a failed request.
        """
        request = self._prepare(message).request
        if self._format == "anthropic":
            arguments = anthropic_arguments(request, {})
        else:
            arguments = openai_arguments(request)
        return deepcopy(arguments)  # the caller may change it

    def after(self, response: object, *, results: Mapping[str, object] | None = None) -> Reply:
        """Store the response, run its tool calls and store their results.

        `results` are those of calls that you ran yourself, by call id. Unless the reply is
        `finished`, send `before()` next.
        """
        answer = read_response(response)
        reply = self._accept(answer, results)
        record_usage(self._access.runtime.meter, self._format, answer.usage)
        return reply

    def _prepare(self, message: UserMessage | None) -> Prepared:
        self._sent = None
        if message is not None:
            self._begin(message)
        elif self._reply.finished:
            self._reply = NO_REPLY
        self._sent = self._builder.build()
        self._opening: Record = self._sent.opening
        return self._sent

    def _begin(self, content: UserMessage, query: str | None = None) -> None:
        message = {"role": "user", "content": content}
        message = check_incoming(self._access, self._session.id, message, "The message").message
        blocks = parts.content_blocks(message["content"])
        is_blank = all(one["type"] == "text" and not one["text"].strip() for one in blocks)
        if is_blank or not parts.starts_turn(message):
            raise InvalidInput("The message must be the user's words: text, or a list of blocks.")
        context = self._scope.context(
            query or parts.own_words(message),
            budget=self._builder.context_budget,
            session=self._session,
            history_budget=self._builder.shares.history,
        )
        recalled = context.messages(format=self._format, as_tool=self._recalls_by_tool)
        self._session.add([message, *recalled])
        self._reply = NO_REPLY

    def _accept(
        self, answer: ModelReply, results: object = None, deadline: float = math.inf
    ) -> Reply:
        sent = self._sent
        if sent is None:
            raise InvalidInput("Call before() first: each request takes one after().")
        incoming = check_incoming(self._access, self._session.id, answer.message, "The response")
        message = incoming.message
        calls = parts.calls(message) if answer.stop == "tool_calls" else []
        given = self._handler._checked_results(calls, results)
        if self._state().rewritten_before != sent.rewritten_before:
            message = parts.without_thinking(message)  # it may quote what was forgotten meanwhile
        incoming = replace(incoming, message=message, prefix=sent.prefix, stop=answer.stop)
        append(self._access, self._session.id, [incoming])
        self._sent = None
        self._report_clearing(answer)

        before = self._reply
        earlier = [one.name for one in self._application_runs(before) if not one.is_error]
        adviser = Adviser(self._access, sent.opening.text, sent.opening.id, earlier)
        runs: list[ToolRun] = []
        try:
            for run in self._handler._run_all(calls, given, adviser, deadline):
                runs.append(run)  # one by one, so that an interruption keeps those that ran
        finally:
            runs += [not_run(call, _INTERRUPTED) for call in calls[len(runs) :]]
            if runs:
                self._state()
                self._session.add(result_messages(message, runs))
        text = replace(answer, message=message).text
        self._reply = Reply(
            text=before.text + text if before.stop == "paused" else text,
            stop=answer.stop,
            steps=before.steps + 1,
            tool_runs=(*before.tool_runs, *runs),
            usage=before.usage + answer.usage,
            cleared_tokens=before.cleared_tokens + answer.cleared_tokens,
        )
        return self._end(answer.stop) if self._reply.finished else self._reply

    def _end(self, stop: TurnStop) -> Reply:
        self._reply = reply = replace(self._reply, stop=stop)
        self._state()
        self._recorder.record(self._opening, reply, self._application_runs(reply))
        return reply

    def _application_runs(self, reply: Reply) -> list[ToolRun]:
        return [one for one in reply.tool_runs if self._handler._is_application_tool(one.name)]

    def _state(self) -> SessionState:
        record = self._access.first("session", "user", key=self._session.id)
        if record is None:
            raise Conflict("The session was deleted or erased during the turn, so the turn ends.")
        return SessionState.of(record)

    def _report_clearing(self, answer: ModelReply) -> None:
        if answer.cleared_tokens or answer.cleared_tool_uses:
            self._access.emit(
                "context_cleared",
                self._access.own,
                "session",
                None,
                tokens_saved=answer.cleared_tokens,
                tool_uses=answer.cleared_tool_uses,
            )
