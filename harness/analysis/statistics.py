"""Medians, their intervals, paired ratios and binomial bounds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

LEAST_PROCESSES = 6
"""Fewer give no 95% interval."""


@dataclass(frozen=True)
class Interval:
    """The ends are None when there are too few observations for the confidence asked."""

    centre: float
    low: float | None
    high: float | None

    def scaled(self, factor: float) -> "Interval":
        low, high = (None if end is None else end * factor for end in (self.low, self.high))
        return Interval(self.centre * factor, low, high)


def interval_rank(count: int, confidence: float = 0.95) -> int:
    """The largest k such that the k-th least and k-th greatest of `count` independent values
    enclose the true median with the given confidence, whatever their law; 0 if there is none."""
    rank, below = 0, 1
    while below / (1 << count) <= (1 - confidence) / 2:
        rank += 1
        below += math.comb(count, rank)
    return rank


def median_interval(values: Sequence[float], *, confidence: float = 0.95) -> Interval:
    return ranked_interval(values, interval_rank(len(values), confidence))


def ranked_interval(values: Sequence[float], rank: int) -> Interval:
    """The median, between the `rank`-th least and greatest; with no ends if `rank` is 0."""
    ordered = sorted(values)
    if rank == 0:
        return Interval(median(ordered), None, None)
    return Interval(median(ordered), ordered[rank - 1], ordered[-rank])


def paired_ratio(
    base: Sequence[float], candidate: Sequence[float], *, confidence: float = 0.95
) -> Interval:
    """Candidate time over base time; above 1 is slower.

    Each process gives one pair, because calls within it share its noise.
    """
    logs = [math.log(c / b) for b, c in zip(base, candidate, strict=True)]
    found = median_interval(logs, confidence=confidence)
    low, high = (None if end is None else math.exp(end) for end in (found.low, found.high))
    return Interval(math.exp(found.centre), low, high)


def stepless_median(samples: Sequence[float]) -> float:
    """The mean of the middle fifth: a median that is not tied to the clock's step.

    Timestamp counters advance tens of ticks at a time. Plain medians would land on the same step
    in every process, and so claim an interval of no width.
    """
    ordered = sorted(samples)
    cut = min(2 * len(ordered) // 5 + (len(ordered) % 5 > 2), (len(ordered) - 1) // 2)
    middle = ordered[cut : len(ordered) - cut]
    return sum(middle) / len(middle)


def failure_upper_bound(failures: int, trials: int, *, confidence: float = 0.95) -> float:
    """The exact one-sided bound of Clopper and Pearson."""
    if failures >= trials:
        return 1.0
    if failures == 0:
        return -math.expm1(math.log(1 - confidence) / trials)
    from scipy.special import betaincinv

    return float(betaincinv(failures + 1, trials - failures, confidence))
