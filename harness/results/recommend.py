"""Ranks the schemes that meet a policy by what one handshake costs over a link."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise

from harness.analysis.link import Link
from harness.analysis.ordering import pareto_front, ranks
from harness.analysis.statistics import Interval
from harness.model.grouping import grouped
from harness.model.policy import Policy
from harness.model.run import OPERATIONS
from harness.results.groups import NEVER_UNDISTURBED, Group, by_scheme, groups_of, may_stand_in
from harness.results.requirements import Unmet, unmet
from harness.results.result import Result

SEARCHED_MBPS = (0.001, 100_000.0)
_STEPS = 160
_MAX_REMEDIES = 5


@dataclass(frozen=True)
class Cost:
    """One handshake. The ranking knows nothing else, so any protocol's costs can be put here."""

    client_ms: Interval
    server_ms: Interval
    client_bytes: int
    server_bytes: int
    basis: str = "kem"
    """What was timed."""
    tls_run: str | None = None
    caveat: str | None = None
    """A warning that must go with a ranking by this cost."""

    @property
    def compute_ms(self) -> Interval:
        return total(self.client_ms, self.server_ms)

    def handshake_ms(self, link: Link) -> Interval:
        wire = link.exchange_ms(self.client_bytes, self.server_bytes)
        return total(self.compute_ms, Interval(wire, wire, wire))


CostModel = Callable[[Result, Policy, Group], Cost | None]
"""A result's cost by its group's figure; None if it has no such cost."""


@dataclass(frozen=True)
class Option:
    """One build of a scheme. It has a cost unless something is unmet."""

    result: Result
    cost: Cost | None
    packets: int | None
    unmet: Sequence[Unmet]


@dataclass(frozen=True)
class Placed:
    option: Option
    cost: Cost
    handshake_rank: int
    server_rank: int
    rank: int
    pareto: bool


@dataclass(frozen=True)
class Reign:
    """The bandwidths over which one scheme has the least median handshake time."""

    scheme: str
    from_mbps: float
    to_mbps: float


@dataclass(frozen=True)
class Advice:
    """The ranking of one group."""

    group: Group
    policy: Policy
    link: Link
    placed: Sequence[Placed]
    excluded: Sequence[Option]
    reigns: Sequence[Reign]
    remedies: Sequence[str]
    """Given only when nothing is placed."""


def total(*parts: Interval) -> Interval:
    """Adds the ends, since the times of one process rise and fall together."""
    centre = sum(part.centre for part in parts)
    lows = [part.low for part in parts if part.low is not None]
    highs = [part.high for part in parts if part.high is not None]
    if len(lows) == len(highs) == len(parts):
        return Interval(centre, sum(lows), sum(highs))
    return Interval(centre, None, None)


def kem_cost(result: Result, policy: Policy, group: Group) -> Cost | None:
    """As in TLS 1.3, the client makes a fresh key pair and the server encapsulates."""
    keypair, encaps, decaps = (group.time(result, operation, 1e6) for operation in OPERATIONS)
    if not (keypair and encaps and decaps and (sizes := result.scheme.sizes)):
        return None
    return Cost(
        client_ms=total(keypair, decaps),
        server_ms=encaps,
        client_bytes=sizes.pk_bytes + policy.client_extra_bytes,
        server_bytes=sizes.ct_bytes + policy.server_extra_bytes,
    )


def advise(
    results: Sequence[Result], policy: Policy, cost_of: CostModel = kem_cost
) -> list[Advice]:
    """One ranking for each group of results whose times may be compared."""
    given = {part.name: getattr(policy, part.name) for part in fields(Link)}
    link = Link(**{name: value for name, value in given.items() if value is not None})

    def options(group: Group) -> list[Option]:
        return [
            _option(result, group, policy, link, cost_of)
            for of_scheme in by_scheme(group.results).values()
            for result in may_stand_in(of_scheme)
        ]

    advice = []
    for group in groups_of(results):
        # Only the schemes that meet the policy are ranked, so they decide by which figure.
        plain = options(replace(group, by_cycles=False))
        eligible = by_scheme(option.result for option in plain if not option.unmet)
        chosen = group.for_rows(eligible.values()) if eligible else group
        advice.append(_ranked(options(chosen) if chosen.by_cycles else plain, chosen, policy, link))
    return advice


