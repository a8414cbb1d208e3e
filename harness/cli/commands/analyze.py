from dataclasses import asdict, fields
from typing import TYPE_CHECKING, Annotated

import typer

from harness.cli import options
from harness.cli.groups import Group
from harness.cli.options import Format
from harness.cli.output import emit
from harness.cli.progress import progress_display
from harness.model.estimate import Estimate

if TYPE_CHECKING:
    from harness.workflows.analyze import Analysis
    from harness.workflows.selection import Selection

PANEL = "Analyse"
MAX_SHOWN_IN_FULL = 3
_UNKNOWN = "we do not know its parameters"


def command(
    selection: Annotated["Selection", Group(options.selection, options.LIBRARY_OPTIONS)],
    output_format: options.OutputFormat = Format.TABLE,
    details: Annotated[bool, typer.Option("--details", help="Show every scheme in full.")] = False,
    results: options.UnusedResults = None,
) -> None:
    """Compute failure rates and security by one method for all, beside the designers' claims.

    Example: harness analyze ringprime-433-gauss ml-kem-768
    """
    from harness.reports.estimates import in_full, overview
    from harness.reports.text import paragraph
    from harness.workflows.analyze import analyze

    with progress_display() as progress:
        found = analyze(selection, progress)

    def table(width: int) -> list[str]:
        known = [(a.scheme, a.estimate, a.renyi_claim) for a in found if a.estimate]
        show = in_full if details or len(known) <= MAX_SHOWN_IN_FULL else overview
        lines = show(known, width) if known else []
        if unknown := [a.scheme.id for a in found if not a.estimate]:
            lines += paragraph(f"Skipped, as {_UNKNOWN}: {', '.join(unknown)}", width, "  ")
        return lines

    emit(output_format, [_record(analysis) for analysis in found], table)


def _record(analysis: "Analysis") -> dict[str, object]:
    scheme, estimate, renyi = analysis.scheme, analysis.estimate, analysis.renyi_claim
    return {
        "scheme": scheme.id,
        "family": scheme.family,
        "status": "ok" if estimate else "skipped",
        "reason": None if estimate else _UNKNOWN,
        **(asdict(estimate) if estimate else dict.fromkeys(f.name for f in fields(Estimate))),
        "claimed_log2_failure": scheme.claims.log2_failure,
        "claimed_classical_bits": scheme.claims.classical_bits,
        "claimed_quantum_bits": scheme.claims.quantum_bits,
        "claims_source": scheme.claims.source,
        "claimed_renyi_order": renyi and renyi.order,
        "claimed_renyi_divergence": renyi and renyi.claimed,
        "renyi_at_claimed_order": renyi and renyi.ours,
    }
