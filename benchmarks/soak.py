"""A real server under a flood, with a stalling embedder and chat model and killed workers.

    python -m benchmarks.soak

It takes about a minute for each backend, needs Linux, and starts a PostgreSQL of its own.
It exits with 1 if an acknowledged write is lost, or if the quiet tenant or `/healthz` is refused.
"""

import argparse
import http.client
import json
import multiprocessing
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

from benchmarks.server import THINGS, WRITE_SHARE, sentence
from tests.postgres_server import PostgresServer, installations
from wellkept import Memory, Settings
from wellkept.testing import HashEmbedder

MODEL = "openai:mock"
QUIET_USERS = 10
processes = multiprocessing.get_context("fork")


@contextmanager
def mock_provider(answering):
    """An OpenAI-compatible server in another process. It hangs while `answering` is 0."""
    embedder = HashEmbedder(64)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def handle(self):
            with suppress(ConnectionError, ValueError):  # its client was killed
                super().handle()

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            while not answering.value:
                time.sleep(0.1)
            if "input" in request:
                rows = enumerate(embedder.embed(request["input"]).tolist())
                reply = {"data": [{"index": index, "embedding": row} for index, row in rows]}
            else:
                time.sleep(0.1)
                message = {"role": "assistant", "content": '{"facts": []}'}
                reply = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
            body = json.dumps(reply).encode()
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        process = processes.Process(target=server.serve_forever, daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            process.kill()


class Client:
    """One connection of a tenant, which asks for contexts and adds messages."""

    def __init__(self, port, tenant, secret, users, seed):
        self.statuses, self.acknowledged = Counter(), []
        self._tenant, self._users, self._rng = tenant, users, random.Random(seed)
        self._headers = {"authorization": f"Bearer {secret}", "content-type": "application/json"}
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def call(self):
        user, text = f"user{self._rng.randrange(self._users)}", sentence(self._rng)
        if self._rng.random() >= WRITE_SHARE:
            question = f"What about the {self._rng.choice(THINGS)}?"
            self.send("POST", f"/v1/context?user={user}", {"message": question})
        else:
            body = {"messages": [{"role": "user", "content": text}]}
            if self.send("POST", f"/v1/sessions/s/messages?user={user}", body) == 200:
                self.acknowledged.append((self._tenant, user, text))

    def send(self, method, path, body=None):
        try:
            self._connection.request(method, path, body and json.dumps(body), self._headers)
            response = self._connection.getresponse()
            response.read()
            status = response.status
        except (OSError, http.client.HTTPException):
            self._connection.close()
            status = "no answer"
        self.statuses[status] += 1
        return status

    def hang_up(self):
        self._connection.close()


def flood(clients, flooding, results):
    """Each client calls again at once while `flooding` is 1, and ends when it is -1."""

    def run(client):
        while flooding.value >= 0:
            if flooding.value:
                client.call()
            else:
                client.hang_up()
                time.sleep(0.05)

    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(run, clients))
    statuses = sum((client.statuses for client in clients), Counter())
    results.send((statuses, [write for client in clients for write in client.acknowledged]))


@contextmanager
def running(command, url, log):
    """Yields the process and what it printed once it was ready. It ends by SIGKILL."""
    line = [sys.executable, "-m", "wellkept", *command, "--db", url, "--model", MODEL]
    with log.open("w") as errors, subprocess.Popen(line, stderr=errors) as process:
        try:
            while not (found := re.search(r"Serving on .*:(\d+)\n|is running", log.read_text())):
                if process.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.1)
            yield process, found
        finally:
            process.kill()


def timed_calls(client, seconds):
    milliseconds, end = [], time.monotonic() + seconds
    while (started := time.monotonic()) < end:
        client.call()
        milliseconds.append((time.monotonic() - started) * 1000)
    return milliseconds


def resident_mib(process):
    return (
        int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) >> 10
    )


def prepare(url, users):
    """Fill the database, and return a key for each tenant."""
    rng, settings = random.Random(0), Settings(durable=False, background_jobs=False)
    with Memory(url, embedder=MODEL, settings=settings) as memory:
        for tenant, count in (("quiet", QUIET_USERS), ("flood", users)):
            for user in range(count):
                messages = [{"role": "user", "content": sentence(rng)} for _ in range(5)]
                memory.user(f"user{user}", tenant).session("s").add(messages)
        memory.flush()
        return {tenant: memory.keys.create(tenant)[0] for tenant in ("quiet", "flood")}


