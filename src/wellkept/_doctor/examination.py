"""The checks in their order. Each runs only if those before it leave it something to read."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from wellkept._core.records import Audience
from wellkept._core.settings import Settings
from wellkept._doctor import database, installation
from wellkept._doctor.embedder import check_embedder
from wellkept._doctor.findings import RESTORE, Finding, fault
from wellkept._doctor.index import check_index
from wellkept._doctor.jobs import check_jobs
from wellkept._doctor.language import check_language
from wellkept._storage.contract import Backend
from wellkept._storage.damage import SEE_DOCTOR
from wellkept._storage.health import Health
from wellkept._storage.opening import file_named, open_backend
from wellkept._storage.query import Query
from wellkept._storage.sqlite.backend import SqliteBackend
from wellkept._storage.sqlite.file import NOT_OURS_ADVICE
from wellkept._storage.sqlite.health import SqliteHealth
from wellkept.errors import DamagedDatabase, NotFound, WellkeptError

_LONGEST_WAIT = 10.0  # a lock that is held for longer is worth reporting


@dataclass(frozen=True, kw_only=True)
class Examination:
    url: str | None
    embedder: str | None = "auto"
    model: str | None = None
    redis: str | None = None
    whose: Audience | None = None
    repair: bool = True
    retry_jobs: bool = False
    progress: Callable[[float], None] = lambda _: None

    def run(self) -> list[Finding]:
        database.require_lasting(self.url)
        findings = [*self._check_database(), *installation.check_packages()]
        if self.model:
            findings += installation.check_model(self.model)
        if self.redis:
            findings += installation.check_redis(self.redis)
        return findings

    def _check_database(self) -> Iterator[Finding]:
        try:
            settings = Settings()
            settings = replace(settings, lock_timeout=min(settings.lock_timeout, _LONGEST_WAIT))
            with closing(open_backend(self.url, settings, existing=True)) as backend:
                yield from self._check_contents(backend, health_of(backend, self.url))
        except WellkeptError as error:
            yield from self._explain_failure(error)

    def _explain_failure(self, error: WellkeptError) -> Iterator[Finding]:
        # The errors' own advice is to come here.
        what = str(error).removesuffix(SEE_DOCTOR).removesuffix(NOT_OURS_ADVICE).strip()
        if isinstance(error, DamagedDatabase):
            yield Finding(database.CHECK, "problem", what, RESTORE)
        elif str(error).endswith(NOT_OURS_ADVICE):
            advice = f"Check the path. If it was one, its start is damaged. {RESTORE}"
            yield Finding(database.CHECK, "problem", what, advice)
        elif isinstance(error, NotFound) and self.url is None:
            message = f"There is none yet. The first write makes {file_named(None)}."
            yield Finding(database.CHECK, "ok", message)
            yield from check_embedder(None, self.embedder, repair=False, progress=self.progress)
        else:
            yield Finding(database.CHECK, "problem", "It cannot be checked.", str(error))

    def _check_contents(self, backend: Backend, health: Health) -> Iterator[Finding]:
        # Nothing is written to damaged pages: that could lose more.
        yield from (found := [*database.check_pages(backend, health)])
        if has_problem(found):
            return
        yield from (found := [*database.check_writing(backend)])
        repair = self.repair and not found
        yield from (found := [*database.check_tables(backend, health, repair=repair)])
        if has_problem(found):
            return
        yield from (found := [*database.check_notes(backend, repair=repair)])
        if has_problem(found):
            return
        yield from check_index(backend, repair=repair, progress=self.progress)
        if broken := health.broken_mirrors(drop=repair):
            yield fault("index", f"Mirrors that lack a table: {broken:,}.", repaired=repair)
        if self.whose:
            yield _check_user(backend, self.whose)
        yield from check_embedder(backend, self.embedder, repair=repair, progress=self.progress)
        yield from check_language(backend)
        yield from check_jobs(backend, retry=repair and self.retry_jobs)


def has_problem(findings: list[Finding]) -> bool:
    return any(finding.status == "problem" for finding in findings)


def health_of(backend: Any, url: str | None) -> Health:
    if isinstance(backend, SqliteBackend) and (path := file_named(url)):
        return SqliteHealth(backend, path)
    from wellkept._storage.postgres.health import PostgresHealth  # the driver is an extra

    return PostgresHealth(backend)


def _check_user(backend: Backend, whose: Audience) -> Finding:
    with backend.read() as tables:
        audiences = [whose, *tables.audiences.in_projects(whose.tenant, whose.name)]
        count = sum(tables.records.tally(Query(audiences, {}), "kind").values())
    message = f"Records of {whose.name!r} in the tenant {whose.tenant!r}: {count:,}."
    if count:
        return Finding("user", "ok", message)
    return Finding("user", "warning", message, "The names must match exactly, letter case too.")