def _option(result: Result, group: Group, policy: Policy, link: Link, cost_of: CostModel) -> Option:
    entry, cost = result.entry, cost_of(result, policy, group)
    sized, untimed = cost, None
    if entry.status != "ok":
        untimed = f"{entry.backend} {entry.status}: {entry.reason}"
    elif group.never_undisturbed(result):
        untimed = f"{entry.backend} was {NEVER_UNDISTURBED}, so it has no cycles; measure it again"
        sized = cost_of(result, policy, replace(group, by_cycles=False))
    elif not cost:
        untimed = "its sizes or times in seconds are unknown"
    packets = link.packets(sized.client_bytes, sized.server_bytes) if sized else None
    missed = unmet(result, packets, policy)
    if untimed:
        return Option(result, None, packets, [Unmet("measured", untimed), *missed])
    return Option(result, cost, packets, missed)


def _ranked(options: Sequence[Option], group: Group, policy: Policy, link: Link) -> Advice:
    """Each scheme is represented by its fastest build that passes, or else by its nearest miss."""
    by_server = policy.rank_by == "server"

    def objective(cost: Cost) -> Interval:
        return cost.server_ms if by_server else cost.handshake_ms(link)

    schemes = grouped(options, lambda option: option.result.scheme.id)
    passing = [(option, option.cost) for option in options if option.cost and not option.unmet]
    passing.sort(key=lambda pair: (objective(pair[1]).centre, pair[0].result.scheme.id))
    best = [pairs[0] for pairs in grouped(passing, lambda pair: pair[0].result.scheme.id).values()]
    costs = {option.result.scheme.id: cost for option, cost in best}
    handshake = ranks([cost.handshake_ms(link) for _, cost in best])
    server = ranks([cost.server_ms for _, cost in best])
    front = pareto_front([(c.client_bytes + c.server_bytes, c.compute_ms) for _, c in best])
    placed = [
        Placed(option, cost, h, s, s if by_server else h, on_front)
        for (option, cost), h, s, on_front in zip(best, handshake, server, front, strict=True)
    ]
    return Advice(
        group=group,
        policy=policy,
        link=link,
        placed=sorted(placed, key=lambda place: place.rank),
        excluded=[
            min(builds, key=_distance) for name, builds in schemes.items() if name not in costs
        ],
        reigns=_reigns(costs, link),
        remedies=[] if placed else _remedies(options),
    )


def _reigns(costs: dict[str, Cost], link: Link) -> list[Reign]:
    compute = {name: cost.compute_ms.centre for name, cost in costs.items()}

    def winner(bandwidth_mbps: float) -> str:
        wire = replace(link, bandwidth_mbps=bandwidth_mbps).exchange_ms
        return min(
            costs,
            key=lambda n: (compute[n] + wire(costs[n].client_bytes, costs[n].server_bytes), n),
        )

    if not costs:
        return []
    least, most = SEARCHED_MBPS
    grid = [least * (most / least) ** (step / _STEPS) for step in range(_STEPS + 1)]
    winners = [(bandwidth, winner(bandwidth)) for bandwidth in grid]
    starts = [winners[0]]
    starts += [start for low, high in pairwise(winners) for start in _between(low, high, winner)]
    return [Reign(name, start, end) for (start, name), (end, _) in pairwise([*starts, (most, "")])]


def _between(
    low: tuple[float, str], high: tuple[float, str], winner: Callable[[float], str]
) -> list[tuple[float, str]]:
    """Each bandwidth between the two at which another scheme takes over, by bisection."""
    if low[1] == high[1]:
        return []
    middle = math.sqrt(low[0] * high[0])
    if high[0] < 1.00001 * low[0]:
        return [(middle, high[1])]
    found = middle, winner(middle)
    return _between(low, found, winner) + _between(found, high, winner)


def _distance(option: Option) -> tuple[bool, bool, int, list[float]]:
    """Of a scheme's builds, one that ran says more than one that failed, and that than a skip."""
    shortfalls = [missed.shortfall for missed in option.unmet]
    return not option.cost, option.result.entry.status == "skipped", len(shortfalls), shortfalls


def _remedies(options: Sequence[Option]) -> list[str]:
    """The smallest sets of requirements whose relaxing admits something, each by the least step."""
    curable = [option for option in options if all(missed.remedy for missed in option.unmet)]
    nearest: dict[frozenset[str], Option] = {}
    for option in sorted(curable, key=_distance):
        keys = frozenset(missed.requirement for missed in option.unmet)
        if not any(known <= keys for known in nearest):
            nearest[keys] = option
    return [
        f"{' and '.join(str(missed.remedy) for missed in option.unmet)},"
        f" which admits {option.result.scheme.id}"
        for option in list(nearest.values())[:_MAX_REMEDIES]
    ]
