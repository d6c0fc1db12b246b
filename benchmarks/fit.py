"""Fit the ranker's weights, and report recall on conversations left out of the fit.

python -m benchmarks.fit DATA [--write] [--ablate]
"""

import argparse
import json
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import datasets, variants
from benchmarks.embedding import DEFAULT_CACHE, CachedEmbedder
from benchmarks.examples import Examples, examples
from wellkept._recall.features import NOTE, SETTINGS
from wellkept._recall.signals import SIGNALS
from wellkept._recall.weights import MODES, WEIGHTS_FILE

FOLDS = 5
# How much each set counts in the loss.
SHARES = {
    "locomo": 1.0,
    "beam": 0.7,
    "prefeval": 1.0,
    "locomo in bursts": 0.5,
    "locomo with an assistant": 0.25,
    "locomo as notes": 0.15,
    "keyword look-ups": 0.15,
}
SHRINKAGE = 1e-3  # of the weights towards zero
AGREEMENT = 4e-3  # of each setting's weights towards their mean
PATIENCE = 2.0  # the loss is log(PATIENCE + rank), so hopeless labels pull little
TYPICAL_MATCH = 4.0  # the sum of its signals


def training_sets(data: Path) -> dict[str, list[datasets.Case]]:
    sets = datasets.load(data)
    if missing := {"locomo", "beam", "prefeval"} - set(sets):
        raise SystemExit(f"Fitting needs {' and '.join(sorted(missing))} in {data} too.")
    originals = [case for cases in sets.values() for case in cases]
    return sets | {
        "locomo in bursts": [variants.in_bursts(case) for case in sets["locomo"]],
        "locomo with an assistant": [variants.with_assistant(case) for case in sets["locomo"]],
        "locomo as notes": [variants.as_notes(case) for case in sets["locomo"]],
        "keyword look-ups": [variants.by_keywords(case) for case in originals],
    }


def folds(sets: dict[str, list[datasets.Case]]) -> dict[str, int]:
    """A variant has its original's name, so the two are left out together."""
    return {
        case.name: place % FOLDS
        for name in ("locomo", "beam", "prefeval")
        for place, case in enumerate(sets[name])
    }


def fit(sets: dict[str, Examples], without: frozenset[str] = frozenset()) -> np.ndarray:
    """Return a row of weights for each setting."""
    spread = np.concatenate(
        [sample.values[::4][sample.present[::4]] for sample in sets.values()]
    ).std(axis=0)
    scale = spread + 0.05
    shape = (len(SETTINGS), len(SIGNALS))

    def objective(flat: np.ndarray, among: dict[str, Examples]) -> tuple[float, np.ndarray]:
        scaled = flat.reshape(shape)
        apart = scaled - scaled.mean(axis=0)
        loss = SHRINKAGE * (scaled**2).sum() / len(SETTINGS) + AGREEMENT * (apart**2).sum()
        slope = 2 * SHRINKAGE * scaled / len(SETTINGS) + 2 * AGREEMENT * apart
        for name, sample in among.items():
            own_loss, own_slope = _rank_loss(sample, scaled / scale)
            loss += SHARES[name] * own_loss
            slope += SHARES[name] * own_slope / scale
        return loss, slope.ravel()

    limits = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [
        (0, 0) if signal.name in without else limits[signal.sign] for signal in SIGNALS
    ] * len(SETTINGS)

    def descend(start: np.ndarray, among: dict[str, Examples], steps: int) -> np.ndarray:
        options = {"maxiter": steps, "ftol": 1e-6}
        return minimize(
            objective, start, (among,), "L-BFGS-B", True, bounds=bounds, options=options
        ).x

    rough = descend(np.zeros(shape).ravel(), sets, 5)
    hardest = {
        name: sample.hardest(rough.reshape(shape) / scale, 100) for name, sample in sets.items()
    }
    return _calibrated(descend(rough, hardest, 60).reshape(shape) / scale, hardest)