def check(url, acknowledged):
    """Return how many writes are lost, and whether the background work could all be finished."""
    by_user = defaultdict(set)
    for tenant, user, text in acknowledged:
        by_user[user, tenant].add(text)
    settings = Settings(background_jobs=False, job_concurrency=16, job_backoff=0)
    with Memory(url, model=MODEL, settings=settings) as memory:
        lost = sum(
            len(texts - {message.text for message in memory.user(*who).session("s").messages()})
            for who, texts in by_user.items()
        )
        return lost, memory.flush(120).ok


def soak(url, folder, answering, options):
    keys, part = prepare(url, options.users), options.seconds / 14
    flooding, over = processes.RawValue("b", 0), threading.Event()
    latencies, sizes, health, kills = defaultdict(list), [], [], []

    def watch_health():
        while not over.wait(0.25):
            started = time.monotonic()
            prober.send("GET", "/healthz")
            health.append((time.monotonic() - started) * 1000)

    def kill_workers():
        while not over.is_set():
            with running(["worker"], url, folder / "worker") as (worker, _):
                over.wait(part / 2)
            kills.append(worker.returncode)

    with (
        running(["serve", "--port", "0"], url, folder / "server") as (server, found),
        ThreadPoolExecutor() as pool,
        ExitStack() as ending,
    ):
        port, (results, sender) = int(found[1]), processes.Pipe(duplex=False)
        quiet, prober = (Client(port, "quiet", keys["quiet"], QUIET_USERS, n) for n in (1, 2))
        seeds = range(3, 3 + options.clients)
        clients = [Client(port, "flood", keys["flood"], options.users, seed) for seed in seeds]
        processes.Process(target=flood, args=(clients, flooding, sender), daemon=True).start()
        ending.callback(over.set)
        quiet.call()
        timed_calls(quiet, part)  # warms the server
        watcher = pool.submit(watch_health)
        # Before any flood, whose queue and background work would make it look slower.
        latencies["alone"] = timed_calls(quiet, 3 * part)
        flooding.value = 1
        for _ in range(5):
            latencies["flood"] += timed_calls(quiet, part)
            sizes.append(resident_mib(server))
        killer = pool.submit(kill_workers)
        for is_answering, seconds in ((1, part), (0, 2 * part), (1, 2 * part)):
            answering.value = is_answering
            latencies["flood, stalls and kills"] += timed_calls(quiet, seconds)
            sizes.append(resident_mib(server))
        over.set()
        watcher.result()
        flooding.value = -1
        server.kill()  # with the flood's last requests under way
        killer.result()
        statuses, acknowledged = results.recv()
    acknowledged += quiet.acknowledged
    lost, is_finished = check(url, acknowledged)

    alone = np.percentile(latencies["alone"], 99)
    for phase, some in latencies.items():
        p50, p99 = np.percentile(some, [50, 99])
        print(
            f"  quiet tenant, {phase:<24} {len(some):5} calls   p50 {p50:5.0f} ms   "
            f"p99 {p99:5.0f} ms ({p99 / alone:.1f} times)   slowest {max(some):5.0f} ms"
        )
    print(f"  answers: quiet {dict(quiet.statuses)}, flood {dict(statuses)}")
    print(f"  /healthz: {dict(prober.statuses)}, slowest {max(health):.0f} ms")
    print(f"  server's memory after each part, in MiB: {sizes}")
    print(f"  {len(kills)} workers and the server were killed.")
    print(f"  {lost} of {len(acknowledged)} acknowledged writes were lost.")
    print(f"  The background work that was left {'was' if is_finished else 'was NOT'} finished.")
    return not lost and is_finished and {*quiet.statuses, *prober.statuses} == {200}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["sqlite", "postgres"], action="append")
    parser.add_argument("--seconds", type=float, default=50, help="of load, roughly")
    parser.add_argument("--users", type=int, default=200, help="of the tenant that floods")
    parser.add_argument("--clients", type=int, default=48, help="of the tenant that floods")
    options, answering, passed = parser.parse_args(), processes.RawValue("b", 1), True
    with mock_provider(answering) as address:
        os.environ.update(
            OPENAI_BASE_URL=address,
            OPENAI_API_KEY="unused",
            WELLKEPT_REQUESTS_PER_MINUTE="0",
            WELLKEPT_JOB_LEASE="3",
        )
        for backend in options.backend or ["sqlite", "postgres"]:
            print(backend, flush=True)
            with ExitStack() as stack:
                folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                url = str(folder / "soak.db")
                if backend == "postgres":
                    url = stack.enter_context(PostgresServer(installations()[0], durable=True)).url
                passed &= soak(url, folder, answering, options)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
