from contextlib import ExitStack, closing

import pytest

from tests.backends import BACKENDS, empty_database
from wellkept import Settings
from wellkept._storage.opening import open_backend

_EVERY_SETUP = [*BACKENDS, *(("plain_postgres", "pgbouncer") if "postgres" in BACKENDS else ())]


@pytest.fixture(params=_EVERY_SETUP)
def any_url(request):
    """Like `url`, and also on the oldest PostgreSQL and behind a pooler."""
    with empty_database(request, request.param) as url:
        yield url


@pytest.fixture
def connect():
    """Open backends that close with the test."""
    with ExitStack() as stack:
        yield lambda url, **settings: stack.enter_context(
            closing(open_backend(url, Settings(**settings)))
        )
