"""The course that `run` and `compare` share: lock the machine, build, check, then time."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from harness.measure.clock import find_clock
from harness.measure.rounds import Effort, Subject, run_rounds
from harness.measure.timing import Bench
from harness.model.errors import InputError
from harness.model.progress import Progress
from harness.model.run import Clock, Environment, Settings
from harness.model.scheme import Implementation
from harness.system.cpu import core_capacity
from harness.system.locks import timing_lock
from harness.system.machine import describe_environment
from harness.system.processes import usable_cores
from harness.workflows.preparation import BuildOptions, prepare
from harness.workflows.screening import Screened, screen


@dataclass(frozen=True)
class TimingOptions:
    effort: str = "default"
    """`quick`, `default` or `thorough`."""
    seed: int | None = None
    core: int | None = None
    clock: str | None = None
    build: BuildOptions = field(default_factory=BuildOptions)
    constant_time: bool = False
    precision: float | None = None
    """The half-width wanted of each interval of cycles, as a share."""
    max_seconds: float | None = None
    """For the timing. Only `run` acts on `constant_time`, and `run` and `tls` on the last two."""


@dataclass(frozen=True)
class Job:
    entries: list[Screened]
    effort: Effort
    seed: int
    core: int
    clock: Clock
    environment: Environment
    progress: Progress

    @property
    def settings(self) -> Settings:
        budget_ns = self.effort.budget_ns(sum(bool(entry.subject) for entry in self.entries))
        return Settings(self.effort.name, self.seed, self.effort.processes, budget_ns, self.core)

    def screen(self, *, footprints: bool) -> None:
        screen(
            self.entries,
            self.seed,
            shuffle_layout=self.effort.shuffle_layout,
            footprints=footprints,
            progress=self.progress,
        )

    def time(self, groups: Sequence[Sequence[Screened]], *, components: bool = True) -> None:
        """Times those that passed. The entries of a group share their processes."""
        subjects: list[list[Subject]] = [
            [e.subject for e in group if e.subject] for group in groups
        ]
        for subject in (subject for group in subjects for subject in group):
            subject.rounds = self.effort.rounds_for(subject.exchange_ns)
        runner = self.entries[0].candidate.runner
        bench = Bench(runner, self.clock.name, self.core, self.settings.budget_ns, components)
        if any(subjects):
            run_rounds(
                bench, [g for g in subjects if g], self.effort.processes, self.seed, self.progress
            )


@contextmanager
def start_job(
    implementations: Sequence[Implementation],
    options: TimingOptions,
    effort: Effort,
    progress: Progress,
) -> Iterator[Job]:
    """The lock covers the build too: another job's compilers would disturb this one's timing."""
    core = chosen_core(options.core)
    seed = secrets.randbits(32) if options.seed is None else options.seed
    with timing_lock(
        lambda: progress.note("Waiting for another timing job on this machine to end.")
    ):
        environment = describe_environment(core)
        candidates = prepare(implementations, options.build, progress)
        clock = find_clock(candidates[0].runner, core, options.clock)
        yield Job(
            [Screened(c) for c in candidates], effort, seed, core, clock, environment, progress
        )


def chosen_core(wanted: int | None) -> int:
    """By default the last core that is as fast as any: the first one takes most interrupts."""
    cores = usable_cores()
    if wanted is None:
        return max(cores, key=lambda core: (core_capacity(core), core))
    if wanted not in cores:
        raise InputError(
            f"--core {wanted}: this process may use cores {', '.join(map(str, cores))}"
        )
    return wanted
