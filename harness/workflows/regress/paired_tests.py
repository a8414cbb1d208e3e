"""Times old against new: a short screening of all, then fresh processes until each is settled."""

import random
from collections.abc import Sequence
from dataclasses import replace
from heapq import nlargest
from statistics import median

from harness.analysis.gate import Comparison, verdict_of
from harness.analysis.statistics import Interval, paired_ratio
from harness.measure.rounds import Effort, Subject, run_rounds
from harness.measure.timing import Bench, Observation
from harness.model.progress import SILENT, Progress
from harness.model.verdict import Finding, Verdict
from harness.results.result import MAIN_OPERATIONS
from harness.workflows.job import Job

EFFORTS = {
    "quick": Effort("quick", 80, 4, 0, shuffle_layout=True),
    "default": Effort("default", 400, 8, 0, shuffle_layout=True),
    "thorough": Effort("thorough", 1600, 20, 0, shuffle_layout=True),
}
"""`processes` is the most that one implementation gets."""
SHARING = 200
"""Each further implementation adds only `processes / SHARING` to what all of them share."""
FINALISTS = 4
"""When that is spent, so many of the likeliest slowdowns share `processes` more. Spread over a
whole family, those would convict none."""
SCREENING = 7
"""The fewest processes that can clear a comparison."""
AFTER_FAILURE = 30
"""Once the gate has failed, further processes could only add detail."""
FASTEST_SHARE = 0.2
"""Disturbances only add time. Where they come and go within a process, its median jumps between
two levels, and the ratio of medians is several times as noisy as that of the fastest calls."""


def _time(seen: Observation, operation: str) -> float:
    return seen.time(operation, FASTEST_SHARE)


class PairedTest:
    """The two versions of one implementation, which share their processes."""

    def __init__(self, old: Subject, new: Subject, threshold: float) -> None:
        self.old, self.new, self.threshold = old, new, threshold
        self.comparisons = {operation: Comparison(threshold) for operation in MAIN_OPERATIONS}

    @property
    def unsettled(self) -> list[Comparison]:
        if self.old.fault or self.new.fault:
            return []
        return [found for found in self.comparisons.values() if not found.settled]

    @property
    def regressed(self) -> bool:
        return any(found.verdict == "regressed" for found in self.comparisons.values())

    @property
    def lead(self) -> int:
        return max((found.lead for found in self.unsettled), default=0)

    def take(self, number: int) -> None:
        if self.unsettled:
            old, new = self.old.observations[number], self.new.observations[number]
            for operation, comparison in self.comparisons.items():
                comparison.add(_time(new, operation) / _time(old, operation))

    def times(self, operation: str) -> tuple[list[float], list[float]]:
        """From the processes in which both sides timed it."""
        pairs = zip(self.old.observations.values(), self.new.observations.values(), strict=True)
        shared = [pair for pair in pairs if all(operation in seen.readings for seen in pair)]
        before = [_time(old, operation) for old, _ in shared]
        return before, [_time(new, operation) for _, new in shared]


def run_paired_tests(
    job: Job, tests: Sequence[PairedTest], seed: int, progress: Progress = SILENT
) -> None:
    chance = random.Random(seed)
    runner = job.entries[0].candidate.runner
    bench = Bench(runner, job.clock.name, job.core, job.settings.budget_ns, components=False)

    def run_round(number: int, open_tests: Sequence[PairedTest]) -> None:
        """Components cost time, so they are timed only where there may be something to explain."""
        explain: dict[bool, list[PairedTest]] = {}
        for test in open_tests:
            moved = number >= SCREENING and any(c.seems_moved for c in test.unsettled)
            explain.setdefault(moved, []).append(test)
        for components, members in explain.items():
            groups = [[test.old, test.new] for test in members]
            round_seed = chance.getrandbits(64)
            run_rounds(replace(bench, components=components), groups, 1, round_seed, first=number)
            for test in members:
                test.take(number)

    progress.stage("Screening", SCREENING)
    for number in range(SCREENING):
        run_round(number, [test for test in tests if test.unsettled])
        progress.advance()
    suspects = [comparison for test in tests for comparison in test.unsettled]
    for comparison in suspects:
        comparison.suspect(len(suspects))
    if suspects:
        progress.stage("Confirming", len(suspects))
    left = len(suspects)
    allowance = job.effort.processes * (1 + (len(tests) - 1) / SHARING)
    for number in range(SCREENING, job.effort.processes):
        failed = number >= AFTER_FAILURE and any(test.regressed for test in tests)
        open_tests = [test for test in tests if test.unsettled]
        if allowance <= 0:
            slower = (test for test in open_tests if test.lead > 0)
            open_tests = nlargest(FINALISTS, slower, key=lambda test: test.lead)
        if failed or not open_tests or allowance <= -job.effort.processes:
            break
        allowance -= len(open_tests)
        run_round(number, open_tests)
        settled = left - sum(len(test.unsettled) for test in tests)
        progress.advance(settled)
        left -= settled
    progress.advance(left)


def time_findings(test: PairedTest, blank: Finding) -> list[Finding]:
    """The operations and, if any of them moved, the components. Those explain and never gate."""
    shuffled = test.old.relinkable and test.new.relinkable

    def finding(
        operation: str, verdict: Verdict, interval: Interval, confidence: float, processes: int
    ) -> Finding:
        before, after = test.times(operation)
        return replace(
            blank,
            operation=operation,
            quantity="time",
            verdict=verdict,
            ratio=interval.centre,
            ci_low=interval.low,
            ci_high=interval.high,
            confidence=confidence,
            gated=operation in MAIN_OPERATIONS,
            baseline_value=round(median(before), 1),
            candidate_value=round(median(after), 1),
            processes=processes,
            layout="shuffled" if shuffled else "fixed",
        )

    operations = [
        finding(name, c.verdict, c.interval, 1 - 2 * c.error, len(c.ratios))
        for name, c in test.comparisons.items()
    ]
    moves = {found.verdict for found in operations} & {"regressed", "improved"}
    if not moves:
        return operations
    names = {name: 0 for seen in test.new.observations.values() for name in seen.readings}
    times = {name: test.times(name) for name in names if name not in (*MAIN_OPERATIONS, "setup")}
    components = []
    for name, (before, after) in times.items():
        if before:
            confidence = 1 - 0.05 / len(times)
            interval = paired_ratio(before, after, confidence=confidence)
            verdict = verdict_of(interval, test.threshold)
            components.append(finding(name, verdict, interval, confidence, len(before)))
    movers = {
        found.verdict: found.operation
        for found in sorted(components, key=_time_moved)
        if found.verdict in moves
    }
    return [
        replace(found, component=movers.get(found.verdict)) for found in operations
    ] + components


def _time_moved(finding: Finding) -> float:
    return abs((finding.ratio or 1) - 1) * (finding.baseline_value or 0)
