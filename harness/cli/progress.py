"""Progress bars for a terminal, and lines for a log."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from harness.cli.output import say
from harness.model.progress import Progress
from harness.reports.text import printable

if TYPE_CHECKING:
    import rich.progress


class _Lines(Progress):
    """For logs: one line for each stage. `label` names a lab's machine."""

    def __init__(self, label: str = "") -> None:
        self._label, self._title = label, ""

    def stage(self, title: str, total: float) -> None:
        is_final_state = self._label and not total
        if title != self._title and not is_final_state:
            self.note(f"{title}...")
        self._title = title

    def note(self, message: str) -> None:
        say(f"{self._label}: {message}" if self._label else message)


class _Bar(_Lines):
    """Draws only when work advances, which is between timing processes, never during one."""

    _bar: "rich.progress.Progress | None" = None

    def stage(self, title: str, total: float) -> None:
        from rich.progress import TimeRemainingColumn

        self.close()
        self._bar = _bars("{task.description}", TimeRemainingColumn(), last="left")
        self._bar.add_task(title, total=total)
        self._bar.start()

    def advance(self, amount: float = 1) -> None:
        if bar := self._bar:
            bar.update(bar.task_ids[0], advance=amount, refresh=True)
            if bar.finished:
                bar.stop()

    def close(self) -> None:
        if self._bar:
            self._bar.stop()


class _MachineBar(_Lines):
    """One machine's bar, among those of a lab."""

    def __init__(self, label: str, bars: "rich.progress.Progress") -> None:
        super().__init__(label)
        self._bars = bars
        self._task = bars.add_task("Connecting", total=None, label=printable(label))

    def stage(self, title: str, total: float) -> None:
        self._bars.reset(
            self._task, total=total or 1, completed=not total, description=printable(title)
        )

    def advance(self, amount: float = 1) -> None:
        self._bars.update(self._task, advance=amount, refresh=True)


def _bars(first: str, *more: "rich.progress.ProgressColumn", last: str) -> "rich.progress.Progress":
    from rich import console, progress

    return progress.Progress(
        progress.TextColumn(first, markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        *more,
        progress.TextColumn(last, markup=False),
        console=console.Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )


@contextmanager
def progress_display() -> Iterator[Progress]:
    bar = _Bar()
    try:
        yield bar if sys.stderr.isatty() else _Lines()
    finally:
        bar.close()


@contextmanager
def machine_lines() -> Iterator[Callable[[str], Progress]]:
    """Gives each label's line. A stage of no work is a final state."""
    if not sys.stderr.isatty():
        yield cache(_Lines)
        return
    with _bars("{task.fields[label]}", last="{task.description}") as bars:
        yield cache(lambda label: _MachineBar(label, bars))
