from typing import Annotated

import typer

from harness.cli import gate_options, options
from harness.cli.output import Format, OutputFormat, emit
from harness.cli.progress import progress_display
from harness.model.errors import ExitStatus

PANEL = "Guard"


def command(
    selection: gate_options.Selected,
    good: Annotated[
        str,
        typer.Option(
            "--good", "--baseline", metavar="A", help="A revision from before the regression."
        ),
    ],
    how: gate_options.Gate,
    bad: Annotated[
        str, typer.Option("--bad", "--candidate", metavar="B", help="A revision that has it.")
    ] = "HEAD",
    output_format: OutputFormat = Format.TABLE,
    results: options.UnusedResults = None,
) -> None:
    """Find the commit behind a regression, with the paired gate. The working tree is not touched.

    Example: harness bisect --good v1.0 newhope-usenix/avx2
    """
    from harness.reports.verdict.bisection import bisection_document, bisection_records
    from harness.workflows.regress.bisection import bisect

    with progress_display() as progress:
        found = bisect(good, bad, selection, how, progress)
    emit(output_format, bisection_records(found), bisection_document(found))
    if not found.confirmed:
        raise typer.Exit(ExitStatus.INCONCLUSIVE)
