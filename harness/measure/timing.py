"""One timing process, which gives one observation of each plug-in in it."""

import math
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from harness.analysis.disturbance import Block, process_cycles
from harness.analysis.statistics import stepless_median
from harness.measure.clock import MAX_PER_NS, Gauges, read_gauges, select_clock
from harness.measure.kem import describe
from harness.measure.runner import PluginError, Runner
from harness.model.run import OPERATIONS

BLOCK_NS = 400_000
"""Short, so that whatever disturbs one plug-in disturbs its neighbours in the shuffle alike."""
RESOLUTION = 0.1
"""The least time reported: what is left of an empty function may be zero or less."""
COMPONENT_SHARE = 1 / 8
"""Of the budget of an exchange."""


class Wait(NamedTuple):
    """Each block begins only once the core has this width, for as long as patience lasts."""

    width: float = 0
    patience_ns: int = 0

    @property
    def words(self) -> tuple[int, int]:
        return int(1000 * self.width), self.patience_ns


NO_WAIT = Wait()


@dataclass(frozen=True)
class Bench:
    """How the processes of one job are run."""

    runner: Runner
    clock: str
    core: int
    budget_ns: int
    components: bool = True
    wait: Wait = NO_WAIT


@dataclass(frozen=True)
class Order:
    """What one process is to time of one plug-in: its `exchange`, and components."""

    expected_ns: Mapping[str, float] = field(default_factory=dict)
    """What is known to be slow needs no warming up."""
    only: Collection[str] | None = None

    def words(self, bench: Bench, components: Sequence[str]) -> Iterator[int]:
        share = COMPONENT_SHARE if bench.components else 0
        for name, part in [("exchange", 1), *((name, share) for name in components)]:
            wanted = self.only is None or name in self.only
            yield math.ceil(part * bench.budget_ns) if wanted else 0
            yield int(self.expected_ns.get(name, 0))


@dataclass(frozen=True)
class Readings:
    """Raw clock differences, each of `calls` calls and `brackets` readings of the clock."""

    values: Sequence[int]
    blocks: Sequence[Block] = ()
    """The block of each value. The set-up is in none."""
    calls: int = 1
    brackets: int = 1


@dataclass(frozen=True)
class Observation:
    readings: dict[str, Readings]
    """By operation; without those for which the process waited in vain."""
    gauges: Gauges
    trials: int
    failed_exchanges: int
    preempted_share: float
    """Of the time spent on its exchanges, the part for which something else had the core."""
    _cycles: dict[tuple[str, float], float | None] = field(default_factory=dict, compare=False)

    def time(self, operation: str, fastest_share: float = 1) -> float:
        """The process's median for one call, less the clock's overhead.

        Only the `fastest_share` of the readings counts.
        """
        readings = self.readings[operation]
        kept = sorted(readings.values)[: math.ceil(fastest_share * len(readings.values))]
        net = stepless_median(kept) - readings.brackets * self.gauges.overhead
        return max(net / readings.calls, RESOLUTION)

    @property
    def measured_ns(self) -> float:
        """About as long as it took, since the sums stand in for the calls that warmed up."""
        timed = (readings for readings in self.readings.values() if readings.blocks)
        return sum(sum(readings.values) for readings in timed) / self.gauges.per_ns

    def time_ns(self, operation: str) -> float:
        rates = [block.per_ns for block in self.readings[operation].blocks]
        return self.time(operation) / median(rates or [self.gauges.per_ns])

    def cycles(self, operation: str, best_width: float) -> float | None:
        """The median of the undisturbed calls; None if there were none."""
        if (key := (operation, best_width)) not in self._cycles:
            readings = self.readings.get(operation, Readings(()))
            overhead = readings.brackets * self.gauges.overhead
            samples = [
                (value - overhead) / self._per_cycle(block) / readings.calls
                for value, block in zip(readings.values, readings.blocks, strict=True)
                if block.is_undisturbed(best_width)
            ]
            self._cycles[key] = max(process_cycles(samples), RESOLUTION) if samples else None
        return self._cycles[key]

    def cycles_per_ns(self, best_width: float, operation: str | None = None) -> float | None:
        """The core's frequency in the undisturbed blocks of one operation, or of the first."""
        rates = [
            block.per_ns / self._per_cycle(block)
            for block in self._blocks(operation)
            if block.is_undisturbed(best_width)
        ]
        return median(rates) if rates else None

    def is_quiet(self, best_width: float) -> bool:
        """Most of its blocks were undisturbed, so that its plain medians are too."""
        quiet = [block.is_undisturbed(best_width) for block in self._blocks()]
        return 2 * sum(quiet) > len(quiet) and self.preempted_share < 0.1

    def _blocks(self, operation: str | None = None) -> set[Block]:
        readings = self.readings.get(operation or next(iter(self.readings), ""))
        return set(readings.blocks if readings else ())

    def _per_cycle(self, block: Block) -> float:
        return 1 if self.gauges.counts_cycles else block.per_cycle


def observe(
    bench: Bench, plugins: Sequence[Path], seed: int, orders: Sequence[Order] = ()
) -> list[Observation]:
    """Raises PluginError, with the index of the plug-in at fault, if the process fails."""
    started = time.monotonic_ns()
    with bench.runner.start() as conversation:
        select_clock(conversation.ask, bench.clock, bench.core)
        conversation.ask("seed", "fast", seed.to_bytes(8, "little"))
        descriptors = [describe(conversation, path) for path in plugins]
        ordered = zip(orders or [Order()] * len(plugins), descriptors, strict=True)
        words = [word for order, found in ordered for word in order.words(bench, found.components)]
        tasks = sum(2 + len(descriptor.components) for descriptor in descriptors)
        reply = conversation.ask(
            "time", BLOCK_NS, *words, *bench.wait.words,
            calls=tasks, seconds=tasks * bench.budget_ns / 1e9,
        )  # fmt: skip
    limit = (time.monotonic_ns() - started) * MAX_PER_NS
    gauges = read_gauges(reply)

    observations: list[Observation] = []
    for task in reply["tasks"]:
        index = task["plugin"]
        wholes, replies = gauges.blocks(task["blocks"])
        if "component" in task:
            name = descriptors[index].components[task["component"]]
            found = {name: Readings(task["samples"], wholes, calls=task["calls"])}
        else:
            preempted = task["preempted_ns"] / max(task["spent_ns"], 1)
            observations.append(
                Observation({}, gauges, task["trials"], task["failures"], preempted)
            )
            blocks = zip(OPERATIONS, (wholes, replies, replies), strict=True)
            found = {operation: Readings(task[operation], of) for operation, of in blocks}
            found["exchange"] = Readings(task["exchange"], wholes, brackets=len(OPERATIONS))
            if descriptors[index].has_setup:
                found["setup"] = Readings([reply["setups"][index]])
        for name, readings in found.items():
            if readings.values:
                observations[index].readings[name] = possible_readings(readings, limit, name, index)
    return observations


def possible_readings(readings: Readings, limit: int, operation: str, plugin: int) -> Readings:
    """Drops readings that are negative, or longer than the process lived."""
    possible = [0 <= value <= limit for value in readings.values]
    if 2 * sum(possible) <= len(possible):
        raise PluginError(
            f"the clock gave impossible readings for {operation}; try --clock monotonic", plugin
        )
    values, blocks = compress(readings.values, possible), compress(readings.blocks, possible)
    return replace(readings, values=list(values), blocks=list(blocks))
