"""Measures the ratios of Frodo's web server table."""

from collections.abc import Sequence
from dataclasses import replace

from harness.analysis.load import ratio_of
from harness.analysis.statistics import Interval
from harness.catalog.families import catalogued
from harness.catalog.openssl import find_libssl
from harness.model.errors import MachineError
from harness.model.progress import Progress
from harness.model.scheme import Problem
from harness.model.tls import Case, Load, TlsRun
from harness.papers import tls_ratios
from harness.papers.ratios import direction, measured, unmeasured
from harness.papers.tls_ratios import TlsRatio
from harness.papers.verdicts import Outcome
from harness.workflows.job import TimingOptions
from harness.workflows.tls.measure import TlsOptions, measure
from harness.workflows.tls.setting import TlsChoice

_LIMITS = {"client": "client-bound", "unclear": "no side saturated"}


def measure_ratios(
    wanted: Sequence[TlsRatio], timing: TimingOptions | None, progress: Progress
) -> tuple[list[Outcome], TlsRun | None]:
    if not wanted or not timing:
        return [unmeasured(r, Problem("skipped", "timing was not asked for")) for r in wanted], None
    try:
        find_libssl()
    except MachineError as error:
        return [unmeasured(ratio, Problem("skipped", str(error))) for ratio in wanted], None
    names = [f"{scheme}/{tls_ratios.BACKEND}" for scheme in tls_ratios.SCHEMES]
    choice = TlsChoice(tls_ratios.HYBRIDS, build=timing.build)
    progress.note("Measuring in TLS")
    chosen = [found for found in catalogued() if found.name in names]
    run = measure(chosen, TlsOptions(choice, timing), progress)
    if run.partial:
        raise KeyboardInterrupt
    return [outcome_of(ratio, run) for ratio in wanted], run


def outcome_of(ratio: TlsRatio, run: TlsRun) -> Outcome:
    cases = {case.name: case for case in run.cases if case.certificate == ratio.certificate}
    case, base = cases[ratio.implementation], cases[ratio.base]
    if problem := _problem(case, ratio) or _problem(base, ratio):
        return unmeasured(ratio, problem)
    blank = unmeasured(ratio, Problem("skipped", "too few connections"))
    if not ratio.load:
        assert case.handshake
        assert base.handshake
        sizes = case.handshake.flights.total_bytes, base.handshake.flights.total_bytes
        return _without_interval(blank, sizes, "bytes", "exact")
    load, base_load = case.load(*ratio.load), base.load(*ratio.load)
    assert load
    assert base_load
    if ratio.operation.startswith("throughput"):
        return _throughput(blank, load, base_load)
    if load.mode == "idle":
        found = ratio_of(base_load.latency_ns, load.latency_ns)
        medians = load.latency_ns.median, base_load.latency_ns.median
        return measured(blank, found, medians, "ns", direction(blank.published, found))
    if not load.p75_ns or not base_load.p75_ns:
        return blank
    return _without_interval(blank, (load.p75_ns, base_load.p75_ns), "ns", "75th percentiles")


def _problem(case: Case, ratio: TlsRatio) -> Problem | None:
    return case.problem or (case.server_problem if ratio.load else None)


def _throughput(blank: Outcome, load: Load, base: Load) -> Outcome:
    """Unless the server was the limit in both, the ratio does not say which server is faster."""
    found = ratio_of(base.per_second, load.per_second)
    limits = [_LIMITS[x.bottleneck] for x in (load, base) if x.bottleneck in _LIMITS]
    as_times = ratio_of(load.per_second, base.per_second)
    reason = limits[0] if limits else direction(1 / blank.published, as_times)
    rates = load.per_second.median, base.per_second.median
    return replace(
        measured(blank, found, rates, "connections/s", reason),
        ours_by_server_cpu=ratio_of(load.server_cpu_ns, base.server_cpu_ns).centre,
    )


def _without_interval(
    blank: Outcome, values: tuple[float, float], unit: str, reason: str
) -> Outcome:
    return measured(blank, Interval(values[0] / values[1], None, None), values, unit, reason)
