"""The gate's findings as records, as a terminal table and as Markdown."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

from harness.model.verdict import Finding, Judgement
from harness.reports.provenance import clock_note
from harness.reports.tables.markup import markdown_text
from harness.reports.text import MISSING, Column, paragraph, table_lines

MARKDOWN_ROWS = 200
"""GitHub refuses a comment of more than 65,536 characters."""
_ORDER = ("regressed", "inconclusive", "improved", "unchanged")


def verdict_records(judgement: Judgement) -> list[dict[str, object]]:
    shared = {
        "baseline": judgement.baseline,
        "candidate": judgement.candidate,
        "threshold": judgement.threshold,
        "quiet_share": judgement.quiet_share,
        "seed": judgement.seed,
    }
    return [
        {**asdict(finding), "unit": _unit(finding, judgement), **shared}
        for finding in judgement.findings
    ]


def _unit(finding: Finding, judgement: Judgement) -> str | None:
    if finding.baseline_value is None:
        return None
    return judgement.clock.unit if finding.quantity == "time" else "bytes"


def subject(finding: Finding) -> str:
    """What was compared, such as `encaps` or `encaps stack_bytes`."""
    if finding.quantity == "time":
        return finding.operation
    whole = finding.operation == "exchange"
    return finding.quantity if whole else f"{finding.operation} {finding.quantity}"


def change(finding: Finding) -> str:
    return MISSING if finding.ratio is None else f"{finding.ratio - 1:+.1%}"


def interval(finding: Finding) -> str:
    if finding.ci_low is None or finding.ci_high is None:
        return MISSING
    return f"{finding.ci_low - 1:+.1%} to {finding.ci_high - 1:+.1%}"


def remark(finding: Finding) -> str:
    if finding.component:
        return f"most in {finding.component}"
    if finding.quantity == "time" and finding.verdict == "inconclusive" and finding.gated:
        return f"open after {finding.processes} processes"
    return finding.reason or ("" if finding.gated else "a component")


def sentence(finding: Finding) -> str:
    figures = [change(finding), interval(finding), remark(finding)]
    said = "; ".join(text for text in figures if text not in ("", MISSING))
    return f"{finding.name} {subject(finding)}: {finding.verdict}" + (f" ({said})" if said else "")


def verdict_lines(judgement: Judgement, width: int, *, details: bool) -> list[str]:
    shown = _shown(judgement, details)
    lines = paragraph(f"Baseline: {judgement.baseline}. Candidate: {judgement.candidate}.", width)
    if figures := [finding for finding in shown if finding.ratio is not None]:
        lines += ["", *table_lines(_columns(figures))]
    if others := [finding for finding in shown if finding.ratio is None]:
        lines += ["", *(line for f in others for line in paragraph(sentence(f), width, "    "))]
    for text in (*_notes(judgement), _headline(judgement)):
        lines += ["", *paragraph(text, width)]
    return lines


def verdict_markdown(judgement: Judgement, *, details: bool) -> str:
    shown = _shown(judgement, details)
    sides = f"Baseline: {judgement.baseline}. Candidate: {judgement.candidate}."
    blocks = [f"### {_headline(judgement)}", markdown_text(sides)]
    if shown:
        columns = _columns(shown[:MARKDOWN_ROWS])
        rows = [[c.title for c in columns], [":--" if c.left else "--:" for c in columns]]
        rows += [
            list(map(markdown_text, row)) for row in zip(*(c.cells for c in columns), strict=True)
        ]
        blocks.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
    if len(shown) > MARKDOWN_ROWS:
        blocks.append(f"{len(shown) - MARKDOWN_ROWS} more rows are in the JSON and JUnit forms.")
    return "\n\n".join([*blocks, *_notes(judgement)]) + "\n"


def _shown(judgement: Judgement, details: bool) -> list[Finding]:
    """The worst implementations first. Without `details`, the exchange stands for the operations
    that did not move."""
    worst = _worst(judgement)
    shown = [
        finding
        for finding in judgement.findings
        if details
        or (finding.verdict != "unchanged" and (finding.gated or finding.quantity != "time"))
        or finding.verdict in ("regressed", "improved")
        or (finding.status == "ok" and finding.operation == "exchange")
    ]
    return sorted(shown, key=lambda finding: _ORDER.index(worst.get(finding.name, "unchanged")))


def _worst(judgement: Judgement) -> dict[str, str]:
    ranked = sorted(judgement.findings, key=lambda f: _ORDER.index(f.verdict), reverse=True)
    return {finding.name: finding.verdict for finding in ranked if finding.gated}


def _columns(findings: Sequence[Finding]) -> list[Column]:
    return [
        Column("implementation", [finding.name for finding in findings], left=True),
        Column("what", list(map(subject, findings)), left=True),
        Column("change", list(map(change, findings))),
        Column("interval", list(map(interval, findings))),
        Column("verdict", [finding.verdict for finding in findings], left=True),
        Column("note", list(map(remark, findings)), left=True),
    ]


def _headline(judgement: Judgement) -> str:
    counts = Counter(_worst(judgement).values())
    parts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in _ORDER if counts[verdict])
    return f"Verdict: {judgement.verdict}. Implementations: {parts or 'none could be compared'}."


def _notes(judgement: Judgement) -> list[str]:
    findings, notes = judgement.findings, []
    if identical := {f.name for f in findings if f.status == "skipped" and f.quantity == "time"}:
        notes.append(f"Byte-identical, and so not timed: {len(identical)}.")
    if any(finding.processes for finding in findings):
        notes.append(
            f"{clock_note(judgement.clock)} A time fails if its interval lies beyond"
            f" +{100 * judgement.threshold:g}%; stack and code size fail beyond"
            f" +{100 * judgement.size_threshold:g}%. Seed {judgement.seed}."
        )
    if any(finding.layout == "fixed" for finding in findings):
        notes.append(
            "What could not be relinked stands for these binaries only: linking alone moves code"
            " by a few percent."
        )
    still_open = any(f.processes and f.gated and f.verdict == "inconclusive" for f in findings)
    if still_open and judgement.verdict == "inconclusive":
        notes.append("To settle what is open, use --thorough, or a quieter machine.")
    return [" ".join(notes)] if notes else []
