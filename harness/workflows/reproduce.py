"""`harness reproduce`: analytic cells are computed, and timing ratios are measured now."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from harness.analysis.load import ratio_of
from harness.analysis.statistics import Interval
from harness.catalog.families import catalogued
from harness.catalog.openssl import find_libssl
from harness.model.errors import MachineError
from harness.model.grouping import grouped
from harness.model.progress import SILENT, Progress
from harness.model.scheme import Problem
from harness.model.tls import Case, Load, TlsRun
from harness.papers.ratios import (
    TLS_BACKEND,
    TLS_HYBRIDS,
    TLS_SCHEMES,
    Ratio,
    TlsRatio,
    direction,
    measured,
    ratios,
    tls_ratios,
    unmeasured,
)
from harness.papers.tables import Table
from harness.papers.verdicts import Outcome
from harness.reports.comparison import Comparison
from harness.workflows.compare import compare
from harness.workflows.job import TimingOptions
from harness.workflows.selection import obstacle
from harness.workflows.tls.measure import TlsOptions, measure
from harness.workflows.tls.setting import TlsChoice

_LIMITS = {"client": "client-bound", "unclear": "no side saturated"}


@dataclass(frozen=True)
class Reproduction:
    tables: list[tuple[Table, list[Outcome]]]
    comparisons: list[Comparison]
    """The measurements behind the ratios."""
    tls: TlsRun | None = None

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for _, outcomes in self.tables for outcome in outcomes]

    def succeeded(self, *, accept_known: bool) -> bool:
        return not any(
            outcome.verdict in ("differs", "failed")
            and not (accept_known and outcome.known_difference)
            for outcome in self.outcomes
        )


def reproduce(
    tables: Sequence[Table], timing: TimingOptions | None, progress: Progress = SILENT
) -> Reproduction:
    """Without `timing`, nothing is compiled and the ratios are skipped."""
    from harness.papers.recompute import recompute

    wanted = [ratio for table in tables for ratio in ratios(table)]
    served = [ratio for table in tables for ratio in tls_ratios(table)]
    if timing:
        found, comparisons = _paired(wanted, timing, progress)
        in_tls, run = _in_tls(served, timing, progress) if served else ([], None)
        found += in_tls
    else:
        unasked = Problem("skipped", "timing was not asked for")
        found, comparisons, run = [unmeasured(r, unasked) for r in (*wanted, *served)], [], None
    of_table = grouped(found, lambda outcome: (outcome.paper, outcome.table))
    outcomes = [(t, [*recompute(t), *of_table.get((t.paper, t.id), ())]) for t in tables]
    return Reproduction(outcomes, comparisons, run)


def _paired(
    wanted: Sequence[Ratio], timing: TimingOptions, progress: Progress
) -> tuple[list[Outcome], list[Comparison]]:
    """One paired measurement for each base."""
    catalog = {found.name: found for found in catalogued()}
    problems = {r: obstacle(catalog[r.implementation]) or obstacle(catalog[r.base]) for r in wanted}
    by_base = grouped((r for r in wanted if not problems[r]), lambda ratio: ratio.base)
    comparisons = {}
    for number, (base, found) in enumerate(by_base.items(), 1):
        others = [catalog[name] for name in dict.fromkeys(r.implementation for r in found)]
        progress.note(f"Measuring against {base} ({number} of {len(by_base)})")
        try:
            comparisons[base] = compare(catalog[base], others, timing, progress)
        except MachineError as error:
            raise MachineError(f"{error}; --no-timing gives the analytic cells alone") from None
    outcomes = [
        unmeasured(r, problem) if (problem := problems[r]) else _measured(r, comparisons[r.base])
        for r in wanted
    ]
    return outcomes, list(comparisons.values())


def _measured(ratio: Ratio, comparison: Comparison) -> Outcome:
    contender = next(
        other
        for other in comparison.others
        if other.candidate.implementation.name == ratio.implementation
    )
    if not (found := contender.ratios.get(ratio.operation)):
        problem = contender.problem or Problem("skipped", "it has no such component")
        return unmeasured(ratio, problem)
    reason = direction(ratio.published, found.interval)
    times = found.median, found.base_median
    return measured(ratio, found.interval, times, comparison.clock.unit, reason)


def _in_tls(
    wanted: Sequence[TlsRatio], timing: TimingOptions, progress: Progress
) -> tuple[list[Outcome], TlsRun | None]:
    """Measures the ratios of Frodo's table of a web server."""
    try:
        find_libssl()
    except MachineError as error:
        return [unmeasured(ratio, Problem("skipped", str(error))) for ratio in wanted], None
    names = [f"{scheme}/{TLS_BACKEND}" for scheme in TLS_SCHEMES]
    choice = TlsChoice(TLS_HYBRIDS, build=timing.build)
    progress.note("Measuring in TLS")
    chosen = [found for found in catalogued() if found.name in names]
    run = measure(chosen, TlsOptions(choice, timing), progress)
    if run.partial:
        raise KeyboardInterrupt
    return [outcome_of(ratio, run) for ratio in wanted], run


def outcome_of(ratio: TlsRatio, run: TlsRun) -> Outcome:
    cases = {case.name: case for case in run.cases if case.certificate == ratio.certificate}
    case, base = cases[ratio.implementation], cases[ratio.base]
    if problem := _tls_problem(case, ratio) or _tls_problem(base, ratio):
        return unmeasured(ratio, problem)
    if not ratio.load:
        assert case.handshake
        assert base.handshake
        sizes = case.handshake.flights.total_bytes, base.handshake.flights.total_bytes
        return _without_interval(ratio, sizes, "bytes", "exact")
    load, base_load = case.load(*ratio.load), base.load(*ratio.load)
    assert load
    assert base_load
    if ratio.operation.startswith("throughput"):
        return _throughput(ratio, load, base_load)
    if load.mode == "idle":
        found = ratio_of(base_load.latency_ns, load.latency_ns)
        medians = load.latency_ns.median, base_load.latency_ns.median
        return measured(ratio, found, medians, "ns", direction(ratio.published, found))
    if not load.p75_ns or not base_load.p75_ns:
        return unmeasured(ratio, Problem("skipped", "too few connections"))
    return _without_interval(ratio, (load.p75_ns, base_load.p75_ns), "ns", "75th percentiles")


def _tls_problem(case: Case, ratio: TlsRatio) -> Problem | None:
    return case.problem or (case.server_problem if ratio.load else None)


def _throughput(ratio: Ratio, load: Load, base: Load) -> Outcome:
    """Unless the server was the limit in both, the ratio does not say which server is faster."""
    found = ratio_of(base.per_second, load.per_second)
    limits = [_LIMITS[x.bottleneck] for x in (load, base) if x.bottleneck in _LIMITS]
    as_times = ratio_of(load.per_second, base.per_second)
    reason = limits[0] if limits else direction(1 / ratio.published, as_times)
    rates = load.per_second.median, base.per_second.median
    return replace(
        measured(ratio, found, rates, "connections/s", reason),
        ours_by_server_cpu=ratio_of(load.server_cpu_ns, base.server_cpu_ns).centre,
    )


def _without_interval(ratio: Ratio, values: tuple[float, float], unit: str, reason: str) -> Outcome:
    return measured(ratio, Interval(values[0] / values[1], None, None), values, unit, reason)
