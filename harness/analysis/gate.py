"""The gate's statistics: intervals for a median that stay valid however often one looks.

If the true median is m, each process falls above m like a fair coin, whatever the noise. A gambler
who bets that they fall above more often multiplies his stake by 1/α with probability at most α,
even if he may stop at any time (Ville's inequality). The interval holds every m on which he has
not yet won that much.
"""

import math
from collections.abc import Sequence
from functools import cache

from harness.analysis.statistics import Interval, ranked_interval
from harness.model.verdict import Verdict

FALSE_ALARM = 0.005
"""The chance that a gate fails although no true ratio is beyond the threshold."""
FALSE_CLEARANCE = 0.025
"""The chance of `unchanged` for a true ratio just beyond the threshold."""
_PATIENCE_FOR_GAINS = 40
"""No exit status depends on proving a gain, so it gets only this many processes."""
_BETS = (0.65, 0.8, 0.97)
"""The stake is split between these guesses at the coin, for much, some and little noise."""


@cache
def anytime_rank(count: int, error: float) -> int:
    """The largest k such that the k-th least value exceeds the true median, now or at any other
    count, with probability at most `error`; 0 if there is none."""
    rank = 0
    while rank < count // 2 and _winnings(count - rank, rank) >= 1 / error:
        rank += 1
    return rank


def _winnings(wins: int, losses: int) -> float:
    logs = (wins * math.log(2 * p) + losses * math.log(2 - 2 * p) for p in _BETS)
    return sum(math.exp(min(log, 700)) for log in logs) / len(_BETS)


def anytime_interval(ratios: Sequence[float], error: float) -> Interval:
    """Each end is wrong with probability at most `error`."""
    return ranked_interval(ratios, anytime_rank(len(ratios), error))


def verdict_of(interval: Interval, threshold: float) -> Verdict:
    """`unchanged` excludes a slowdown beyond the threshold, but not a gain."""
    if interval.low is None or interval.high is None:
        return "inconclusive"
    if interval.low > 1 + threshold:
        return "regressed"
    if interval.high < 1 / (1 + threshold):
        return "improved"
    return "unchanged" if interval.high <= 1 + threshold else "inconclusive"


class Comparison:
    """One operation of one implementation: its ratios, one from each process, and their verdict.

    Any ratio may help to clear it. Only those taken after `suspect` can convict it, so that the
    correction need count the suspects alone.
    """

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold
        self.ratios: list[float] = []
        self.verdict: Verdict = "inconclusive"
        self.interval = Interval(1, None, None)
        self.error = FALSE_CLEARANCE
        """Of each end of `interval`."""
        self.settled = False
        self._screened = 0
        self._suspects = 0

    @property
    def seems_moved(self) -> bool:
        return abs(math.log(self.interval.centre)) > math.log1p(self.threshold)

    @property
    def lead(self) -> int:
        """How many more ratios are beyond the threshold than within it."""
        return sum(1 if ratio > 1 + self.threshold else -1 for ratio in self.ratios)

    def suspect(self, suspects: int) -> None:
        """Ends the screening, which left this many comparisons open."""
        self._screened, self._suspects = len(self.ratios), suspects

    def add(self, ratio: float) -> None:
        if self.settled:
            return
        self.ratios.append(ratio)
        self.interval, self.error = anytime_interval(self.ratios, FALSE_CLEARANCE), FALSE_CLEARANCE
        cleared = verdict_of(self.interval, self.threshold) in ("unchanged", "improved")
        self.verdict = "unchanged" if cleared else "inconclusive"
        self.settled = cleared and (not self.seems_moved or len(self.ratios) >= _PATIENCE_FOR_GAINS)
        if self.settled or not self._suspects:
            return
        error = FALSE_ALARM / self._suspects
        fresh = anytime_interval(self.ratios[self._screened :], error)
        verdict = verdict_of(fresh, self.threshold)
        self.settled = verdict in ("regressed", "improved")
        if self.settled or (verdict == "inconclusive" and not cleared):
            self.verdict, self.interval, self.error = verdict, fresh, error
