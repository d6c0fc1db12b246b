"""Running all the tool calls of a response: ours and the application's."""

import inspect
import logging
import math
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from wellkept._agent.advice import Adviser
from wellkept._agent.runs import ToolRun, as_text, not_run, result_messages, run_of
from wellkept._agent.tool import Tool, ToolSpec, spec_of
from wellkept._core import checks
from wellkept._core.frozen import freeze
from wellkept._core.tokens import clip
from wellkept._messages import parts
from wellkept._messages.parts import Json
from wellkept._messages.validate import checked_message
from wellkept._models.contract import FORMATS, Format
from wellkept._models.read_response import read_response
from wellkept._runtime.access import access_of
from wellkept._scope import Scope
from wellkept._tools.operation import declaration
from wellkept._tools.toolset import parsed_arguments
from wellkept.errors import InvalidInput

# A dict is a provider's own declaration, of a tool that the caller or the server runs.
ToolLike = Tool | ToolSpec | Callable[..., object] | Mapping[str, Any]

_RETRY_WAIT = 0.1
_CUT_NOTICE = "\n(The result was cut here. Ask for less at a time.)"
_ASYNC_TWINS = "With an AsyncMemory, use AsyncAgent, AsyncConversation or AsyncToolHandler."

_log = logging.getLogger("wellkept.tools")


@dataclass(frozen=True, slots=True, kw_only=True)
class HandledCalls:
    runs: tuple[ToolRun, ...]
    messages: list[dict[str, Any]]  # to send after the response, in its own form


class ToolHandler:
    """Declares memory's tools and yours together, and runs the calls of a response in order."""

    def __init__(
        self,
        scope: Scope,
        tools: Iterable[ToolLike] = (),
        *,
        memory_tools: Collection[str] | None = None,
    ) -> None:
        """`memory_tools` is as in `scope.tools()`: names, "compact", or None for all."""
        self._runner = ToolRunner(checked_scope(scope), tools, memory_tools)
        self._access = access_of(scope)

    def schemas(self, format: Format = "openai") -> list[dict[str, Any]]:
        """The request's `tools`, in that provider's form."""
        return self._runner.schemas(format)

    def handle(
        self,
        response: object,
        *,
        results: Mapping[str, object] | None = None,
        query: str | None = None,
    ) -> HandledCalls:
        """Run the calls of a response or an assistant message. A cut or refused one runs none.

        `results` are those of calls that you ran yourself, by call id. With `query`, the user's
        request, tool memory advises your functions and learns from them.
        """
        reply = read_response(response)
        message, _ = checked_message(reply.message, self._access.check, "The response")
        calls = parts.calls(message) if reply.stop == "tool_calls" else []
        asked = "" if query is None else self._access.check.query(query)
        given = self._runner.checked_results(calls, results)
        runs = tuple(self._runner.run_all(calls, given, Adviser(self._access, asked)))
        return HandledCalls(runs=runs, messages=result_messages(message, runs))


