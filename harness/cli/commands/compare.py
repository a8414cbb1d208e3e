from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.groups import Group
from harness.cli.options import Format
from harness.cli.output import emit, say
from harness.cli.progress import progress_display
from harness.model.errors import ExitStatus, InputError
from harness.reports.text import Column, compact, paragraph, table_lines

if TYPE_CHECKING:
    from harness.workflows.compare import Comparison, Contender
    from harness.workflows.selection import Selection

PANEL = "Measure"


def command(
    base: Annotated[
        str,
        typer.Argument(
            help="One implementation, as scheme/backend.",
            autocompletion=options.complete_name,
            show_default=False,
        ),
    ],
    others: Annotated[
        list[str],
        typer.Argument(
            metavar="OTHER...",
            help="Selectors to compare with it.",
            autocompletion=options.complete_name,
            show_default=False,
        ),
    ],
    selection: Annotated["Selection", Group(options.selection, ("selectors", "everything"))],
    timing: options.Timing,
    output_format: options.OutputFormat = Format.TABLE,
    results: options.UnusedResults = None,
) -> None:
    """Measure implementations side by side, now. A ratio above 1 is slower than BASE.

    BASE is built with the first --cc and --cflags, and the others with each.

    Example: harness compare newhope-usenix/ref newhope-usenix/avx2
    """
    from harness.reports.provenance import noise_warning
    from harness.workflows.compare import compare
    from harness.workflows.selection import open_catalog

    selection = replace(selection, selectors=[base, *others])
    with progress_display() as progress:
        catalog = open_catalog(selection, progress)
        bases = catalog.matching([base])
        if len(bases) > 1:
            choices = ", ".join(found.name for found in bases[:4])
            raise InputError(
                f"the base {base!r} matches {len(bases)} implementations; name one: {choices}"
            )
        comparison = compare(bases[0], catalog.matching(others), timing, progress)
    records = [record for other in comparison.others for record in _records(comparison, other)]
    emit(output_format, records, lambda width: _table(comparison, width))
    for warning in noise_warning(comparison.quiet_share):
        say(warning)
    if any(record["status"] == "failed" for record in records):
        raise typer.Exit(ExitStatus.FAILED)


def _records(comparison: "Comparison", other: "Contender") -> list[dict[str, object]]:
    from harness.reports.records import MAIN_OPERATIONS

    candidate, base = other.candidate, comparison.base.candidate
    ratios = {
        operation: other.ratios.get(operation) for operation in other.ratios or MAIN_OPERATIONS
    }
    return [
        {
            "scheme": candidate.implementation.scheme.id,
            "backend": candidate.implementation.backend,
            "operation": operation,
            "ratio": ratio and ratio.interval.centre,
            "ci_low": ratio and ratio.interval.low,
            "ci_high": ratio and ratio.interval.high,
            "status": other.problem.status if other.problem else "ok",
            "reason": other.problem and other.problem.reason,
            "median": ratio and round(ratio.median, 1),
            "base_median": ratio and round(ratio.base_median, 1),
            "unit": comparison.clock.unit,
            "base": base.implementation.name,
            "compiler": candidate.compiler,
            "cflags": candidate.cflags,
            "base_compiler": base.compiler,
            "base_cflags": base.cflags,
            "layout": other.layout,
            "processes": comparison.settings.processes,
            "quiet_share": comparison.quiet_share,
            "seed": comparison.settings.seed,
        }
        for operation, ratio in ratios.items()
    ]


def _table(comparison: "Comparison", width: int) -> list[str]:
    from harness.reports.provenance import clock_note

    def title(contender: "Contender") -> str:
        return f"{contender.candidate.implementation.name} ({contender.candidate.build_name})"

    lines = paragraph(f"Base: {title(comparison.base)}", width)
    for other in comparison.others:
        if other.problem:
            lines += [
                "",
                *paragraph(
                    f"{other.problem.status.upper()} {title(other)}: {other.problem.reason}",
                    width,
                    "    ",
                ),
            ]
            continue
        ratios = list(other.ratios.values())
        intervals = [ratio.interval for ratio in ratios]
        columns = [
            Column("operation", list(other.ratios), left=True),
            Column("base", [compact(ratio.base_median) for ratio in ratios]),
            Column(comparison.clock.unit, [compact(ratio.median) for ratio in ratios]),
            Column("ratio", [f"{i.centre:#.4g}" for i in intervals]),
            Column("95% interval", [f"{i.low:#.4g} to {i.high:#.4g}" for i in intervals]),
            Column("", [_verdict(i.centre, i.low, i.high) for i in intervals], left=True),
        ]
        lines += ["", *paragraph(title(other), width), *table_lines(columns)]
    note = f"{clock_note(comparison.clock)} Paired in {comparison.settings.processes} processes"
    if any(other.layout == "fixed" for other in comparison.others):
        note += "; what could not be relinked stands for that binary only."
    else:
        note += ", each with new link layouts."
    return [*lines, "", *paragraph(note, width)]


def _verdict(ratio: float, low: float | None, high: float | None) -> str:
    if low is None or high is None or low <= 1 <= high:
        return "no clear difference"
    return f"{1 / ratio:#.3g} times as fast" if ratio < 1 else f"{ratio:#.3g} times as slow"
