"""What the commands that work on other machines share: options, progress and a run's ending."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.commands.report import announce
from harness.cli.groups import Group
from harness.cli.options import Format
from harness.cli.output import emit, say
from harness.cli.progress import progress_display
from harness.model.errors import ExitStatus, InputError
from harness.model.progress import Progress
from harness.reports.text import printable

if TYPE_CHECKING:
    import rich.progress

    from harness.model.run import Run
    from harness.workflows.job import TimingOptions
    from harness.workflows.lab.reach import ClusterSpec
    from harness.workflows.lab.run import Harvest
    from harness.workflows.selection import Selection

DEFAULT_TIMEOUT_SECONDS = 60

_PANEL = "Other machines"
LabFile = Annotated[
    Path | None,
    typer.Option(
        "--lab",
        metavar="FILE",
        help="Work on the machines that this file names, over SSH.",
        rich_help_panel=_PANEL,
        show_default=False,
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="Work on a Dask cluster that you have, such as tls://head:8786.",
        rich_help_panel=_PANEL,
        show_default=False,
    ),
]
Timeout = Annotated[
    int,
    typer.Option(
        "--lab-timeout",
        min=5,
        max=86400,
        metavar="SECONDS",
        help="How long a machine may be silent before it is given up.",
        rich_help_panel=_PANEL,
    ),
]
Resume = Annotated[
    bool,
    typer.Option(
        "--resume",
        help="Measure only on the machines that this command has yet to hear from.",
        rich_help_panel=_PANEL,
    ),
]
AlwaysResumed = Annotated[bool, typer.Option("--resume", hidden=True)]
"""Accepted by `harness failures`, which resumes without being asked."""
Baseline = Annotated[
    str | None,
    typer.Option(
        metavar="SELECTOR",
        help="What the table across machines is relative to. Default: the first that all measured.",
        rich_help_panel=_PANEL,
        show_default=False,
    ),
]


def cluster(
    lab_file: LabFile = None,
    scheduler: Scheduler = None,
    lab_timeout: Timeout = DEFAULT_TIMEOUT_SECONDS,
) -> "ClusterSpec | None":
    if lab_file is None and scheduler is None:
        return None
    from harness.workflows.lab.reach import ClusterSpec

    return ClusterSpec.of(lab_file, scheduler, lab_timeout)


Cluster = Annotated["ClusterSpec | None", Group(cluster)]


class _Line(Progress):
    """One machine's bar on a terminal. In a log, one line for each of its stages."""

    def __init__(self, label: str, bars: "rich.progress.Progress | None") -> None:
        self._label, self._bars, self._title = label, bars, ""
        if bars:
            self._task = bars.add_task("Connecting", total=None, label=printable(label))

    def stage(self, title: str, total: float) -> None:
        if self._bars:
            self._bars.reset(
                self._task, total=total or 1, completed=not total, description=printable(title)
            )
        elif total and title != self._title:
            self.note(f"{title}...")
        self._title = title

    def advance(self, amount: float = 1) -> None:
        if self._bars:
            self._bars.update(self._task, advance=amount, refresh=True)

    def note(self, message: str) -> None:
        say(f"{self._label}: {message}")


@contextmanager
def machine_lines() -> Iterator[Callable[[str], Progress]]:
    """Gives each label's line. A stage of no work is a final state."""
    from rich import console, progress

    if not sys.stderr.isatty():
        yield cache(lambda label: _Line(label, None))
        return
    with progress.Progress(
        progress.TextColumn("{task.fields[label]}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=console.Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    ) as bars:
        yield cache(lambda label: _Line(label, bars))


@dataclass(frozen=True)
class View:
    output_format: Format
    details: bool
    matrix: bool
    baseline: str | None


def run(
    spec: "ClusterSpec",
    selection: "Selection",
    timing: "TimingOptions",
    results: Path,
    resume: bool,
    view: View,
) -> ExitStatus:
    from harness.workflows.lab.run import run_on_all

    with progress_display() as progress, machine_lines() as line_of:
        harvest = run_on_all(
            spec,
            selection,
            timing,
            results=results,
            resume=resume,
            command=["harness", *sys.argv[1:]],
            progress=progress,
            progress_for=line_of,
        )
    _show(sorted(harvest.runs, key=lambda found: found.machine), view)
    if harvest.runs:
        announce(results, [found.id for found in harvest.runs])
    return _exit_status(harvest)


def _show(runs: "list[Run]", view: View) -> None:
    from harness.reports.provenance import warnings
    from harness.reports.records import records_of, results_of, shown
    from harness.reports.summary import summary
    from harness.reports.tables.terminal import as_text
    from harness.workflows.lab.run import across_machines

    results = [result for found in runs for result in results_of(found)]
    listed = shown(results, matrix=view.matrix)

    def lines(width: int) -> list[str]:
        alone = len(runs) < 2 and not view.baseline
        each = summary(listed, width, details=view.details) if alone or view.details else []
        if alone or not runs:
            return each
        across = as_text(across_machines(results, view.baseline, view.matrix, say), width)
        return [*each, "", *across] if each else across

    emit(view.output_format, [record for result in listed for record in records_of(result)], lines)
    if view.output_format is not Format.TABLE:
        for found in runs:
            for warning in warnings(found):
                say(f"{found.machine}: {warning}")


def _exit_status(harvest: "Harvest") -> ExitStatus:
    """Also names, last of all, each machine whose run is missing."""
    for name, fault in harvest.faults.items():
        say(f"error: {name}: {fault}")
    faults = harvest.faults.values()
    if faults and not harvest.runs and all(isinstance(fault, InputError) for fault in faults):
        return ExitStatus.BAD_INPUT
    if faults or harvest.interrupted:
        say("The same command with --resume measures only what is missing.")
        return ExitStatus.INTERRUPTED if harvest.interrupted else ExitStatus.ENVIRONMENT
    failed = any(entry.is_faulty for found in harvest.runs for entry in found.entries)
    return ExitStatus.FAILED if failed else ExitStatus.DONE
