"""The gate's decisions on seeded and recorded ratios."""

import itertools
import json
import math
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.analysis.gate import Comparison, anytime_interval, anytime_rank
from harness.workflows.regress.paired_tests import EFFORTS, SCREENING

RECORDED = Path(__file__).with_name("recorded_ratios.json")


def gate(streams, limit=EFFORTS["default"].processes):
    comparisons = [Comparison(0.02) for _ in streams]
    for number, ratios in zip(range(limit), zip(*streams, strict=False), strict=False):
        unsettled = [comparison for comparison in comparisons if not comparison.settled]
        if not unsettled:
            break
        if number == SCREENING:
            for comparison in unsettled:
                comparison.suspect(len(unsettled))
        for comparison, ratio in zip(comparisons, ratios, strict=True):
            comparison.add(ratio)
    return [comparison.verdict for comparison in comparisons]


def noisy(chance, ratio, sigma=0.03):
    """One process in ten meets a neighbour, on either side."""
    while True:
        yield ratio * math.exp(chance.gauss(0, sigma if chance.random() < 0.9 else 0.3))


@pytest.mark.parametrize("error", [0.025, 0.005, 0.005 / 200])
def test_looking_after_every_process_keeps_the_error_exactly_within_its_bound(error):
    below = [1.0]  # by the count of values below the true median, of paths that never erred
    for count in range(1, 601):
        below = [(a + b) / 2 for a, b in zip([0, *below], [*below, 0], strict=True)]
        rank = anytime_rank(count, error)
        below[:rank] = [0] * rank
    assert error / 4 < 1 - sum(below) <= error


def test_screening_is_the_least_that_can_clear():
    assert gate([itertools.repeat(1.0)], SCREENING) == ["unchanged"]
    assert gate([itertools.repeat(1.0)], SCREENING - 1) == ["inconclusive"]


def test_the_processes_that_raised_a_suspicion_cannot_confirm_it():
    assert gate([itertools.repeat(1.5)], SCREENING + 9) == ["inconclusive"]
    assert gate([itertools.repeat(1.5)], SCREENING + 10) == ["regressed"]


def test_many_comparisons_at_the_very_threshold_seldom_fail_a_gate():
    chance = random.Random(1)
    gates = [gate([noisy(chance, 1.02) for _ in range(60)], 40) for _ in range(60)]
    assert sum("regressed" in verdicts for verdicts in gates) <= 1


@pytest.mark.parametrize(
    ("ratio", "sigma", "verdict"),
    [
        (1.0, 0.03, "unchanged"),
        (1.01, 0.002, "unchanged"),
        (1.05, 0.03, "regressed"),
        (0.9, 0.03, "improved"),
        (1.025, 0.3, "inconclusive"),
    ],
)
def test_seeded_ratios_get_the_right_verdict(ratio, sigma, verdict):
    chance = random.Random(2)
    assert [gate([noisy(chance, ratio, sigma)])[0] for _ in range(100)].count(verdict) >= 95


def test_recorded_noise_raises_no_alarm_and_hides_no_slowdown():
    """Each gate draws anew from the processes recorded for one implementation."""
    chance = random.Random(3)

    def verdicts(series):
        for recorded in itertools.islice(itertools.cycle(series), 100):
            yield gate([iter(lambda ratios=recorded: chance.choice(ratios), None)])[0]

    recorded = json.loads(RECORDED.read_text())
    assert list(verdicts(recorded["same_source"].values())).count("regressed") == 0
    assert list(verdicts(recorded["planted_5_percent"].values())).count("regressed") >= 95


@given(st.lists(st.floats(0.01, 100), min_size=1, max_size=80))
def test_an_interval_holds_its_median_and_widens_with_confidence(ratios):
    loose, strict = anytime_interval(ratios, 0.025), anytime_interval(ratios, 1e-4)
    if strict.low is not None:
        assert strict.low <= loose.low <= loose.centre <= loose.high <= strict.high
