"""A cluster in the place of a campaign's local processes.

A trial depends on the seed and its own number alone, and the ledger takes each shard once, from
the one future that stands for it. So it does not matter who ran a shard, nor how often.
"""

import os
import pickle
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from distributed import get_worker

from harness.lab.cluster import INSTALL_REMEDY, Cluster, introduce
from harness.lab.identity import Identity, mismatch
from harness.lab.machines import Machine
from harness.measure.kem import Kem
from harness.measure.runner import PluginError
from harness.measure.study_shards import MAX_SHARD_TRIALS, Ledger, T
from harness.model.errors import HarnessError, MachineError
from harness.model.progress import Progress
from harness.system.locks import timing_lock
from harness.system.processes import usable_cores

TASK_SECONDS = 0.5
SECONDS_PER_THREAD = 0.02
"""Tasks last longer on a large cluster, so that the scheduler sees at most 50 a second."""
ATTEMPTS = 3
"""A runner that is killed with its machine looks like a crash. A real crash repeats."""
SURVEY_SECONDS = 0.5

Opener = Callable[[Machine | None], AbstractContextManager[Kem]]
"""Runs on a worker: builds the implementation for that machine, and loads it."""

_unpickling = threading.Lock()


@dataclass(frozen=True)
class _Study:
    open: Opener
    run_shard: Callable[[Kem, range], Any]
    machines: dict[str, Machine]
    """By the worker's name. Empty for someone else's cluster."""


@dataclass(frozen=True)
class Delivery:
    worker: str
    seconds: float = 0
    tallies: bytes = b""
    error: HarnessError | PluginError | None = None


@dataclass
class _Task:
    shards: list[range]
    attempts: int = 0


