from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.groups import Group
from harness.cli.output import Format, OutputFormat, emit, say
from harness.cli.progress import progress_display
from harness.model.errors import ExitStatus

if TYPE_CHECKING:
    from harness.workflows.job import TimingOptions

PANEL = "Analyse"


def command(
    timing: Annotated["TimingOptions", Group(options.timing, without=options.BUILD_OPTIONS)],
    paper: Annotated[str | None, typer.Argument(help="Default: every paper.")] = None,
    table: Annotated[str | None, typer.Argument(help="Default: all its tables.")] = None,
    list_only: Annotated[bool, typer.Option("--list", help="Only list the tables.")] = False,
    no_timing: Annotated[
        bool, typer.Option("--no-timing", help="Compile and measure nothing.")
    ] = False,
    accept_known: Annotated[
        bool,
        typer.Option("--accept-known", help="Exit with 0 if every difference is a documented one."),
    ] = False,
    output_format: OutputFormat = Format.TABLE,
    results: options.UnusedResults = None,
) -> None:
    """Set the papers' tables beside our own figures. Times are measured now, as ratios.

    Exits with 1 if a computed cell differs. A timing ratio never counts as a difference.

    Example: harness reproduce frodo-2016 table-3
    """
    from harness.papers.report import contents_document, contents_records, reproduction_document
    from harness.papers.tables import select_tables
    from harness.reports.provenance import noise_warning
    from harness.reports.tls import server_warnings, tls_sources
    from harness.results.tls import tls_results
    from harness.workflows.reproduce import reproduce

    tables = select_tables(paper, table)
    if list_only:
        emit(output_format, contents_records(tables), contents_document(tables))
        return
    with progress_display() as progress:
        found = reproduce(tables, None if no_timing else timing, progress)
    served = tls_results(found.tls) if found.tls else []
    clock = found.comparisons[0].clock if found.comparisons else None
    sources = tls_sources(served) if served else []
    document = reproduction_document(found.tables, clock, sources, with_quoted=table is not None)
    shares = [c.quiet_share for c in found.comparisons if c.quiet_share is not None]
    warnings = [*noise_warning(min(shares, default=None)), *server_warnings(served)]
    if output_format in (Format.MARKDOWN, Format.LATEX):
        document += warnings
    emit(output_format, list(map(asdict, found.outcomes)), document)
    for warning in warnings:
        say(warning)
    if not found.succeeded(accept_known=accept_known):
        raise typer.Exit(ExitStatus.FAILED)
