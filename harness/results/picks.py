"""For each level of security, the standardised choice, the fastest scheme and the smallest."""

from dataclasses import dataclass, replace

from harness.analysis.ordering import clearly_less
from harness.model.policy import Policy
from harness.results.groups import Group, by_scheme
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
    passed_over: tuple[Result, ...]
    """Code that lacks the group's cycles, and beats one of the first two by the plain figures."""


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
    standard = [r for r in field if not unmet(r, None, Policy(standardised=True, cca=True))]
    ranked = [[result for result in found if group.time(result)] for found in (standard, field)]
    first = [next(iter(found), None) for found in ranked]
    close = tuple(found[0] for found in ranked if _is_close(group, found))
    missed = (*_passed_over(group, standard, first[0]), *_passed_over(group, field, first[1]))
    return Picks(bits, first[0], first[1], min(field, key=_message_bytes), close, missed)


def _passed_over(group: Group, field: list[Result], pick: Result | None) -> list[Result]:
    schemes, plain = by_scheme(field), replace(group, by_cycles=False)
    busy = [r for r in group.results if r.scheme.id in schemes and group.never_undisturbed(r)]
    return [r for r in busy if not r.may_leak and (not pick or plain.order(r) < plain.order(pick))]


def _is_close(group: Group, ranked: list[Result]) -> bool:
    times = [time for result in ranked if (time := group.time(result))]
    return not all(clearly_less(times[0], other) for other in times[1:])


def _message_bytes(result: Result) -> int:
    assert result.scheme.sizes
    return result.scheme.sizes.pk_bytes + result.scheme.sizes.ct_bytes