class ClusterCrew:
    def __init__(
        self, cluster: Cluster, opener: Opener, progress: Progress, most_workers: int | None = None
    ) -> None:
        self._cluster, self._opener, self._progress = cluster, opener, progress
        self._most_workers = most_workers
        self._threads: dict[str, int] = {}
        self._unfit: set[str] = set()
        self._surveyed = self._staffed = -float("inf")

    def work_off(
        self, ledger: Ledger[T], run_shard: Callable[[Kem, range], T], size: int | None = None
    ) -> T:
        """A task takes several shards of the given `size`, so that sums round as they do here."""
        members = self._cluster.members if self._cluster.ours else []
        machines = {member.machine.label: member.machine for member in members}
        study = pickle.dumps(_Study(self._opener, run_shard, machines))
        flying: dict[Future[Delivery], _Task] = {}
        wanted, self._staffed = 1, time.monotonic()
        try:
            while True:
                threads = self._survey()
                # Each thread has one task to do, and one that waits for it.
                room = min(2 * max(threads, 1), self._most_workers or sys.maxsize)
                while len(flying) < room and (shards := _claim(ledger, wanted, size, room)):
                    flying[self._submit(study, shards)] = _Task(shards)
                if not flying:
                    return ledger.total
                for future in wait(flying, SURVEY_SECONDS, FIRST_COMPLETED).done:
                    task = flying.pop(future)
                    if not (delivery := self._accept(future, task)):
                        flying[self._submit(study, task.shards)] = task
                        continue
                    for shard, tally in zip(
                        task.shards, pickle.loads(delivery.tallies), strict=True
                    ):
                        ledger.settle(shard, tally)
                    aim = max(TASK_SECONDS, SECONDS_PER_THREAD * threads)
                    growth = min(aim / delivery.seconds, 8)
                    wanted = max(int(sum(map(len, task.shards)) * growth), 1)
        finally:
            for future in flying:
                future.cancel()

    def _submit(self, study: bytes, shards: list[range]) -> Future[Delivery]:
        # A loose restriction: Dask would wait for ever for named workers that have all died.
        fit = list(self._threads) if self._unfit else []
        options = {"workers": fit, "allow_other_workers": True} if fit else {}
        executor = self._cluster.client.get_executor(pure=False, **options)
        try:
            future: Future[Delivery] = executor.submit(
                run_shards, study, shards, self._cluster.identity
            )
        except Exception as error:
            raise MachineError(f"the scheduler was lost: {error!r:.200}") from None
        return future

    def _accept(self, future: Future[Delivery], task: _Task) -> Delivery | None:
        """None if the task must be done again."""
        error: BaseException
        try:
            delivery = future.result()
        except Exception as lost:
            error = MachineError(f"the cluster lost a shard: {lost!r:.200}")
        else:
            if not delivery.error:
                return delivery
            error = delivery.error
            if isinstance(error, HarnessError):
                self._dismiss(delivery.worker, error)
                return None
        task.attempts += 1
        if task.attempts == ATTEMPTS:
            raise error
        self._progress.warn(f"the trials from {task.shards[0].start:,} run again: {error}")
        return None

    def _dismiss(self, worker: str, error: HarnessError) -> None:
        if worker not in self._unfit:
            names = (member.name for member in self._cluster.members if member.worker == worker)
            self._progress.warn(f"{next(names, worker)} takes no part: {error}")
        self._unfit.add(worker)
        self._threads.pop(worker, None)

    def _survey(self) -> int:
        """The threads that can take shards now. Raises MachineError if none will come."""
        cluster, now = self._cluster, time.monotonic()
        if now - self._surveyed >= SURVEY_SECONDS:
            self._surveyed = now
            try:
                present = cluster.client.nthreads(callback_timeout=cluster.timeout_seconds)
            except Exception as error:
                raise MachineError(f"the scheduler was lost: {error!r:.200}") from None
            for member in cluster.newly_lost():
                self._progress.warn(f"{member.name} takes no part: {member.fault}")
                self._unfit.update([member.worker] if member.worker else [])
            self._threads = {name: n for name, n in present.items() if name not in self._unfit}
            usable = [m for m in cluster.members if not m.fault and m.worker not in self._unfit]
            if self._threads or any(not member.worker for member in usable):
                self._staffed = now
            elif (cluster.ours and not usable) or now - self._staffed > cluster.timeout_seconds:
                raise MachineError("no machine is left; the same command resumes")
        return sum(self._threads.values())


def _claim(ledger: Ledger[T], trials: int, size: int | None, room: int) -> list[range]:
    """Tasks shrink towards the end, so that no thread is left with a long one alone."""
    trials = min(trials, max(ledger.unclaimed // room, trials // 8, 1))
    size = size or min(trials, MAX_SHARD_TRIALS)
    return [shard for _ in range(max(trials // size, 1)) if (shard := ledger.claim(size))]


def run_shards(pickled: bytes, shards: list[range], expected: Identity) -> Delivery:
    """The task. Errors are returned, so that the controller learns whose they are."""
    worker, usual = get_worker(), usable_cores()
    try:
        if difference := mismatch(introduce()[1], expected):
            raise MachineError(f"{difference}; {INSTALL_REMEDY}")
        with _unpickling:
            study = _unpickled(pickled)
        machine = study.machines.get(str(worker.name))
        os.sched_setaffinity(0, (machine and machine.cores) or usual)  # for this thread alone
        with timing_lock(lambda: None, shared=True), study.open(machine) as kem:
            start = time.perf_counter()
            tallies = [study.run_shard(kem, shard) for shard in shards]
            seconds = time.perf_counter() - start
        return Delivery(worker.contact_address or worker.address, seconds, pickle.dumps(tallies))
    except (HarnessError, PluginError) as error:
        return Delivery(worker.contact_address or worker.address, error=error)
    finally:
        os.sched_setaffinity(0, usual)


@lru_cache(maxsize=2)
def _unpickled(pickled: bytes) -> _Study:
    """A worker's threads share one copy, with its build and its tables."""
    study: _Study = pickle.loads(pickled)
    return study
