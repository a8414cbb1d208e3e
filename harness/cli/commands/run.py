import sys
from typing import Annotated

import typer

from harness.cli import lab, options
from harness.cli.commands.report import announce
from harness.cli.options import Format
from harness.cli.output import emit, say
from harness.cli.progress import progress_display
from harness.model.errors import ExitStatus, InputError
from harness.model.limits import DEFAULT_TIMEOUT_SECONDS

PANEL = "Measure"


def command(
    selectors: options.Selectors = None,
    everything: options.All = False,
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
    params: options.Params = None,
    externals: options.Externals = None,
    liboqs: options.Liboqs = None,
    openssl: options.Openssl = None,
    no_libraries: options.NoLibraries = False,
    machine: options.MachineLabel = None,
    results: options.Results = options.DEFAULT_RESULTS,
    output_format: options.OutputFormat = Format.TABLE,
    details: options.Details = False,
    matrix: options.Matrix = False,
    compilers: options.Compilers = None,
    cflags: options.Cflags = None,
    quick: options.Quick = False,
    thorough: options.Thorough = False,
    seed: options.Seed = None,
    core: options.Core = None,
    clock: options.ClockName = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT_SECONDS,
    lab_file: lab.LabFile = None,
    scheduler: lab.Scheduler = None,
    resume: lab.Resume = False,
    lab_timeout: lab.Timeout = lab.DEFAULT_TIMEOUT_SECONDS,
    baseline: lab.Baseline = None,
) -> None:
    """Build, check and measure implementations, then store the run and print it.

    Ctrl-C keeps what has been measured, marked as partial.

    Example: harness run newhope 'r5n1-1-*/avx2' --cc gcc --cc clang
    """
    from harness.reports.provenance import warnings
    from harness.reports.records import records_of, results_of, shown
    from harness.reports.summary import summary
    from harness.workflows.job import TimingOptions
    from harness.workflows.libraries import LibraryChoice
    from harness.workflows.like import differences, find_model, select_like, timing_like
    from harness.workflows.preparation import BuildOptions
    from harness.workflows.run import run
    from harness.workflows.selection import Selection, select

    build = BuildOptions(compilers or (), cflags or (), timeout_seconds=timeout)
    effort = options.effort_name(quick, thorough)
    timing = TimingOptions(effort, seed, core, clock, build, constant_time)
    libraries = LibraryChoice(liboqs or (), openssl or (), wanted=not no_libraries)
    selection = Selection(
        selectors or (), everything, params or (), externals or (), build.first_compiler, libraries
    )
    if lab_file is not None or scheduler is not None or resume or baseline:
        if like:
            raise InputError("--like repeats a run on this machine only; give it without a lab")
        spec = lab.cluster_of_run(lab_file, scheduler, lab_timeout, machine)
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
