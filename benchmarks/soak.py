"""A real server under a flood, with a stalling embedder and chat model and killed workers.

    python -m benchmarks.soak

It takes a minute or two for each backend, needs Linux, and starts a PostgreSQL of its own.
It exits with 1 if an acknowledged write is lost, or if the quiet tenant or `/healthz` is refused.
"""

import argparse
import http.client
import json
import multiprocessing
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np

from benchmarks.server import THINGS, WRITE_SHARE, sentence
from tests.postgres_server import PostgresServer, installations
from wellkept import Memory, Settings
from wellkept.testing import HashEmbedder

MODEL = "openai:mock"
QUIET_USERS = 10  # in each part
WARM_UP_SECONDS = 7  # long enough for the first extraction, which imports more of the SDK
STALL_SECONDS = 7
WORKER_SECONDS = 1.8
ALONE, FLOOD, TROUBLE = "alone", "flood", "flood, stalls and kills"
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

    def __init__(self, port, tenant, secret):
        self.statuses, self.acknowledged, self.by_keywords = Counter(), [], 0
        self._tenant = tenant
        self._headers = {"authorization": f"Bearer {secret}", "content-type": "application/json"}
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)

    def call(self, rng, users):
        user, text = rng.choice(users), sentence(rng)
        if rng.random() >= WRITE_SHARE:
            question = f"What about the {rng.choice(THINGS)}?"
            return self.send("POST", f"/v1/context?user={user}", {"message": question})
        body = {"messages": [{"role": "user", "content": text}]}
        if (status := self.send("POST", f"/v1/sessions/s/messages?user={user}", body)) == 200:
            self.acknowledged.append((self._tenant, user, text))
        return status

    def send(self, method, path, body=None):
        try:
            self._connection.request(method, path, body and json.dumps(body), self._headers)
            response = self._connection.getresponse()
            self.last_answer, status = response.read(), response.status
            self.by_keywords += "wellkept-search" in response.headers
        except (OSError, http.client.HTTPException):
            self._connection.close()
            status = "no answer"
        self.statuses[status] += 1
        return status

    def hang_up(self):
        """The server closes an idle connection. The next call opens a new one."""
        self._connection.close()


def flood(clients, users, flooding, served, results):
    """Each client calls again at once while `flooding` is 1, and ends when it is -1."""

    def run(number):
        client, rng = clients[number], random.Random(number + 1)
        while flooding.value >= 0:
            if flooding.value:
                served[number] += client.call(rng, users) == 200
            else:
                time.sleep(0.05)

    with ThreadPoolExecutor(len(clients)) as pool:
        list(pool.map(run, range(len(clients))))
    statuses = sum((client.statuses for client in clients), Counter())
    results.send((statuses, [write for client in clients for write in client.acknowledged]))


@contextmanager
def running(command, url, log):
    """Yields the process and what it printed once it was ready. It ends by SIGKILL."""
    line = [sys.executable, "-m", "benchmarks.heap_report", *command, "--db", url, "--model", MODEL]
    with (
        log.open("w") as errors,
        subprocess.Popen(line, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            while not (found := re.search(r"Serving on .*:(\d+)\n|is running", log.read_text())):
                if process.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.1)
            yield process, found
        finally:
            process.kill()


def timed_calls(client, users, count):
    """Every part makes the same calls, for users who start with the same data."""
    milliseconds, rng = [], random.Random(0)
    for _ in range(count):
        started = time.monotonic()
        client.call(rng, users)
        milliseconds.append((time.monotonic() - started) * 1000)
    return milliseconds


def memory_use(server, operator):
    """The working sets are what the data needs. They are part of each of the other figures."""
    operator.send("GET", "/metrics")
    operator.hang_up()
    server.send_signal(signal.SIGUSR1)
    _, objects, allocated = server.stdout.readline().split()
    working_sets = re.search(rb'"working_sets"} (\S+)', operator.last_answer)[1]
    resident = re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())[1]
    return {
        "working sets, MiB": float(working_sets) / 2**20,
        "Python's objects, thousands": int(objects) / 1000,
        "C heap in use, MiB": int(allocated) / 2**20,
        "resident, MiB": int(resident) / 2**10,
    }


def prepare(url, groups):
    """Give each tenant's groups of users their first messages, and return the keys."""
    settings = Settings(durable=False, background_jobs=False)
    with Memory(url, embedder=MODEL, settings=settings) as memory:
        for tenant, users in groups:
            rng = random.Random(-1_000)
            for user in users:
                messages = [{"role": "user", "content": sentence(rng)} for _ in range(5)]
                memory.user(user, tenant).session("s").add(messages)
        memory.flush()
        return {
            tenant: memory.keys.create(tenant, operator=tenant == "operator")[0]
            for tenant in ("quiet", "flood", "operator")
        }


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


