"""One job for each machine: the Dask task that watches over it, and the controller's side."""

import os
import pickle
import queue
import secrets
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from subprocess import DEVNULL
from typing import Any, TypeVar

from distributed import Status, get_worker

from harness.lab.cluster import BEATS_PER_TIMEOUT, Cluster, Member
from harness.lab.job import Assignment
from harness.lab.machines import Machine
from harness.lab.ssh import last_line
from harness.model.errors import HarnessError, MachineError
from harness.model.progress import Progress
from harness.system import processes

POLL_SECONDS = 0.1
REPORT_SECONDS = 1

T = TypeVar("T")


@dataclass
class _Errand:
    member: Member
    progress: Progress
    future: Future[bytes] | None = None
    heard: float = 0


def on_each(
    cluster: Cluster,
    members: list[Member],
    job_for: Callable[[Machine], Callable[[Progress], T]],
    progress_for: Callable[[str], Progress],
) -> Iterator[tuple[Member, T | None]]:
    """Each member as it finishes, with its job's result, or with None and a `fault`."""
    client, topic = cluster.client, f"harness-{secrets.token_hex(8)}"
    reports: queue.SimpleQueue[Any] = queue.SimpleQueue()
    client.subscribe_topic(topic, lambda event: reports.put(event[1]))
    errands = {n: _Errand(m, progress_for(m.machine.label)) for n, m in enumerate(members)}
    while errands:
        time.sleep(POLL_SECONDS)
        while not reports.empty():
            number, calls = reports.get()
            if errand := errands.get(number):
                errand.heard = time.monotonic()
                for method, *arguments in calls:
                    getattr(errand.progress, method)(*arguments)
        for number, errand in list(errands.items()):
            member, result = errand.member, None
            if errand.future is None and member.worker and not member.fault:
                work = pickle.dumps(job_for(member.machine))
                errand.heard = time.monotonic()
                errand.future = client.get_executor(workers=[member.worker], pure=False).submit(
                    supervise,
                    Assignment(work, cluster.identity, member.machine.cores),
                    (topic, number),
                    cluster.timeout_seconds / BEATS_PER_TIMEOUT,
                )
            try:
                result = _result(errand, cluster.timeout_seconds)
            except HarnessError as fault:
                member.fault = member.fault or fault
            if result is not None or member.fault:
                del errands[number]
                if errand.future:
                    errand.future.cancel()
                yield member, result


def _result(errand: _Errand, timeout_seconds: int) -> Any:
    """None while the job goes on."""
    if errand.future is None:
        return None
    if not errand.future.done():
        # Dask would wait for ever for a worker to which a task is pinned.
        if time.monotonic() - errand.heard > timeout_seconds:
            raise MachineError(f"it was silent for {timeout_seconds} s")
        return None
    try:
        pickled = errand.future.result()
    except Exception as error:
        raise MachineError(f"its result was lost: {error!r:.200}") from None
    if isinstance(outcome := pickle.loads(pickled), HarnessError):
        raise outcome
    return outcome


def supervise(assignment: Assignment, sender: tuple[str, int], beat_seconds: float) -> bytes:
    """The task. It passes on the job's progress, and ends the job if that is no longer wanted."""
    worker, (topic, number) = get_worker(), sender
    task = worker.state.tasks[worker.get_current_task()]
    ours, theirs = Pipe()
    command = [sys.executable, "-P", "-m", "harness.lab.job", str(theirs.fileno())]
    # Idle BLAS threads would spin beside the timed code.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    with (
        tempfile.TemporaryFile() as log,
        processes.child(
            command,
            pass_fds=[theirs.fileno()],
            stdin=DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
        ) as job,
        ours,
    ):
        theirs.close()
        calls: list[tuple[Any, ...]] = []
        reported = 0.0
        with suppress(EOFError, ConnectionError):
            ours.send(assignment)
            while task.state != "cancelled" and worker.status not in (
                Status.closing,
                Status.closed,
            ):
                if ours.poll(REPORT_SECONDS):
                    calls.append(ours.recv())
                    if calls[-1][0] == "outcome":
                        return bytes(calls[-1][1])
                urgent = calls and calls[-1][0] != "advance"
                due = REPORT_SECONDS if calls else beat_seconds
                if urgent or time.monotonic() - reported >= due:
                    worker.log_event(topic, (number, calls))
                    calls, reported = [], time.monotonic()
            return pickle.dumps(MachineError("its worker was closed"))
        status = job.wait()
        log.seek(0)
        said = last_line(log.read().decode(errors="replace")) or f"status {status}"
        return pickle.dumps(MachineError(f"its job died: {said}"))
