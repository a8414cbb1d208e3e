from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import lab, options
from harness.cli.output import Format, OutputFormat, emit
from harness.cli.progress import machine_lines, progress_display
from harness.model.errors import ExitStatus, InputError

if TYPE_CHECKING:
    from harness.workflows.lab.reach import ClusterSpec
    from harness.workflows.lab.upkeep import Findings

PANEL = "Measure"
USUAL_FILE = Path("lab.toml")

command = typer.Typer(
    help="Prepare and examine the machines of `harness run --lab`.", no_args_is_help=True
)

File = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="The lab file. Default: lab.toml.")
]
FileAsOption = Annotated[
    Path | None, typer.Option("--lab", metavar="FILE", help="The same as FILE.")
]


@command.command()
def setup(
    file: File = None,
    lab_file: FileAsOption = None,
    offline: Annotated[
        bool,
        typer.Option(
            "--offline", help="Ask no registry: send the packages that are installed here."
        ),
    ] = False,
    wheels: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Send these wheels too, for machines with another Python or architecture.",
        ),
    ] = None,
    output_format: OutputFormat = Format.TABLE,
    timeout: lab.Timeout = lab.DEFAULT_TIMEOUT_SECONDS,
    results: options.UnusedResults = None,
) -> None:
    """Install this very harness, with any local changes, on each machine."""
    from harness.workflows.lab.upkeep import set_up

    spec = _cluster_spec(file, lab_file, None, timeout)
    assert spec.lab
    with machine_lines() as line_of:
        findings = set_up(spec.lab, timeout, offline, wheels, line_of)
    _report(findings, output_format)


@command.command()
def check(
    file: File = None,
    lab_file: FileAsOption = None,
    scheduler: lab.Scheduler = None,
    output_format: OutputFormat = Format.TABLE,
    timeout: lab.Timeout = lab.DEFAULT_TIMEOUT_SECONDS,
    results: options.UnusedResults = None,
) -> None:
    """Say what is wrong with which machine: SSH, version, compilers, clock and noise."""
    from harness.workflows.lab import upkeep

    spec = _cluster_spec(file, lab_file, scheduler, timeout)
    with progress_display() as progress, machine_lines() as line_of:
        findings = upkeep.check(spec, progress, line_of)
    _report(findings, output_format)


def _cluster_spec(
    file: Path | None, option: Path | None, scheduler: str | None, timeout: int
) -> "ClusterSpec":
    from harness.workflows.lab.reach import ClusterSpec

    if file and option:
        raise InputError("give the lab file once")
    return ClusterSpec.of(
        file or option or (USUAL_FILE if scheduler is None else None), scheduler, timeout
    )


def _report(findings: "Findings", output_format: Format) -> None:
    from harness.reports.doctor import lab_document, lab_records

    records = lab_records(findings)
    emit(output_format, records, lab_document(findings))
    if any(record["status"] == "failed" for record in records):
        raise typer.Exit(ExitStatus.ENVIRONMENT)
