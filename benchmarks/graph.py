"""A traversal costs what its neighbourhood costs, not what the graph does.

    python -m benchmarks.graph [--edges 100000]

Two graphs of different sizes have the same shape around every entity, so a traversal returns as
much from either. Their edges are written in a shuffled order, and the two are timed in turns.
"""

import argparse
import random
import statistics
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from wellkept import Memory, Scope, Settings
from wellkept._runtime.access import access_of
from wellkept._stores.graph.edge import add_edge

STEPS = (1, 3, 8, 20, 45)  # entity n has an edge to entity n + step, on a ring
SMALL = 1000
BATCH = 2000


def build(scope: Scope, edges: int) -> None:
    """What `graph.add` does, with many edges to a transaction."""
    size = edges // len(STEPS)
    pairs = [(node, (node + step) % size) for node in range(size) for step in STEPS]
    random.Random(0).shuffle(pairs)
    access = access_of(scope)
    for first in range(0, len(pairs), BATCH):
        with access.write() as writer:
            for source, target in pairs[first : first + BATCH]:
                add_edge(writer, access.settings, f"Entity {source}", "knows", f"Entity {target}")


def timed(function, *arguments, **options):
    start = time.perf_counter()
    result = function(*arguments, **options)
    return (time.perf_counter() - start) * 1000, result


def compare(graphs: dict[int, Scope], rounds: int) -> None:
    rng = random.Random(1)
    small, large = graphs
    print(f"| Depth | Edges returned | Among {small:,} | Among {large:,} | Ratio |")
    print("|---|---|---|---|---|")
    for depth in (1, 2):
        times, sizes = {edges: [] for edges in graphs}, set()
        for _ in range(rounds):
            for edges, scope in graphs.items():
                start = f"Entity {rng.randrange(edges // len(STEPS))}"
                took, found = timed(scope.graph.traverse, start, depth=depth)
                times[edges].append(took)
                sizes.add(len(found.edges))
        (size,) = sizes  # every neighbourhood is the same
        few, many = (statistics.median(times[edges]) for edges in graphs)
        print(f"| {depth} | {size} | {few:.2f} ms | {many:.2f} ms | {many / few:.2f} |")
    graph = graphs[large].graph
    print(f"\nReading all {large:,} edges: {timed(graph.query)[0]:,.0f} ms")
    deep = graph.snapshot(limit=1, offset=large - 1).next_cursor
    for name, start in (("offset", 0), ("offset", large), ("cursor", deep)):
        took, _ = timed(graph.snapshot, limit=1000, **{name: start})
        print(f"A snapshot's page of 1,000 at {name} {start}: {took:,.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--edges", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=300)
    options = parser.parse_args()
    if options.edges <= SMALL:
        parser.error(f"--edges must be above {SMALL}")
    with ExitStack() as stack:
        folder, graphs = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        for edges in (SMALL, options.edges):
            settings = Settings(background_jobs=False)
            memory = Memory(folder / f"{edges}.db", embedder=None, settings=settings)
            graphs[edges] = stack.enter_context(memory).user("alice")
            build(graphs[edges], edges)
        compare(graphs, options.rounds)


if __name__ == "__main__":
    main()
