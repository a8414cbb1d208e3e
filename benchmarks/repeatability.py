"""How well default runs of `harness run --all` agree in their cycles.

Usage: python benchmarks/repeatability.py [OPTION...]

It makes three runs with those options, and keeps the other cores busy for two thirds of the last.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from harness.measure.cores import chosen_core
from harness.model.run import Run, Series
from harness.store.files import read_run
from harness.system.neighbour import kept_busy
from harness.system.processes import usable_cores


def resident_kib(pid: int) -> int:
    """Of a process and all its descendants; pages that they share count once for each."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = " ".join(p.read_text() for p in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:
        return 0
    own = pages * os.sysconf("SC_PAGESIZE") // 1024
    return own + sum(resident_kib(int(child)) for child in children.split())


def timed_run(store: Path, busy: bool) -> str:
    """Nobody knows how long a run will take, so a neighbour works for 20 s in every 30."""
    command = [sys.executable, "-m", "harness", "run", "--all", "--results", str(store)]
    start, peak = time.monotonic(), 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*command, *sys.argv[1:]], stdout=quiet, stderr=quiet) as run:
        for working, seconds in itertools.cycle([(busy, 20), (False, 10)]):
            with ExitStack() as stack:
                for core in set(usable_cores()) - {chosen_core(None)} if working else ():
                    stack.enter_context(kept_busy(core))
                end = time.monotonic() + seconds
                while run.poll() is None and time.monotonic() < end:
                    peak = max(peak, resident_kib(run.pid))
                    time.sleep(0.25)
            if run.poll() is not None:
                break
    if run.returncode:
        sys.exit(f"harness run ended with status {run.returncode}")
    return f"{time.monotonic() - start:.0f} s, {peak // 1024} MiB"


def exchanges(run: Run) -> dict[tuple[str, str], Series]:
    whole = ((run.entries[s.entry], s) for s in run.series if s.operation == "exchange")
    return {(entry.scheme, entry.backend): series for entry, series in whole}


def apart(pairs: list[tuple[float, float]]) -> str:
    gaps = [max(pair) / min(pair) - 1 for pair in pairs]
    return f"{median(gaps):.1%} / {quantiles(gaps, n=10)[-1]:.1%}"


def agreement(first: Run, second: Run) -> list[str]:
    ones, others = exchanges(first), exchanges(second)
    timed = [(ones[name], others[name]) for name in ones.keys() & others.keys()]
    both = [(a.cycles, b.cycles) for a, b in timed if a.cycles and b.cycles]
    plain = apart([(a.median, b.median) for a, b in timed])
    if len(both) < 2:
        return [f"{len(both)} of {len(timed)}", "", "", "", plain]
    inside = [a.low <= b.median <= a.high for pair in both for a, b in (pair, pair[::-1])]
    widths = [(each.high - each.low) / 2 / each.median for pair in both for each in pair]
    return [
        f"{len(both)} of {len(timed)}",
        apart([(a.median, b.median) for a, b in both]),
        f"{sum(inside) / len(inside):.0%}",
        f"{median(widths):.1%}",
        plain,
    ]


def main() -> None:
    runs: list[Run] = []
    for number, busy in enumerate([False, False, True], 1):
        with tempfile.TemporaryDirectory() as folder:
            cost = timed_run(Path(folder), busy)
            runs += map(read_run, Path(folder).glob("*/*.json"))
        print(f"Run {number}: {cost}, {runs[-1].quiet_share:.0%} of its processes quiet")
    print("| Runs | Cycles in both | Apart | Inside | Half-width | Plain medians apart |")
    print("|---|--:|--:|--:|--:|--:|")
    for (i, first), (j, second) in itertools.combinations(enumerate(runs, 1), 2):
        print(f"| {i} and {j} | {' | '.join(agreement(first, second))} |")


if __name__ == "__main__":
    main()
