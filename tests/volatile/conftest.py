from functools import partial

import pytest


@pytest.fixture
def worker(open_memory, redis_server):
    """Opens one more `Memory` on the test's database and its Redis."""
    return partial(open_memory, redis=redis_server.url)