def _rank_loss(sample: Examples, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """A smooth count of the wrong candidates above each right one."""
    scores = sample.scores(weights)
    question, right = sample.labels.nonzero()
    share = 3 / len(scores) / sample.wanted[question]
    above = expit(scores[question] - scores[question, right][:, None])
    above *= (sample.present & ~sample.labels)[question]
    rank = PATIENCE + above.sum(axis=1)
    pull = above * (1 - above) * (share / rank)[:, None].astype(np.float32)
    pull[np.arange(len(right)), right] = -pull.sum(axis=1)
    asked, starts = np.unique(question, return_index=True)
    by_score = np.zeros_like(scores)
    by_score[asked] = np.add.reduceat(pull, starts)
    by_question = (by_score[:, None] @ sample.values)[:, 0]
    slope = [by_question[sample.setting == setting].sum(axis=0) for setting in range(len(SETTINGS))]
    return float(share @ np.log(rank)), np.array(slope)


def _calibrated(weights: np.ndarray, sets: dict[str, Examples]) -> np.ndarray:
    """Put the settings on one scale: the same match, with nothing around it, scores the same."""
    notes = [
        sample.values[sample.labels & (sample.setting == NOTE)[:, None]] for sample in sets.values()
    ]
    matches = [signal.group in ("words", "meaning", "neighbours") for signal in SIGNALS]
    typical_match = np.concatenate(notes).mean(axis=0) * matches
    return weights * (TYPICAL_MATCH / (weights @ typical_match))[:, None]


def held_out_weights(sets: dict[str, Examples], without=frozenset()) -> list[np.ndarray]:
    return [
        fit({name: sample.where(sample.fold != fold) for name, sample in sets.items()}, without)
        for fold in range(FOLDS)
    ]


def recalls(sets: dict[str, Examples], by_fold: list[np.ndarray]) -> dict[str, float]:
    """Recall@10, or @3 on PrefEval, with each fold scored by its own weights."""
    return {
        name: np.concatenate(
            [
                sample.where(sample.fold == fold).recall(weights, 3 if name == "prefeval" else 10)
                for fold, weights in enumerate(by_fold)
            ]
        ).mean()
        for name, sample in sets.items()
    }


def as_table(by_mode: dict[str, np.ndarray]) -> dict:
    return {
        mode: {
            signal.name: row.round(3).tolist()
            for signal, row in zip(SIGNALS, weights.T, strict=True)
            if mode == "hybrid" or not signal.needs_vectors
        }
        for mode, weights in by_mode.items()
    }


def prepare(data: Path, embedder: CachedEmbedder) -> dict[str, dict[str, Examples]]:
    cases = training_sets(data)
    fold_of = folds(cases)
    return {
        mode: {
            name: examples(group, fold_of, embedder if mode == "hybrid" else None)
            for name, group in cases.items()
        }
        for mode in MODES
    }


def _show(label: str, figures: dict[str, float]) -> None:
    print(f"| {label} | {' | '.join(f'{value:.3f}' for value in figures.values())} |", flush=True)


def _write(table: dict) -> None:
    modes = [
        f' "{mode}": {{\n'
        + ",\n".join(f'  "{name}": {json.dumps(row)}' for name, row in rows.items())
        + "\n }"
        for mode, rows in table.items()
    ]
    head = f'{{\n "settings": {json.dumps(SETTINGS)},\n'
    WEIGHTS_FILE.write_text(head + ",\n".join(modes) + "\n}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    parser.add_argument("--ablate", action="store_true", help="leave out each group of signals")
    parser.add_argument("--each", action="store_true", help="leave out each signal (slow)")
    options = parser.parse_args()
    prepared = prepare(options.data, CachedEmbedder(options.cache))
    final = {mode: fit(sets) for mode, sets in prepared.items()}
    if options.write:
        _write(as_table(final))
    print(f"| | {' | '.join(SHARES)} |\n|---|{'---|' * len(SHARES)}")
    for mode, sets in reversed(prepared.items()):
        _show(f"{mode}, fitted on all", recalls(sets, [final[mode]] * FOLDS))
        _show(f"{mode}, left out", recalls(sets, held_out_weights(sets)))
    omissions = {}
    for signal in SIGNALS:
        if options.ablate:
            omissions.setdefault(f"the group '{signal.group}'", set()).add(signal.name)
        if options.each:
            omissions[signal.name] = {signal.name}
    for label, names in omissions.items():
        sets = prepared["hybrid"]
        _show(f"without {label}", recalls(sets, held_out_weights(sets, frozenset(names))))


if __name__ == "__main__":
    main()
