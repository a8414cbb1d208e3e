import math
import random
from statistics import median

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from harness.analysis.link import packets
from harness.analysis.statistics import (
    failure_upper_bound,
    interval_rank,
    median_interval,
    paired_ratio,
    stepless_median,
)
from harness.workflows import compare, run

times = st.floats(1, 1e12)


@pytest.mark.parametrize("count", [*range(1, 50), 1000, 2000])
def test_the_rank_is_the_last_that_keeps_its_confidence(count):
    rank = interval_rank(count)
    assert 2 * stats.binom.cdf(rank - 1, count, 0.5) <= 0.05 < 2 * stats.binom.cdf(rank, count, 0.5)


@pytest.mark.parametrize("effort", [*run.EFFORTS.values(), *compare.EFFORTS.values()])
def test_every_effort_covers_the_median_of_skewed_noise_about_95_times_in_100(effort):
    chance = random.Random(effort.processes)
    covered = 0
    for _ in range(4000):
        found = median_interval([chance.lognormvariate(0, 1) for _ in range(effort.processes)])
        covered += found.low <= 1 <= found.high
    assert 0.94 <= covered / 4000 <= 0.98


def test_five_processes_give_no_interval():
    found = median_interval([5, 1, 4, 2, 3])
    assert (found.centre, found.low, found.high) == (3, None, None)


def test_pairing_sees_two_percent_under_seventy_percent_of_shared_noise():
    chance = random.Random(1)
    caught = false_alarms = 0
    for _ in range(1000):
        noise = [chance.choice([1, 1.7]) for _ in range(17)]
        base, same = ([n * chance.gauss(1, 0.005) for n in noise] for _ in range(2))
        null = paired_ratio(base, same)
        false_alarms += not null.low <= 1 <= null.high
        caught += paired_ratio(base, [1.02 * time for time in same]).low > 1
    assert 30 <= false_alarms <= 70
    assert caught >= 990


@given(st.lists(st.tuples(times, times), min_size=6, max_size=40))
def test_swapping_the_sides_inverts_the_ratio(pairs):
    base, other = zip(*pairs, strict=True)
    forward, backward = paired_ratio(base, other), paired_ratio(other, base)
    assert forward.low <= forward.centre <= forward.high
    assert forward.centre * backward.centre == pytest.approx(1)
    assert forward.low * backward.high == pytest.approx(1)


@given(st.lists(st.integers(0, 2**40), min_size=1, max_size=60))
def test_the_stepless_median_ignores_the_outer_thirds(samples):
    ordered, third = sorted(samples), len(samples) // 3
    assert ordered[third] <= stepless_median(samples) <= ordered[-1 - third]
    if len(samples) <= 6:
        assert stepless_median(samples) == median(samples)


def test_the_stepless_median_resolves_less_than_a_clock_step():
    assert 100 < stepless_median([100] * 55 + [125] * 45) < stepless_median([100] * 51 + [125] * 49)


@given(st.integers(1, 10**7), st.integers(0, 50))
def test_the_upper_bound_leaves_five_percent_to_the_count_seen(trials, failures):
    bound = failure_upper_bound(min(failures, trials), trials)
    if failures >= trials:
        assert bound == 1
    else:
        assert stats.binom.cdf(failures, trials, bound) == pytest.approx(0.05, rel=1e-6)


def test_no_failures_is_a_bound_and_not_zero():
    assert failure_upper_bound(0, 10**6) == pytest.approx(math.log(20) / 10**6, rel=1e-5)


def test_packets_carry_1460_bytes():
    assert [packets(size) for size in (1, 1460, 1461, 11296)] == [1, 1, 2, 8]


def test_slow_key_generation_sits_out_rounds_but_keeps_its_interval():
    thorough = run.EFFORTS["thorough"]
    assert thorough.rounds_for(0.4e9) is None
    assert thorough.rounds_for(1e9) == {0, 2, 5, 7, 10, 12, 15, 17, 20, 22}
    assert interval_rank(len(thorough.rounds_for(60e9))) == 1
    assert compare.EFFORTS["default"].rounds_for(60e9) is None  # pairs need every round
