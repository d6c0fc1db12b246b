"""A real, throwaway Redis on loopback, as the fixtures `redis_server` and `redis_url`."""

import os
import shutil
import socket
import subprocess
import time

import pytest

PASSWORD = "hunter2-of-the-tests"


def eventually(condition, seconds=15):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never came true."
        time.sleep(0.02)
    return result


class RedisServer:
    def __init__(self, folder):
        import redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        self._folder = folder
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(
            self.url, decode_responses=True, protocol=2, retry=Retry(NoBackoff(), 0)
        )
        self.process = None

    def start(self):
        """It loads the last snapshot that a test made with `client.save()`."""
        options = {"bind": "127.0.0.1", "port": self.port, "requirepass": PASSWORD, "save": ""}
        arguments = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
        self.process = subprocess.Popen(
            ["redis-server", *arguments], cwd=self._folder, stdout=subprocess.DEVNULL
        )
        eventually(self._answers)

    def stop(self):
        self.client.close()
        self.process.kill()
        self.process.wait()

    def contents(self):
        """Every key with what it holds."""
        read = {"list": lambda key: self.client.lrange(key, 0, -1), "hash": self.client.hgetall}
        return {key: read[self.client.type(key)](key) for key in self.client.scan_iter()}

    def _answers(self):
        import redis

        assert self.process.poll() is None, "redis-server did not start."
        try:
            return self.client.ping()
        except redis.ConnectionError:
            return False


_SHARED = pytest.StashKey()


def start_redis(tmp_path_factory, add_cleanup):
    if not shutil.which("redis-server"):
        give_up = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
        give_up("redis-server is not installed, so the Redis tests cannot run.")
    server = RedisServer(tmp_path_factory.mktemp("redis"))
    add_cleanup(server.stop)
    server.start()
    return server


@pytest.fixture
def redis_server(request, tmp_path_factory):
    """A server of the test's own, which it may stop and start."""
    return start_redis(tmp_path_factory, request.addfinalizer)


@pytest.fixture(params=["in_process", "redis"])
def redis_url(request, tmp_path_factory):
    """Runs a test without Redis, and with a shared one, in which each database has its own keys."""
    if request.param == "in_process":
        return None
    config = request.config
    if _SHARED not in config.stash:
        config.stash[_SHARED] = start_redis(tmp_path_factory, config.add_cleanup)
    return config.stash[_SHARED].url
