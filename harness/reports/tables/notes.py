"""The notes under a table: how to read it, and where each side's figures come from."""

from collections.abc import Iterator, Sequence

from harness.model.grouping import grouped
from harness.reports.provenance import clock_text, distinct, warnings
from harness.reports.tables.grid import Grid, Shape, Side
from harness.reports.tables.times import baselines
from harness.results import constant_time
from harness.results.result import SUM_NOTE, Result


def notes(
    grid: Grid, operations: Sequence[str], ranked_by: str | None, *, computed: bool
) -> list[str]:
    """`computed` says whether the table has any of our estimates."""
    shape = grid.shape
    lines = [
        "Times are medians unless a heading says otherwise. ± covers the 95% interval, and digits"
        " end where it does; a figure without ± has no interval."
    ]
    if operations and any(side.group.by_cycles for side in grid.sides):
        lines.append(
            "An undisturbed time is the median on a core that no other work slowed. A row that was"
            " never undisturbed has no such time, ratio or rank."
        )
    if shape.baseline:
        lines.append(
            "A ratio is the time over the baseline's on the same machine; above 1 is slower. Its ±"
            " spans both intervals; harness compare measures a paired ratio."
        )
    if ranked_by:
        lines.append(
            f"Ranks go by {ranked_by}, among the rows timed everywhere: one more than the number"
            " that are faster with no overlap of intervals. Two rows change order if each is so"
            " faster than the other somewhere."
        )
    if computed:
        lines.append("Computed bits are the core-SVP cost of the primal attack; ≤ marks a bound.")
    for side in grid.sides:
        bases = [base for base in baselines(grid, side) if base]
        lines += _of_side(side, bases, shape, "exchange" in operations)
    return lines + grid.warnings


def _of_side(side: Side, bases: Sequence[Result], shape: Shape, exchange: bool) -> Iterator[str]:
    used = [*side.by_row.values(), *bases]
    runs = list({result.run.id: result.run for result in used}.values())
    timed = [result for result in used if result.series]
    where = [
        *(distinct(run.environment.cpu for run in runs) or ["processor unknown"]),
        *distinct(f"{n} {v}" for result in timed for n, v in result.entry.libraries.items()),
        *distinct(
            f"commit {found.commit[:12]}{' with changes' if found.dirty else ''}"
            for run in runs
            if (found := run.revision) and found.commit
        ),
    ]
    sentences = [
        f"{side.label}: run {', '.join(sorted(run.id for run in runs))}; {'; '.join(where)}."
    ]
    sentences += _builds(timed, shape)
    sentences.append(clock_text(side.group))
    if exchange and any(result.summed for result in timed):
        sentences.append(SUM_NOTE)
    if any(result.entry.layout == "fixed" for result in timed):
        sentences.append("This binary only: relinking moves code by a few percent.")
    if shape.baseline:
        names = distinct(base.name for base in bases)
        sentences.append(
            f"Baseline: {shape.baseline if names[1:] else ''.join(names) or 'absent'}."
        )
    yield " ".join([*sentences, *distinct(text for run in runs for text in warnings(run))])
    for failure in constant_time.failures(result.entry for result in timed):
        yield f"{side.label}: {failure}"
    schemes, in_cells = {row.scheme for row in side.by_row}, set(used)
    for result in side.group.results:
        entry = result.entry
        failed = entry.status == "failed" and entry.scheme in schemes
        if failed or (entry.status == "skipped" and result in in_cells):
            name = " ".join(filter(None, [result.name, result.build if failed else ""]))
            yield f"{side.label}: {name} {entry.status}: {entry.reason}"


def _builds(timed: Sequence[Result], shape: Shape) -> list[str]:
    """The commonest compiler and flags, and the rows that had others."""
    builds = grouped(timed, lambda result: result.build or "not recorded")
    if not builds or (shape.rows == "build" and len(builds) > 1):
        return []
    usual = max(builds, key=lambda build: len(builds[build]))
    del builds[usual]
    others = [f"{b} for {', '.join(distinct(r.name for r in rs))}" for b, rs in builds.items()]
    return [f"Compiler: {'; '.join([usual, *others])}."]
