"""The `url` fixture: an empty database on each backend.

`WELLKEPT_TEST_BACKENDS=sqlite` (or `postgres`) limits a run to one.
"""

import os
from contextlib import contextmanager

import pytest

from tests.postgres_server import PgBouncer, PostgresServer, find_pgbouncer, installations

_KNOWN = ("sqlite", "postgres")
BACKENDS = os.environ.get("WELLKEPT_TEST_BACKENDS", ",".join(_KNOWN)).split(",")
if not set(BACKENDS) <= set(_KNOWN):
    raise pytest.UsageError(f"WELLKEPT_TEST_BACKENDS takes these, with commas: {_KNOWN}")


def require(found, what):
    if not found:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop(f"{what} is not installed; run scripts/install-servers")
    return found


@pytest.fixture(scope="session")
def postgres_programs():
    if "postgres" not in BACKENDS:
        pytest.skip("WELLKEPT_TEST_BACKENDS leaves out postgres")
    return require(installations(), "PostgreSQL")


@pytest.fixture(scope="session")
def postgres(postgres_programs):
    with PostgresServer(postgres_programs[0]) as server:
        yield server


@pytest.fixture(scope="session")
def plain_postgres(postgres_programs):
    """The system's own server, which is older and has no pgvector."""
    with PostgresServer(postgres_programs[-1]) as server:
        yield server


@pytest.fixture(scope="session")
def pgbouncer(postgres):
    require(find_pgbouncer(), "PgBouncer")
    with PgBouncer(postgres) as pooler:
        yield pooler


@contextmanager
def empty_database(request, backend):
    """`backend` is "sqlite", or the name of one of the servers' fixtures."""
    fixture = request.getfixturevalue
    if backend == "sqlite":
        yield str(fixture("tmp_path") / "memory.db")
    else:
        server = fixture("postgres" if backend == "pgbouncer" else backend)
        with server.database(through=fixture(backend)) as url:
            yield url


@pytest.fixture(params=BACKENDS)
def url(request):
    with empty_database(request, request.param) as url:
        yield url


@pytest.fixture
def postgres_url(postgres):
    with postgres.database() as url:
        yield url
