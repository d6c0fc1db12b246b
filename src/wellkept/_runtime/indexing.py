"""Choosing the search index that suits the database."""

from functools import partial
from typing import TYPE_CHECKING, cast

from wellkept._core.settings import Settings
from wellkept._recall.cache import WorkingSets
from wellkept._recall.index import Index
from wellkept._recall.vectors import Vectors
from wellkept._runtime.jobs import JobRunner
from wellkept._storage.contract import Backend

if TYPE_CHECKING:
    from wellkept._storage.postgres.backend import PostgresBackend


def open_index(backend: Backend, vectors: Vectors, jobs: JobRunner, settings: Settings) -> Index:
    if not getattr(backend, "has_pgvector", False):
        return Index(backend, vectors, WorkingSets(backend, vectors, settings.working_set_bytes))
    # These import the driver, which is an extra.
    from wellkept._recall.pgvector.index import PgvectorIndex
    from wellkept._recall.pgvector.upkeep import keep_up
    from wellkept._storage.postgres.mirrors import JOB

    postgres = cast("PostgresBackend", backend)
    jobs.handlers[JOB] = partial(keep_up, postgres, vectors, settings.pgvector_above)
    postgres.ask_for_missing_mirrors()
    return PgvectorIndex(postgres, vectors, settings)
