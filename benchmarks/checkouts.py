"""Add and search in this checkout against another, taking turns so that both meet the same load.

    python -m benchmarks.checkouts ../other/src postgresql://host/scratch

Each checkout gets a schema of its own, which must not exist yet.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

WORDS = ("tea", "garden", "bicycle", "train", "doctor", "peanut", "report", "piano", "river", "dog")
TURNS, CALLS_IN_A_TURN = 40, 10


def serve(url):
    """Time the operation that each line of input names, with the checkout in PYTHONPATH."""
    from wellkept import Memory, Settings

    chance = random.Random(0)

    def message():
        return {"role": "user", "content": " ".join(chance.choices(WORDS, k=12))}

    with Memory(url, embedder="local", settings=Settings(background_jobs=False)) as memory:
        reader, chat = memory.user("reader"), memory.user("writer").session("s")
        reader.session("s").add([message() for _ in range(100)])
        memory.flush()
        operations = {
            "add": lambda: chat.add(message()),
            "search": lambda: reader.search(" ".join(chance.choices(WORDS, k=3))),
        }
        for line in sys.stdin:
            timings = []
            for _ in range(CALLS_IN_A_TURN):
                wall, cpu = time.perf_counter(), time.process_time()
                operations[line.strip()]()
                timings.append((time.perf_counter() - wall, time.process_time() - cpu))
            print(json.dumps(timings), flush=True)


def compare(other, url):
    servers = {
        name: subprocess.Popen(
            [sys.executable, "-P", __file__, "--serve", source, f"{url}?schema={name}"],
            env={**os.environ, "PYTHONPATH": source},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for name, source in {"this": str(Path(__file__).parents[1] / "src"), "other": other}.items()
    }
    timings = defaultdict(list)
    for turn in range(TURNS):
        for operation in ("add", "search"):
            for name in sorted(servers, reverse=turn % 2 == 0):
                print(operation, file=servers[name].stdin, flush=True)
                timings[operation, name] += json.loads(servers[name].stdout.readline())
    for server in servers.values():
        server.communicate()
    for operation in ("add", "search"):
        medians = (1000 * np.median(timings[operation, name], axis=0) for name in servers)
        for clock, ours, theirs in zip(("wall", "CPU"), *medians, strict=True):
            print(f"{operation}, {clock}: {ours:.2f} against {theirs:.2f} ms, {ours / theirs:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="The other checkout's src folder.")
    parser.add_argument("url")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.url)
    else:
        compare(options.source, options.url)
