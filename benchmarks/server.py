"""The HTTP server's throughput beside the same calls made in process.

python -m benchmarks.server
"""

import argparse
import http.client
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from wellkept import Memory

THINGS = ["bicycle", "garden", "passport", "invoice", "piano", "boiler", "holiday", "dentist"]
WRITE_SHARE = 0.2

Call = tuple[str, str, bool]  # user, text, whether it writes


def sentence(rng: random.Random) -> str:
    first, second = rng.sample(THINGS, 2)
    return f"The {first} has to be sorted out before the {second}, reference {rng.randrange(10**9)}"


def plan(seed: int, users: int, count: int) -> list[Call]:
    rng = random.Random(seed)
    calls = []
    for _ in range(count):
        writes = rng.random() < WRITE_SHARE
        text = sentence(rng) if writes else f"What about the {rng.choice(THINGS)}?"
        calls.append((f"user{rng.randrange(users)}", text, writes))
    return calls


def drive(
    calls: list[Call], clients: int, send: Callable[[Call], None]
) -> tuple[float, list[float]]:
    """Any error ends the benchmark."""

    def timed(call: Call) -> float:
        started = time.perf_counter()
        send(call)
        return (time.perf_counter() - started) * 1000

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        milliseconds = list(pool.map(timed, calls))
    return time.perf_counter() - started, milliseconds


def in_process(memory: Memory) -> Callable[[Call], None]:
    def send(call: Call) -> None:
        user, text, writes = call
        scope = memory.user(user)
        if writes:
            scope.remember(text)
        else:
            scope.context(text)

    return send


@contextmanager
def over_http(folder: Path, secret: str) -> Iterator[Callable[[Call], None]]:
    log, local = folder / "log", threading.local()
    command = [
        sys.executable,
        "-m",
        "wellkept",
        "serve",
        "--db",
        str(folder / "m.db"),
        "--port",
        "0",
    ]
    headers = {"authorization": f"Bearer {secret}", "content-type": "application/json"}

    def send(call: Call) -> None:
        user, text, writes = call
        if not hasattr(local, "connection"):
            local.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        path, body = ("facts", {"text": text}) if writes else ("context", {"message": text})
        local.connection.request("POST", f"/v1/{path}?user={user}", json.dumps(body), headers)
        response = local.connection.getresponse()
        answer = json.loads(response.read())
        if response.status != 200:
            raise RuntimeError(answer)

    with (
        log.open("w") as errors,
        subprocess.Popen(command, stderr=errors, env=environment()) as server,
    ):
        try:
            while not (found := re.search(r":(\d+)\n", log.read_text())):
                if server.poll() is not None:
                    raise RuntimeError(log.read_text())
                time.sleep(0.1)
            port = int(found[1])
            yield send
        finally:
            server.terminate()


def environment() -> dict[str, str]:
    return {**os.environ, "WELLKEPT_REQUESTS_PER_MINUTE": "0"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=1000)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--calls", type=int, default=1000, help="in each round, on each side")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as name, Memory(Path(name) / "m.db") as memory:
        for user in range(options.users):
            messages = [{"role": "user", "content": sentence(rng)} for _ in range(5)]
            memory.user(f"user{user}").session("old").add(messages)
        memory.flush()
        with over_http(Path(name), memory.keys.create("default")[0]) as remote:
            sides = {"in process": in_process(memory), "HTTP": remote}
            seconds, latencies = dict.fromkeys(sides, 0.0), {side: [] for side in sides}
            written = []
            for round_number in range(options.rounds + 1):
                for place, (side, send) in enumerate(sides.items()):
                    calls = plan(2 * round_number + place + 1, options.users, options.calls)
                    took, milliseconds = drive(calls, options.clients, send)
                    written += [call for call in calls if call[2]]
                    if round_number:  # the first round warms both sides
                        seconds[side] += took
                        latencies[side] += milliseconds
        lost = sum(
            text not in {fact.text for fact in memory.user(user).facts.list()}
            for user, text, _ in written
        )
    for side, milliseconds in latencies.items():
        cuts = statistics.quantiles(milliseconds, n=100)
        rate = len(milliseconds) / seconds[side]
        print(f"{side:<11} {rate:6.0f} calls/s   p50 {cuts[49]:6.0f} ms   p99 {cuts[98]:6.0f} ms")
    print(f"HTTP has {seconds['in process'] / seconds['HTTP']:.2f} of the throughput in process.")
    print(f"{lost} of {len(written)} writes were lost.")


if __name__ == "__main__":
    main()
