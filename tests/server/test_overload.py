"""A real server on loopback, with stalled parts, a flood and slow clients."""

import socket
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager, suppress

import httpx2
import pytest
import uvicorn

from tests.helpers import eventually, user
from tests.server.conftest import Site
from tests.stalling import StallingEmbedder
from wellkept._cli.serving import listen, server_config
from wellkept._runtime import background
from wellkept._server import app as app_module
from wellkept._server import connections
from wellkept.server import ServerSettings, create_app
from wellkept.testing import HashEmbedder


@pytest.fixture
def url(tmp_path):
    return tmp_path / "memory.db"


@contextmanager
def serving(memory, **settings):
    """Yields a client that has a tenant's key, and the server."""
    app = create_app(memory, settings=ServerSettings(**settings))
    server, key = uvicorn.Server(server_config(app)), memory.keys.create("default")[0]
    with listen("127.0.0.1", 0) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        server.thread.start()
        options = {"timeout": 120, "trust_env": False, "verify": False, "params": {"user": "alice"}}
        try:
            with httpx2.Client(base_url=address, **options) as client:
                client.headers["authorization"] = f"Bearer {key}"
                yield client, server
        finally:
            server.should_exit = True
            server.thread.join(60)


def test_searches_that_wait_for_the_embedder_hold_up_nothing_else(open_memory):
    embedder = StallingEmbedder()
    memory = open_memory(embedder=embedder)
    memory.user("alice").remember("Has a puppy")
    with serving(memory, queue_timeout=300) as (client, _), ThreadPoolExecutor(45) as pool:
        with embedder:
            searches = [
                pool.submit(client.post, "/v1/search", json={"query": "puppy"}) for _ in range(45)
            ]
            eventually(lambda: len(embedder.stalled) >= 16)
            assert httpx2.get(client.base_url.join("/healthz"), trust_env=False).is_success
            assert client.get("/v1/facts").json()["items"][0]["text"] == "Has a puppy"
            assert client.post("/v1/facts", json={"text": "Has a cat"}).is_success
            assert not any(search.done() for search in searches)
        assert all(search.result().json()["items"] for search in searches)
        assert not any("wellkept-search" in search.result().headers for search in searches)


@pytest.mark.filterwarnings("ignore::wellkept.errors.WellkeptWarning")
def test_an_answer_by_keywords_alone_says_so(open_memory):
    with StallingEmbedder() as embedder:
        memory = open_memory(embedder=embedder, embedder_timeout=0.05, background_jobs=False)
        memory.user("alice", "acme").remember("Has a puppy")
        client = Site(memory).keyed(user="alice")
        for path, body in (("search", {"query": "puppy"}), ("context", {"message": "My puppy?"})):
            answer = client.post(f"/v1/{path}", json=body)
            assert "Has a puppy" in answer.text
            assert answer.headers["wellkept-search"] == "keywords-only"
        assert "wellkept-search" not in client.get("/v1/facts").headers
        assert client.get("/healthz").json() == {"status": "ok", "search": "keywords-only"}