class ToolRunner:
    """The work behind `ToolHandler`, which a conversation also uses directly."""

    def __init__(
        self, scope: Scope, tools: Iterable[ToolLike], memory_tools: Collection[str] | None
    ) -> None:
        self._scope = scope
        self._runtime = access_of(scope).runtime
        self.memory_tools = scope.tools(memory_tools)
        self._functions: dict[str, ToolSpec] = {}
        self._declared: list[Json] = []
        self._names = list(self.memory_tools.names)
        for given in checked_tools(tools):
            if isinstance(given, Mapping):
                self._declared.append(self._runtime.check.json_object(given, "A tool"))
                name = _declared_name(given)
            elif checks.is_async(given.function):
                raise InvalidInput(f"The tool {given.name} is async. {_ASYNC_TWINS}")
            else:
                self._functions[name := given.name] = given
            if name in self._names:
                raise InvalidInput(f"Two tools are named {name}. Rename one.")
            self._names += [name] if name else []

    def schemas(self, format: Format) -> list[dict[str, Any]]:
        form = checks.choice(format, "format", FORMATS)
        specs = self._functions.values()
        theirs = [declaration(form, tool.name, tool.description, tool.schema) for tool in specs]
        theirs += self._declared
        return [*self.memory_tools.schemas(form), *self._runtime.check.json(theirs, "tools")]

    def checked_results(self, calls: list[parts.Call], results: object) -> Mapping[str, object]:
        results = {} if results is None else results
        if not isinstance(results, Mapping) or results.keys() - {call.id for call in calls}:
            raise InvalidInput("results must be a dict whose keys are ids of the response's calls.")
        for call in calls:
            run_by_caller = self.is_application_tool(call.name) and call.name not in self._functions
            if run_by_caller and call.id not in results:
                raise InvalidInput(
                    f"The tool {call.name} was declared without a function. "
                    "Run it yourself, and pass results={call_id: result}."
                )
        return results

    def run_all(
        self,
        calls: list[parts.Call],
        results: Mapping[str, object],
        adviser: Adviser,
        deadline: float = math.inf,
    ) -> Iterator[ToolRun]:
        for call in calls:
            if call.id in results:
                run = self._finished(call, results[call.id])
            elif time.monotonic() >= deadline:
                yield not_run(call, "The turn's time ran out, so this call was not run.")
                continue
            else:
                run = self._run(call, adviser, deadline)
            name = call.name if call.name in self._names else "unknown"  # labels stay bounded
            self._runtime.meter.tool_call(
                name, self._scope.tenant, run.duration_ms, succeeded=not run.is_error
            )
            yield run
            if self.is_application_tool(call.name):
                adviser.learn(self._functions.get(call.name), run)

    def is_application_tool(self, name: str) -> bool:
        return name in self._names and name not in self.memory_tools.names

    def _run(self, call: parts.Call, adviser: Adviser, deadline: float) -> ToolRun:
        if call.name in self._functions:
            return self._run_function(self._functions[call.name], call, adviser, deadline)
        if call.name not in self.memory_tools.names:
            return not_run(call, f"There is no such tool. Use: {', '.join(self._names)}.")
        started = time.perf_counter()
        result = self.memory_tools.call(call.name, call.arguments)
        return run_of(
            call, result.content, is_error=result.is_error, duration_ms=_ms_since(started)
        )

    def _run_function(
        self, tool: ToolSpec, call: parts.Call, adviser: Adviser, deadline: float
    ) -> ToolRun:
        try:
            arguments = self._runtime.check.json(parsed_arguments(call.arguments), "The input")
            tool.keywords(arguments)
        except InvalidInput as error:
            return not_run(call, str(error))
        arguments = adviser.filled(tool, arguments)
        keywords = tool.keywords(arguments)
        started, retries = time.perf_counter(), 0
        while True:
            outcome = self._result_or_error(tool, keywords)
            wait = _RETRY_WAIT * 2 ** min(retries, 6)
            can_retry = retries < tool.retries and time.monotonic() + wait < deadline
            if not isinstance(outcome, Exception) or not can_retry:
                break
            time.sleep(wait)
            retries += 1
        run, duration = self._finished(call, outcome), _ms_since(started)
        return replace(run, arguments=freeze(arguments), duration_ms=duration, retries=retries)

    def _result_or_error(self, tool: ToolSpec, keywords: Json) -> object:
        try:
            with self._scope.activate():
                result = tool.function(**keywords)
            if inspect.iscoroutine(result):  # from a plain wrapper around an async function
                result.close()
                raise InvalidInput(f"The tool {tool.name} is async. {_ASYNC_TWINS}")
            return result
        except Exception as error:  # noqa: BLE001 - the model is told, and the run keeps the error
            details = {"tool": tool.name, "error": type(error).__name__}
            _log.warning("The tool %s raised %s", *details.values(), extra=details)
            return error

    def _finished(self, call: parts.Call, outcome: object) -> ToolRun:
        error = outcome if isinstance(outcome, Exception) else None
        text = as_text(outcome).encode(errors="replace").decode()
        most, count = self._runtime.settings.tool_result_tokens, self._runtime.count_tokens
        if clip(text, most, count) != text:
            text = clip(text, max(0, most - count(_CUT_NOTICE)), count) + _CUT_NOTICE
        return run_of(call, text, is_error=error is not None, error=error)


def _ms_since(started: float) -> float:
    return (time.perf_counter() - started) * 1000


def _declared_name(declaration: Mapping[str, Any]) -> str | None:
    """Some of a server's own tools have none."""
    named = declaration.get("function") or declaration.get("custom") or declaration
    if not isinstance(named, Mapping) or not isinstance(name := named.get("name"), str | None):
        raise InvalidInput(
            "A tool's declaration must be in a provider's form, with its name as text."
        )
    return name


def checked_tools(tools: Iterable[ToolLike]) -> list[ToolSpec | Mapping[str, Any]]:
    if isinstance(tools, str | Mapping) or not isinstance(tools, Iterable):
        raise InvalidInput("tools must be a list of functions. Memory's go in memory_tools.")
    given = (tool if isinstance(tool, Tool | ToolSpec | Mapping) else Tool(tool) for tool in tools)
    return [spec_of(tool) if isinstance(tool, Tool) else tool for tool in given]


def checked_scope(scope: object) -> Scope:
    if not isinstance(scope, Scope):
        raise InvalidInput(
            f"The first argument must be a scope, such as memory.user('alice'). {_ASYNC_TWINS}"
        )
    return scope
