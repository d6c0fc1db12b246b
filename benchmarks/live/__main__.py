"""Replay conversations in order of time, and measure what each system's context shows.

python -m benchmarks.live DATA [SET ...] [--systems NAME ...] [--embedder NAME]
"""

import argparse
import tempfile
from collections import defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.embedding import DEFAULT_CACHE, CachedEmbedder
from benchmarks.live import madial, memora, preferences, realmem
from benchmarks.live.memories import MEMORIES

# Each set's way to find its cases, and to replay one of them into an empty memory.
SETS = {
    "preferences": (preferences.cases, preferences.replay),
    "memora": (partial(memora.cases, period="weekly"), memora.replay),
    "memora-monthly": (partial(memora.cases, period="monthly"), memora.replay),
    "realmem": (realmem.cases, realmem.replay),
    "madial": (madial.cases, madial.replay),
}


def measure(data: Path, set_name: str, system: str, embedder) -> dict[str, list[float]]:
    """Each measure's value for every question."""
    cases, replay = SETS[set_name]
    figures = defaultdict(list)
    for case in cases(data):
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(MEMORIES[system](Path(folder), embedder)) as memory,
        ):
            for name, value in replay(case, memory):
                figures[name].append(value)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*", metavar="SET", help=f"of {', '.join(SETS)}")
    parser.add_argument(
        "--systems", nargs="+", choices=MEMORIES, default=["wellkept", "mem0", "langgraph"]
    )
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    parser.add_argument("--embedder", default="local")
    options = parser.parse_args()
    chosen = options.sets or list(SETS)
    for name in chosen:
        if name not in SETS:
            parser.error(f"{name} is not one of {', '.join(SETS)}")
        if not SETS[name][0](options.data):
            parser.error(f"{options.data} has no data for {name}")
    embedder = CachedEmbedder(options.cache, options.embedder)
    for name in chosen:
        for system in options.systems:
            figures = sorted(measure(options.data, name, system, embedder).items())
            means = (f"{key} {fmean(values):.3f} ({len(values)})" for key, values in figures)
            print(f"{name}, {system}: {'; '.join(means)}", flush=True)


if __name__ == "__main__":
    main()
