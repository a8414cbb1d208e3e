"""`harness reproduce`: analytic cells are computed, and timing ratios are measured now."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.catalog.families import catalogued
from harness.model.errors import MachineError
from harness.model.progress import SILENT, Progress
from harness.model.scheme import Problem
from harness.model.tls import TlsRun
from harness.papers.ratios import Ratio, direction, measured, ratios, unmeasured
from harness.papers.tables import Table
from harness.papers.tls_ratios import tls_ratios
from harness.papers.verdicts import Outcome
from harness.reports.comparison import Comparison
from harness.workflows.compare import compare
from harness.workflows.job import TimingOptions
from harness.workflows.selection import obstacle
from harness.workflows.tls.reproduce import measure_ratios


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
    problems = _problems(wanted, timing)
    runnable = [r for r in wanted if not {r.implementation, r.base} & problems.keys()]
    comparisons = _measure(runnable, timing, progress) if timing else {}

    def outcome(ratio: Ratio) -> Outcome:
        if problem := problems.get(ratio.implementation) or problems.get(ratio.base):
            return unmeasured(ratio, problem)
        return _measured(ratio, comparisons[ratio.base])

    in_tls, run = measure_ratios([r for t in tables for r in tls_ratios(t)], timing, progress)

    def outcomes(table: Table) -> list[Outcome]:
        served = [
            found for found in in_tls if (found.paper, found.table) == (table.paper, table.id)
        ]
        return [*recompute(table), *map(outcome, ratios(table)), *served]

    return Reproduction([(t, outcomes(t)) for t in tables], list(comparisons.values()), run)


def _problems(wanted: Sequence[Ratio], timing: TimingOptions | None) -> dict[str, Problem]:
    """By implementation, for those that will not be measured."""
    if not timing:
        return {r.base: Problem("skipped", "timing was not asked for") for r in wanted}
    return {found.name: problem for found in catalogued() if (problem := obstacle(found))}


def _measure(
    wanted: Sequence[Ratio], timing: TimingOptions, progress: Progress
) -> dict[str, Comparison]:
    """One paired measurement for each base."""
    catalog = {found.name: found for found in catalogued()}
    others: dict[str, dict[str, None]] = {}
    for ratio in wanted:
        others.setdefault(ratio.base, {})[ratio.implementation] = None
    comparisons = {}
    for number, (base, names) in enumerate(others.items(), 1):
        progress.note(f"Measuring against {base} ({number} of {len(others)})")
        try:
            comparisons[base] = compare(
                catalog[base], [catalog[n] for n in names], timing, progress
            )
        except MachineError as error:
            raise MachineError(f"{error}; --no-timing gives the analytic cells alone") from None
    return comparisons


def _measured(ratio: Ratio, comparison: Comparison) -> Outcome:
    contender = next(
        other
        for other in comparison.others
        if other.candidate.implementation.name == ratio.implementation
    )
    blank = unmeasured(ratio, contender.problem or Problem("skipped", "it has no such component"))
    if not (found := contender.ratios.get(ratio.operation)):
        return blank
    reason = direction(ratio.published, found.interval)
    times = found.median, found.base_median
    return measured(blank, found.interval, times, comparison.clock.unit, reason)
