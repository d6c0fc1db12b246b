"""All that memory does before a request and after it."""

import math
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from wellkept._agent.advice import Adviser
from wellkept._agent.experience import ExperienceRecorder
from wellkept._agent.handler import ToolLike, ToolRunner, checked_scope
from wellkept._agent.request import PreparedRequest, RequestBuilder
from wellkept._agent.runs import NO_REPLY, Reply, ToolRun, TurnStop, not_run, result_messages
from wellkept._core import checks
from wellkept._core.records import Record
from wellkept._messages import parts
from wellkept._messages.recall_call import RECALL_TOOL
from wellkept._models.anthropic import MOST_UNSTREAMED_TOKENS, anthropic_arguments
from wellkept._models.contract import FORMATS, Format, ModelReply, ModelRequest
from wellkept._models.openai import openai_arguments
from wellkept._models.read_response import read_response
from wellkept._runtime.access import access_of
from wellkept._runtime.model_calls import record_usage
from wellkept._scope import Scope, session_id_of
from wellkept._stores.sessions.append import append, check_incoming
from wellkept._stores.sessions.session import Session
from wellkept._stores.sessions.state import SessionState
from wellkept.errors import Conflict, InvalidInput, WellkeptWarning

UserMessage = str | Sequence[Mapping[str, Any]]

_INTERRUPTED = "The turn was interrupted. This call may not have run, or not to its end."


class TurnTaker:
    """The stages of a session's turns, which `Conversation` and `Agent` both go through."""

    _caller_level = 2  # so that a warning from `__init__` names the application's line

    def __init__(
        self,
        scope: Scope,
        session: str | Session,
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
        access = self._access = access_of(checked_scope(scope))
        self._scope = scope
        self._session = scope.session(session_id_of(scope, session) or "")
        self._format = checks.choice(format, "format", FORMATS)
        access.require_conversations()
        if checks.flag(clear_context, "clear_context") and self._format != "anthropic":
            raise InvalidInput("clear_context is a feature of Anthropic's API. Leave it off here.")
        names = list(scope.tools(memory_tools).names)
        if memory_tools is None:  # Claude's own memory tool is offered only when it is asked for
            names = [name for name in names if name != "memory"]
        names += ["memory"] if checks.flag(native_memory, "native_memory") else []
        self._tools = ToolRunner(scope, tools, names)
        instructions = access.check.text(instructions, "instructions", blank=True).strip()
        self._builder = RequestBuilder(
            access,
            self.session.id,
            self._format,
            "\n\n".join(filter(None, [instructions, self._tools.memory_tools.guide])),
            self._tools.schemas(self._format),
            clear_context=clear_context,
        )
        fixed, total = self._builder.shares.system, access.runtime.budget.total
        if fixed > total / 2:
            warnings.warn(
                f"The instructions and tools take {fixed:,} of the budget's {total:,} tokens, "
                "which leaves little for the history and the reply. "
                "Raise it: Memory(token_budget=TokenBudget(total=...)).",
                WellkeptWarning,
                stacklevel=self._caller_level,
            )
        self._recalls_by_tool = checks.flag(as_tool, "as_tool") and RECALL_TOOL in names
        self._recorder = ExperienceRecorder(scope, self.session, learn_patterns=learn_patterns)
        self._sent: PreparedRequest | None = None
        self._reply = NO_REPLY

    @property
    def session(self) -> Session:
        return self._session

    def _prepare(self, message: UserMessage | None) -> ModelRequest:
        self._sent = None
        if message is not None:
            self._begin(message)
        elif self._reply.finished:
            self._reply = NO_REPLY
        self._sent = self._builder.build()
        self._opening: Record = self._sent.opening
        return self._sent.request

    def _begin(self, content: UserMessage, query: str | None = None) -> None:
        message = {"role": "user", "content": content}
        message = check_incoming(self._access, self.session.id, message, "The message").message
        blocks = parts.content_blocks(message["content"])
        is_blank = all(block["type"] == "text" and not block["text"].strip() for block in blocks)
        if is_blank or not parts.starts_turn(message):
            raise InvalidInput("The message must be the user's words: text, or a list of blocks.")
        context = self._scope.context(
            query or parts.own_words(message),
            budget=self._builder.context_budget,
            session=self.session,
            history_budget=self._builder.shares.history,
        )
        recalled = context.messages(format=self._format, as_tool=self._recalls_by_tool)
        self.session.add([message, *recalled])
        self._reply = NO_REPLY

    def _accept(
        self, answer: ModelReply, results: object = None, deadline: float = math.inf
    ) -> Reply:
        sent = self._sent
        if sent is None:
            raise InvalidInput("Call before() first: each request takes one after().")
        incoming = check_incoming(self._access, self.session.id, answer.message, "The response")
        message = incoming.message
        calls = parts.calls(message) if answer.stop == "tool_calls" else []
        given = self._tools.checked_results(calls, results)
        if self._require_session().rewritten_before != sent.rewritten_before:
            message = parts.without_thinking(message)  # it may quote what was forgotten meanwhile
        incoming = replace(incoming, message=message, prefix=sent.prefix, stop=answer.stop)
        append(self._access, self.session.id, [incoming])
        self._sent = None
        if answer.cleared_tokens or answer.cleared_tool_uses:
            numbers = {"tokens_saved": answer.cleared_tokens, "tool_uses": answer.cleared_tool_uses}
            self._access.emit("context_cleared", self._access.own, "session", None, **numbers)

        before = self._reply
        earlier = [run.name for run in self._application_runs(before) if not run.is_error]
        adviser = Adviser(self._access, sent.opening.text, sent.opening.id, earlier)
        runs: list[ToolRun] = []
        try:
            for run in self._tools.run_all(calls, given, adviser, deadline):
                runs.append(run)  # one by one, so that an interruption keeps those that ran
        finally:
            runs += [not_run(call, _INTERRUPTED) for call in calls[len(runs) :]]
            if runs:
                self._require_session()
                self.session.add(result_messages(message, runs))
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
        self._require_session()
        self._recorder.record(self._opening, reply, self._application_runs(reply))
        return reply

    def _application_runs(self, reply: Reply) -> list[ToolRun]:
        return [run for run in reply.tool_runs if self._tools.is_application_tool(run.name)]

    def _require_session(self) -> SessionState:
        record = self._access.first("session", self._access.own, key=self.session.id)
        if record is None:
            raise Conflict("The session was deleted or erased during the turn, so the turn ends.")
        return SessionState.of(record)


class Conversation(TurnTaker):
    """Memory for a loop of your own: call `before` for each request, and `after` its response.

    One object serves one turn at a time. A new one carries on the same session.
    """

    def before(self, message: UserMessage | None = None) -> dict[str, Any]:
        """Store the user's message with what it recalls, and return the request's arguments.

        Without a message, the turn goes on: after tool calls, or after a failed request.
        """
        request = self._prepare(message)
        request = replace(request, max_tokens=min(request.max_tokens, MOST_UNSTREAMED_TOKENS))
        is_anthropic = self._format == "anthropic"
        arguments = anthropic_arguments(request, {}) if is_anthropic else openai_arguments(request)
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
