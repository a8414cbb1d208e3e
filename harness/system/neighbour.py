"""Keeps another core busy, as a neighbour on a shared machine would."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from harness.system import processes
from harness.system.cpu import listed_cores

# Arithmetic and a megabyte of memory traffic. It ends by itself if its parent is killed.
_WORK = """
import hashlib, os, sys
data = bytes(1 << 20)
print(flush=True)
while os.getppid() == int(sys.argv[1]):
    hashlib.sha3_256(data).digest()
"""


def neighbour_of(core: int) -> int | None:
    """The core's other hardware thread if it has one, else any other core that we may use."""
    siblings = listed_cores(f"/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list")
    others = [other for other in processes.usable_cores() if other != core]
    return max(others, key=siblings.__contains__, default=None)


@contextmanager
def kept_busy(core: int) -> Iterator[None]:
    command = [sys.executable, "-I", "-c", _WORK, str(os.getpid())]
    with processes.child(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        os.sched_setaffinity(process.pid, {core})
        assert process.stdout
        process.stdout.readline()
        yield
