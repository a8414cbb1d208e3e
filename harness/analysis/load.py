"""From windows of connections to a server's rates, latencies and bottleneck."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from harness.analysis.statistics import Interval, median_interval, paired_ratio, stepless_median
from harness.model.tls import Bottleneck, Load, Mode, Spread

SATURATED = 0.85
"""A side that is this busy is the limit. Filling and draining the window idles it a little."""


@dataclass(frozen=True)
class Window:
    """One process's connections for one page. `elapsed_ns` runs until the last has ended."""

    group: str
    latencies_ns: Sequence[int]
    elapsed_ns: int
    server_cpu_ns: int
    client_cpu_ns: int
    client_cores: int


def spread(values: Iterable[float]) -> Spread:
    """Each value is one process's."""
    processes = tuple(float(f"{value:.6g}") for value in values)
    found = median_interval(processes)
    return Spread(float(f"{found.centre:.7g}"), found.low, found.high, processes)


def interval_of(found: Spread, scale: float = 1) -> Interval:
    return Interval(found.median, found.ci_low, found.ci_high).scaled(scale)


def ratio_of(base: Spread, other: Spread) -> Interval:
    """`other` over `base`, from one TLS run, paired by round."""
    rounds = min(len(base.processes), len(other.processes))
    return paired_ratio(base.processes[:rounds], other.processes[:rounds])


def percentile(ordered: Sequence[int], percent: int) -> float | None:
    """By nearest rank. None if that would only be the greatest value."""
    rank = math.ceil(percent * len(ordered) / 100)
    return ordered[rank - 1] if rank < len(ordered) else None


def bottleneck(server_busy: float, client_busy: float) -> Bottleneck:
    """With neither saturated, they share a core or other programs have taken their time."""
    if max(server_busy, client_busy) < SATURATED:
        return "unclear"
    return "server" if server_busy >= client_busy else "client"


def load_of(page_bytes: int, mode: Mode, windows: Sequence[Window]) -> Load:
    ordered = sorted(latency for window in windows for latency in window.latencies_ns)
    elapsed_ns = sum(window.elapsed_ns for window in windows)
    server_busy = min(sum(w.server_cpu_ns for w in windows) / elapsed_ns, 1)
    client_busy = min(sum(w.client_cpu_ns / w.client_cores for w in windows) / elapsed_ns, 1)
    return Load(
        page_bytes=page_bytes,
        mode=mode,
        negotiated_group=windows[0].group,
        connections=len(ordered),
        per_second=spread(1e9 * len(w.latencies_ns) / w.elapsed_ns for w in windows),
        latency_ns=spread(stepless_median(w.latencies_ns) for w in windows),
        p75_ns=percentile(ordered, 75),
        p90_ns=percentile(ordered, 90),
        p99_ns=percentile(ordered, 99),
        # A kernel that counts processor time in ticks may see none in a short window.
        server_cpu_ns=spread(max(w.server_cpu_ns, 1) / len(w.latencies_ns) for w in windows),
        server_busy=round(server_busy, 3),
        client_busy=round(client_busy, 3),
        bottleneck=bottleneck(server_busy, client_busy) if mode == "loaded" else None,
    )
