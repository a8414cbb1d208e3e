"""KEMs inside TLS 1.3: each side's time for a handshake, and nginx's connections a second."""

from collections.abc import Iterable, Iterator, Sequence

from harness.analysis.link import Link
from harness.analysis.load import interval_of
from harness.analysis.statistics import Interval
from harness.model.grouping import grouped
from harness.model.tls import PAGES
from harness.reports import tls
from harness.reports.charts.evidence import Evidence
from harness.reports.charts.figure import Figure, Mark, Spec, View, name_of, named_table
from harness.reports.charts.rows import dot, dot_chart, log_extent
from harness.reports.charts.times import microseconds, unranked_note
from harness.reports.charts.vega import INTERVALS, SHAPES, at, styles_for
from harness.reports.tables.model import Column, Columns
from harness.reports.tables.rounding import rounded
from harness.results.tls import Side, TlsResult, tls_groups

_SIDES: tuple[Side, ...] = ("client", "server")
_LIMITS = "The text beside a row says where the server was not the limit."


def handshake_figure(evidence: Evidence) -> Figure | None:
    if not (results := [result for result in evidence.tls if result.case.handshake]):
        return None
    groups, views = tls_groups(results), []
    for group in sorted(groups, key=lambda group: not group.by_cycles):
        measure = "undisturbed cycles" if group.by_cycles else "median µs"
        title = f"A handshake, {measure} (log scale)"
        for setting, found in grouped(group.results, _setting).items():
            marks = [mark for r in found for mark in _handshake_marks(r, group.by_cycles)]
            absent = [r.case.name for r in found if not r.time("total", cycles=group.by_cycles)]
            label = f"{setting}, {measure}" if len(groups) > 1 else setting
            views.append(_view(label, title, marks, unranked_note(absent)))
    spec = dot_chart(at("xTitle"), styles_for(_SIDES, SHAPES), joined=True)
    notes = [*tls.handshake_notes(results, Link()), *tls.tls_problems(evidence.tls)]
    notes += [INTERVALS, *tls.handshake_warnings(results)]
    return _figure(results, spec, views, tls.handshake_columns(results, Link()), notes)


def server_figure(evidence: Evidence) -> Figure | None:
    if not (results := [result for result in evidence.tls if result.case.loads]):
        return None
    title = "Connections a second, by page size (log scale)"
    views = [
        _view(setting, title, [mark for result in found for mark in _server_marks(result)])
        for setting, found in grouped(results, _setting).items()
    ]
    spec = dot_chart(at("xTitle"), styles_for(PAGES.values(), SHAPES), row_height=26)
    notes = [tls.LOADS, _LIMITS, INTERVALS, *tls.server_warnings(results)]
    return _figure(results, spec, views, tls.load_columns(results, details=True), notes)


def _figure(
    results: Sequence[TlsResult],
    spec: Spec,
    views: Sequence[View],
    columns: Iterable[Column],
    notes: Sequence[str],
) -> Figure:
    table = named_table(results, [Columns(results).text("setting", _setting), *columns], "Group")
    source = " ".join(tls.tls_sources(results))
    return Figure(spec, views, " ".join(notes), source, table, "Certificate and machine")


def _setting(result: TlsResult) -> str:
    """Each is a view, since times compare only within one."""
    return f"{result.case.certificate}, {result.run.machine}, OpenSSL {result.run.openssl}"


def _view(label: str, title: str, marks: Sequence[Mark], note: str = "") -> View:
    signals = {**log_extent(marks, margin=0.2), "xTitle": title}
    return View(label.partition(",")[0], label, marks, signals, note)


def _mark(result: TlsResult, series: str, found: Interval, unit: str, **more: object) -> Mark:
    tip = f"{series}: {' ± '.join(filter(None, rounded(found)))} {unit}"
    return dot(name_of(result), series, found, tip, **more)


def _handshake_marks(result: TlsResult, cycles: bool) -> Iterator[Mark]:
    for side in _SIDES:
        count, us = result.time(side, cycles=True), result.time(side, 1e3, cycles=cycles)
        if cycles and count and us:
            yield _mark(result, side, count, f"cycles, {microseconds(us.centre)} µs")
        elif us:
            yield _mark(result, side, us, "µs")


def _server_marks(result: TlsResult) -> Iterator[Mark]:
    loads = [load for page in PAGES if (load := result.case.load(page, "loaded"))]
    limits = sorted({str(load.bottleneck) for load in loads} - {"server"})
    fastest = max(loads, key=lambda load: load.per_second.ci_high or 0, default=None)
    for index, load in enumerate(loads):
        yield _mark(
            result,
            PAGES[load.page_bytes],
            interval_of(load.per_second),
            f"a second; limit: {load.bottleneck}",
            lane=4 * index - 6,
            text=f"limit: {'/'.join(limits)}" if limits and load is fastest else "",
        )
