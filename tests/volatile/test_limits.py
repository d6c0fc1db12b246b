import pytest

from tests.helpers import Clock, together
from wellkept._memory import runtime_of
from wellkept._volatile import limits
from wellkept.errors import InvalidInput


def limiter(memory):
    return runtime_of(memory).service(limits.Limiter)


@pytest.fixture
def take(open_memory, redis_url):
    return limiter(open_memory(redis=redis_url)).take


def allowed(take, tries, key="k", per_minute=6):
    return sum(take(key, per_minute) == 0 for _ in range(tries))


def test_a_minute_s_allowance_and_then_the_time_to_wait(take, clock):
    assert allowed(take, 20) == 6
    assert take("k", 6) == pytest.approx(10, abs=0.01)
    assert take("another", 6) == 0
    clock.advance(seconds=7)
    wait = take("k", 6)
    assert wait == pytest.approx(3, abs=0.01)
    clock.advance(seconds=wait + 0.001)
    assert allowed(take, 5) == 1


def test_allowance_is_not_saved_up(take, clock):
    take("k", 6)
    clock.advance(hours=1)
    assert allowed(take, 20) == 6


def test_threads_get_no_more_than_the_allowance(take):
    assert sum(together(8, lambda _: allowed(take, 10, per_minute=30))) == 30


@pytest.mark.parametrize("per_minute", [0, -1, 1.5, True])
def test_bad_allowance(take, per_minute):
    with pytest.raises(InvalidInput, match="per_minute"):
        take("k", per_minute)


def test_workers_share_a_limit_and_gain_nothing_from_clocks_that_differ(worker):
    late = Clock()
    late.advance(seconds=-30)
    takes = [limiter(memory).take for memory in (worker(), worker(clock=late))]
    assert sum(allowed(take, 1) for take in takes * 10) == 6


def test_in_an_outage_each_worker_limits_by_itself(worker, redis_server):
    take = limiter(worker()).take
    redis_server.stop()
    assert allowed(take, 20) == 6


def test_memory_is_bounded(memory, clock, monkeypatch):
    monkeypatch.setattr(limits, "_MOST_BUCKETS", 10)
    local = limiter(memory)
    for number in range(50):
        local.take(str(number), 6)
    assert len(local._buckets) == 10
    clock.advance(minutes=2)
    local.take("k", 6)
    assert len(local._buckets) == 1
