from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import gate_options, options
from harness.cli.options import Format
from harness.cli.output import emit
from harness.cli.progress import progress_display
from harness.model.errors import ExitStatus
from harness.model.limits import DEFAULT_TIMEOUT_SECONDS
from harness.reports.text import paragraph

if TYPE_CHECKING:
    from harness.workflows.regress.bisection import Bisection

PANEL = "Guard"


def command(
    good: Annotated[
        str,
        typer.Option(
            "--good", "--baseline", metavar="A", help="A revision from before the regression."
        ),
    ],
    selectors: options.Selectors = None,
    bad: Annotated[
        str, typer.Option("--bad", "--candidate", metavar="B", help="A revision that has it.")
    ] = "HEAD",
    threshold: gate_options.Threshold = gate_options.THRESHOLD,
    size_threshold: gate_options.SizeThreshold = gate_options.SIZE_THRESHOLD,
    params: options.Params = None,
    externals: gate_options.Externals = None,
    output_format: options.OutputFormat = Format.TABLE,
    compilers: options.Compilers = None,
    cflags: options.Cflags = None,
    quick: options.Quick = False,
    thorough: options.Thorough = False,
    seed: options.Seed = None,
    core: options.Core = None,
    clock: options.ClockName = None,
    timeout: options.Timeout = DEFAULT_TIMEOUT_SECONDS,
    results: options.UnusedResults = None,
) -> None:
    """Find the commit behind a regression, with the paired gate. The working tree is not touched.

    Example: harness bisect --good v1.0 newhope-usenix/avx2
    """
    from harness.workflows.job import TimingOptions
    from harness.workflows.preparation import BuildOptions
    from harness.workflows.regress.bisection import bisect
    from harness.workflows.selection import Selection

    build = BuildOptions(compilers or (), cflags or (), timeout_seconds=timeout)
    timing = TimingOptions(options.effort_name(quick, thorough), seed, core, clock, build)
    how = gate_options.gate_options(timing, threshold, size_threshold)
    selection = Selection(
        selectors or (), False, params or (), externals or (), build.first_compiler
    )
    with progress_display() as progress:
        found = bisect(good, bad, selection, how, progress)
    emit(output_format, _records(found), lambda width: _lines(found, width))
    if not found.confirmed:
        raise typer.Exit(ExitStatus.INCONCLUSIVE)


def _records(found: "Bisection") -> list[dict[str, object]]:
    whole, own = found.regression, found.confirmation
    return [
        {
            "commit": commit.id,
            "subject": commit.subject,
            "scheme": whole.scheme,
            "backend": whole.backend,
            "operation": whole.operation,
            "quantity": whole.quantity,
            "verdict": "regressed" if found.confirmed else "inconclusive",
            **{
                name: own and getattr(own, name)
                for name in ("ratio", "ci_low", "ci_high", "component", "reason")
            },
            "total_ratio": whole.ratio,
        }
        for commit in found.culprits
    ]


def _lines(found: "Bisection", width: int) -> list[str]:
    from harness.reports.verdict.judgement import sentence

    texts = [f"Over the whole range: {sentence(found.regression)}"]
    if found.confirmed:
        texts.append(f"First bad commit: {found.culprits[0]}")
    elif found.confirmation:
        texts.append(f"The search ended at {found.culprits[0]}, which does not fail by itself.")
    else:
        texts.append("Some commits could not be judged. The first bad one is among:")
        texts += map(str, found.culprits)
    if found.confirmation:
        texts.append(f"Against its parent: {sentence(found.confirmation)}")
    if found.others:
        texts.append(f"Also regressed, and not followed: {', '.join(found.others)}")
    return [line for text in texts for line in paragraph(text, width, "    ")]
