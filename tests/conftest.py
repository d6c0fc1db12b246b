import os
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from tests.asynchronous.blocking import through_async
from tests.helpers import Clock
from wellkept import Memory, Settings

pytest_plugins = ["tests.backends", "tests.redis_server"]

# The tests in these folders run through both APIs.
_BEHAVIOUR = {"core", "stores", "context"}
_ABOVE_THE_STORES = {"agent", "wrap", "models", "cli"}

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# Searches wait out the first download of a model, and a loaded machine.
_EMBEDDER_TIMEOUT = os.environ["WELLKEPT_EMBEDDER_TIMEOUT"] = "300"


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test reads the developer's settings or touches their database."""
    for name in list(os.environ):
        if name.startswith("WELLKEPT_") and not name.startswith("WELLKEPT_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("WELLKEPT_EMBEDDER_TIMEOUT", _EMBEDDER_TIMEOUT)
    monkeypatch.setenv("WELLKEPT_URL", str(tmp_path / "default.db"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))  # where `doctor` finds hooks


@pytest.fixture
def clock():
    return Clock()


def pytest_generate_tests(metafunc):
    if "api" in metafunc.fixturenames and _BEHAVIOUR & set(metafunc.definition.nodeid.split("/")):
        metafunc.parametrize("api", ["sync", "async"])


def pytest_collection_modifyitems(items):
    """The async layer, the models and the commands know nothing of backends, so one will do."""

    def is_redundant(item):
        chosen = getattr(getattr(item, "callspec", None), "params", {})
        is_above = chosen.get("api") == "async" or item.path.parent.name in _ABOVE_THE_STORES
        return is_above and chosen.get("url", "sqlite") != "sqlite"

    items[:] = [item for item in items if not is_redundant(item)]


@pytest.fixture
def api():
    return "sync"


@pytest.fixture
def open_memory(url, clock, api):
    """Open the test's database, by keywords alone unless told otherwise.

    Options that are settings may be given by name.
    """
    opener = Memory if api == "sync" else through_async
    with ExitStack() as stack:

        def open_(**options):
            chosen = {name: options.pop(name) for name in [*options] if name in vars(Settings())}
            defaults = {"embedder": None, "clock": clock, "settings": Settings(**chosen)}
            return stack.enter_context(opener(url, **{**defaults, **options}))

        yield open_


@pytest.fixture
def memory(open_memory):
    return open_memory()


@pytest.fixture
def alice(memory):
    return memory.user("alice")


@pytest.fixture
def bob(memory):
    return memory.user("bob")


@pytest.fixture
def semantic(open_memory):
    """Alice, with the real local embedder."""
    return open_memory(embedder="local").user("alice")
