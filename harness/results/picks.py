"""For each level of security, the standardised choice, the fastest scheme and the smallest."""

from dataclasses import dataclass

from harness.analysis.ordering import clearly_less
from harness.model.policy import Policy
from harness.results.groups import Group
from harness.results.requirements import WEAK_BELOW_BITS, unmet
from harness.results.result import Result

LEVELS = (128, 192, 256)
"""Computed classical bits."""


@dataclass(frozen=True)
class Picks:
    """Each is None if no scheme qualifies."""

    least_bits: int
    standardised: Result | None
    """The fastest that is standardised and secure against chosen ciphertexts."""
    fastest: Result | None
    smallest: Result
    close: tuple[Result, ...]
    """Those of the first two that are not clearly faster than the next in their field."""


def picks_of(group: Group) -> list[Picks]:
    """The lowest level first. One is left out if the next has the same picks.

    A scheme qualifies as it would for `harness recommend`, but never by code that may leak.
    """
    timed = [r for r in group.stand_ins if r.exchange and r.scheme.sizes and not r.may_leak]
    timed.sort(key=group.order)
    fields = {
        bits: [r for r in timed if not unmet(r, None, Policy(min_classical_bits=bits))]
        for bits in (WEAK_BELOW_BITS, *LEVELS)
    }
    if fields[LEVELS[0]]:
        del fields[WEAK_BELOW_BITS]
    levels = (_picks(group, bits, field) for bits, field in fields.items() if field)
    return list({(p.standardised, p.fastest, p.smallest): p for p in levels}.values())


def _picks(group: Group, bits: int, field: list[Result]) -> Picks:
    ranked = [result for result in field if group.time(result)]
    standard = [r for r in ranked if not unmet(r, None, Policy(standardised=True, cca=True))]
    close = tuple(found[0] for found in (standard, ranked) if _is_close(group, found))
    smallest = min(field, key=_message_bytes)
    return Picks(bits, next(iter(standard), None), next(iter(ranked), None), smallest, close)


def _is_close(group: Group, ranked: list[Result]) -> bool:
    times = [time for result in ranked if (time := group.time(result))]
    return not all(clearly_less(times[0], other) for other in times[1:])


def _message_bytes(result: Result) -> int:
    assert result.scheme.sizes
    return result.scheme.sizes.pk_bytes + result.scheme.sizes.ct_bytes
