from dataclasses import replace

from harness.cli import options
from harness.cli.output import Format, OutputFormat, emit
from harness.cli.progress import progress_display

PANEL = "Explore"


def command(
    selection: options.Selected,
    output_format: OutputFormat = Format.TABLE,
    results: options.UnusedResults = None,
) -> None:
    """List the schemes and their back ends."""
    from harness.reports.listing import document, record
    from harness.workflows.selection import obstacle, select

    if not (selection.selectors or selection.params or selection.externals):
        selection = replace(selection, everything=True)
    with progress_display() as progress:
        listed = [(found, obstacle(found)) for found in select(selection, progress)]
    emit(output_format, [record(*each) for each in listed], document(listed))
