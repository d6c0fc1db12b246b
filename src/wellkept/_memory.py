"""`Memory`: one opened database."""

import os
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Self, TypeVar

from wellkept._core import checks
from wellkept._core.budget import TokenBudget
from wellkept._core.clock import Clock, system_clock
from wellkept._core.events import EventBus, EventPublisher
from wellkept._core.grants import Grants
from wellkept._core.intents import Intent, with_built_in
from wellkept._core.records import Audience, Author
from wellkept._core.secret_filter import SecretFilter
from wellkept._core.settings import Settings
from wellkept._core.tokens import TokenCounter, estimate_tokens
from wellkept._embedders import Embedder
from wellkept._learning.consolidation.run import ConsolidationReport, consolidate
from wellkept._learning.install import install_learning
from wellkept._learning.retention import Retention
from wellkept._models import ChatModel, resolve_model
from wellkept._recall.vectors import Vectors
from wellkept._runtime.access import Access
from wellkept._runtime.background import Background, FlushReport
from wellkept._runtime.indexing import open_index
from wellkept._runtime.jobs import JobRunner, Jobs
from wellkept._runtime.reindex import reindex_if_outdated
from wellkept._runtime.runtime import Runtime
from wellkept._scope import Scope
from wellkept._statements.index import StatementIndex
from wellkept._storage.opening import open_backend
from wellkept._stores.erasing import erase
from wellkept._stores.keys import Keys
from wellkept._stores.sessions.carrying import carry
from wellkept._transfer import exporting
from wellkept._transfer.options import MAX_BYTES, Destination, ExportFormat, Importable
from wellkept._transfer.report import ImportReport
from wellkept._volatile import attach_volatile
from wellkept.errors import InvalidInput

_Option = TypeVar("_Option")


