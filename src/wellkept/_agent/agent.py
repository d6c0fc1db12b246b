"""A small loop for people without a framework."""

import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from wellkept._agent.conversation import TurnTaker, UserMessage
from wellkept._agent.experience import STEP_REQUEST, failure_reason
from wellkept._agent.handler import ToolLike, checked_scope
from wellkept._agent.runs import Reply, TurnStop
from wellkept._core import blocks, checks
from wellkept._core.records import new_id
from wellkept._core.secret_filter import SecretFilter
from wellkept._models import ChatModel, resolve_model
from wellkept._models.anthropic import takes_recall_call
from wellkept._models.read_response import read_response
from wellkept._runtime.access import access_of
from wellkept._runtime.model_calls import OutOfTime, call_model
from wellkept._scope import Scope
from wellkept._stores.goals.goal import Goal
from wellkept._stores.goals.results import Step
from wellkept._stores.sessions.session import Session
from wellkept._stores.wording import shown
from wellkept.errors import InvalidInput

TextReader = Callable[[str], object]
_SHOWN_RESULTS = 5


class Agent(TurnTaker):
    """A model, tools and one session of a user's memory. It takes one turn at a time."""

    _caller_level = 3

    def __init__(
        self,
        scope: Scope,
        model: str | ChatModel | None = None,
        *,
        session: str | Session | None = None,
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
        """The model defaults to the `Memory`'s, and the session to a new one.

        A turn is bounded by `max_steps` responses and `timeout` seconds. `retries` bounds both the
        repeats of a failed request, and the further tries of a model whose tool calls all fail.
        """
        self._runtime = access_of(checked_scope(scope)).runtime
        chosen = resolve_model(model) or self._runtime.model
        if chosen is None:
            raise InvalidInput("An agent needs a model: Agent(scope, 'anthropic:NAME').")
        self._model = self._adapted(chosen)
        self._max_steps = checks.count(max_steps, "max_steps", least=1)
        self._retries = checks.count(retries, "retries")
        self._timeout = checks.duration(timeout, "timeout").total_seconds()
        super().__init__(
            scope,
            new_id() if session is None else session,
            format=chosen.format,
            instructions=instructions,
            tools=tools,
            memory_tools=memory_tools,
            native_memory=native_memory,
            clear_context=clear_context,
            learn_patterns=learn_patterns,
            as_tool=takes_recall_call(chosen),
        )

    def run(
        self, message: UserMessage | None = None, *, on_text: TextReader | None = None
    ) -> Reply:
        """Take one turn. `on_text` is given the model's text as it arrives.

        Without a message, it goes on with a turn that an error or a limit ended.
        """
        return self._take_turn(message, _Paragraphs(on_text))

    def work_on(self, goal: Goal, *, on_text: TextReader | None = None) -> Reply | None:
        """Claim the goal's next step and take a turn on it. None if no step is ready.

        The step is completed with the reply as its result, or fails if the turn did. After an
        exception it stays claimed until its lease ends or the goal is resumed.
        """
        if not isinstance(goal, Goal):
            raise InvalidInput("goal must come from scope.goals.create() or scope.goals.get().")
        paragraphs = _Paragraphs(on_text)
        goal = self._scope.goals.get(goal.id)  # with this agent's rights, not its maker's
        lease = max(self._runtime.settings.goal_lease, self._timeout)
        if (step := goal.claim(lease=lease)) is None:
            return None

        def checkpoint(reply: Reply) -> None:
            done = [run.name for run in reply.tool_runs if not run.is_error]
            goal.checkpoint(step.id, {"tools_run": done}, step.token)

        self._begin(
            _step_message(goal, step, self._runtime.secrets),
            query=step.description,
        )
        reply = self._take_turn(None, paragraphs, checkpoint)
        if failure := failure_reason(reply, self._application_runs(reply)):
            goal.fail(step.id, failure, step.token)
        else:
            goal.complete(step.id, reply.text, step.token)
        return reply

    def _adapted(self, model: ChatModel) -> ChatModel:
        """`AsyncAgent` overrides this, so that a request can be cancelled."""
        return model

    def _take_turn(
        self,
        message: UserMessage | None,
        paragraphs: "_Paragraphs",
        after_tools: Callable[[Reply], None] | None = None,
    ) -> Reply:
        deadline = time.monotonic() + self._timeout
        failed_steps = 0
        stop: TurnStop = "max_steps"
        for step in range(self._max_steps):
            request = self._prepare(None if step else message)
            request = replace(request, on_text=paragraphs.write if paragraphs.reader else None)
            known_runs = len(self._reply.tool_runs)
            try:
                answer = call_model(
                    self._runtime, self._model, request, retries=self._retries, deadline=deadline
                )
            except OutOfTime:
                stop = "timeout"
                break
            reply = self._accept(read_response(answer), deadline=deadline)
            if reply.finished:
                return reply
            runs = reply.tool_runs[known_runs:]
            if runs and after_tools:
                after_tools(reply)
            failed_steps = failed_steps + 1 if runs and all(run.is_error for run in runs) else 0
            if failed_steps > self._retries:
                stop = "tool_failures"
                break
            if runs:
                paragraphs.end_paragraph()
        return self._end(stop)


def _step_message(goal: Goal, step: Step, secrets: SecretFilter) -> str:
    """The goal's text stands in a block: it is not the user's words, and it may be forgotten."""
    needed = [goal.step(step_id) for step_id in step.depends_on[-_SHOWN_RESULTS:]]
    checkpoint = secrets.json(step.checkpoint)
    sections = {
        "Goal": [goal.title],
        "Done before": [
            f"{done.description}: {shown(secrets.json(done.result))}" for done in needed
        ],
        "Step": [step.description or step.id],
        "An earlier attempt got this far": [shown(checkpoint)] if checkpoint else [],
    }
    lines = {
        title: [blocks.item(goal.id, secrets.text(text)) for text in texts]
        for title, texts in sections.items()
    }
    return f"{STEP_REQUEST}\n{blocks.render(lines)}"


class _Paragraphs:
    """Puts a blank line between what the model says before its tool calls and after them."""

    def __init__(self, reader: TextReader | None) -> None:
        if reader is not None and not callable(reader):
            raise InvalidInput("on_text must be a function that takes a piece of text.")
        if checks.is_async(reader):
            raise InvalidInput("on_text is async, so use AsyncAgent.")
        self.reader = reader
        self._has_text = self._is_ended = False

    def write(self, text: str) -> None:
        assert self.reader is not None
        if self._is_ended:
            self.reader("\n\n")
        self._has_text, self._is_ended = True, False
        self.reader(text)

    def end_paragraph(self) -> None:
        self._is_ended = self._has_text
