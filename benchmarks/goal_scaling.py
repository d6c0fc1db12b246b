"""Does a step cost more in a large goal? Times `claim` plus `complete`, side by side.

python -m benchmarks.goal_scaling [--url URL]
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean, median
from time import perf_counter

from wellkept import Memory, Scope

SMALL, LARGE = 100, 10_000

SHAPES = {
    "independent": lambda n, size: {},
    "chain": lambda n, size: {"depends_on": [str(n - 1)] if n else []},
    "fan out": lambda n, size: {"depends_on": ["0"] if n else []},
    "fan in": lambda n, size: {"depends_on": [] if n else [str(m) for m in range(1, size)]},
    "one parent": lambda n, size: {"parent": "0" if n else None},
    # Each even step holds a leaf and the next even step, so the tree is size / 2 deep.
    "nested": lambda n, size: {"parent": str((n - 1) // 2 * 2) if n else None},
}


def create(scope: Scope, shape: str, size: int):
    steps = [{"id": str(n), **SHAPES[shape](n, size)} for n in range(size)]
    return scope.goals.create(shape, steps)


def time_step(goal) -> float:
    start = perf_counter()
    step = goal.claim()
    goal.complete(step.id, token=step.token)
    return perf_counter() - start


def compare(scope: Scope, shape: str, steps: int, large_size: int) -> tuple[list, list]:
    """Take turns between the two sizes, so that both meet the same noise."""
    large, small = create(scope, shape, large_size), create(scope, shape, SMALL)
    pairs = []
    for _ in range(steps):
        if small.status == "completed":
            small = create(scope, shape, SMALL)
        pairs.append((time_step(small), time_step(large)))
    return [timing for timing, _ in pairs], [timing for _, timing in pairs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--url", help="a database to use in place of a temporary file")
    parser.add_argument("--steps", type=int, default=300, help="how many to time for each shape")
    parser.add_argument("--large", type=int, default=LARGE)
    options = parser.parse_args()
    if not 0 < options.steps <= options.large // 2:
        parser.error("--steps must be from 1 to half of --large")
    print(f"| Shape | {SMALL} steps | {options.large:,} steps | Ratio of medians | Of means |")
    print("|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        Memory(options.url or Path(folder, "goals.db"), embedder=None) as memory,
    ):
        scope = memory.user("goal-scaling", tenant="benchmark")
        for shape in SHAPES:
            small, large = compare(scope, shape, options.steps, options.large)
            times = f"{median(small) * 1000:.2f} ms | {median(large) * 1000:.2f} ms"
            ratios = f"{median(large) / median(small):.2f} | {mean(large) / mean(small):.2f}"
            print(f"| {shape} | {times} | {ratios} |")
            scope.erase()


if __name__ == "__main__":
    main()
