"""The async twins of a scope, a session and a set of tools."""

from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, Self

from wellkept._async import stores
from wellkept._async.goals import AsyncGoals
from wellkept._async.twin import SyncProperty, Twin, TwinProperty, threaded, twin_class
from wellkept._core.grants import Grants
from wellkept._kinds.registry import store_class
from wellkept._scope import Scope
from wellkept._stores.sessions.session import Session
from wellkept._tools.toolset import ToolSet
from wellkept._transfer.options import ExportFormat
from wellkept.errors import NotFound

_LINES_PER_BATCH = 256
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
    last_messages = threaded(Session.last_messages)
    delete = threaded(Session.delete)

    @property
    def sync(self) -> Session:
        return self._make()

    id = SyncProperty[str](Session.id)
    summaries = TwinProperty(stores.AsyncSummaries)
    working = TwinProperty(stores.AsyncWorkingMemory)


class AsyncToolSet(Twin[ToolSet]):
    names = SyncProperty[tuple[str, ...]](ToolSet.names)
    guide = SyncProperty[str](ToolSet.guide)
    call = threaded(ToolSet.call)

    def schemas(self, format: Literal["openai", "anthropic"] = "openai") -> list[dict[str, Any]]:
        """The request's `tools`, in that provider's form."""
        return self._make().schemas(format)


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
    erase_project = threaded(Scope.erase_project)

    @property
    def sync(self) -> Scope:
        """The same scope, for code that runs on a thread."""
        return self._make()

    user = SyncProperty[str](Scope.user)
    tenant = SyncProperty[str](Scope.tenant)
    agent = SyncProperty[str | None](Scope.agent)
    project = SyncProperty[str | None](Scope.project)
    private_to_project = SyncProperty[bool](Scope.private_to_project)
    grants = SyncProperty[Grants](Scope.grants)

    records = TwinProperty(stores.AsyncRecords)
    facts = TwinProperty(stores.AsyncFacts)
    topics = TwinProperty(stores.AsyncTopics)
    profile = TwinProperty(stores.AsyncProfile)
    sessions = TwinProperty(stores.AsyncSessions)
    values = TwinProperty(stores.AsyncValues)
    entities = TwinProperty(stores.AsyncEntities)
    graph = TwinProperty(stores.AsyncGraph)
    learnings = TwinProperty(stores.AsyncLearnings)
    corrections = TwinProperty(stores.AsyncCorrections)
    statements = TwinProperty(stores.AsyncStatements)
    decisions = TwinProperty(stores.AsyncDecisions)
    tool_memory = TwinProperty(stores.AsyncToolMemory)
    patterns = TwinProperty(stores.AsyncPatterns)
    procedures = TwinProperty(stores.AsyncProcedures)
    files = TwinProperty(stores.AsyncFiles)
    extraction = TwinProperty(stores.AsyncExtraction)
    goals = TwinProperty(AsyncGoals)

    if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

        def __getattr__(self, name: str) -> Any:
            """The store of a kind that has no property above."""
            return self._child(twin_class(store_class(name, self)), attrgetter(name))

    def session(self, id: str) -> AsyncSession:
        return self._child(AsyncSession, lambda scope: scope.session(id))

    def tools(self, names: Collection[str] | None = None) -> AsyncToolSet:
        """Tools for a model: those named, the "compact" few, or all of the enabled stores'."""
        return self._child(AsyncToolSet, lambda scope: scope.tools(names))

    async def export(self, *, format: ExportFormat = "jsonl") -> AsyncIterator[str]:
        """The lines of an export, for `async for`."""
        lines = await self._run(lambda scope: scope.export(format=format))
        while batch := await self._threads.run(lambda: list(islice(lines, _LINES_PER_BATCH))):
            for line in batch:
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
