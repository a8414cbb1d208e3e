"""The costs that `harness recommend` ranks by, where the store has TLS handshakes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from harness.analysis.load import interval_of
from harness.analysis.statistics import Interval
from harness.model.policy import Policy
from harness.model.run import Entry
from harness.model.tls import Case
from harness.reports.records import Result
from harness.reports.tls import TlsResult
from harness.results.groups import Group
from harness.results.recommend import Cost, CostModel, kem_cost, total

_Key = tuple[str | None, ...]


def tls_cost_model(handshakes: Sequence[TlsResult]) -> CostModel:
    """A bare KEM would always beat a whole handshake. So on a machine where some builds were
    measured in TLS, the others are charged what TLS added to the one nearest in time. Two close
    schemes then share the noise of one measurement, which cannot reverse their order."""
    by_build = _comparable(handshakes)

    def measured(result: Result) -> Cost | None:
        return _measured(result, by_build.get(_build(result.run.machine, result.entry)))

    @cache
    def references(group: Group) -> list[tuple[Cost, Cost]]:
        pairs = ((kem_cost(r, Policy(), group), measured(r)) for r in group.results)
        return [(bare, whole) for bare, whole in pairs if bare and whole]

    def cost_of(result: Result, policy: Policy, group: Group) -> Cost | None:
        bare, padded = kem_cost(result, Policy(), group), kem_cost(result, policy, group)
        known = references(group) if group.kind.origin == "harness" else None
        if not (bare and padded and known):
            return padded
        time = bare.compute_ms.centre
        nearest = min(known, key=lambda pair: abs(pair[0].compute_ms.centre - time))
        cost = measured(result) or _with_overhead(bare, *nearest)
        # The policy's extra bytes are all that is not the KEM's, so TLS's own are among them.
        return replace(
            cost,
            client_bytes=max(cost.client_bytes, padded.client_bytes),
            server_bytes=max(cost.server_bytes, padded.server_bytes),
        )

    return cost_of


def _comparable(handshakes: Sequence[TlsResult]) -> dict[_Key, TlsResult]:
    """KEMs alone; on each machine with one certificate, ECDSA if it has any, and one OpenSSL."""
    alone = [
        found
        for found in handshakes
        if found.case.handshake and found.case.hybrid == "none" and not found.case.is_baseline
    ]
    alone.sort(key=lambda found: (found.case.certificate == "ecdsa-p256", found.run.started))
    kinds = {found.run.machine: (found.case.certificate, found.run.openssl) for found in alone}
    return {
        _build(found.run.machine, found.case): found
        for found in alone
        if (found.case.certificate, found.run.openssl) == kinds[found.run.machine]
    }


def _build(machine: str, of: Entry | Case) -> _Key:
    return machine, of.scheme, of.backend, of.compiler, of.cflags


def _measured(result: Result, found: TlsResult | None) -> Cost | None:
    """None also if the set was redefined between the two runs."""
    if not found or not (handshake := found.case.handshake):
        return None
    if (found.scheme.parameters, found.scheme.sizes) != (
        result.scheme.parameters,
        result.scheme.sizes,
    ):
        return None
    return Cost(
        client_ms=interval_of(handshake.client_ns, 1e-6),
        server_ms=interval_of(handshake.server_ns, 1e-6),
        client_bytes=handshake.flights.hello_bytes,
        server_bytes=handshake.flights.reply_bytes,
        basis="tls",
        tls_run=found.run.id,
    )


def _with_overhead(bare: Cost, reference: Cost, whole: Cost) -> Cost:
    """The overhead is no more certain than the handshake that it comes from."""

    def charged(time: Interval, without: Interval, within: Interval) -> Interval:
        def less(end: float | None) -> float | None:
            return None if end is None else max(end - without.centre, 0)

        overhead = Interval(less(within.centre) or 0, less(within.low), less(within.high))
        return total(time, overhead)

    return Cost(
        client_ms=charged(bare.client_ms, reference.client_ms, whole.client_ms),
        server_ms=charged(bare.server_ms, reference.server_ms, whole.server_ms),
        client_bytes=bare.client_bytes + whole.client_bytes - reference.client_bytes,
        server_bytes=bare.server_bytes + whole.server_bytes - reference.server_bytes,
        basis="kem+tls-overhead",
        tls_run=whole.tls_run,
    )
