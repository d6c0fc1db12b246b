"""Print the scores of the probes by kind. It shows no miss, so that the unseen ones stay unseen.

python -m benchmarks.probes [--keywords]
"""

import argparse
from pathlib import Path

from benchmarks.embedding import DEFAULT_CACHE, CachedEmbedder
from wellkept._evaluation.files import read_probe_file
from wellkept._evaluation.running import replay, score, scores_by_kind

BUDGET = 1200


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--keywords", action="store_true", help="use no embedder")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE)
    options = parser.parse_args()
    embedder = None if options.keywords else CachedEmbedder(options.cache)
    for part in ("tuning", "unseen"):
        files = map(read_probe_file, sorted(Path(__file__).with_name(part).glob("*.jsonl")))
        results = [result for file in files for result in replay(file, BUDGET, embedder)]
        print(part)
        for kind, found in {**scores_by_kind(results), "all": score(results)}.items():
            print(f"  {kind:<14}{found.score:.3f}  {found.passed} of {found.probes}", flush=True)


if __name__ == "__main__":
    main()
