"""Rounds of fresh processes. Each round visits every group once, so that each implementation's
observations are spread over the whole job."""

import math
import random
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from harness.analysis.disturbance import BEST_PRECISION
from harness.analysis.statistics import LEAST_PROCESSES
from harness.build.builder import Built
from harness.build.layout import relink
from harness.measure.cores import CoreSearch
from harness.measure.revisits import Goal
from harness.measure.runner import PluginError
from harness.measure.timing import Bench, Observation, Order, Wait, observe
from harness.measure.widths import known_width
from harness.model.errors import MachineError
from harness.model.progress import SILENT, Progress
from harness.system.files import cache_directory
from harness.system.processes import in_parallel


@dataclass(frozen=True)
class Effort:
    name: str
    processes: int
    """6, 9, 17 and 25 are the counts whose order statistics give just over 95%."""
    least_budget_ms: float
    least_seconds: float
    """A small selection gets longer processes, so that the job outlasts a passing disturbance."""
    shuffle_layout: bool
    most_seconds: float | None = None
    """For one subject. A slower one sits out rounds, down to the fewest that give an interval."""
    precision: float = 0.015
    limit_seconds: tuple[float, float] = (0, 0)
    """For all the timing, however noisy the machine: with one subject, and with a hundred."""
    round_seconds: float = math.inf

    def goal(
        self, subjects: int, precision: float | None, max_seconds: float | None, core: int | None
    ) -> Goal:
        """Unless the user asks, little time goes on precision: some rows never reach it."""
        least, most = self.limit_seconds
        seconds = max_seconds or least + (most - least) * min(subjects / 100, 1)
        refining = math.inf if precision or max_seconds else self.least_seconds
        wanted = max(precision or self.precision, BEST_PRECISION)
        return Goal(wanted, self.processes, seconds, refining, core, self.round_seconds)

    def within(self, max_seconds: float | None, subjects: int) -> Self:
        """With processes so short that the rounds leave about half of the time."""
        if max_seconds is None:
            return self
        share_ms = 1000 * max_seconds / (4 * max(subjects, 1) * self.processes)
        return replace(
            self,
            least_budget_ms=min(self.least_budget_ms, max(share_ms, 0.4)),
            least_seconds=min(self.least_seconds, max_seconds / 4),
        )

    def rounds_for(self, exchange_ns: float) -> frozenset[int] | None:
        """The rounds that a slow subject takes part in, evenly spread; None for all of them."""
        if self.most_seconds is None or self.processes * exchange_ns <= 1e9 * self.most_seconds:
            return None
        count = max(int(1e9 * self.most_seconds / exchange_ns), LEAST_PROCESSES)
        return frozenset(index * self.processes // count for index in range(count))

    def budget_ns(self, subjects: int) -> int:
        share_ms = 1000 * self.least_seconds / (max(subjects, 1) * self.processes)
        return int(1e6 * min(max(share_ms, self.least_budget_ms), 150))


@dataclass
class Subject:
    """A plug-in to be timed, and what has been observed of it so far."""

    path: Path
    relinkable: Built | None = None
    """Set if each process is to get a new layout; cleared if the linker cannot give one."""
    exchange_ns: float = 0
    observations: dict[int, Observation] = field(default_factory=dict)
    """By round."""
    fault: str | None = None
    rounds: frozenset[int] | None = None
    """Those that it takes part in, if not all."""
    revisits: list[Observation] = field(default_factory=list)
    """These waited for an undisturbed core, so they count towards its cycles alone."""

    @property
    def seen(self) -> list[Observation]:
        return [*self.observations.values(), *self.revisits]

    @cached_property
    def _first_ns(self) -> dict[str, float]:
        first = next(iter(self.observations.values()))
        return {name: first.time_ns(name) for name in first.readings}

    def order(self, only: Collection[str] | None) -> Order:
        known = self._first_ns if self.observations else {}
        return Order({**known, "exchange": self.exchange_ns}, only)

    def takes_part(self, number: int) -> bool:
        return self.fault is None and (self.rounds is None or number in self.rounds)


def run_rounds(
    bench: Bench,
    groups: Sequence[Sequence[Subject]],
    processes: int,
    seed: int,
    progress: Progress = SILENT,
    *,
    first: int = 0,
    goal: Goal | None = None,
) -> None:
    """Fills in the subjects as it goes, so that an interruption keeps what was observed.

    The subjects of a group share their processes, and so can be compared in pairs.
    Rounds are numbered from `first`, so that a later call can add to an earlier one.
    With a `goal` they leave a core that has a busy neighbour, and may end early.
    """
    chance = random.Random(seed)
    costs = [sum(max(bench.budget_ns, 3 * s.exchange_ns) for s in group) for group in groups]
    progress.stage("Timing", processes * sum(costs))
    search = CoreSearch(goal.core, known_width(bench.core)) if goal else None
    for number in range(first, first + processes):
        for index in chance.sample(range(len(groups)), len(groups)):
            late = goal and goal.ends_rounds
            orders = [
                (subject, None)
                for subject in groups[index]
                if subject.takes_part(number)
                and not (late and len(subject.observations) >= LEAST_PROCESSES)
            ]
            for subject, observation in _time_together(bench, orders, chance):
                subject.observations[number] = observation
                if search and subject is orders[0][0]:
                    bench = replace(bench, core=search.after(observation))
            progress.advance(costs[index])


def time_again(
    bench: Bench,
    chance: random.Random,
    orders: Sequence[tuple[Subject, frozenset[str]]],
    core: int,
    wait: Wait,
) -> None:
    bench = replace(bench, core=core, wait=wait)
    for subject, observation in _time_together(bench, orders, chance):
        subject.revisits.append(observation)


def _time_together(
    bench: Bench, orders: Sequence[tuple[Subject, Collection[str] | None]], chance: random.Random
) -> list[tuple[Subject, Observation]]:
    """One process. A subject that ends it is marked as faulty, and the others start again."""
    # The order of loading decides addresses, so it is shuffled too.
    while left := [pair for pair in chance.sample(orders, len(orders)) if pair[0].fault is None]:
        subjects = [subject for subject, _ in left]
        with tempfile.TemporaryDirectory(prefix="layouts-", dir=cache_directory()) as folder:
            jobs = [
                (s, chance.getrandbits(64), Path(folder, f"{i}.so")) for i, s in enumerate(subjects)
            ]
            paths = list(in_parallel(lambda job: _laid_out(*job), jobs))
            try:
                seed, wanted = chance.getrandbits(64), [s.order(only) for s, only in left]
                return list(zip(subjects, observe(bench, paths, seed, wanted), strict=True))
            except PluginError as error:
                if error.plugin is None:
                    raise MachineError(f"timing failed: {error}") from None
                subjects[error.plugin].fault = f"while being timed, {error}"
    return []


def _laid_out(subject: Subject, seed: int, output: Path) -> Path:
    if subject.relinkable and relink(subject.relinkable, seed, output):
        return output
    subject.relinkable = None
    return subject.path
