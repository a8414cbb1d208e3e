"""Forwards to `harness.results`."""

from harness.analysis.statistics import Interval
from harness.results.groups import results_of, shown
from harness.results.quantities import Record, records_of
from harness.results.result import MAIN_OPERATIONS, Result

__all__ = ["MAIN_OPERATIONS", "Record", "Result", "records_of", "results_of", "shown", "time_of"]


def time_of(result: Result, operation: str, unit_ns: float | None = None) -> Interval | None:
    return result.time(operation, unit_ns, cycles=False)
