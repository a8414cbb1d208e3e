"""A made-up machine, which answers as the runner does. Its clock ticks once a nanosecond."""

import random
from dataclasses import dataclass, field

from harness.measure.clock import read_gauges
from harness.measure.timing import Observation, Readings

WIDTH = 8
STEPS, INSTRUCTIONS, OVERHEAD = 16384, 98304, 30


@dataclass
class Machine:
    """A busy neighbour takes 15% of the width, and slows the code by `slowdown`."""

    seed: int = 0
    busy_share: float = 0
    slowdown: float = 1.6
    per_cycle: float = 0.25
    chance: random.Random = field(init=False)

    def __post_init__(self):
        self.chance = random.Random(self.seed)

    def gauge(self, busy):
        flood = INSTRUCTIONS / WIDTH / (0.85 if busy else 1)
        cycles = (each * self.chance.gauss(1, 0.002) for each in (STEPS, flood, STEPS))
        return [round(each * self.per_cycle) + OVERHEAD for each in cycles]

    def process(self, cost, *, blocks=6, samples=1, busy=None, names=("exchange",)):
        """`cost` gives the cycles of one call, and `busy` whether each block has a neighbour."""
        busy = busy or [self.chance.random() < self.busy_share for _ in range(blocks)]
        gauges, notes, values = [x for _ in range(8) for x in self.gauge(busy[0])], [], []
        for disturbed in busy:
            first = len(gauges) // 3
            gauges += self.gauge(disturbed) + self.gauge(disturbed)
            length = self.per_cycle * (self.slowdown if disturbed else 1)
            values += [round(cost() * length) + OVERHEAD for _ in range(samples)]
            notes += [first, first + 1, len(values), 0, 0, 0, 0]
        found = read_gauges(reply(gauges))
        readings = Readings(values, found.blocks(notes)[0])
        return Observation(dict.fromkeys(names, readings), found, len(values), 0, 0)


def reply(gauges, **changes):
    return {
        "overhead": [OVERHEAD],
        "overhead_ns": [0],
        "gauges": gauges,
        "stretch": [1000],
        "stretch_ns": [1000],
        "waited_ns": 0,
        "chain_steps": STEPS,
        "flood_instructions": INSTRUCTIONS,
        "counts_cycles": 0,
        **changes,
    }
