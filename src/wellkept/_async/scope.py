"""The async twins of a scope, a session and a set of tools."""

from collections.abc import AsyncIterator, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, Self

from wellkept._async import stores
from wellkept._async.goals import AsyncGoals
from wellkept._async.twin import Twin, threaded
from wellkept._core.grants import Grants
from wellkept._scope import Scope
from wellkept._stores.sessions.session import Session
from wellkept._transfer.options import ExportFormat
from wellkept.errors import NotFound

if TYPE_CHECKING:
    from wellkept._tools.toolset import ToolResult, ToolSet  # noqa: F401 - named in a base class

_LINES_A_HOP = 256
_current: ContextVar["AsyncScope"] = ContextVar("wellkept_async_scope")


def current_async_scope() -> "AsyncScope":
    """The async scope that this task is inside, through `with scope.activate():`."""
    scope = _current.get(None)
    if scope is None:
        raise NotFound("No async scope is active here. Call this inside `with scope.activate():`.")
    return scope


class AsyncSession(Twin[Session]):
    add = threaded(Session.add)
    history = threaded(Session.history)
    messages = threaded(Session.messages)
    delete = threaded(Session.delete)

    @property
    def sync(self) -> Session:
        return self._make()

    @property
    def id(self) -> str:
        return self.sync.id

    @property
    def summaries(self) -> stores.AsyncSummaries:
        return self._child(stores.AsyncSummaries, lambda session: session.summaries)

    @property
    def working(self) -> stores.AsyncWorkingMemory:
        return self._child(stores.AsyncWorkingMemory, lambda session: session.working)


class AsyncToolSet(Twin["ToolSet"]):
    @property
    def names(self) -> tuple[str, ...]:
        return self._make().names

    @property
    def guide(self) -> str:
        return self._make().guide

    def schemas(self, format: Literal["openai", "anthropic"] = "openai") -> list[dict[str, Any]]:
        """The request's `tools`, in that provider's form."""
        return self._make().schemas(format)

    async def call(
        self, name: str, arguments: Mapping[str, Any] | str | None = None
    ) -> "ToolResult":
        """Run one call; `arguments` may be JSON text. A bad call gives an error for the model."""
        return await self._run(lambda tools: tools.call(name, arguments))


class AsyncScope(Twin[Scope]):
    """A `Scope` whose methods are awaited. Made by `AsyncMemory.user`."""

    remember = threaded(Scope.remember)
    forget = threaded(Scope.forget)
    related = threaded(Scope.related)
    search = threaded(Scope.search)
    context = threaded(Scope.context)
    mark_used = threaded(Scope.mark_used)
    export_to = threaded(Scope.export_to)
    import_ = threaded(Scope.import_)
    erase = threaded(Scope.erase)

    @property
    def sync(self) -> Scope:
        """The same scope, for code that runs on a thread."""
        return self._make()

    @property
    def user(self) -> str:
        return self.sync.user

    @property
    def tenant(self) -> str:
        return self.sync.tenant

    @property
    def agent(self) -> str | None:
        return self.sync.agent

    @property
    def project(self) -> str | None:
        return self.sync.project

    @property
    def grants(self) -> Grants:
        return self.sync.grants

    @property
    def records(self) -> stores.AsyncRecords:
        return self._child(stores.AsyncRecords, lambda scope: scope.records)

    @property
    def facts(self) -> stores.AsyncFacts:
        return self._child(stores.AsyncFacts, lambda scope: scope.facts)

    @property
    def topics(self) -> stores.AsyncTopics:
        return self._child(stores.AsyncTopics, lambda scope: scope.topics)

    @property
    def profile(self) -> stores.AsyncProfile:
        return self._child(stores.AsyncProfile, lambda scope: scope.profile)

    @property
    def sessions(self) -> stores.AsyncSessions:
        return self._child(stores.AsyncSessions, lambda scope: scope.sessions)

    @property
    def values(self) -> stores.AsyncValues:
        return self._child(stores.AsyncValues, lambda scope: scope.values)

    @property
    def entities(self) -> stores.AsyncEntities:
        return self._child(stores.AsyncEntities, lambda scope: scope.entities)

    @property
    def graph(self) -> stores.AsyncGraph:
        return self._child(stores.AsyncGraph, lambda scope: scope.graph)

    @property
    def learnings(self) -> stores.AsyncLearnings:
        return self._child(stores.AsyncLearnings, lambda scope: scope.learnings)

    @property
    def corrections(self) -> stores.AsyncCorrections:
        return self._child(stores.AsyncCorrections, lambda scope: scope.corrections)

    @property
    def decisions(self) -> stores.AsyncDecisions:
        return self._child(stores.AsyncDecisions, lambda scope: scope.decisions)

    @property
    def tool_memory(self) -> stores.AsyncToolMemory:
        return self._child(stores.AsyncToolMemory, lambda scope: scope.tool_memory)

    @property
    def patterns(self) -> stores.AsyncPatterns:
        return self._child(stores.AsyncPatterns, lambda scope: scope.patterns)

    @property
    def procedures(self) -> stores.AsyncProcedures:
        return self._child(stores.AsyncProcedures, lambda scope: scope.procedures)

    @property
    def files(self) -> stores.AsyncFiles:
        return self._child(stores.AsyncFiles, lambda scope: scope.files)

    @property
    def extraction(self) -> stores.AsyncExtraction:
        return self._child(stores.AsyncExtraction, lambda scope: scope.extraction)

    @property
    def goals(self) -> AsyncGoals:
        return self._child(AsyncGoals, lambda scope: scope.goals)

    def session(self, id: str) -> AsyncSession:
        return self._child(AsyncSession, lambda scope: scope.session(id))

    def tools(self, names: Collection[str] | None = None) -> AsyncToolSet:
        """Tools for a model: those named, the "compact" few, or all of the enabled stores'."""
        return self._child(AsyncToolSet, lambda scope: scope.tools(names))

    async def export(self, *, format: ExportFormat = "jsonl") -> AsyncIterator[str]:
        """The lines of an export, for `async for`."""
        lines = await self._run(lambda scope: scope.export(format=format))
        while some := await self._threads.run(lambda: list(islice(lines, _LINES_A_HOP))):
            for line in some:
                yield line

    @contextmanager
    def activate(self) -> Iterator[Self]:
        """Inside the block `current_async_scope()` is this, and `current_scope()` its twin."""
        token = _current.set(self)
        try:
            with self.sync.activate():
                yield self
        finally:
            _current.reset(token)
