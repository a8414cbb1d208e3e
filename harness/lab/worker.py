"""The program that SSH starts on each machine: a Dask worker that lives while it is wanted.

It announces its identity and a free port, and reads its `Orders` from standard input. After that
the controller sends a line now and then. At the end of input, or after too long a silence, the
worker ends its children and itself: sshd may take hours to notice a network that is cut.
"""

import asyncio
import json
import logging
import os
import select
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import dask
import psutil
from distributed import Worker

from harness.lab.identity import announce, identity
from harness.lab.settings import CONFIGURATION, LISTENING, Credentials, free_port
from harness.model.errors import MachineError
from harness.system.processes import usable_cores

GRACE_SECONDS = 2


@dataclass(frozen=True, repr=False)
class Orders:
    name: str
    scheduler: str
    contact: str
    """Where the scheduler reaches this worker: the controller's end of a tunnel."""
    cores: list[int]
    timeout_seconds: int
    certificate: str
    key: str


def main() -> None:
    logging.disable(logging.CRITICAL)
    port = free_port()
    announce({"identity": identity(), "port": port})
    if not (line := sys.stdin.readline()):
        return
    orders = Orders(**json.loads(line))
    with tempfile.TemporaryDirectory(prefix="harness-") as folder:
        try:
            threads = _step_aside(orders.cores)
            asyncio.new_event_loop().run_until_complete(_serve(orders, port, threads, Path(folder)))
        except MachineError as error:
            announce({"error": str(error)})
        finally:
            _end_children()
    os._exit(0)  # Dask's own way out waits for a scheduler that may be out of reach


def _step_aside(cores: list[int]) -> int:
    """Leaves the listed cores to the jobs, if there are others. Gives the number for jobs."""
    usual = set(usable_cores())
    if cores:
        # Trying is the only test: isolated cores can be had, yet are not among the usual ones.
        with suppress(OSError):
            os.sched_setaffinity(0, cores)
        if absent := set(cores) - set(usable_cores()):
            raise MachineError(f"it has no core {min(absent)} for us; correct `cores`")
        os.sched_setaffinity(0, usual - set(cores) or usual)
    return len(cores or usual)


async def _serve(orders: Orders, port: int, threads: int, folder: Path) -> None:
    loop, unwanted = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        loop.add_signal_handler(number, unwanted.set)

    def watch_controller() -> None:
        while select.select([0], [], [], orders.timeout_seconds)[0] and os.read(0, 4096):
            pass
        loop.call_soon_threadsafe(unwanted.set)

    async def work() -> None:
        worker = await Worker(
            orders.scheduler,
            name=orders.name,
            port=port,
            contact_address=orders.contact,
            nthreads=threads,
            memory_limit=0,
            local_directory=str(folder),
            security=Credentials(orders.certificate, orders.key).security(folder),
            **LISTENING,
        )
        worker.http_server.stop()
        announce({"joined": True})
        await worker.finished()

    dask.config.set(CONFIGURATION)
    threading.Thread(target=watch_controller, daemon=True).start()
    working = asyncio.create_task(work())
    await asyncio.wait(
        [working, asyncio.create_task(unwanted.wait())], return_when=asyncio.FIRST_COMPLETED
    )
    if working.done():
        error = working.exception()
        cause = (error.__cause__ or error) if error else "it was silent for too long, or closed"
        raise MachineError(f"its Dask worker stopped: {cause}")


def _end_children() -> None:
    children = psutil.Process().children()
    for number in (signal.SIGTERM, signal.SIGKILL):
        for child in children:
            with suppress(psutil.Error):
                child.send_signal(number)
        _, children = psutil.wait_procs(children, timeout=GRACE_SECONDS)


if __name__ == "__main__":
    main()
