"""The best width known for a processor, which exposes a neighbour that is busy throughout."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from harness.measure.cycles import QuietCore
from harness.measure.runner import Runner
from harness.measure.timing import Observation
from harness.model.errors import MachineError
from harness.system.cpu import describe_core
from harness.system.files import cache_directory, write_atomically

_MEASURED: dict[tuple[str, ...], float] = {("AuthenticAMD", "25", "17"): 11.75}
"""By vendor, family and model: Zen 4, which fuses pairs of the flood's instructions."""
MOST_WIDTH = 64


def known_width(runner: Runner, clock: str, core: int) -> float:
    """What we have measured on this model, or better on this machine; 0 if nothing is known."""
    remembered = 0.0
    with suppress(OSError, ValueError):
        remembered = float(_file(runner, clock, core).read_text())
    measured = _MEASURED.get(describe_core(core).model, 0)
    return max(measured, remembered if 0 < remembered < MOST_WIDTH else 0)


def quiet_core(
    runner: Runner, clock: str, core: int, observations: Sequence[Observation]
) -> QuietCore:
    """By the best that these processes or earlier ones have seen, which is kept for later ones."""
    known = known_width(runner, clock, core)
    found = QuietCore.of(known, observations)
    if found.width > known:
        with suppress(MachineError):  # a read-only cache only costs the next run this knowledge
            write_atomically(_file(runner, clock, core), f"{found.width}\n".encode())
    return found


def _file(runner: Runner, clock: str, core: int) -> Path:
    """The runner's path holds the digest of its source and compiler, and so of the gauge."""
    timed = describe_core(core)
    key = repr([runner.command, clock, timed.name, timed.kind, timed.microcode])
    return cache_directory() / "widths" / hashlib.sha256(key.encode()).hexdigest()[:32]
