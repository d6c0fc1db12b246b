import pytest
from starlette.testclient import TestClient

from wellkept import Memory, Settings
from wellkept.server import ServerSettings, create_app


class Site:
    """An app over a database, and clients that each hold a key to it."""

    def __init__(self, memory, **settings):
        self.memory = memory
        self.app = create_app(memory, settings=ServerSettings(**settings))

    def client(self, secret=None):
        headers = {"authorization": f"Bearer {secret}"} if secret else {}
        return TestClient(self.app, base_url="http://localhost", headers=headers)

    def keyed(self, tenant="acme", **options):
        return self.client(self.memory.keys.create(tenant, **options)[0])


@pytest.fixture
def make_site(memory):
    return lambda **settings: Site(memory, **settings)


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture(scope="module")
def shared_site():
    """For the tests that go through every route, where building an app each time would be slow."""
    with Memory(":memory:", embedder=None, settings=Settings(background_jobs=False)) as memory:
        yield Site(memory, requests_per_minute=0)
