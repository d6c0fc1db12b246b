from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import day
from wellkept import Settings
from wellkept._stores.outcomes import VALUES, OutcomeStats, combined, is_failing

NOW = day(1)


def score(outcomes, days_later=0, **settings):
    chosen = Settings(**settings)
    stats = combined([OutcomeStats.of(outcome, NOW) for outcome in outcomes], chosen)
    return stats.score(NOW + timedelta(days=days_later), chosen)


def test_the_recent_score_the_mean_and_the_count_stand_side_by_side():
    result = score(["success", "failure", "partial"])
    assert (result.recent, result.mean, result.count) == (pytest.approx(0.64), 0.5, 3)


def test_the_first_outcome_sets_the_recent_score():
    assert [score([outcome]).recent for outcome in VALUES] == [1, 0.5, 0]


def test_one_lucky_success_does_not_beat_twenty():
    assert score(["success"]).estimate < score(["failure"] + ["success"] * 20).estimate


def test_evidence_halves_in_thirty_days():
    old = score(["success"] * 20, days_later=30)
    assert (old.recency, old.estimate) == (0.5, score(["success"] * 10).estimate)
    assert (old.mean, old.count) == (1, 20)


def test_the_numbers_are_settings():
    assert score(["success", "failure"], outcome_recent_weight=0.5).recent == 0.5
    assert score(["success"], 2, outcome_half_life=86_400).recency == 0.25
    assert score(["success"], 900, outcome_half_life=0).recency == 1


def test_a_clock_that_goes_back_adds_no_weight():
    assert score(["success"], days_later=-30).recency == 1


def test_a_long_good_record_does_not_hide_three_failures_in_a_row():
    assert not is_failing(score(["success"] * 50 + ["failure"] * 2))
    assert is_failing(score(["success"] * 50 + ["failure"] * 3))


@given(st.lists(st.sampled_from([*VALUES]), min_size=1, max_size=40))
def test_scores_match_their_definitions(outcomes):
    values = [VALUES[outcome] for outcome in outcomes]
    recent = values[0]
    for value in values[1:]:
        recent = 0.7 * recent + 0.3 * value
    result = score(outcomes)
    assert result.recent == pytest.approx(recent, abs=1e-9)
    assert result.estimate == pytest.approx((sum(values) + 1) / (len(values) + 2))
