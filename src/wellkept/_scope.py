"""`Scope`: the only way to data."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from datetime import datetime, timedelta
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, Self, TypeVar, get_args

from wellkept._context.build import build_context
from wellkept._context.filters import checked_filter
from wellkept._context.gather import ContextQuery
from wellkept._context.result import Context
from wellkept._context.turns import checked_turns
from wellkept._core import blocks, checks
from wellkept._core.advice import advice
from wellkept._core.grants import Grants
from wellkept._core.properties import TypedProperty
from wellkept._core.records import Validity, Visibility
from wellkept._kinds.registry import chosen_tools, enabled_sections, store_class
from wellkept._learning.extraction.store import Extraction
from wellkept._runtime.access import Access, access_of
from wellkept._stores.browsing import Records
from wellkept._stores.corrections.store import Corrections
from wellkept._stores.decisions import Decisions
from wellkept._stores.entities.store import Entities
from wellkept._stores.erasing import erase
from wellkept._stores.facts.fact import Fact
from wellkept._stores.facts.profile import Profile
from wellkept._stores.facts.store import Facts, remember
from wellkept._stores.facts.topics import Topics
from wellkept._stores.facts.writing import NewFact
from wellkept._stores.files.store import Files
from wellkept._stores.forgetting import forget
from wellkept._stores.goals.store import Goals
from wellkept._stores.graph.store import Graph
from wellkept._stores.learnings.store import Learnings
from wellkept._stores.links import Related, related
from wellkept._stores.patterns import Patterns
from wellkept._stores.procedures.store import Procedures
from wellkept._stores.searching import Hit, to_hit
from wellkept._stores.sessions.session import Session
from wellkept._stores.sessions.store import Sessions
from wellkept._stores.statements import Statements
from wellkept._stores.tool_memory.store import ToolMemory
from wellkept._stores.use import mark_used
from wellkept._stores.values.store import Values
from wellkept._tools.toolset import ToolSet
from wellkept._transfer import exporting
from wellkept._transfer.options import MAX_BYTES, DateOrder, Destination, ExportFormat, Importable
from wellkept._transfer.report import ImportReport
from wellkept.errors import InvalidInput, NotFound

_Arguments = ParamSpec("_Arguments")
_Store = TypeVar("_Store")
_current: ContextVar["Scope"] = ContextVar("wellkept_scope")


class SessionHandle(Protocol):
    """A `Session` or an `AsyncSession`."""

    @property
    def id(self) -> str: ...


def current_scope() -> "Scope":
    """The scope that this thread or task is inside, through `with scope.activate():`."""
    scope = _current.get(None)
    if scope is None:
        raise NotFound("No scope is active here. Call this inside `with scope.activate():`.")
    return scope


def _store_property(store: Callable[[Access], _Store]) -> TypedProperty[_Store]:
    def get(scope: "Scope") -> _Store:
        return store(access_of(scope))

    get.__annotations__["return"] = store  # for the API reference
    return TypedProperty(get)


def _keeps_the_pin_unless_told(remember: Callable[_Arguments, Fact]) -> Callable[_Arguments, Fact]:
    """The released default is `False`, which must not take a pin away as a given `False` does."""

    @wraps(remember)
    def call(*given: _Arguments.args, **named: _Arguments.kwargs) -> Fact:
        named.setdefault("pinned", None)
        return remember(*given, **named)

    return call


class Scope:
    """A tenant, a user, perhaps an agent and a project, and grants. Made by `Memory.user`."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def __repr__(self) -> str:
        return f"Scope(user={self.user!r}, tenant={self.tenant!r})"

    @property
    def user(self) -> str:
        return self._access.author.user

    @property
    def tenant(self) -> str:
        return self._access.author.tenant

    @property
    def agent(self) -> str | None:
        return self._access.agent

    @property
    def project(self) -> str | None:
        return self._access.project

    @property
    def private_to_project(self) -> bool:
        return self._access.own != self._access.personal

    @property
    def grants(self) -> Grants:
        return self._access.grants

    records = _store_property(Records)
    facts = _store_property(Facts)
    topics = _store_property(Topics)
    profile = _store_property(Profile)
    sessions = _store_property(Sessions)
    statements = _store_property(Statements)
    values = _store_property(Values)
    entities = _store_property(Entities)
    graph = _store_property(Graph)
    learnings = _store_property(Learnings)
    corrections = _store_property(Corrections)
    decisions = _store_property(Decisions)
    tool_memory = _store_property(ToolMemory)
    patterns = _store_property(Patterns)
    procedures = _store_property(Procedures)
    goals = _store_property(Goals)
    files = _store_property(Files)
    extraction = _store_property(Extraction)

    if not TYPE_CHECKING:  # so that a type checker still reports a misspelt name

        def __getattr__(self, name: str) -> Any:
            """The store of a kind that has no property above."""
            return store_class(name, self)(self._access)

    def session(self, id: str) -> Session:
        return Session(self._access, id)

    @_keeps_the_pin_unless_told
    def remember(
        self,
        text: str,
        *,
        key: str | None = None,
        category: str = "general",
        topic: str | None = None,
        valid_from: datetime | None = None,
        visibility: Visibility = "user",
        importance: float | None = None,
        pinned: bool = False,
        ttl: timedelta | float | None = None,
        source: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Fact:
        """Store a fact. It closes the one before it with the same `key`.

        `source` is the id of the message that it came from. `pinned` facts are offered to every
        context: the `Settings.core_facts` most important, as far as the budget goes. A new
        value keeps its key's pin unless `pinned` is given.
        """
        access = self._access
        fact = NewFact(
            text=text,
            key=key,
            category=access.check.id(category, "category"),
            topic=topic,
            pinned=pinned,
            importance=importance,
            metadata=metadata,
            valid_from=access.time(valid_from, "valid_from"),
            expires_at=access.expiry(ttl),
        )
        return remember(access, fact, visibility, source)

    def forget(self, id: str) -> None:
        """Delete a record, what was derived from it, and its copies in stored contexts."""
        forget(self._access, id)

    def related(self, id: str, *, limit: int | None = None, offset: int = 0) -> list[Related]:
        """The records that consolidation linked to this one, the most similar first."""
        return related(self._access, id, limit, offset)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        kinds: Collection[str] | None = None,
        as_of: datetime | None = None,
        session: str | SessionHandle | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        category: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        visibility: Visibility | None = None,
        offset: int = 0,
        validity: Validity = "holding",
    ) -> list[Hit]:
        """Find records by keywords and by meaning, best first.

        `validity` keeps those that hold now (or at `as_of`), have ended, are upcoming, or all.
        """
        access = self._access
        skipped = checks.count(offset, "offset")
        wanted = checked_filter(access, kinds, as_of, since, until, category, metadata, visibility)
        if session is not None:
            in_sessions = filter(wanted.admits_kind, ("message", "summary"))
            wanted = replace(wanted, kinds=frozenset(in_sessions))
        ranked = access.search(
            access.check.query(query),
            visibility,
            limit=checks.count(limit, "limit") + skipped,
            session=session_id_of(self, session),
            validity=checks.choice(validity, "validity", get_args(Validity)),
            **wanted.for_search(),
        )
        return [to_hit(access, hit) for hit in ranked[skipped:]]

    def context(
        self,
        message: str,
        *,
        budget: int = 1200,
        session: str | SessionHandle | None = None,
        history_budget: int | None = None,
        recent: Sequence[Mapping[str, Any]] | None = None,
        kinds: Collection[str] | None = None,
        as_of: datetime | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        category: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        visibility: Visibility | None = None,
    ) -> Context:
        """What a model should know to answer `message`, within `budget` tokens.

        With a session, it leaves out what `history(budget=history_budget)` holds. That is the
        token budget's share for history unless given. The message is read in the light of the
        session's last turns, or of `recent`, which are messages that you hold yourself. The other
        arguments filter as those of `search` do.
        """
        access = self._access
        if history_budget is None:
            history_budget = access.runtime.budget.allocate().history
        query = ContextQuery(
            message=blocks.strip(access.check.query(message, "message")).strip(),
            budget=checks.count(budget, "budget"),
            recent=None if recent is None else checked_turns(access, recent),
            filter=checked_filter(
                access, kinds, as_of, since, until, category, metadata, visibility
            ),
            session_id=session_id_of(self, session),
            history_budget=checks.count(history_budget, "history_budget"),
        )
        return build_context(access, enabled_sections(access), query)

    def mark_used(self, ids: Collection[str]) -> None:
        """Raise the importance of the user's own records among these, because they helped."""
        wanted = self._access.check.ids(ids, "ids")
        with self._access.write("user") as writer:
            for audience in self._access.private:
                mark_used(writer, writer.on(audience).find(None, ids=wanted))

    def tools(self, names: Collection[str] | None = None) -> ToolSet:
        """Tools for a model: those named, the "compact" few, or all of the enabled stores'."""
        return ToolSet(self._access, chosen_tools(self._access, names))

    def export(self, *, format: ExportFormat = "jsonl") -> Iterator[str]:
        """The lines of an export: all that the user wrote, in every project and agent."""
        return exporting.as_lines(exporting.of_scope(self._access), format)

    def export_to(
        self, destination: Destination, *, format: ExportFormat = "jsonl"
    ) -> Mapping[str, int]:
        """Write an export to a path or a binary stream. Returns counts by kind."""
        return exporting.write(exporting.of_scope(self._access), destination, format)

    def import_(
        self,
        source: Importable,
        *,
        name: str | None = None,
        account: str | None = None,
        me: str | Sequence[str] | None = None,
        session: str | None = None,
        date_order: DateOrder | None = None,
        encoding: str | None = None,
        max_bytes: int = MAX_BYTES,
        dry_run: bool = False,
        progress: Callable[[float], None] | None = None,
        prune: bool = False,
        all_shared: bool = False,
        restore_forgotten: bool = False,
    ) -> ImportReport:
        """Import paths, or a binary stream called `name`. Importing again adds only what is new.

        `me` is the user's name, or names, in chats between people.
        `prune` deletes the files that are gone from a folder or a zip since its last import.
        `all_shared` lets an export that you trust go back into every project and agent.
        `restore_forgotten` stores again the messages that were imported and then forgotten.
        """
        from wellkept._transfer.import_options import ImportOptions
        from wellkept._transfer.importing import import_files  # pydantic is slow to import

        options = ImportOptions(
            name=name,
            account=account,
            me=me,
            session=session,
            date_order=date_order,
            encoding=encoding,
            max_bytes=max_bytes,
            dry_run=dry_run,
            progress=progress,
            prune=prune,
            all_shared=all_shared,
            restore_forgotten=restore_forgotten,
        )
        return import_files(self._access, source, options)

    def erase(self, *, keep_shared: bool = False) -> Mapping[str, int]:
        """Erase all of this user, in every project and agent. Returns counts by kind.

        With `keep_shared`, what they wrote to shared audiences stays, without its author.
        """
        self._access.writable("user")
        keep = checks.flag(keep_shared, "keep_shared")
        return erase(self._access.runtime, self._access.personal, keep_shared=keep)

    def erase_project(self, *, keep_shared: bool = False) -> Mapping[str, int]:
        """Erase what this user keeps private to the scope's project. Returns counts by kind.

        What they shared with the project goes too, or with `keep_shared` stays without its author.
        """
        access = self._access
        if access.project is None:
            raise InvalidInput(
                advice(
                    "This scope has no project to erase.",
                    http="Name the project: add ?project=NAME.",
                )
            )
        keep = checks.flag(keep_shared, "keep_shared")
        return erase(access.runtime, access.writable(access.private[0]), keep_shared=keep)

    @contextmanager
    def activate(self) -> Iterator[Self]:
        """Make this the scope that `current_scope()` returns inside the block."""
        token = _current.set(self)
        try:
            yield self
        finally:
            _current.reset(token)


def session_id_of(scope: Scope, session: str | SessionHandle | None) -> str | None:
    """The checked id of a session that was given by its id or by a handle."""
    if session is None:
        return None
    given: Any = getattr(session, "sync", session)  # an async session's twin
    if not isinstance(given, Session):
        return scope.session(given).id
    if access_of(given).author != access_of(scope).author:
        raise InvalidInput("That session belongs to another user. Use this scope's session().")
    return given.id
