import sys
from dataclasses import replace
from typing import Annotated

import typer

from harness.cli import lab, options
from harness.cli.commands.report import announce
from harness.cli.options import Format
from harness.cli.output import emit, say
from harness.cli.progress import progress_display
from harness.model.errors import ExitStatus, InputError

PANEL = "Measure"


def command(
    selection: options.Selected,
    timing: options.AdaptiveTiming,
    spec: lab.Cluster,
    like: Annotated[
        str | None,
        typer.Option(
            metavar="RUN",
            help="Repeat this run, given by its id or file, and say what differs.",
            show_default=False,
        ),
    ] = None,
    constant_time: Annotated[
        bool,
        typer.Option(
            "--constant-time",
            help="Also make the checks of `check --constant-time`, and store their results.",
        ),
    ] = False,
    machine: options.MachineLabel = None,
    results: options.Results = options.DEFAULT_RESULTS,
    output_format: options.OutputFormat = Format.TABLE,
    details: options.Details = False,
    matrix: options.Matrix = False,
    resume: lab.Resume = False,
    baseline: lab.Baseline = None,
) -> None:
    """Build, check and measure implementations, then store the run and print it.

    Ctrl-C keeps what has been measured, marked as partial.

    Example: harness run newhope 'r5n1-1-*/avx2' --cc gcc --cc clang
    """
    from harness.reports.provenance import warnings
    from harness.reports.records import records_of, results_of, shown
    from harness.reports.summary import summary
    from harness.workflows.like import differences, find_model, select_like, timing_like
    from harness.workflows.run import run
    from harness.workflows.selection import select

    timing = replace(timing, constant_time=constant_time)
    if not spec and (resume or baseline):
        raise InputError("--resume and --baseline go with --lab or --scheduler")
    if spec:
        if like:
            raise InputError("--like repeats a run on this machine only; give it without a lab")
        if machine is not None:
            raise InputError(
                "--machine cannot name several machines; a lab file gives their labels"
            )
        view = lab.View(output_format, details, matrix, baseline)
        raise typer.Exit(lab.run(spec, selection, timing, results, resume, view))
    model = find_model(like, results, lambda message: say(f"warning: {message}")) if like else None
    with progress_display() as progress:
        finished = run(
            select_like(model, selection, progress) if model else select(selection, progress),
            timing_like(model, timing, progress) if model else timing,
            results=results,
            machine=machine,
            command=["harness", *sys.argv[1:]],
            progress=progress,
        )
    found = shown(results_of(finished.run), matrix=matrix)
    records = [record for result in found for record in records_of(result)]
    emit(output_format, records, lambda width: summary(found, width, details=details))
    if output_format is not Format.TABLE:
        for warning in warnings(finished.run):
            say(warning)
    if model:
        say("\n".join(differences(model, finished.run)))
    if finished.path:
        say(f"Stored in {finished.path}")
        announce(results, [finished.run.id])
    if finished.error:
        raise finished.error
    if finished.run.partial:
        raise typer.Exit(ExitStatus.INTERRUPTED)
    if any(entry.is_faulty for entry in finished.run.entries):
        raise typer.Exit(ExitStatus.FAILED)
