"""How a failure campaign scales from one Dask worker to two, and what a shard costs to schedule.

Run as `python benchmarks/lab.py` on a quiet machine with two cores; it takes under a minute. The
clusters are on loopback, with a lab's TLS and settings but without its SSH tunnels.
"""

import argparse
import logging
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import dask
from distributed import Client, LocalCluster

from harness.lab import shards
from harness.lab.cluster import Cluster
from harness.lab.identity import identity
from harness.lab.settings import CONFIGURATION, LISTENING, Credentials
from harness.measure.study_shards import Workforce
from harness.model.campaign import Checkpoint, Counts
from harness.model.progress import SILENT, Progress
from harness.system.cpu import cpu_name
from harness.workflows.failures.campaign import Plan
from harness.workflows.failures.plain import count_plain
from harness.workflows.lab.failures import crew_for
from harness.workflows.selection import LibraryChoice, Selection, select

IMPLEMENTATION = "newhope-usenix/ref"
TARGET = 1.7
ROUNDS = 3
CALIBRATION_TRIALS = 8000
TINY_SHARDS = 300


class Warnings(Progress):
    def note(self, message: str) -> None:
        print(message, file=sys.stderr)


def start_crew(stack: ExitStack, workers: int) -> Workforce:
    """The scheduler is in this process, as in a lab, and each worker in one of its own."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    security = Credentials.fresh().security(folder)
    served = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host=LISTENING["host"],
        protocol=LISTENING["protocol"],
        dashboard_address=LISTENING["dashboard_address"],
        worker_dashboard_address=LISTENING["dashboard_address"],
        security=security,
        local_directory=str(folder),
        silence_logs=logging.CRITICAL,
    )
    stack.enter_context(served)
    client = stack.enter_context(Client(served, security=security, set_as_default=False))
    [found] = select(Selection([IMPLEMENTATION], libraries=LibraryChoice(wanted=False)))
    cluster = Cluster(client, [], identity(), timeout_seconds=60, ours=False)
    return crew_for(cluster, [], Plan("plain", 0, folder), Warnings(), found)


def campaign(crew: Workforce, trials: int) -> tuple[float, Counts]:
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        counts = count_plain(crew, Checkpoint("", "", 1), trials, Path(folder, "so-far"), SILENT)
        return time.perf_counter() - start, counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=7, help="of one worker in each round")
    seconds = parser.parse_args().seconds
    with dask.config.set(CONFIGURATION), ExitStack() as stack:
        one, two = start_crew(stack, 1), start_crew(stack, 2)
        for crew in (one, two):
            campaign(crew, 100)  # builds
        trials = int(CALIBRATION_TRIALS * seconds / campaign(one, CALIBRATION_TRIALS)[0])
        ratios = []
        for _ in range(ROUNDS):
            (slow, alone), (fast, together) = campaign(one, trials), campaign(two, trials)
            assert alone == together
            ratios.append(slow / fast)
            print(f"{trials:,} trials: {slow:.2f} s on one worker, {fast:.2f} s on two")
        with patch.multiple(shards, TASK_SECONDS=0, SECONDS_PER_THREAD=0):  # one trial a shard
            before = time.process_time()
            campaign(two, TINY_SHARDS)
            cost = (time.process_time() - before) / TINY_SHARDS
    ratio = statistics.median(ratios)
    print(f"{cpu_name()}, {IMPLEMENTATION}")
    print(f"Two workers do {ratio:.2f} times the work of one (median; the target is {TARGET})")
    print(f"A shard costs the scheduler and the controller {cost * 1e3:.1f} ms of CPU time")
    print(f"At 1,000 cores that takes {cost / shards.SECONDS_PER_THREAD:.0%} of one core")
    return int(ratio < TARGET)


if __name__ == "__main__":
    sys.exit(main())
