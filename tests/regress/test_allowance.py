"""How a gate over a whole family spends its processes, on made-up times."""

import random
from types import SimpleNamespace as Fake

import pytest

from harness.measure.rounds import Subject
from harness.workflows.regress import paired_tests
from harness.workflows.regress.paired_tests import EFFORTS, SCREENING, PairedTest, run_paired_tests

FAMILY = 72


def gate(monkeypatch, slowdowns, noise):
    chance = random.Random(1)

    def run_rounds(bench, groups, processes, seed, first):
        for subject in (subject for group in groups for subject in group):
            time = subject.exchange_ns * chance.lognormvariate(0, noise)
            subject.observations[first] = Fake(time=lambda *_, time=time: time)

    monkeypatch.setattr(paired_tests, "run_rounds", run_rounds)
    tests = [
        PairedTest(Subject(None, None, 1), Subject(None, None, 1 + s), 0.02) for s in slowdowns
    ]
    job = Fake(
        entries=[Fake(candidate=Fake(runner=None))],
        clock=Fake(name="tsc"),
        core=0,
        settings=Fake(budget_ns=1),
        effort=EFFORTS["default"],
    )
    run_paired_tests(job, tests, seed=1)
    return tests


def test_a_noisy_family_is_given_up_in_bounded_time_and_without_an_alarm(monkeypatch):
    tests = gate(monkeypatch, [0] * FAMILY, noise=0.05)
    assert not any(each.regressed for each in tests)
    assert any(each.unsettled for each in tests)
    assert sum(len(each.old.observations) for each in tests) <= FAMILY * SCREENING + 950


@pytest.mark.parametrize("slowed", [1, FAMILY])
def test_a_slowdown_is_convicted_although_the_whole_family_is_suspect(monkeypatch, slowed):
    tests = gate(monkeypatch, [0] * (FAMILY - slowed) + [0.05] * slowed, noise=0.02)
    convicted = [number for number, each in enumerate(tests) if each.regressed]
    assert convicted
    assert min(convicted) >= FAMILY - slowed
