"""Charts with one named row for each scheme or implementation.

A mark has `row`, the row's label, and `flagged`. On a narrow screen the label goes above its row,
so that the plot keeps the whole width.
"""

from collections.abc import Sequence

from harness.analysis.statistics import Interval
from harness.reports.charts import vega
from harness.reports.charts.figure import Mark, Spec
from harness.reports.charts.names import Name
from harness.reports.charts.vega import Style, at, mark, scaled, subset

_LABEL_HEIGHT = 15
MIDDLE = f"scale('y', datum.row) + (pitch + (narrow ? {_LABEL_HEIGHT} : 0)) / 2"


def row_chart(
    row_height: int,
    *,
    signals: Sequence[Spec],
    data: Sequence[Spec],
    scales: Sequence[Spec],
    marks: Sequence[Spec],
    **parts: object,
) -> Spec:
    extents = {"fields": ["x", "x"], "ops": ["min", "max"], "as": ["least", "most"]}
    rows = {"type": "aggregate", "groupby": ["row", "flagged"], **extents}
    labels = mark(
        "text",
        "rows",
        text={"field": "row"},
        x=at("narrow ? 0 : -10"),
        y=at(f"narrow ? scale('y', datum.row) + 10 : {MIDDLE}"),
        align=at("narrow ? 'left' : 'right'"),
        limit=at("narrow ? room - 30 : 300"),
        fill=at(f"datum.flagged ? '{vega.ALERT}' : '{vega.INK}'"),
        tooltip={"field": "row"},
    )
    return vega.chart(
        signals=[
            {"name": "pitch", "update": f"{row_height} + (narrow ? {_LABEL_HEIGHT} : 0)"},
            {"name": "height", "update": "length(domain('y')) * pitch"},
            *signals,
        ],
        data=[{"name": "rows", "source": "marks", "transform": [rows]}, *data],
        scales=[
            {
                "name": "y",
                "type": "band",
                "domain": {"data": "marks", "field": "row"},
                "range": {"step": at("pitch")},
            },
            *scales,
        ],
        marks=[*marks, labels],
        **parts,
    )


def row_mark(name: Name, tip: str, **more: object) -> Mark:
    """A mark in the row of `name`. The tooltip has the name above `tip`."""
    known = {"scheme": name.scheme, "name": name.text, "flagged": bool(name.flags)}
    return {**known, "row": name.label, "tip": f"{name.label}\n{tip}".rstrip(), **more}


def dot(name: Name, series: str, x: Interval | None, tip: str, **more: object) -> Mark:
    """A mark for `dot_chart`. `more` may give a `text` beside it and a shift down, `lane`."""
    ends = {"x": x.centre, "low": x.low, "high": x.high} if x else {"x": None}
    return row_mark(name, tip, series=series, **ends, **more)


def dot_chart(
    title: str,
    styles: Sequence[Style],
    *,
    scale: str = "log",
    suffix: str = "",
    row_height: int = 20,
    baseline: float | None = None,
    joined: bool = False,
) -> Spec:
    """A chart of dots along one axis. With `joined`, a line joins each row's dots.

    The views give `vega.axis_signals('x')`, and may give an `xTitle` in place of `title`.
    """
    y = at(f"{MIDDLE} + (datum.lane || 0)")
    colour = scaled("stroke", "series")
    end = "datum.high && datum.high <= xDomain[1] ? datum.high : datum.x"
    x = vega.number_scale("x", scale, "width")
    marks = [
        mark("rule", "rows", x=0, x2=at("width"), y=at(MIDDLE), stroke=vega.FAINT),
        mark(
            "rule",
            "rows",
            x=at("isValid(datum.least) ? scale('x', datum.least) : 0"),
            x2=at("isValid(datum.most) ? scale('x', datum.most) : 0"),
            y=at(MIDDLE),
            stroke=vega.RULE if joined else "transparent",
            strokeWidth=3,
        ),
        mark(
            "rule",
            "intervals",
            x=scaled("x", "low"),
            x2=scaled("x", "high"),
            y=y,
            stroke=colour,
            strokeWidth=2,
            strokeOpacity=0.6,
        ),
        mark(
            "symbol",
            "dots",
            x=scaled("x", "x"),
            y=y,
            size=at("scale('fill', datum.series) == 'transparent' ? 130 : 50"),
            shape=scaled("shape", "series"),
            fill=scaled("fill", "series"),
            stroke=colour,
            strokeWidth=1.4,
            tooltip=vega.TOOLTIP,
        ),
        mark(
            "text",
            "texts",
            x=at(f"isValid(datum.x) ? scale('x', {end}) + 9 : 4"),
            y=at(f"{MIDDLE} - (isValid(datum.x) ? 7 * (datum.high > xDomain[1]) : 0)"),
            text={"field": "text"},
            fontSize=11,
            fill=vega.MUTED,
            tooltip=vega.TOOLTIP,
        ),
    ]
    if baseline is not None:
        line = {"x": {"scale": "x", "value": baseline}, "y": {"value": 0}, "y2": at("height")}
        update = {**line, "stroke": {"value": vega.MUTED}, "opacity": at("narrow ? 0.3 : 1")}
        marks.insert(0, {"type": "rule", "encode": {"update": update}})
    return row_chart(
        row_height,
        signals=[*vega.axis_signals("x"), {"name": "xTitle", "value": title}],
        data=[
            subset("dots", "isValid(datum.x)"),
            subset("intervals", "isValid(datum.low) && isValid(datum.high)"),
            subset("texts", "datum.text"),
        ],
        scales=[
            {**x, "zero": False},
            *vega.style_scales(styles),
        ],
        marks=marks,
        axes=[
            vega.axis("x", "top", at("xTitle"), suffix=suffix),
            vega.axis("x", "bottom", None, suffix=suffix, grid=False),
        ],
        legends=[vega.legend(styles)],
    )


def log_extent(marks: Sequence[Mark], *also: float, margin: float = 0.06) -> dict[str, object]:
    return vega.log_axis("x", [*vega.extent(marks, "x"), *also], margin)


def in_use(styles: Sequence[Style], marks: Sequence[Mark]) -> list[Style]:
    names = {found["series"] for found in marks}
    return [style for style in styles if style.name in names]
