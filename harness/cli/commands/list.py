from dataclasses import replace
from typing import TYPE_CHECKING

from harness.cli import options
from harness.cli.options import Format
from harness.cli.output import emit
from harness.cli.progress import progress_display
from harness.reports.text import Column, exact, paragraph, split_to_fit, table_lines

if TYPE_CHECKING:
    from harness.model.scheme import Implementation

PANEL = "Explore"


def command(
    selection: options.Selected,
    output_format: options.OutputFormat = Format.TABLE,
    results: options.UnusedResults = None,
) -> None:
    """List the schemes and their back ends."""
    from harness.workflows.selection import select

    if not (selection.selectors or selection.params or selection.externals):
        selection = replace(selection, everything=True)
    with progress_display() as progress:
        found = select(selection, progress)
    records = [_record(implementation) for implementation in found]
    emit(output_format, records, lambda width: _table(found, records, width))


def _record(implementation: "Implementation") -> dict[str, object]:
    from harness.workflows.selection import obstacle

    scheme, problem = implementation.scheme, obstacle(implementation)
    return {
        "scheme": scheme.id,
        "backend": implementation.backend,
        "family": scheme.family,
        "available": problem is None,
        **{
            name: getattr(scheme.sizes, name, None)
            for name in ("pk_bytes", "sk_bytes", "ct_bytes", "ss_bytes")
        },
        "reason": problem and problem.reason,
        "notion": scheme.notion,
        "claims_constant_time": implementation.constant_time,
        "standing": scheme.standing.status,
        "nist_category": scheme.standing.nist_category,
        "standing_source": scheme.standing.source,
    }


def _table(
    found: "list[Implementation]", records: list[dict[str, object]], width: int
) -> list[str]:
    schemes = list(
        {implementation.scheme.id: implementation.scheme for implementation in found}.values()
    )
    backends: dict[object, list[str]] = {}
    absent: dict[object, list[str]] = {}
    for implementation, record in zip(found, records, strict=True):
        name = implementation.backend if record["available"] else f"({implementation.backend})"
        backends.setdefault(record["scheme"], []).append(name)
        if not record["available"]:
            absent.setdefault(record["reason"], []).append(implementation.name)
    columns = [
        *(
            Column(part, [exact(getattr(s.sizes, f"{part}_bytes", None)) for s in schemes])
            for part in ("pk", "sk", "ct", "ss")
        ),
        Column("notion", [scheme.notion for scheme in schemes], left=True),
        Column("standing", [scheme.standing.status for scheme in schemes], left=True),
        Column("family", [scheme.family for scheme in schemes], left=True),
    ]
    # The back ends come last, where a long list does no harm.
    last = Column("back ends", [" ".join(backends[scheme.id]) for scheme in schemes], left=True)
    keys = [Column("scheme", [scheme.id for scheme in schemes], left=True)]
    lines = table_lines([*split_to_fit(keys, columns, width - min(last.width, 24) - 2)[0], last])
    for reason, names in absent.items():
        who = names[0] if len(names) == 1 else f"{len(names)} in brackets"
        lines += paragraph(f"Not available, {who}: {reason}", width, "  ")
    return lines
