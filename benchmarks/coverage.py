"""How often `harness compare X X` has 1 inside its 95% interval.

Usage: coverage.py [--busy] [RUNS [IMPLEMENTATION]]; with --busy, the other cores spin meanwhile.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from statistics import median

from harness.measure.cores import chosen_core
from harness.system import processes


def main(arguments: list[str]) -> None:
    words = [word for word in arguments if word != "--busy"]
    runs = int(words[0]) if words else 20
    name = words[1] if len(words) > 1 else "newhope-usenix/avx2"
    command = [sys.executable, "-m", "harness", "compare", name, name, "--format", "json"]
    covered: Counter[str] = Counter()
    widths = []
    with ExitStack() as stack:
        for core in set(processes.usable_cores()) - {chosen_core(None)}:
            if "--busy" in arguments:
                spinner = stack.enter_context(processes.child(["sha256sum", "/dev/zero"]))
                os.sched_setaffinity(spinner.pid, {core})
        for _ in range(runs):
            for row in json.loads(subprocess.run(command, capture_output=True, check=True).stdout):
                covered[row["operation"]] += row["ci_low"] <= 1 <= row["ci_high"]
                if row["operation"] == "exchange":
                    widths.append(row["ci_high"] - row["ci_low"])
    for operation, count in covered.items():
        print(f"{operation}: {count} of {runs}")
    print(f"all: {covered.total()} of {runs * len(covered)}")
    print(f"median width of the exchange's interval: {median(widths):.2%}")


if __name__ == "__main__":
    main(sys.argv[1:])