@pytest.mark.parametrize("limit", [{"max_waiting_requests": 2}, {"queue_timeout": 0.05}])
def test_an_overloaded_server_says_when_to_retry_and_changes_nothing(url, memory, limit):
    with (
        serving(memory, **limit) as (client, _),
        ThreadPoolExecutor(12) as pool,
        closing(sqlite3.connect(url, isolation_level=None)) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        said = [f"Owns {number} hats" for number in range(12)]
        writes = [pool.submit(client.post, "/v1/facts", json={"text": text}) for text in said]
        refused = next(as_completed(writes)).result()
        assert (refused.status_code, refused.json()["error"]["code"]) == (503, "overloaded")
        assert int(refused.headers["retry-after"]) > 0
        assert httpx2.get(client.base_url.join("/healthz"), trust_env=False).is_success
        eventually(lambda: client.get("/v1/facts").is_success)
        other.rollback()
        kept = {text for text, write in zip(said, writes, strict=True) if write.result().is_success}
    assert {fact.text for fact in memory.user("alice").facts.list()} == kept != set()


def test_the_health_check_answers_when_the_database_does_not(site, monkeypatch):
    monkeypatch.setattr(app_module, "_HEALTH_SECONDS", 0.05)
    with site.memory._runtime.backend._pool._changed:  # nobody gets a connection
        answer = site.client().get("/healthz")
    assert (answer.status_code, "retry-after" in answer.headers) == (503, True)


@pytest.fixture
def connect(monkeypatch):
    """Opens a connection, and sends the start of a request with `{head}` for its first lines."""
    monkeypatch.setattr(connections, "_CHECK_SECONDS", 0.02)
    with ExitStack() as stack:

        def connect_(client, text, line="POST /v1/facts"):
            connection = stack.enter_context(socket.socket())
            connection.settimeout(60)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            connection.connect(("127.0.0.1", client.base_url.port))
            head = (
                f"{line}?user=alice HTTP/1.1\r\nHost: localhost\r\n"
                f"Authorization: {client.headers['authorization']}\r\n"
            )
            connection.sendall(text.replace("{head}", head).encode())
            return connection

        yield connect_


STALLED = ["", "{head}", '{head}Content-Length: 100\r\n\r\n{"text": ']


def is_dropped(connection):
    with suppress(ConnectionError):
        while connection.recv(65536):
            continue
    return True


def test_clients_that_stall_or_trickle_are_dropped(memory, connect):
    with serving(memory, client_timeout=0.2) as (client, _):
        stalled = [connect(client, text) for text in STALLED]
        trickling = connect(client, "{head}X-Slow: ")
        with pytest.raises(ConnectionError):
            for _ in range(3000):
                trickling.sendall(b"a")
                time.sleep(0.02)
        assert all(map(is_dropped, stalled))


def test_a_client_that_does_not_read_is_dropped(memory, connect):
    memory.user("alice").session("s").add(user("Hello", metadata={"pad": "x" * 100_000}))
    with serving(memory, client_timeout=0.2) as (client, server):
        eventually(lambda: server.started)
        # Connections inherit this, so a small answer is enough to fill the system's buffers.
        server.servers[0].sockets[0].setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 4096)
        deaf = connect(client, "{head}\r\n", "GET /v1/export")
        assert deaf.recv(12) == b"HTTP/1.1 200"
        eventually(lambda: not server.server_state.connections)


def test_a_shutdown_waits_for_real_requests_but_not_for_stalled_clients(
    open_memory, connect, monkeypatch
):
    monkeypatch.setattr(connections, "_HURRIED_SECONDS", 0.1)
    embedder = StallingEmbedder()
    memory = open_memory(embedder=embedder)
    memory.user("alice").remember("Has a puppy")
    with serving(memory, client_timeout=300) as (client, server), ThreadPoolExecutor() as pool:
        server.config.timeout_graceful_shutdown = None
        with embedder:
            stalled = [connect(client, text) for text in STALLED]
            search = pool.submit(client.post, "/v1/search", json={"query": "puppy"})
            eventually(lambda: embedder.stalled)
            server.should_exit = True
            assert all(map(is_dropped, stalled))
        assert search.result().json()["items"]
        eventually(lambda: not server.thread.is_alive())


@pytest.mark.parametrize(("has_requests", "started"), [(True, 1), (False, 3)])
def test_jobs_start_apart_beside_requests(open_memory, monkeypatch, has_requests, started):
    monkeypatch.setattr(background, "_JOB_SPREAD", 3600)
    memory, release = open_memory(background_jobs=False), threading.Event()
    work = memory._runtime.background
    work.jobs.handlers["chore"] = lambda job: release.wait(60)
    for name in "abc":
        with memory.user(name)._access.write() as writer:
            writer.enqueue("chore", "")
    with serving(memory) as (client, _):
        if has_requests:
            assert client.get("/v1/facts").status_code == 200
        for _ in range(3):
            work._start_jobs()
    running = [job for job in memory.jobs.list() if job.state == "running"]
    release.set()
    assert len(running) == started
    assert memory.flush().ok


@pytest.mark.parametrize(("has_requests", "left"), [(True, [96, 91, 85]), (False, [36, 0, 0])])
def test_embedding_starts_with_small_batches_beside_requests(
    open_memory, monkeypatch, has_requests, left
):
    monkeypatch.setattr(background, "_JOB_SPREAD", 3600)
    memory = open_memory(background_jobs=False, embedder=HashEmbedder())
    memory.user("alice").session("s").add([user(f"I own {number} hats.") for number in range(100)])
    work = memory._runtime.background
    if has_requests:
        work.note_request()
    for expected in left:
        work._embed_next()
        assert memory._runtime.vectors.pending() == expected
