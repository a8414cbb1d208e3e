"""Keeps only the digits that an interval supports."""

import math
from decimal import ROUND_CEILING, Decimal

from harness.analysis.statistics import Interval
from harness.reports.tables.model import Cell

DIGITS_WITHOUT_INTERVAL = 3
LEAST_DIGITS, MOST_DIGITS = 2, 5


def rounded(interval: Interval) -> tuple[str, str | None]:
    """A value and its margin, which together always cover the interval.

    Both end at the margin's first digit, or at its second where the first is 1 or 2.
    """
    centre = Decimal(repr(interval.centre))
    first = centre.adjusted() if centre else 0
    if interval.low is None or interval.high is None:
        return f"{centre.quantize(_unit(first + 1 - DIGITS_WITHOUT_INTERVAL)):f}", None
    ends = Decimal(repr(interval.low)), Decimal(repr(interval.high))
    place = first + 1 - MOST_DIGITS
    if reach := max(abs(end - centre) for end in ends):
        supported = reach.adjusted() - (reach.as_tuple().digits[0] < 3)
        place = max(place, min(supported, first + 1 - LEAST_DIGITS))
    value = centre.quantize(_unit(place))
    steps = (max(abs(end - value) for end in ends) / _unit(place)).to_integral_value(ROUND_CEILING)
    return f"{value:f}", f"{max(int(steps), 1) * _unit(place):f}"


def interval_cell(interval: Interval | None) -> Cell:
    if not interval:
        return Cell()
    text, margin = rounded(interval)
    return Cell(text, interval.centre, margin)


def percent_margin(time: Interval) -> str | None:
    """How far the further end of the interval lies, in percent and rounded up."""
    if time.low is None or time.high is None or not time.centre:
        return None
    percent = 100 * max(time.high - time.centre, time.centre - time.low) / time.centre
    return f"{math.ceil(10 * percent) / 10:.1f}" if percent <= 9.9 else str(math.ceil(percent))


def _unit(place: int) -> Decimal:
    return Decimal(1).scaleb(place)
