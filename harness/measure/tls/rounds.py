"""Rounds of fresh processes, as in `harness run`: each visits every case once, in a new order."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from harness.analysis.load import Window
from harness.analysis.statistics import LEAST_PROCESSES
from harness.measure.revisits import Goal
from harness.measure.runner import PluginError, Runner
from harness.measure.timing import NO_WAIT, Observation, Wait
from harness.measure.tls.certificates import Identity
from harness.measure.tls.driver import Target, open_driver
from harness.measure.tls.nginx import Site
from harness.model.errors import MachineError
from harness.model.progress import Progress
from harness.model.scheme import Problem
from harness.model.tls import PAGES, Flights, Mode, Server

IDLE_SHARE = 1 / 3
"""Of the window under load. A latency settles sooner than a rate."""
LONGEST_OVERRUN_NS = 3e9
"""What a slow case may take of one round, however short its windows are."""


@dataclass
class Trial:
    """One group with one certificate, and what has been observed of it so far."""

    group: str
    configuration: Path
    identity: Identity
    first: tuple[str, Flights] | None = None
    """The group and the bytes of an untimed handshake."""
    observations: list[Observation] = field(default_factory=list)
    windows: list[dict[tuple[int, Mode], Window]] = field(default_factory=list)
    """For each round, by page size and mode."""
    fault: str | None = None
    server_problem: Problem | None = None
    revisits: list[Observation] = field(default_factory=list)
    """These waited for an undisturbed core, so they count towards its cycles alone."""

    @property
    def seen(self) -> list[Observation]:
        return [*self.observations, *self.revisits]


def in_rounds(
    title: str,
    trials: Sequence[Trial],
    visit: Callable[[Trial], None],
    rounds: int,
    seed: int,
    progress: Progress,
    goal: Goal | None = None,
) -> None:
    """Fills in the trials as it goes, so that an interruption keeps what was observed."""
    chance = random.Random(seed)
    progress.stage(title, rounds * len(trials))
    for number in range(rounds):
        if goal and goal.ends_rounds and number >= LEAST_PROCESSES:
            return
        for trial in chance.sample(trials, len(trials)):
            if not trial.fault and not trial.server_problem:
                visit(trial)
            progress.advance()


def time_handshakes(
    runner: Runner, budget_ns: int, core: int, trial: Trial, wait: Wait = NO_WAIT
) -> None:
    try:
        with open_driver(runner, trial.configuration) as driver:
            driver.offer(trial.group, trial.identity)
            trial.first = trial.first or driver.flights()
            kept = trial.observations if wait is NO_WAIT else trial.revisits
            kept.append(driver.observe(core, budget_ns, wait))
    except PluginError as error:
        trial.fault = str(error)


def _too_slow(trial: Trial, server: Server) -> Problem | None:
    """In every window each client connects at least twice, whatever that takes."""
    handshake_ns = min(seen.time("total") for seen in trial.observations)
    least_ns = len(PAGES) * 2 * (1 + server.clients) * handshake_ns
    planned_ns = len(PAGES) * (1 + IDLE_SHARE) * server.window_ns
    if least_ns <= max(planned_ns, LONGEST_OVERRUN_NS):
        return None
    return Problem(
        "skipped",
        f"at {handshake_ns / 1e6:.0f} ms a handshake it would overrun its time"
        f" {least_ns / planned_ns:.0f}-fold; raise --seconds so much, or lower --clients",
    )


def load_server(runner: Runner, site: Site, server: Server, trial: Trial) -> None:
    """A fresh nginx and a fresh client, for every page idle and under load."""
    if problem := _too_slow(trial, server):
        trial.server_problem = problem
        return
    modes: dict[Mode, tuple[int, int]] = {
        "idle": (1, int(IDLE_SHARE * server.window_ns)),
        "loaded": (server.clients, server.window_ns),
    }
    try:
        with (
            site.start(trial.configuration, [trial.group], trial.identity) as nginx,
            open_driver(runner, trial.configuration) as driver,
        ):
            target = Target(nginx.port, nginx.process.pid, server.client_cores)
            driver.offer(trial.group, trial.identity)
            trial.windows.append(
                {
                    (page, mode): driver.connect(target, page, *modes[mode])
                    for mode in modes
                    for page in PAGES
                }
            )
    except (PluginError, MachineError) as error:
        trial.server_problem = Problem("failed", str(error))
