from functools import partial

import pytest

from tests.redis_server import redis_server, redis_url  # noqa: F401


@pytest.fixture
def worker(open_memory, redis_server):  # noqa: F811
    """Opens one more `Memory` on the test's database and its Redis."""
    return partial(open_memory, redis=redis_server.url)
