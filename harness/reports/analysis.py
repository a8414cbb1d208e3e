"""What `harness analyze` computed, as records and as a document."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

from harness.model.estimate import Estimate, RenyiClaim
from harness.model.scheme import Scheme
from harness.reports.estimates import estimates_document
from harness.reports.listing import sizes_of
from harness.reports.tables.model import Document, Paragraph
from harness.results.quantities import Record, Type

TYPES = {
    **{f.name: Type.COUNT for f in fields(Estimate) if f.type == int | None},
    **{f.name: Type.REAL for f in fields(Estimate) if f.type == float | None},
    **dict.fromkeys(
        ("claimed_renyi_order", "claimed_renyi_divergence", "renyi_at_claimed_order"), Type.REAL
    ),
}
"""The types of the records' fields, except text and those that a run's records also have."""


@dataclass(frozen=True)
class Analysis:
    scheme: Scheme
    estimate: Estimate | None
    reason: str | None
    """Why there is no estimate."""
    renyi_claim: RenyiClaim | None


def record(analysis: Analysis) -> Record:
    scheme, estimate, renyi = analysis.scheme, analysis.estimate, analysis.renyi_claim
    return {
        "scheme": scheme.id,
        "family": scheme.family,
        "status": "ok" if estimate else "skipped",
        "reason": analysis.reason,
        **(asdict(estimate) if estimate else dict.fromkeys(f.name for f in fields(Estimate))),
        "claimed_log2_failure": scheme.claims.log2_failure,
        "claimed_classical_bits": scheme.claims.classical_bits,
        "claimed_quantum_bits": scheme.claims.quantum_bits,
        "claims_source": scheme.claims.source,
        "claimed_renyi_order": renyi and renyi.order,
        "claimed_renyi_divergence": renyi and renyi.claimed,
        "renyi_at_claimed_order": renyi and renyi.ours,
        **sizes_of(scheme),
    }


def document(found: Sequence[Analysis], *, details: bool) -> Document:
    known = [(a.scheme, a.estimate, a.renyi_claim) for a in found if a.estimate]
    yield from estimates_document(known, details=details)
    for reason in dict.fromkeys(a.reason for a in found if a.reason):
        names = ", ".join(a.scheme.id for a in found if a.reason == reason)
        yield Paragraph(f"Skipped, as {reason}: {names}", 2)