class Memory:
    """A database, its embedder and its optional chat model.

    Threads may share one, it survives a fork, and any number of processes may open one database.
    """

    def __init__(
        self,
        url: str | os.PathLike[str] | None = None,
        *,
        embedder: str | Embedder | None = "auto",
        model: str | ChatModel | None = None,
        redis: str | None = None,
        reembed: bool = False,
        settings: Settings | None = None,
        token_budget: TokenBudget | None = None,
        token_counter: TokenCounter = estimate_tokens,
        intents: Collection[Intent] = (),
        clock: Clock = system_clock,
    ) -> None:
        """Open `url`: a path, ":memory:" or "postgresql://...".

        Without one it is `$WELLKEPT_URL`, else a file in the user's data folder.
        """
        settings = _given_or_default(settings, Settings, "settings")
        budget = _given_or_default(token_budget, TokenBudget, "token_budget")
        all_intents = with_built_in(intents)
        if not callable(token_counter) or not callable(clock):
            raise InvalidInput("token_counter and clock must be functions.")
        chat_model = resolve_model(model)
        with ExitStack() as closing:
            backend = open_backend(url, settings)
            closing.callback(backend.close)
            reindex_if_outdated(backend)
            events = EventPublisher()
            vectors = Vectors(backend, embedder, settings, reembed=checks.flag(reembed, "reembed"))
            jobs = JobRunner(backend, settings, events)
            index = open_index(backend, vectors, jobs, settings)
            closing.callback(index.clear)
            statements = StatementIndex(backend, vectors, index.cache)
            background = Background(backend, vectors, statements, jobs, settings)
            closing.callback(background.close)
            self._runtime = Runtime(
                backend=backend,
                settings=settings,
                check=checks.Checks(settings),
                secrets=SecretFilter(settings.redact_recalled),
                budget=budget,
                clock=clock,
                count_tokens=token_counter,
                events=events,
                vectors=vectors,
                index=index,
                statements=statements,
                background=background,
                intents=all_intents,
                model=chat_model,
            )
            closing.callback(attach_volatile(self._runtime, redis))
            install_learning(self._runtime)
            statements.carry = partial(carry, self._runtime)
            background.wake()  # for what an earlier process left undone
            self._closing = closing.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    @property
    def events(self) -> EventBus:
        return self._runtime.events

    @property
    def settings(self) -> Settings:
        return self._runtime.settings

    @property
    def token_budget(self) -> TokenBudget:
        return self._runtime.budget

    @property
    def jobs(self) -> Jobs:
        return Jobs(self._runtime.backend, self._runtime.check, self._runtime.background.wake)

    @property
    def keys(self) -> Keys:
        return Keys(self._runtime)

    @property
    def retention(self) -> Retention:
        return Retention(self._runtime)

    def user(
        self,
        user: str,
        tenant: str = "default",
        agent: str | None = None,
        project: str | None = None,
        grants: Grants | None = None,
        *,
        private_to_project: bool = False,
    ) -> Scope:
        """A handle on one user's memory, and on what is shared with them. It costs nothing.

        With `private_to_project`, what it writes for the user alone is read only in that project.
        """
        check = self._runtime.check
        return Scope(
            Access(
                self._runtime,
                Author(check.id(tenant, "tenant"), check.id(user, "user")),
                agent=check.optional_id(agent, "agent"),
                project=check.optional_id(project, "project"),
                grants=_given_or_default(grants, Grants, "grants"),
                private_to_project=checks.flag(private_to_project, "private_to_project"),
            )
        )

    def export_tenant(
        self, tenant: str, destination: Destination, *, format: ExportFormat = "jsonl"
    ) -> Mapping[str, int]:
        """Write all of a tenant, every user's private records included. Returns counts by kind."""
        return exporting.write(exporting.of_tenant(self._runtime, tenant), destination, format)

    def import_tenant(
        self, tenant: str, source: Importable, *, max_bytes: int = MAX_BYTES, dry_run: bool = False
    ) -> ImportReport:
        """Restore an export into a tenant, with each record's own user."""
        from wellkept._transfer.import_options import ImportOptions
        from wellkept._transfer.importing import import_tenant  # pydantic is slow to import

        options = ImportOptions(max_bytes=max_bytes, dry_run=dry_run)
        return import_tenant(self._runtime, tenant, source, options)

    def erase_tenant(self, tenant: str, *, keep_shared: bool = False) -> Mapping[str, int]:
        """Erase all of a tenant. `keep_shared` keeps its global records, without their authors."""
        owner = Audience(self._runtime.check.id(tenant, "tenant"), "tenant", "")
        return erase(self._runtime, owner, keep_shared=checks.flag(keep_shared, "keep_shared"))

    def erase_project(self, project: str, *, tenant: str = "default") -> Mapping[str, int]:
        """Erase what is shared with a project, and what each user keeps private to it."""
        check = self._runtime.check
        owner = Audience(check.id(tenant, "tenant"), "project", check.id(project, "project"))
        return erase(self._runtime, owner, keep_shared=False)

    def consolidate(
        self,
        *,
        tenant: str | None = None,
        user: str | None = None,
        dry_run: bool = False,
        use_model: bool = False,
    ) -> ConsolidationReport:
        """Merge duplicates, link related records, decay stale patterns and prune what expired.

        It covers the whole database, one tenant, or one user's own records.
        """
        check = self._runtime.check
        return consolidate(
            self._runtime,
            tenant=check.optional_id("default" if user and tenant is None else tenant, "tenant"),
            user=check.optional_id(user, "user"),
            dry_run=checks.flag(dry_run, "dry_run"),
            use_model=checks.flag(use_model, "use_model"),
        )

    def flush(self, timeout: float | None = None) -> FlushReport:
        """Do the background work now, and report what failed or cannot run."""
        seconds = None if timeout is None else checks.number(timeout, "timeout", most=10**6)
        return self._runtime.background.flush(seconds)

    def close(self) -> None:
        """Embed a short backlog and release the database. The rest goes on at the next open."""
        self._closing.close()


def runtime_of(memory: Memory) -> Runtime:
    """The `Runtime` behind a `Memory`, which hides it from applications."""
    return memory._runtime  # noqa: SLF001


def _given_or_default(value: _Option | None, kind: type[_Option], name: str) -> _Option:
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise InvalidInput(f"{name} must be a {kind.__name__}, not {type(value).__name__}.")
    return value
