"""What is compared without a clock: sizes, known answers, stack and code."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from harness.measure.crossing import interoperates
from harness.measure.kem import Flags, Kem, open_kem
from harness.measure.known_answers import nist_vectors
from harness.measure.runner import PluginError
from harness.model.run import OPERATIONS
from harness.model.verdict import Finding
from harness.workflows.screening import Screened
from harness.workflows.summary import entry_of

SLACK_BYTES = 128
"""Alignment alone moves a stack's depth or a library's size by this much."""
_VECTORS = 2


def blank(entry: Screened) -> Finding:
    """A finding about the whole implementation, to be filled in."""
    found = entry.candidate.implementation
    return Finding(found.scheme.id, found.backend, "exchange", "regressed", "implementation")


def wire_changes(old: Screened, new: Screened) -> list[Finding]:
    """Any difference fails, even a smaller key: peers and stored keys would no longer fit."""
    assert old.descriptor
    assert new.descriptor
    before, after = asdict(old.descriptor.sizes), asdict(new.descriptor.sizes)
    if resized := [name for name in before if before[name] != after[name]]:
        return [_sized(new, "exchange", name, before[name], after[name]) for name in resized]
    assert old.candidate.path
    assert new.candidate.path
    try:
        with (
            open_kem(old.candidate.runner, old.candidate.path) as theirs,
            open_kem(new.candidate.runner, new.candidate.path) as ours,
        ):
            _same_answers(theirs, ours)
    except PluginError as error:
        return [replace(blank(new), quantity="known_answer", status="failed", reason=str(error))]
    return []


def _same_answers(old: Kem, new: Kem) -> None:
    flags = old.descriptor.flags & new.descriptor.flags
    if Flags.CALLER_RANDOM not in flags:
        interoperates(new, old, "the baseline")
        return
    for before, after in zip(nist_vectors(old, _VECTORS), nist_vectors(new, _VECTORS), strict=True):
        differing = [
            name for name, value in asdict(before).items() if value != getattr(after, name)
        ]
        if differing:
            raise PluginError(f"the same randomness now gives another {', '.join(differing)}")
    tampered = bytes([before.ct[0] ^ 1]) + before.ct[1:]
    if Flags.CCA in flags and old.decaps(tampered, before.sk) != new.decaps(tampered, before.sk):
        raise PluginError("a rejected ciphertext now gives another key")


def memory_changes(old: Screened, new: Screened, threshold: float) -> Iterator[Finding]:
    """Only what moved beyond the threshold."""
    figures = [("exchange", "code_bytes", entry_of(old).code_bytes, entry_of(new).code_bytes)]
    figures += [
        (name, "stack_bytes", old.footprints[name].stack_bytes, new.footprints[name].stack_bytes)
        for name in OPERATIONS
    ]
    for operation, quantity, before, after in figures:
        if before is None or after is None:
            continue
        if abs(after - before) > max(threshold * min(before, after), SLACK_BYTES):
            finding = _sized(new, operation, quantity, before, after)
            yield finding if after > before else replace(finding, verdict="improved")


def _sized(entry: Screened, operation: str, quantity: str, before: int, after: int) -> Finding:
    return replace(
        blank(entry),
        operation=operation,
        quantity=quantity,
        ratio=after / before if before else None,
        reason=f"from {before} to {after} bytes",
        baseline_value=before,
        candidate_value=after,
    )