@contextmanager
def trouble(url, folder, answering, kills):
    """Workers are started and killed, one after another, and the provider stalls once."""
    over = threading.Event()

    def kill_workers():
        while not over.is_set():
            with running(["worker"], url, folder / "worker") as (worker, _):
                over.wait(WORKER_SECONDS)
            kills.append(worker.returncode)

    def stall():
        time.sleep(STALL_SECONDS / 2)
        answering.value = 0
        time.sleep(STALL_SECONDS)
        answering.value = 1

    with ThreadPoolExecutor() as pool:
        killer, staller = pool.submit(kill_workers), pool.submit(stall)
        try:
            yield
            staller.result()
        finally:
            over.set()
        killer.result()


def soak(url, folder, answering, options):
    parts = [ALONE, *[FLOOD, TROUBLE] * options.rounds]
    flood_users = [f"user{number}" for number in range(options.users)]
    first_users, *users_by_part = groups = [
        [f"part{part}-user{number}" for number in range(QUIET_USERS)]
        for part in range(len(parts) + 1)
    ]
    keys = prepare(url, [("flood", flood_users), *(("quiet", users) for users in groups)])
    flooding, served = processes.RawValue("b", 0), processes.RawArray("q", options.clients)
    latencies, flood_rates, sizes, health, kills = defaultdict(list), defaultdict(list), [], [], []
    over = threading.Event()

    def watch_health():
        while not over.wait(0.25):
            started = time.monotonic()
            prober.send("GET", "/healthz")
            health.append((time.monotonic() - started) * 1000)

    @contextmanager
    def counting_the_flood(part):
        before, started = sum(served), time.monotonic()
        yield
        flood_rates[part].append((sum(served) - before) / (time.monotonic() - started))

    with (
        running(["serve", "--port", "0"], url, folder / "server") as (server, found),
        ThreadPoolExecutor() as pool,
        ExitStack() as ending,
    ):
        port, (results, sender) = int(found[1]), processes.Pipe(duplex=False)
        quiet, prober = (Client(port, "quiet", keys["quiet"]) for _ in range(2))
        operator = Client(port, "operator", keys["operator"])
        clients = [Client(port, "flood", keys["flood"]) for _ in range(options.clients)]
        arguments = clients, flood_users, flooding, served, sender
        processes.Process(target=flood, args=arguments, daemon=True).start()
        ending.callback(over.set)
        rng = random.Random(0)
        quiet.call(rng, first_users)  # it waits for the embedder's SDK to load
        warm_at = time.monotonic() + WARM_UP_SECONDS
        while time.monotonic() < warm_at:
            quiet.call(rng, first_users)
        watcher = pool.submit(watch_health)
        # Before any flood, whose queue and background work would make it look slower.
        latencies[ALONE] = timed_calls(quiet, users_by_part[0], options.calls)
        flooding.value = 1
        with counting_the_flood(ALONE):
            time.sleep(5)
        for part, users in zip(parts[1:], users_by_part[1:], strict=True):
            quiet.hang_up()
            upset = trouble(url, folder, answering, kills) if part == TROUBLE else nullcontext()
            with upset, counting_the_flood(part):
                latencies[part] += timed_calls(quiet, users, options.calls)
            sizes.append(memory_use(server, operator))
        over.set()
        watcher.result()
        flooding.value = -1
        server.kill()  # with the flood's last requests under way
        statuses, acknowledged = results.recv()
    acknowledged += quiet.acknowledged
    lost, is_finished = check(url, acknowledged)

    alone = np.percentile(latencies[ALONE], 99)
    for part, some in latencies.items():
        p50, p99 = np.percentile(some, [50, 99])
        print(
            f"  quiet tenant, {part:<24} {len(some):5} calls   p50 {p50:5.0f} ms   "
            f"p99 {p99:5.0f} ms ({p99 / alone:.1f} times)   slowest {max(some):5.0f} ms"
        )
    rates = "; ".join(f"{part} {np.mean(some):.0f}" for part, some in flood_rates.items())
    print(f"  the flooding tenant's calls a second: {rates}")
    print(f"  answers: quiet {dict(quiet.statuses)}, flood {dict(statuses)}")
    print(f"  {quiet.by_keywords} of the quiet tenant's answers were by keywords alone.")
    print(f"  /healthz: {dict(prober.statuses)}, slowest {max(health):.0f} ms")
    print("  the server's memory after each part with a flood:")
    for name in sizes[0]:
        print(f"    {name:<28}", *(f"{size[name]:6.1f}" for size in sizes))
    print(f"  {len(kills)} workers and the server were killed.")
    print(f"  {lost} of {len(acknowledged)} acknowledged writes were lost.")
    print(f"  The background work that was left {'was' if is_finished else 'was NOT'} finished.")
    return not lost and is_finished and {*quiet.statuses, *prober.statuses} == {200}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backend", choices=["sqlite", "postgres"], action="append")
    parser.add_argument("--calls", type=int, default=1000, help="of the quiet tenant, in each part")
    parser.add_argument("--rounds", type=int, default=1, help="of the two parts with a flood")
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
