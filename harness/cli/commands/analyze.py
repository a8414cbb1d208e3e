from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.groups import Group
from harness.cli.output import Format, OutputFormat, emit
from harness.cli.progress import progress_display
from harness.model.progress import Progress

if TYPE_CHECKING:
    from harness.reports.analysis import Analysis
    from harness.workflows.selection import Selection

PANEL = "Analyse"
Course = Callable[[Progress], "list[Analysis]"]


def _request(
    selection: Annotated["Selection", Group(options.selection, without=options.LIBRARY_OPTIONS)],
    results: options.UnusedResults = None,
) -> Course:
    from harness.workflows.analyze import analyze

    return partial(analyze, selection)


REQUEST = Group(_request)


def command(
    course: Annotated[Course, REQUEST],
    output_format: OutputFormat = Format.TABLE,
    details: Annotated[bool, typer.Option("--details", help="Show every scheme in full.")] = False,
) -> None:
    """Compute failure rates and security by one method for all, beside the designers' claims.

    Example: harness analyze ringprime-433-gauss ml-kem-768
    """
    from harness.reports.analysis import document, record

    with progress_display() as progress:
        found = course(progress)
    emit(output_format, [record(each) for each in found], document(found, details=details))
