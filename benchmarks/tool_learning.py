"""Does tool memory learn? A simulation: the tool and its success rates are invented.

    python -m benchmarks.tool_learning --plot docs/images/tool-learning.png

The tool has one parameter with five values. Each of three kinds of request has its own best
value, and all three move halfway through. A value succeeds less often the further it is from
the best. Every policy meets the same requests and the same luck.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from random import Random

import numpy as np

from wellkept import Memory, adaptive_tool

LIMITS = (5, 20, 100, 500, 2000)
DEFAULT = 100  # the middle value
RATES = (0.9, 0.55, 0.3, 0.15, 0.1)  # by distance from the best value
CLAUSE = "list the open invoices of this customer with their dates, "
REQUESTS = (CLAUSE, CLAUSE * 2, CLAUSE * 4)  # short, medium and long
BEST = ((0, 2, 4), (3, 0, 1))  # for each request, before and after the change
WINDOW = 100

Tool = Callable[[str, int], bool]


def no_memory(tool: Tool, requests: list[str], seed: int) -> None:
    for request in requests:
        tool(request, DEFAULT)


def last_success(tool: Tool, requests: list[str], seed: int) -> None:
    """For each kind of request, repeat what last worked. After a failure, try another value."""
    random, kept = Random(seed), dict.fromkeys(REQUESTS, DEFAULT)
    for request in requests:
        if not tool(request, kept[request]):
            kept[request] = random.choice([limit for limit in LIMITS if limit != kept[request]])


def tool_memory(tool: Tool, requests: list[str], seed: int) -> None:
    with Memory(":memory:", embedder=None) as memory:

        @adaptive_tool(memory.user("agent"), candidates={"limit": LIMITS}, judge=bool, seed=seed)
        def list_invoices(query: str, limit: int = DEFAULT) -> bool:
            return tool(query, limit)

        for request in requests:
            list_invoices(request)


POLICIES = {"no memory": no_memory, "last success": last_success, "wellkept": tool_memory}


def simulate(policy: Callable[[Tool, list[str], int], None], calls: int, seed: int) -> list[bool]:
    world = Random(f"world {seed}")
    requests = world.choices(REQUESTS, k=calls)
    results: list[bool] = []

    def tool(request: str, limit: int) -> bool:
        best = BEST[len(results) >= calls // 2][REQUESTS.index(request)]
        results.append(world.random() < RATES[abs(LIMITS.index(limit) - best)])
        return results[-1]

    policy(tool, requests, seed)
    return results


def smoothed(rates: np.ndarray) -> np.ndarray:
    """Entry i is the mean of the calls from i to i + WINDOW."""
    return np.convolve(rates, np.ones(WINDOW) / WINDOW, "valid")


def calls_to_reach(rates: np.ndarray) -> str:
    reached = np.flatnonzero(smoothed(rates) >= 0.9 * RATES[0])
    return str(reached[0] + WINDOW) if len(reached) else "never"


def plot(curves: dict[str, np.ndarray], seeds: int, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for (name, rates), colour in zip(
        curves.items(), ("#888888", "#d9822b", "#1f6fb2"), strict=True
    ):
        axes.plot(range(WINDOW, len(rates) + 1), smoothed(rates), label=name, color=colour)
    axes.axhline(RATES[0], color="black", linewidth=0.8, label="best possible")
    axes.axhline(0.9 * RATES[0], color="black", linewidth=0.8, linestyle=":", label="90% of that")
    axes.axvline(len(rates) / 2, color="#bbbbbb", linestyle="--")
    axes.text(len(rates) / 2, 0.95, " the best parameters change", fontsize=9)
    axes.set(xlabel="Calls", ylabel=f"Success over the last {WINDOW} calls", ylim=(0, 1))
    axes.set(title=f"A simulated tool (mean of {seeds} seeds)", xlim=(0, len(rates)))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower center", ncols=5, frameon=False, fontsize=9)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--calls", type=int, default=1800)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    if options.calls < 4 * WINDOW or options.seeds < 1:
        parser.error(f"give at least {4 * WINDOW} calls and one seed")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    curves = {
        name: np.mean([simulate(policy, options.calls, seed) for seed in seeds], axis=0)
        for name, policy in POLICIES.items()
    }
    print("Success as a share of the best possible. 'Settled' is the last half of each phase.\n")
    print("| Policy | All calls | Settled, before | Settled, after | Calls to 90% | To recover |")
    print("|---|---|---|---|---|---|")
    for name, rates in curves.items():
        phases = np.array_split(rates, 2)
        shares = [
            series.mean() / RATES[0] for series in (rates, *(p[len(p) // 2 :] for p in phases))
        ]
        cells = [name, *(f"{share:.1%}" for share in shares), *map(calls_to_reach, phases)]
        print(f"| {' | '.join(cells)} |")
    if options.plot:
        plot(curves, options.seeds, options.plot)


if __name__ == "__main__":
    main()
