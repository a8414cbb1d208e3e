"""KEMs inside TLS 1.3: each side's time for a handshake, and nginx's connections a second."""

from collections.abc import Callable, Iterator, Sequence

from harness.analysis.link import Link
from harness.analysis.load import interval_of
from harness.analysis.statistics import Interval
from harness.model.tls import PAGES
from harness.reports import tls
from harness.reports.charts import vega
from harness.reports.charts.evidence import Evidence
from harness.reports.charts.figure import Cell, Figure, Heading, Mark, Row, Table, View
from harness.reports.charts.flags import tls_flags, tls_label
from harness.reports.charts.rows import dot, dot_chart, log_extent
from harness.reports.charts.vega import INTERVALS, Style
from harness.reports.tables import tls as tables
from harness.reports.tables.model import Column as Field
from harness.reports.tables.rounding import rounded
from harness.reports.tls import TlsResult

_SIDES = [Style("client", vega.BLUE), Style("server", vega.ORANGE, "square")]
_SHAPES = ("circle", "square", "diamond", "cross")
_PAGES = [Style(*style) for style in zip(PAGES.values(), vega.PALETTE, _SHAPES, strict=False)]


def handshake_figure(evidence: Evidence) -> Figure | None:
    results = [result for result in evidence.tls if result.case.handshake]
    if not results:
        return None
    return _figure(
        results,
        dot_chart("Median time for a handshake, µs (log scale)", _SIDES, joined=True),
        _handshake_marks,
        list(tables.handshake_columns(results, Link())),
        [*tables.handshake_notes(results, Link()), *tls.tls_problems(evidence.tls)],
    )


def server_figure(evidence: Evidence) -> Figure | None:
    results = [result for result in evidence.tls if result.case.loads]
    if not results:
        return None
    return _figure(
        results,
        dot_chart("Connections a second, by page size (log scale)", _PAGES, row_height=26),
        _server_marks,
        list(tables.load_columns(results, details=True)),
        [tables.LOADS, "The text beside a row says where the server was not the limit."],
    )


def _figure(
    results: Sequence[TlsResult],
    spec: dict[str, object],
    marks_of: Callable[[TlsResult], Iterator[Mark]],
    fields: Sequence[Field],
    notes: Sequence[str],
) -> Figure:
    """A view for each certificate, machine and OpenSSL: times compare only within one."""
    by_setting: dict[str, list[Mark]] = {}
    for result in results:
        by_setting.setdefault(_setting(result), []).extend(marks_of(result))
    views = [
        View(setting.partition(",")[0], setting, marks, log_extent(marks, margin=0.2))
        for setting, marks in by_setting.items()
    ]
    headings = [Heading(field.title, numeric=not field.left) for field in fields]
    rows = [
        Row(
            result.scheme,
            result.case.name,
            [Cell(_setting(result)), *(_cell(field, index) for field in fields)],
            tls_flags(result),
        )
        for index, result in enumerate(results)
    ]
    return Figure(
        spec,
        views,
        " ".join([*notes, INTERVALS, *tls.tls_warnings(results)]),
        " ".join(tls.tls_sources(results)),
        Table("Group", [Heading("setting", numeric=False), *headings], rows),
        chooser="Certificate and machine",
    )


def _setting(result: TlsResult) -> str:
    return f"{result.case.certificate}, {result.run.machine}, OpenSSL {result.run.openssl}"


def _cell(field: Field, index: int) -> Cell:
    cell = field.cells[index]
    value = None if isinstance(cell.value, str) else cell.value
    return Cell(cell.text, value, f"± {cell.margin}" if cell.margin else "")


def _mark(result: TlsResult, series: str, found: Interval, unit: str, **more: object) -> Mark:
    label, figure = tls_label(result), " ± ".join(filter(None, rounded(found)))
    return dot(
        result.scheme.id,
        label,
        series,
        found.centre,
        f"{label}\n{series}: {figure} {unit}",
        flagged=bool(tls_flags(result)),
        name=result.case.name,
        low=found.low,
        high=found.high,
        **more,
    )


def _handshake_marks(result: TlsResult) -> Iterator[Mark]:
    handshake = result.case.handshake
    assert handshake
    for style, time in zip(_SIDES, (handshake.client_ns, handshake.server_ns), strict=True):
        yield _mark(result, style.name, interval_of(time, 1e-3), "µs")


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
