"""Runs the methods of checking constant time on the very binaries that are timed."""

import shlex
import shutil
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from harness.build.runner import build_valgrind_runner
from harness.build.toolchain import Toolchain, find_toolchains
from harness.measure.clock import find_clock
from harness.measure.constant_time import divisions, poison, timing
from harness.measure.runner import Runner
from harness.model.errors import MachineError
from harness.model.progress import SILENT, Progress
from harness.model.run import CONSTANT_TIME_METHODS, Check
from harness.model.scheme import Implementation
from harness.system.processes import in_parallel, usable_cores
from harness.workflows.preparation import BuildOptions, Candidate, prepare

_Item = tuple[Implementation, Runner, Path]
_Worker = Callable[[int, Iterable[_Item]], Iterator[Check]]
"""Given a core of its own, it checks each item before it takes the next."""
_NARROWER = "-mno-avx512f -mno-vaes -mno-vpclmulqdq -mno-gfni -mno-sha"
_TITLES = {"valgrind": "Poisoning secrets", "divisions": "Scanning", "timing": "Comparing times"}


def check_constant_time(
    candidates: Sequence[Candidate],
    options: BuildOptions,
    methods: Collection[str] = CONSTANT_TIME_METHODS,
    effort: str = "default",
    progress: Progress = SILENT,
) -> list[tuple[Check, ...]]:
    """For each candidate, which must have passed the other checks, one result for each method."""
    items = [(c.implementation, c.runner, c.path) for c in candidates if c.path]
    assert len(items) == len(candidates)
    if not items:
        return []
    workers: dict[str, Callable[[], _Worker]] = {
        "valgrind": lambda: _valgrind(options, progress),
        "divisions": lambda: _divisions,
        "timing": lambda: _timing(candidates[0].runner, effort),
    }
    columns = []
    for method in (method for method in CONSTANT_TIME_METHODS if method in methods):
        try:
            worker = workers[method]()
        except MachineError as lack:
            columns.append([Check(method, "skipped", str(lack))] * len(items))
            continue
        progress.stage(_TITLES[method], len(items))
        found = _shared_out(worker, items, progress)
        if method == poison.METHOD:
            _retry_narrower(found, candidates, worker, options, progress)
        columns.append(found)
    return list(zip(*columns, strict=True))


def _retry_narrower(
    found: list[Check],
    candidates: Sequence[Candidate],
    worker: _Worker,
    options: BuildOptions,
    progress: Progress,
) -> None:
    """Builds again, without AVX-512, what `-march=native` has put beyond Valgrind.

    A leak there is a leak of the code. A pass is not one of the binary that is timed.
    """
    stuck: dict[Toolchain, list[int]] = {}
    for index, (check, c) in enumerate(zip(found, candidates, strict=True)):
        if check.reason == poison.CANNOT_RUN and c.toolchain and "=native" in (c.cflags or ""):
            stuck.setdefault(c.toolchain, []).append(index)
    for toolchain, indices in stuck.items():
        narrower = replace(
            options,
            compilers=[shlex.join(toolchain.command)],
            cflags=[f"{toolchain.cflags} {_NARROWER}"],
        )
        rebuilt = prepare([candidates[i].implementation for i in indices], narrower, progress)
        items = {
            index: (c.implementation, c.runner, c.path)
            for index, c in zip(indices, rebuilt, strict=True)
            if c.path and not c.problem
        }
        progress.stage(_TITLES[poison.METHOD], len(items))
        checks = _shared_out(worker, list(items.values()), progress)
        for index, check in zip(items, checks, strict=True):
            if check.status == "failed":
                found[index] = replace(check, reason=f"{check.reason} (built without AVX-512)")
            elif check.status == "ok":
                reason = f"Valgrind cannot run this build; another, with {_NARROWER}, passes"
                found[index] = replace(check, status="skipped", reason=reason)


def _shared_out(worker: _Worker, items: Sequence[_Item], progress: Progress) -> list[Check]:
    waiting = deque(range(len(items)))
    results: dict[int, Check] = {}

    def work(core: int) -> None:
        taken: list[int] = []

        def take() -> Iterator[_Item]:
            with suppress(IndexError):  # none is left
                while True:
                    taken.append(waiting.popleft())
                    yield items[taken[-1]]

        for found in worker(core, take()):
            results[taken[-1]] = found
            progress.advance()

    list(in_parallel(work, usable_cores()))
    return [results[index] for index in range(len(items))]


def _valgrind(options: BuildOptions, progress: Progress) -> _Worker:
    if not (valgrind := shutil.which("valgrind")):
        raise MachineError("valgrind is not installed")
    [toolchain] = find_toolchains(options.compilers[:1])
    program = build_valgrind_runner(toolchain, Path(valgrind), progress)
    runner = Runner((str(program),), options.timeout_seconds)

    def worker(core: int, items: Iterable[_Item]) -> Iterator[Check]:
        with poison.Memcheck(valgrind, runner) as memcheck:
            for implementation, _, path in items:
                yield memcheck.check(implementation, path)

    return worker


def _divisions(core: int, items: Iterable[_Item]) -> Iterator[Check]:
    return (divisions.check(*item) for item in items)


def _timing(first_runner: Runner, effort: str) -> _Worker:
    clock = find_clock(first_runner, usable_cores()[-1]).name

    def worker(core: int, items: Iterable[_Item]) -> Iterator[Check]:
        for implementation, runner, path in items:
            watch = timing.Stopwatch(runner, clock, core, timing.BUDGETS_NS[effort])
            yield timing.check(implementation, watch, path)

    return worker
