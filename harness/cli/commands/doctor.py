from dataclasses import asdict

import typer

from harness.cli import options
from harness.cli.output import Format, OutputFormat, emit
from harness.cli.progress import progress_display
from harness.model.errors import ExitStatus

PANEL = "Explore"


def command(
    results: options.Results = options.DEFAULT_RESULTS,
    output_format: OutputFormat = Format.TABLE,
    compilers: options.Compilers = None,
) -> None:
    """Say what this machine has and lacks, and how to make it quieter."""
    from harness.reports.doctor import findings_table
    from harness.workflows.doctor import diagnose

    with progress_display() as progress:
        findings = diagnose(results, compilers[0] if compilers else None, progress)

    emit(output_format, [asdict(finding) for finding in findings], [findings_table(findings)])
    if any(finding.status == "failed" for finding in findings):
        raise typer.Exit(ExitStatus.ENVIRONMENT)
