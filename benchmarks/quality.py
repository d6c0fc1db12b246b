"""Measure recall beside the peers, and what `context()` holds, through the public API.

python -m benchmarks.quality DATA [--systems NAME ...] [--held-out] [--chart FILE]
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from statistics import fmean
from unittest import mock

from benchmarks import datasets
from benchmarks.embedding import DEFAULT_CACHE, CachedEmbedder
from benchmarks.systems import SYSTEMS, Wellkept

BUDGET = 1200
DEPTHS = {"locomo": 10, "beam": 10, "prefeval": 3}
TITLES = {"locomo": "LoCoMo recall@10", "beam": "BEAM recall@10", "prefeval": "PrefEval top 3"}
UNRELATED = Path(__file__).with_name("unrelated.txt").read_text(encoding="utf-8").splitlines()

Figures = dict[str, list[float]]
Weighing = Callable[[datasets.Case], AbstractContextManager]


def measure(system, case: datasets.Case, depth: int, figures: Figures) -> None:
    for question in case.questions:
        recall = _share(question, system.search(question.text, depth))
        figures["recall"].append(recall)
        figures[f"category {question.category}"].append(recall)
    if not isinstance(system, Wellkept):
        return
    for question in case.questions:
        context = system.scope.context(question.text, budget=BUDGET)
        shown = [system.places.get(item.id, -1) for item in context.items]
        figures["evidence in context"].append(_share(question, shown))
        figures["items"].append(len(shown))
        figures["tokens"].append(context.tokens)
        figures["tokens saved"].append(context.stats.tokens_saved)
    for request in UNRELATED:
        figures["empty when unrelated"].append(not system.scope.context(request).recalled)


def _share(question: datasets.Question, places: list[int]) -> float:
    return len(question.evidence.intersection(places)) / len(question.evidence)


def run(name: str, sets: dict, embedder, weighing: Weighing) -> dict[str, dict[str, float]]:
    results = {}
    for set_name, cases in sets.items():
        figures: Figures = defaultdict(list)
        for case in cases:
            with (
                tempfile.TemporaryDirectory() as folder,
                closing(SYSTEMS[name](Path(folder), embedder, case.items)) as system,
                weighing(case),
            ):
                measure(system, case, DEPTHS[set_name], figures)
        results[set_name] = {label: fmean(values) for label, values in figures.items()}
    return results


def held_out_weighing(data: Path, embedder) -> Weighing:
    """Answer each conversation with weights that were fitted without it."""
    from benchmarks import fit
    from wellkept._recall import weights

    fold_of = fit.folds(datasets.load(data))
    by_mode = {
        mode: fit.held_out_weights(sets) for mode, sets in fit.prepare(data, embedder).items()
    }

    def weighing(case: datasets.Case) -> AbstractContextManager:
        table = fit.as_table({mode: folds[fold_of[case.name]] for mode, folds in by_mode.items()})
        refitted = weights.Weights(table)
        return mock.patch.object(weights, "fitted", lambda: refitted)

    return weighing


def draw(results: dict, path: Path) -> None:
    from matplotlib.figure import Figure

    names, sets = list(results), list(next(iter(results.values())))
    figure = Figure(figsize=(9, 2.6), layout="constrained")
    panels = figure.subplots(1, len(sets), sharey=True, squeeze=False)[0]
    colours = ["#1f6f8b" if name.startswith("wellkept") else "#b4bcc2" for name in names]
    for panel, set_name in zip(panels, sets, strict=True):
        bars = panel.barh(
            names, [results[name][set_name]["recall"] for name in names], color=colours
        )
        panel.bar_label(bars, fmt="%.3f", padding=3)
        panel.set(title=TITLES[set_name], xlim=(0, 1.15), xticks=[])
        panel.spines[["top", "right", "bottom"]].set_visible(False)
        panel.tick_params(left=False)
    panels[0].invert_yaxis()
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--held-out", action="store_true", help="refit without each conversation")
    parser.add_argument("--chart", type=Path)
    options = parser.parse_args()
    sets, embedder = datasets.load(options.data), CachedEmbedder(options.cache)
    weighing = held_out_weighing(options.data, embedder) if options.held_out else nullcontext
    results = {}
    for name in options.systems:
        results[name] = run(name, sets, embedder, weighing)
        for set_name, figures in results[name].items():
            shown = ", ".join(f"{label} {value:.3f}" for label, value in figures.items())
            print(f"{name} on {set_name}: {shown}", flush=True)
    print(f"\n| System | {' | '.join(map(TITLES.get, sets))} |\n|---|{'---|' * len(sets)}")
    for name, by_set in results.items():
        recalls = (f"{figures['recall']:.3f}" for figures in by_set.values())
        print(f"| {name} | {' | '.join(recalls)} |")
    if options.chart:
        draw(results, options.chart)


if __name__ == "__main__":
    main()
