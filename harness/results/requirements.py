"""Which requirements of a policy an implementation does not meet. The unknown never passes."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from harness.model.estimate import Estimate
from harness.model.families import structure_of
from harness.model.policy import Caution, Policy
from harness.results.quantities import quantity
from harness.results.result import Result

WEAK_BELOW_BITS = 100
WEAK_ABOVE_LOG2_FAILURE = -20
"""Each holds only where the policy sets no such limit of its own."""


@dataclass(frozen=True)
class Unmet:
    requirement: str
    reason: str
    remedy: str | None = None
    """The least change of policy that would let it pass; None if there is none to advise."""
    shortfall: float = math.inf
    """How far a limit would have to move."""


def unmet(result: Result, packets: int | None, policy: Policy) -> list[Unmet]:
    """`packets` are those of a handshake on the policy's link."""
    return [
        *(
            Unmet("allow", f"{kind}: {why}")
            for kind, why in _cautions(result, policy)
            if kind not in policy.allow
        ),
        *_security(result.estimate, policy),
        *_failure(result, policy.max_log2_failure),
        *_properties(result, policy),
        *_limits(result, packets, policy),
    ]


def _cautions(result: Result, policy: Policy) -> Iterator[tuple[Caution, str]]:
    scheme, estimate = result.scheme, result.estimate
    status = scheme.standing.status
    if scheme.custom:
        yield "experimental", "a user's own parameter set"
    elif status == "broken" or status == "withdrawn" or status == "experimental":
        yield status, scheme.standing.source or "by its standing"
    if scheme.family == "classical":
        yield "classical", "a quantum computer breaks it"
    if not estimate:
        return
    bits, rate = estimate.classical_bits, estimate.log2_failure
    no_floor = policy.min_classical_bits is None and policy.min_quantum_bits is None
    if no_floor and bits is not None and bits < WEAK_BELOW_BITS:
        yield "weak", f"under {WEAK_BELOW_BITS} classical bits by our estimate"
    if policy.max_log2_failure is None and rate is not None and rate > WEAK_ABOVE_LOG2_FAILURE:
        yield "weak", f"may fail more often than 2^{WEAK_ABOVE_LOG2_FAILURE}"


def _security(estimate: Estimate | None, policy: Policy) -> Iterator[Unmet]:
    for model in ("classical", "quantum"):
        key = f"min_{model}_bits"
        if (least := getattr(policy, key)) is None:
            continue
        bits = getattr(estimate, f"{model}_bits", None)
        if not estimate or bits is None:
            yield _dropped(key, "security unknown: we have no estimate")
        elif estimate.security_kind != "estimate":
            yield Unmet(key, f"{key}: security unknown, and under {bits:.1f} {model} bits")
        elif bits < least:
            have = math.floor(10 * bits) / 10
            reason = f"{key}: security of {have:g} {model} bits is under {least:g}"
            weak = (estimate.classical_bits or 0) < WEAK_BELOW_BITS
            yield Unmet(key, reason, None if weak else f"lower {key} to {have:g}", least - bits)


def _failure(result: Result, most: float | None) -> Iterator[Unmet]:
    key, estimate, entry = "max_log2_failure", result.estimate, result.entry
    if most is None:
        return
    if not estimate:
        yield _dropped(key, "failure rate unknown: we have no estimate")
    elif estimate.log2_failure is not None and estimate.log2_failure > most:
        have = math.ceil(10 * estimate.log2_failure) / 10
        bound = "up to " if estimate.failure_kind == "upper_bound" else ""
        reason = f"{key}: failure rate of {bound}2^{have:g} is over 2^{most:g}"
        remedy = f"raise {key} to {have:g}" if have <= WEAK_ABOVE_LOG2_FAILURE else None
        yield Unmet(key, reason, remedy, estimate.log2_failure - most)
    elif entry.failed_exchanges and entry.failed_exchanges > 2**most * (entry.trials or 0):
        yield Unmet(key, f"{key}: {entry.failed_exchanges} of {entry.trials} exchanges failed")


def _properties(result: Result, policy: Policy) -> Iterator[Unmet]:
    scheme, entry = result.scheme, result.entry
    if policy.cca and scheme.notion != "cca":
        yield _dropped("cca", "only CPA-secure" if scheme.notion == "cpa" else "notion unknown")
    if policy.key_reuse and not entry.key_reuse:
        why = "unknown" if entry.key_reuse is None else "a key pair may serve only one exchange"
        yield _dropped("key_reuse", why)
    if policy.standardised and scheme.standing.status != "standardised":
        yield _dropped("standardised", f"its standing is {scheme.standing.status}")
    if policy.unstructured and (structure := structure_of(scheme)):
        yield _dropped("unstructured", structure)
    if policy.constant_time and entry.leaks:
        why = f"{entry.backend} failed the check by {entry.leaks[0].name}: {entry.leaks[0].reason}"
        yield _dropped("constant_time", why)
    elif policy.constant_time and not entry.constant_time:
        yield _dropped("constant_time", f"{entry.backend} makes no claim of constant time")


def _limits(result: Result, packets: int | None, policy: Policy) -> Iterator[Unmet]:
    heap, resident = _count(result, "heap_bytes"), _count(result, "resident_bytes")
    all_heap = None if heap is None or resident is None else heap + resident
    for key, have, what in (
        ("max_bytes", _count(result, "exchange_bytes"), "bytes"),
        ("max_packets", packets, "packets"),
        ("max_stack_bytes", _count(result, "stack_bytes"), "bytes of stack"),
        ("max_heap_bytes", all_heap, "bytes of heap"),
    ):
        if (most := getattr(policy, key)) is None:
            continue
        if have is None:
            yield _dropped(key, f"{what} unknown")
        elif have > most:
            reason = f"{key}: {have} {what}, over {most}"
            yield Unmet(key, reason, f"raise {key} to {have}", have - most)


def _count(result: Result, name: str) -> int | None:
    value = quantity(name).value(result)
    return value if isinstance(value, int) else None


def _dropped(key: str, why: str) -> Unmet:
    return Unmet(key, f"{key}: {why}", f"drop {key}")
