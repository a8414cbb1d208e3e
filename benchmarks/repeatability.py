"""How well default runs of `harness run --all` agree in their cycles.

Usage: python benchmarks/repeatability.py [RUN_FILE...]

Without files it makes three runs, and keeps the other cores busy for two thirds of the last.
"""

import itertools
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import median, quantiles

from harness.measure.cores import chosen_core
from harness.model.run import Run, Series
from harness.store.files import read_run
from harness.system.neighbour import kept_busy
from harness.system.processes import usable_cores


def timed_run(store: Path, busy_seconds: float = 0) -> float:
    command = [sys.executable, "-m", "harness", "run", "--all", "--results", str(store)]
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        while busy_seconds and run.poll() is None:
            # Nobody knows how long the run will take, so the neighbour works in spells.
            with ExitStack() as stack, suppress(subprocess.TimeoutExpired):
                for core in set(usable_cores()) - {chosen_core(None)}:
                    stack.enter_context(kept_busy(core))
                run.wait(busy_seconds)
            with suppress(subprocess.TimeoutExpired):
                run.wait(busy_seconds / 2)
    if run.returncode:
        sys.exit(f"{' '.join(command[2:5])} ended with status {run.returncode}")
    return time.monotonic() - start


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
    runs = [read_run(Path(name)) for name in sys.argv[1:]]
    for number, busy_seconds in enumerate([] if runs else [0, 0, 20], 1):
        with tempfile.TemporaryDirectory() as folder:
            seconds = timed_run(Path(folder), busy_seconds)
            runs += map(read_run, Path(folder).glob("*/*.json"))
        print(f"Run {number}: {seconds:.0f} s, {runs[-1].quiet_share:.0%} of its processes quiet")
    print("| Runs | Cycles in both | Apart | Inside | Half-width | Plain medians apart |")
    print("|---|--:|--:|--:|--:|--:|")
    for (i, first), (j, second) in itertools.combinations(enumerate(runs, 1), 2):
        print(f"| {i} and {j} | {' | '.join(agreement(first, second))} |")


if __name__ == "__main__":
    main()
