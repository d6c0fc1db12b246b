"""Tool memory around the application's tools: advice before a call, and its outcome after."""

from collections.abc import Sequence
from contextlib import suppress

from wellkept._agent.runs import ToolRun
from wellkept._agent.tool import ToolSpec
from wellkept._messages.parts import Json
from wellkept._runtime.access import Access
from wellkept._stores.tool_memory.context import read_context
from wellkept._stores.tool_memory.entries import best_entry
from wellkept._stores.tool_memory.store import ToolMemory
from wellkept.errors import InvalidInput, NotFound


class Adviser:
    """Does nothing without a query, or with tool memory switched off."""

    def __init__(
        self, access: Access, query: str, source: str | None = None, previous: Sequence[str] = ()
    ) -> None:
        """`source` is the id of the message that holds the query."""
        self._access = access
        self._query = query
        self._source = source
        self._previous = list(previous)
        is_on = query.strip() and access.runtime.enabled("tool_memory")
        self._memory = ToolMemory(access) if is_on else None

    def filled(self, tool: ToolSpec, arguments: Json) -> Json:
        """The arguments, with learnable ones that the model left out taken from what worked."""
        omitted = [name for name in tool.learnable if name not in arguments]
        if not omitted or not self._memory:
            return arguments
        given = {name: arguments[name] for name in tool.learnable if name in arguments}
        context = read_context(self._access, self._query, "query", previous_tools=self._previous)
        best = best_entry(self._access, tool.name, self._query, context, given)
        known = best.payload.parameters if best else {}
        advised = {**arguments, **{name: known[name] for name in omitted if name in known}}
        try:
            tool.keywords(advised)
        except InvalidInput:  # learned from an earlier version of the function
            return arguments
        return advised

    def learn(self, tool: ToolSpec | None, run: ToolRun) -> None:
        # A call with malformed arguments never reached the tool, so it says nothing about it.
        reached = run.error is not None or not run.is_error
        if self._memory and reached and "user" in self._access.grants.write:
            with suppress(NotFound):  # the query was forgotten or erased meanwhile
                self._memory.record(
                    run.name,
                    run.arguments,
                    query=self._query,
                    outcome="failure" if run.is_error else "success",
                    previous_tools=self._previous,
                    learnable=tool.learnable if tool else (),
                    duration=run.duration_ms / 1000 if tool else None,
                    source=self._source,
                )
        if not run.is_error:
            self._previous.append(run.name)
