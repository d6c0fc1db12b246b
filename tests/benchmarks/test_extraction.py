"""What the checks cost a model that is always right."""

from collections import Counter

import pytest

from benchmarks.extraction import SETS, Recorded, correct_model, run

CASES = [case for cases in SETS.values() for case in cases]


def test_the_benchmark_is_large_and_a_third_is_not_english():
    assert len({tuple(case.turns) for case in CASES}) >= 150
    assert 3 * len(SETS["other-languages"]) >= len(CASES)
    for case in CASES:
        assert all(item.quote in " ".join(case.turns[::2]) for item in case.reply)


@pytest.mark.parametrize(("checks", "least_recall"), [("quotes", 0.95), ("strict", 0.44)])
def test_a_correct_model(checks, least_recall):
    scores = (run(case, Recorded(correct_model(case), None), checks)[0] for case in CASES)
    counts = sum((score.counts for score in scores), Counter())
    assert (counts["right"], counts["failed"]) == (counts["items"], 0)
    assert 1 - counts["missed"] / counts["expected"] >= least_recall
