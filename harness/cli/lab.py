"""What the commands that work on other machines share: options and progress."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli.groups import Group
from harness.cli.output import say
from harness.model.progress import Progress
from harness.reports.text import printable

if TYPE_CHECKING:
    import rich.progress

    from harness.workflows.lab.reach import ClusterSpec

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
