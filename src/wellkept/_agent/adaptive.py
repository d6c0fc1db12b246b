"""A decorator that lets a function use tool memory with no code of its own."""

import inspect
import warnings
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import wraps
from itertools import product
from math import prod
from random import Random
from time import perf_counter
from typing import Any, TypeVar, cast, get_args

from wellkept._core import checks
from wellkept._core.records import VISIBILITIES, Visibility
from wellkept._core.secrets import looks_secret
from wellkept._runtime.access import access_of
from wellkept._scope import Scope, current_scope
from wellkept._stores.outcomes import Outcome
from wellkept._stores.tool_memory import choosing
from wellkept._stores.tool_memory.context import TaskType, read_context
from wellkept._stores.tool_memory.entries import entries_of, learnable_part
from wellkept.errors import InvalidInput, LimitExceeded, WellkeptError, WellkeptWarning

_Function = TypeVar("_Function", bound=Callable[..., Any])

_MOST_COMBINATIONS = 1000
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def adaptive_tool(
    scope: Scope | None = None,
    *,
    name: str | None = None,
    learnable: Collection[str] | None = None,
    candidates: Mapping[str, Sequence[Any]] | None = None,
    judge: Callable[[Any], Outcome | bool] | None = None,
    query: str = "query",
    task_type: TaskType = "query",
    visibility: Visibility = "user",
    seed: int | None = None,
) -> Callable[[_Function], _Function]:
    """Fill a function's omitted arguments with what has worked, and record how each call goes.

    Without `scope`, each call uses the active one. `query` names the argument that holds the
    request. A call fails if it raises; otherwise `judge` rates its result. With `candidates`,
    the values to try for each parameter, it explores among their combinations.
    """
    if scope is not None and not isinstance(scope, Scope):
        raise InvalidInput("Call the decorator: @adaptive_tool() or @adaptive_tool(scope).")
    if judge is not None and not callable(judge):
        raise InvalidInput("judge must be a function of the result.")
    checks.choice(task_type, "task_type", get_args(TaskType))
    checks.choice(visibility, "visibility", VISIBILITIES)

    def decorate(function: _Function) -> _Function:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise InvalidInput("A generator has no outcome when it returns. Wrap its consumer.")
        tool = name or str(getattr(function, "__name__", type(function).__name__))
        parameters = _Parameters(inspect.signature(function), learnable, candidates or {}, query)
        random = Random(seed)

        def begin(args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Call:
            call = _Call(scope or current_scope(), tool, task_type, visibility, parameters)
            call.fill(parameters.signature.bind_partial(*args, **kwargs), random)
            return call

        def rate(result: object) -> Outcome:
            verdict = judge(result) if judge else True
            return verdict if isinstance(verdict, str) else "success" if verdict else "failure"

        @wraps(function)
        def run(*args: Any, **kwargs: Any) -> Any:
            call = begin(args, kwargs)
            try:
                result = function(*call.bound.args, **call.bound.kwargs)
            except Exception:
                call.record("failure")
                raise
            call.record(rate(result))
            return result

        @wraps(function)
        async def run_async(*args: Any, **kwargs: Any) -> Any:
            from asyncio import to_thread  # slow to import

            call = await to_thread(begin, args, kwargs)
            try:
                result = await function(*call.bound.args, **call.bound.kwargs)
            except Exception:
                await to_thread(call.record, "failure")
                raise
            await to_thread(call.record, rate(result))
            return result

        return cast(_Function, run_async if checks.is_async(function) else run)

    return decorate


class _Parameters:
    """Which of a function's parameters are learned, and the values to try."""

    def __init__(
        self,
        signature: inspect.Signature,
        learnable: Collection[str] | None,
        candidates: Mapping[str, Sequence[Any]],
        query: str,
    ) -> None:
        defaults = {
            name: parameter.default
            for name, parameter in signature.parameters.items()
            if parameter.kind not in _VARIADIC
        }
        if not isinstance(candidates, Mapping) or not all(
            isinstance(values, list | tuple | range) and values for values in candidates.values()
        ):
            raise InvalidInput("candidates must map each parameter to a list of values to try.")
        if prod(map(len, candidates.values())) > _MOST_COMBINATIONS:
            raise LimitExceeded(f"candidates make more than {_MOST_COMBINATIONS:,} combinations.")
        for name, values in candidates.items():
            if not all(map(_is_plain_json, values)) or looks_secret(str(name), list(values)):
                raise InvalidInput(f"The candidates for {name!r} must be JSON, and not secrets.")
        if learnable is None:
            # A switch such as `force=True` must not carry over to calls that did not ask for it.
            optional = (
                name
                for name, default in defaults.items()
                if default is not signature.empty and not isinstance(default, bool)
            )
            learnable = () if candidates else [name for name in optional if name != query]
        names = [*([learnable] if isinstance(learnable, str) else learnable), *candidates]
        if unknown := {*names, *([] if query == "query" else [query])} - set(defaults):
            raise InvalidInput(f"The function has no parameter {min(map(repr, unknown))}.")
        self.signature, self.query, self.defaults = signature, query, defaults
        self.learnable = list(dict.fromkeys(names))
        self.candidates = deepcopy(dict(candidates))


@dataclass
class _Call:
    scope: Scope
    tool: str
    task_type: TaskType
    visibility: Visibility
    parameters: _Parameters

    def __post_init__(self) -> None:
        self._access = access_of(self.scope)
        self._enabled = self._access.runtime.enabled("tool_memory")

    def fill(self, bound: inspect.BoundArguments, random: Random) -> None:
        self.bound, parameters = bound, self.parameters
        text = bound.arguments.get(parameters.query)
        self._query = text[:10_000] if isinstance(text, str) else ""
        if omitted := [name for name in parameters.learnable if name not in bound.arguments]:
            advice = self._advice(omitted, random) if self._enabled else {}
            bound.arguments |= {name: deepcopy(advice[name]) for name in omitted if name in advice}
        bound.apply_defaults()
        # A call that lacks an argument is the caller's mistake, and says nothing of the tool.
        parameters.signature.bind(*bound.args, **bound.kwargs)
        self._used = self._learned()  # now, since the function may change its arguments
        self._started = perf_counter()

    def record(self, outcome: Outcome) -> None:
        if not self._enabled:
            return
        try:
            self.scope.tool_memory.record(
                self.tool,
                self._used,
                query=self._query,
                outcome=outcome,
                task_type=self.task_type,
                duration=perf_counter() - self._started,
                visibility=self.visibility,
            )
        except WellkeptError as error:
            # The function has run, so its result or its own error must reach the caller.
            message = f"The outcome of {self.tool} was not recorded. {error}"
            warnings.warn(message, WellkeptWarning, stacklevel=3)

    def _advice(self, omitted: list[str], random: Random) -> Mapping[str, Any]:
        access, candidates = self._access, self.parameters.candidates
        context = read_context(access, self._query, self.task_type)
        matches = choosing.nearest(entries_of(access, self.tool), context)
        given = self._learned()
        best = choosing.advised(matches.values(), self._query, given, access.settings)
        advice: dict[str, Any] = best.payload.parameters if best else {}
        free = {name: candidates[name] for name in omitted if name in candidates}
        if not free:
            return advice
        base = {**self._storable(self.parameters.defaults, omitted), **advice, **given}
        options = [
            {**base, **dict(zip(free, values, strict=True))} for values in product(*free.values())
        ]
        if best and base not in options:  # the best known parameters are a candidate too
            options.append(base)
        return choosing.explored(options, matches, access.settings, random)

    def _learned(self) -> dict[str, Any]:
        return self._storable(self.bound.arguments, self.parameters.learnable)

    def _storable(self, arguments: Mapping[str, Any], names: list[str]) -> dict[str, Any]:
        """Without secrets, and without what JSON would not give back as it was."""
        kept: dict[str, Any] = {}
        for name in names:
            if name in arguments and _is_plain_json(arguments[name]):
                kept |= learnable_part(self._access, {name: arguments[name]}, None)
        return kept


def _is_plain_json(value: object, depth: int = 0) -> bool:
    if type(value) is dict:
        items = [*value, *value.values()]
        is_fit = depth < 8 and all(type(key) is str for key in value)
        return is_fit and all(_is_plain_json(item, depth + 1) for item in items)
    if type(value) is list:
        is_fit = depth < 8 and len(value) < 1000
        return is_fit and all(_is_plain_json(item, depth + 1) for item in value)
    if type(value) is str:
        return len(value) <= 2000 and value.encode(errors="ignore").decode() == value
    if type(value) is int or type(value) is float:
        return abs(value) < 1e300
    return value is None or type(value) is bool
