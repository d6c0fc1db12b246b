"""Nothing waits for good on an embedder, the Hub, a chat model or another thread's import."""

import asyncio
import os
import socket
import ssl
import sys
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from types import SimpleNamespace

import pytest

from tests.helpers import eventually, python, texts, together, user
from tests.stalling import StallingEmbedder
from wellkept import AsyncMemory, Memory, Settings
from wellkept._embedders import calls
from wellkept._embedders.in_process import InProcessEmbedder
from wellkept._embedders.openai import OpenAIEmbedder
from wellkept._runtime import model_calls
from wellkept.errors import InvalidInput, WellkeptWarning
from wellkept.models import OpenAIModel
from wellkept.testing import HashEmbedder, ScriptedModel

quietly = pytest.mark.filterwarnings("ignore::wellkept.errors.WellkeptWarning")


@pytest.fixture
def url(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def skip_ahead(monkeypatch):
    """Moves the clock by which a failed embedder is left alone."""
    skipped = []
    clock = SimpleNamespace(monotonic=lambda: time.monotonic() + sum(skipped))
    monkeypatch.setattr(calls, "time", clock)
    return skipped.append


@pytest.mark.parametrize("read", ["search", "context"])
def test_a_stalled_embedder_is_waited_for_once(open_memory, read):
    with StallingEmbedder() as embedder:
        alice = open_memory(embedder=embedder, embedder_timeout=0.05).user("alice")
        alice.remember("Has a puppy")
        with pytest.warns(WellkeptWarning, match="keywords alone.*no answer in 0.05 seconds"):
            found = [getattr(alice, read)("Which puppy do I have?") for _ in range(3)]
        assert all("Has a puppy" in str(result) for result in found)
        assert len(eventually(lambda: embedder.stalled)) == 1


def test_a_search_does_not_wait_for_the_vectors_of_new_records(open_memory):
    class SlowOnDocuments(StallingEmbedder):
        def embed(self, texts, *, query=False):
            return HashEmbedder().embed(texts) if query else super().embed(texts)

    with SlowOnDocuments(documents=True) as embedder, warnings.catch_warnings(action="ignore"):
        memory = open_memory(embedder=embedder, embedder_timeout=0.02)
        memory.user("alice").remember("Has a puppy")
        assert texts(memory.user("alice").search("puppy")) == ["Has a puppy"]
        report = memory.flush()
        assert (report.unembedded, "no answer" in report.embedder_error) == (1, True)


def test_an_outage_counts_once_and_each_one_is_announced(open_memory, skip_ahead):
    class Failing(HashEmbedder):
        all_inside = None

        def embed(self, texts, *, query=False):
            if self.all_inside:
                self.all_inside.wait(60)
                raise ConnectionError
            return super().embed(texts)

    embedder = Failing()
    memory = open_memory(embedder=embedder, background_jobs=False)
    alice, vectors = memory.user("alice"), memory._runtime.vectors
    alice.remember("Has a puppy")
    for _ in range(2):
        embedder.all_inside = threading.Barrier(6)
        with pytest.warns(WellkeptWarning) as caught:
            assert all(together(6, lambda _: alice.search("puppy")))
        assert len(caught) == 1
        embedder.all_inside = None
        assert vectors.embed(["puppy"]) is None
        skip_ahead(30)
        assert vectors.embed(["puppy"]) is not None


@quietly
def test_after_a_pause_one_search_asks_and_the_others_do_not_wait(open_memory, skip_ahead):
    with StallingEmbedder() as embedder:
        alice = open_memory(embedder=embedder, embedder_timeout=0.05).user("alice")
        alice.remember("Has a puppy")
        alice.search("puppy")
        eventually(lambda: not alice._access.runtime.background._embedding.is_running())
        embedder.stalled.clear()
        skip_ahead(30)
        assert all(together(6, lambda _: alice.search("puppy")))
        assert len(eventually(lambda: embedder.stalled)) <= 2  # the first call may be this late


@pytest.mark.parametrize(
    ("searches", "usual_seconds", "gives_up"), [(3, 0, True), (2, 0, False), (3, 20, False)]
)
def test_searches_stop_waiting_when_several_are_overdue(
    open_memory, skip_ahead, searches, usual_seconds, gives_up
):
    class Timed(StallingEmbedder):
        def embed(self, texts, *, query=False):
            skip_ahead(0 if query else usual_seconds)
            return super().embed(texts, query=query)

    with ThreadPoolExecutor(3) as pool, Timed() as embedder:
        vectors = open_memory(embedder=embedder, background_jobs=False)._runtime.vectors
        for _ in range(2):  # the first answer is not taken as usual
            vectors.embed(["puppy"])
        eventually(vectors.calls.is_idle)
        with warnings.catch_warnings(record=True, action="always") as caught:
            waiting = [pool.submit(vectors.embed, ["puppy"], query=True) for _ in range(searches)]
            eventually(lambda: len(embedder.stalled) == searches)
            skip_ahead(60)  # a fifth of the timeout
            if gives_up:
                assert [search.result(60) for search in waiting] == [None] * 3
                assert ["3 calls in a row" in str(w.message) for w in caught] == [True]
                assert vectors.embed(["puppy"], query=True) is None
            else:
                assert not wait(waiting, 2 * calls._POLL_SECONDS).done
        embedder.answers.set()  # within the timeout, so there is no pause to wait out
        eventually(lambda: vectors.calls.failure is None)
        assert vectors.embed(["puppy"], query=True) is not None


@quietly
def test_calls_that_never_return_take_a_bounded_number_of_threads(
    open_memory, skip_ahead, monkeypatch
):
    monkeypatch.setattr(calls, "_MOST_UNANSWERED", 2)
    with StallingEmbedder() as embedder:
        vectors = open_memory(embedder=embedder, embedder_timeout=0.001)._runtime.vectors
        for _ in range(4):
            assert vectors.embed(["puppy"], query=True) is None
            skip_ahead(30)
        eventually(lambda: len(embedder.stalled) >= 2)
        assert len(embedder.stalled) == 2


def test_loading_a_model_from_disk_has_no_deadline_and_then_needs_no_thread(open_memory, tmp_path):
    class SlowToLoad(InProcessEmbedder):
        provider = "slow"

        def _load(self):
            time.sleep(0.25)
            return SimpleNamespace(embed=self._note_thread)

        def _note_thread(self, texts, _pooling):
            threads.append(threading.current_thread())
            return HashEmbedder().embed(texts)

    threads, embedder = [], SlowToLoad(str(tmp_path))
    memory = open_memory(embedder=embedder, embedder_timeout=0.01, background_jobs=False)
    assert all(memory._runtime.vectors.embed(["puppy"]) is not None for _ in range(2))
    assert [thread is threading.current_thread() for thread in threads] == [False, True]


def test_searches_do_not_wait_out_a_download_but_flush_does(open_memory, tmp_path):
    class Downloaded(InProcessEmbedder):
        provider = "hub"

        def stage(self):
            return "downloading"

        def _load(self):
            arrived.wait()
            return SimpleNamespace(embed=lambda texts, _pooling: HashEmbedder().embed(texts))

    arrived = threading.Event()
    memory = open_memory(embedder=Downloaded(str(tmp_path)), embedder_timeout=0.001)
    memory.user("alice").remember("Has a puppy")
    with pytest.warns(WellkeptWarning, match="still being downloaded"):
        assert memory.user("alice").search("puppy")
    assert memory.flush(timeout=0.3).timed_out
    arrived.set()
    assert memory.flush().ok
    assert memory.user("alice").search("puppy")
    assert memory._runtime.vectors.calls.failure is None


SEARCHES_BESIDE_A_SILENT_HUB = """
import sys, warnings, wellkept
from tests.helpers import together
with wellkept.Memory(sys.argv[1]) as memory, warnings.catch_warnings(record=True) as caught:
    alice = memory.user("alice")
    wellkept._embedders.files._REACH_SECONDS = 600
    alice.remember("Has a puppy")
    print(*together(3, lambda _: alice.search("puppy")[0].text), sep=",")
print(*(warning.message for warning in caught))
"""


def test_a_silent_hub_holds_up_neither_searches_nor_the_exit(url, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as hub:
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "HF_HOME": str(tmp_path / "empty"),
            "HF_HUB_CACHE": str(tmp_path / "empty"),
            "HF_HUB_OFFLINE": "0",
            "WELLKEPT_EMBEDDER_TIMEOUT": "0.2",
        }
        with python(SEARCHES_BESIDE_A_SILENT_HUB, url, env=environment) as process:
            found, warning = process.communicate(timeout=200)[0].splitlines()
    assert (found, process.returncode) == (",".join(3 * ["Has a puppy"]), 0)
    assert "keywords alone" in warning


def test_async_calls_that_need_no_embedder_pass_those_that_wait_for_it(url):
    async def run(embedder):
        async with AsyncMemory(url, embedder=embedder) as memory:
            alice = memory.user("alice")
            await alice.remember("Has a puppy")
            searches = [asyncio.create_task(alice.search("puppy")) for _ in range(80)]
            with embedder:
                await asyncio.to_thread(eventually, lambda: len(embedder.stalled) >= 16)
                await memory.user("bob").remember("Has a cat")
                assert texts(await alice.facts.list()) == ["Has a puppy"]
                assert not any(search.done() for search in searches)
            assert all(await asyncio.gather(*searches))

    asyncio.run(run(StallingEmbedder()))


def test_a_model_that_ignores_its_timeout_is_given_up(open_memory, monkeypatch):
    monkeypatch.setattr(model_calls, "_GRACE", 0.01)
    release = threading.Event()
    model = ScriptedModel(default=lambda request: release.wait() and "{}")
    memory = open_memory(model=model, model_timeout=0.01, job_backoff=1000, background_jobs=False)
    memory.user("alice").session("s").add(user("I keep bees in my garden."))
    [job] = memory.flush().failed
    release.set()
    assert (job.state, "timed out" in job.error) == ("retrying", True)


def test_a_short_backlog_is_embedded_at_close(url):
    for run in range(3):
        with Memory(url, embedder=HashEmbedder()) as memory:
            memory.user("alice").remember(f"Has {run} puppies")
    with Memory(url, embedder=HashEmbedder(), settings=Settings(background_jobs=False)) as memory:
        assert (memory._runtime.vectors.pending(), memory._runtime.statements.pending()) == (0, 0)


def test_closing_gives_up_on_a_stalled_embedder_and_loses_nothing(url):
    with StallingEmbedder(documents=True) as embedder:
        with Memory(url, embedder=embedder, settings=Settings(embedder_timeout=0.05)) as memory:
            memory.user("alice").remember("Has a puppy")
        assert eventually(lambda: embedder.stalled) == [["Has a puppy"]]
    with Memory(url, embedder=embedder) as memory:
        eventually(lambda: memory._runtime.vectors.pending() == 0)
        assert memory.user("alice").search("puppy")


FORKS_WHILE_LOADING = """
import os, signal, sys, time, warnings, wellkept
warnings.simplefilter("error", wellkept.errors.WellkeptWarning)
alice = wellkept.Memory(sys.argv[1]).user("alice")
alice.remember("Has a puppy")
while "onnxruntime" not in sys.modules:
    time.sleep(0.001)
if (child := os.fork()) == 0:
    signal.alarm(100)
    alice.remember("Drives an old sedan")
    os._exit(alice.search("car")[0].text != "Drives an old sedan")
print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
alice.session("s").add([{"role": "user", "content": f"I own {n} hats."} for n in range(3)])
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fork_while_the_embedder_loads_and_an_exit_without_close(url):
    with python(FORKS_WHILE_LOADING, url) as process:
        assert (process.communicate()[0], process.returncode) == ("0\n", 0)
    with Memory(url, settings=Settings(background_jobs=False)) as memory:
        assert memory._runtime.vectors.pending() == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # of forking with threads
def test_a_fork_waits_for_any_import_on_another_thread(tmp_path, monkeypatch):
    (tmp_path / "slow_library.py").write_text("import time\ntime.sleep(0.2)\nREADY = 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    threading.Thread(target=__import__, args=["slow_library"]).start()
    module = eventually(lambda: sys.modules.get("slow_library"))
    if (child := os.fork()) == 0:
        os._exit(not hasattr(module, "READY"))
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("part", ["embedder", "model"])
def test_a_fork_waits_while_a_client_loads_its_certificates(monkeypatch, part):
    import openai

    def slowly(*_, **__):
        steps.append("began")
        time.sleep(0.1)
        steps.append("ended")
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    steps = []
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.setattr("httpx2._transports.default.create_ssl_context", slowly)
    make = {
        "embedder": OpenAIEmbedder("m")._client,
        "model": lambda: OpenAIModel("m")._client(openai),
    }
    (thread := threading.Thread(target=make[part])).start()
    eventually(lambda: steps)
    if (child := os.fork()) == 0:
        os._exit(steps[-1] != "ended")
    thread.join()
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("name", ["embedder_timeout", "job_concurrency"])
def test_a_limit_of_nothing_is_refused(name):
    with pytest.raises(InvalidInput, match=name):
        Settings(**{name: 0})
