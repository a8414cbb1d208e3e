"""What `harness analyze` computed, with the designers' claims, as records and as a document."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields

from harness.model.estimate import Estimate, RenyiClaim
from harness.model.grouping import grouped
from harness.model.scheme import Scheme
from harness.reports.listing import sizes_of
from harness.reports.tables.model import Block, Columns, Document, Heading, Paragraph, Table
from harness.reports.text import MISSING
from harness.results.quantities import Record, Type

TYPES = {
    **{f.name: Type.COUNT for f in fields(Estimate) if f.type == int | None},
    **{f.name: Type.REAL for f in fields(Estimate) if f.type == float | None},
    **dict.fromkeys(
        ("claimed_renyi_order", "claimed_renyi_divergence", "renyi_at_claimed_order"), Type.REAL
    ),
}
"""The types of the records' fields, except text and those that a run's records also have."""
_Row = tuple[Scheme, Estimate, RenyiClaim | None]
MAX_SHOWN_IN_FULL = 3
_SECURITY_NOTES = {
    "upper_bound": "The least block size in the model already breaks it, so it is weaker still.",
    "out_of_range": "No security figure: the noise is so wide that no block size finds the secret.",
}
_CLAIMS_NOTE = "Each claim rests on its designers' own model, so claims cannot be compared."
_LEGEND = (
    "failure is log2 per exchange; 'zero' is exact, and ≤ marks a bound. b is the block size."
    " C, Q and P are the classical, quantum and plausible core-SVP bits of the primal attack."
    " R9 is the Rényi divergence of one sample from the rounded Gaussian. --details gives the"
    " claims' sources."
)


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
    """A few schemes are shown in full even without `details`."""
    known = [(a.scheme, a.estimate, a.renyi_claim) for a in found if a.estimate]
    if not details and len(known) > MAX_SHOWN_IN_FULL:
        yield from _overview(known)
    else:
        blocks = [block for row in known for block in (*_in_full(*row), "")]
        claimed = any(scheme.claims.source for scheme, _, _ in known)
        yield from [*blocks, _CLAIMS_NOTE] if claimed else blocks[:-1]
    for reason, alike in grouped(found, lambda analysis: analysis.reason).items():
        if reason:
            yield Paragraph(f"Skipped, as {reason}: {', '.join(a.scheme.id for a in alike)}", 2)


def _log2_failure(estimate: Estimate) -> str:
    if estimate.log2_failure is None:
        return "zero"
    return f"{'≤' if estimate.failure_kind == 'upper_bound' else ''}{estimate.log2_failure:.1f}"


def _overview(rows: Sequence[_Row]) -> list[Block]:
    """One line for each scheme in each of two tables, and then what the figures leave out."""
    ours = Columns([estimate for _, estimate, _ in rows])
    theirs = Columns([scheme for scheme, _, _ in rows])
    keys = [theirs.text("scheme", lambda s: s.id)]
    main = [
        ours.figure("failure", _log2_failure),
        theirs.figure("claim", lambda s: _claim(s.claims.log2_failure)),
        ours.figure("b", lambda e: _attack(e, e.primal_block, "d")),
        ours.figure("C", lambda e: _attack(e, e.classical_bits)),
        theirs.figure("claim", lambda s: _claim(s.claims.classical_bits)),
        ours.figure("Q", lambda e: _attack(e, e.quantum_bits)),
        theirs.figure("claim", lambda s: _claim(s.claims.quantum_bits)),
    ]
    further = [
        ours.figure("P", lambda e: _attack(e, e.plausible_bits)),
        ours.figure("dual b", lambda e: _attack(e, e.dual_block, "d")),
        ours.figure("dual C", lambda e: _attack(e, e.dual_classical_bits)),
        ours.figure("dual Q", lambda e: _attack(e, e.dual_quantum_bits)),
        ours.figure("dual P", lambda e: _attack(e, e.dual_plausible_bits)),
        ours.figure("R9", lambda e: _divergence(e.renyi_divergence)),
    ]
    notes = [f"{_LEGEND} {_CLAIMS_NOTE}", *_shared_notes(rows)]
    return [Table(keys, main), "", Table(keys, further, notes)]


def _in_full(scheme: Scheme, e: Estimate, renyi: RenyiClaim | None) -> Iterator[Block]:
    claims = scheme.claims
    attacks = {
        "block size": (e.primal_block, e.dual_block, None, "d"),
        "samples": (e.primal_samples, e.dual_samples, None, "d"),
        "classical bits": (e.classical_bits, e.dual_classical_bits, claims.classical_bits, ".1f"),
        "quantum bits": (e.quantum_bits, e.dual_quantum_bits, claims.quantum_bits, ".1f"),
        "plausible bits": (e.plausible_bits, e.dual_plausible_bits, None, ".1f"),
    }
    notes = {
        "Failure": _failure_sentence(e, claims.log2_failure),
        "Security": f"{e.security_method}. {_SECURITY_NOTES.get(e.security_kind, '')}",
        "Rényi": _renyi_sentence(e, renyi),
        "Left out": e.leaves_out,
        "Claims": claims.source,
    }
    of = Columns(list(attacks.values()))
    figures = [
        of.figure("primal", lambda row: _attack(e, row[0], row[3])),
        of.figure("dual", lambda row: _attack(e, row[1], row[3])),
        of.figure("claim", lambda row: _claim(row[2])),
    ]
    said = Columns([title for title, text in notes.items() if text])
    yield Heading(scheme.id)
    yield Table([Columns(list(attacks)).text("attack", str)], figures, indent=2)
    yield Table([said.text("", str)], [said.text("", notes.get)], fit="list", indent=2)


def _failure_sentence(e: Estimate, claimed: float | None) -> str:
    if e.log2_failure is None:
        rate = "exactly zero, as the noise cannot reach the threshold"
    else:
        bound = "at most " if e.failure_kind == "upper_bound" else ""
        rate = f"{bound}2^{e.log2_failure:.2f} per exchange"
    if e.log2_wrong_symbols is not None and e.log2_wrong_symbols > 0:
        rate += f", with up to {2**e.log2_wrong_symbols:.1f} wrong symbols expected in each"
    claim = "" if claimed is None else f"; claim 2^{claimed:g}"
    return f"{rate}{claim}. Model: {e.failure_method}."


def _renyi_sentence(e: Estimate, claim: RenyiClaim | None) -> str | None:
    if e.log2_renyi_exchange is None:
        return None
    text = (
        f"order {e.renyi_order:g}: {_divergence(e.renyi_divergence)} per sample,"
        f" 2^{e.log2_renyi_exchange:.2f} per exchange"
    )
    if not claim:
        return f"{text}."
    if claim.order != e.renyi_order:
        text += f"; order {claim.order:g}: {_divergence(claim.ours)}"
    return f"{text}; claim {claim.claimed} per sample."


def _shared_notes(rows: Sequence[_Row]) -> list[str]:
    """Each caveat once, with the families that it applies to, or the schemes if only to some."""
    subjects: dict[str, list[Scheme]] = {}
    for scheme, estimate, _ in rows:
        text = f"{estimate.leaves_out} {_SECURITY_NOTES.get(estimate.security_kind, '')}"
        for sentence in re.split(r"(?<=\.) ", text.strip()):
            subjects.setdefault(sentence, []).append(scheme)
    notes = []
    for sentence, schemes in subjects.items():
        others = {scheme.kind for scheme, _, _ in rows if scheme not in schemes}
        names = dict.fromkeys(s.id if s.kind in others else str(s.kind) for s in schemes)
        notes.append(f"{', '.join(names)}: {sentence}" if others else sentence)
    return notes


def _attack(estimate: Estimate, value: float | None, form: str = ".1f") -> str:
    if value is None:
        return MISSING
    return f"{'≤' if estimate.security_kind == 'upper_bound' else ''}{value:{form}}"


def _claim(value: float | None) -> str:
    return MISSING if value is None else f"{round(value, 1):g}"


def _divergence(value: float | None) -> str:
    return MISSING if value is None else f"{value:.7f}" if value < 10 else f"{value:.4g}"
