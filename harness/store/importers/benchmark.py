"""What a reader finds in a file, before it takes our names."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from harness.model.run import Clock, Environment, Series
from harness.model.scheme import Sizes

MAX_MEASUREMENTS = 100_000
"""In one file. These are all that a reader keeps in memory."""


@dataclass(frozen=True)
class Measurement:
    """One implementation: its figures by operation, or a `fault` and none."""

    algorithm: str
    """As the tool spells it."""
    figures: dict[str, Series]
    """Their `entry` is 0 until they join a run."""
    fault: str | None = None
    implementation: str | None = None
    sizes: Sizes | None = None
    compiler: str | None = None
    cflags: str | None = None
    constant_time: bool | None = None
    libraries: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Benchmark:
    """One run of one tool on one machine."""

    tool: Literal["SUPERCOP", "speed_kem"]
    version: str
    started: datetime
    """Neither tool gives a time zone."""
    statistic: str
    clock: Clock
    environment: Environment
    host: str
    """Whatever tells its machine from others. It may be a host name, so it is never stored."""
    measurements: tuple[Measurement, ...]
