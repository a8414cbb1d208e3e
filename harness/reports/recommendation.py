"""A recommendation as records, and as text for people."""

from collections.abc import Iterator, Sequence

from harness.analysis.statistics import Interval
from harness.model.grouping import grouped, named_few
from harness.reports.provenance import distinct, warnings
from harness.reports.summary import whole_bits
from harness.reports.tables.model import Block, Columns, Heading, Paragraph, Table
from harness.reports.tables.rounding import interval_cell
from harness.results import constant_time
from harness.results.quantities import Record, Type, quantity
from harness.results.recommend import Advice, Option, Placed

_LEGEND = (
    "The handshake is modelled: measured times for both sides, plus the link without loss. ± covers"
    " the measured 95% intervals. A rank is one more than the number of schemes that are ahead with"
    " no overlap of intervals; = marks a tie. Q is our estimate of quantum core-SVP bits, and"
    " failure our computed log2 rate."
)

TYPES = {
    "eligible": Type.FLAG,
    **dict.fromkeys(["tied", "pareto", "key_reuse"], Type.FLAG_OR_UNKNOWN),
    **dict.fromkeys(["rank", "handshake_rank", "server_rank", "round_trips"], Type.COUNT),
    **{
        f"{time}_ms{end}": Type.REAL
        for time in ("handshake", "server", "client")
        for end in ("", "_low", "_high")
    },
}
"""Of the fields that are neither text nor in the registry of quantities."""


def records(rankings: Sequence[Advice]) -> list[Record]:
    """One for each group and scheme, the eligible first."""
    found = []
    for advice in rankings:
        found += [_record(advice, place.option, place) for place in advice.placed]
        found += [_record(advice, option, None) for option in advice.excluded]
    return found


def document(rankings: Sequence[Advice]) -> list[Block]:
    return [block for advice in rankings for block in ("", *_blocks(advice))][1:]


def messages(rankings: Sequence[Advice]) -> list[str]:
    """The warnings and remedies in the document, for which records have no place."""
    return distinct(text for advice in rankings for text in _messages(advice))


def _record(advice: Advice, option: Option, place: Placed | None) -> Record:
    result, cost, link = option.result, option.cost, advice.link

    def stored(*names: str) -> Record:
        return {name: quantity(name).value(result) for name in names}

    return {
        **stored("scheme"),
        "eligible": place is not None,
        "rank": place and place.rank,
        "reasons": _reasons(option),
        **stored("backend", "machine"),
        "tied": place and _is_tied(place, advice.placed),
        "pareto": place and place.pareto,
        "handshake_rank": place and place.handshake_rank,
        "server_rank": place and place.server_rank,
        **_timed("handshake_ms", cost.handshake_ms(link) if cost else None),
        **_timed("server_ms", cost.server_ms if cost else None),
        **_timed("client_ms", cost.client_ms if cost else None),
        "fastest_mbps": _ranges(advice, result.scheme.id) if place else None,
        **stored("exchange_bytes"),
        "packets": option.packets,
        "round_trips": cost and link.round_trips(cost.client_bytes, cost.server_bytes),
        **stored("stack_bytes", "computed_classical_bits", "computed_quantum_bits"),
        **stored("computed_security_kind", "computed_log2_failure", "computed_failure_kind"),
        **stored("notion", "standing", "claims_constant_time"),
        "constant_time_verdict": constant_time.verdict(result.entry),
        **result.entry.constant_time_statuses,
        "key_reuse": result.entry.key_reuse,
        "cost_basis": cost and cost.basis,
        "tls_run": cost and cost.tls_run,
        **stored("compiler", "cflags", "run", "origin", "statistic"),
        "cycles_basis": result.run.clock.cycles_basis if advice.group.by_cycles else None,
    }


def _timed(name: str, time: Interval | None) -> Record:
    values = (time.centre, time.low, time.high) if time else (None, None, None)
    names = (name, f"{name}_low", f"{name}_high")
    return {key: value and round(value, 7) for key, value in zip(names, values, strict=True)}


def _reasons(option: Option) -> str:
    return "; ".join(unmet.reason for unmet in option.unmet)


def _is_tied(place: Placed, placed: Sequence[Placed]) -> bool:
    return sum(other.rank == place.rank for other in placed) > 1


def _ranges(advice: Advice, scheme: str) -> str | None:
    """The bandwidths at which the scheme has the least handshake time."""
    reigns = [reign for reign in advice.reigns if reign.scheme == scheme]
    return ", ".join(f"{_figure(r.from_mbps)} to {_figure(r.to_mbps)}" for r in reigns) or None


def _figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def _shortage(advice: Advice) -> list[str]:
    """What to do when nothing is eligible."""
    if advice.placed:
        return []
    if not advice.remedies:
        return [
            f"Nothing on {advice.group.label} meets the policy: every scheme went untimed or is"
            " unsafe to advise. Run more schemes, or relax the default bar with --allow."
        ]
    return [
        f"Nothing on {advice.group.label} meets the policy. Relax it in one of these ways:",
        *(f"  - {remedy}" for remedy in advice.remedies),
    ]


def _messages(advice: Advice) -> list[str]:
    of_runs = distinct(text for run in reversed(advice.group.runs) for text in warnings(run))
    of_runs += distinct(place.cost.caveat for place in advice.placed)
    of_figures = [*advice.group.warnings, *_unranked(advice)]
    return [*of_figures, *of_runs, *_constant_time_warnings(advice), *_shortage(advice)]


def _unranked(advice: Advice) -> list[str]:
    """The warning that a scheme is left out for no other reason than a busy core."""
    names = [
        option.result.scheme.id
        for option in advice.excluded
        if advice.group.never_undisturbed(option.result) and len(option.unmet) == 1
    ]
    text = (
        f"WARNING: the ranking leaves out {named_few(names)}, which met the policy but never had"
        " an undisturbed core, and may be better. Measure again before you choose."
    )
    return [text] if names else []


def _constant_time_warnings(advice: Advice) -> list[str]:
    """A leak is told under any policy; a gap in the evidence, under one that needs the claim."""
    entries = [place.option.result.entry for place in advice.placed]
    notes = constant_time.failures(entries)
    verdicts = [constant_time.verdict(entry) for entry in entries]
    for verdict, meaning in (
        ("unverified", "the authors' claim, not a test; `harness run --constant-time` checks it"),
        ("partial", "the claim passed some methods, and others could not check it"),
    ):
        if advice.policy.constant_time and verdict in verdicts:
            share = f"{verdicts.count(verdict)} of the {len(verdicts)} eligible"
            notes.append(f"Constant time is {verdict} for {share}: {meaning}.")
    return notes


def _blocks(advice: Advice) -> Iterator[Block]:
    group, link = advice.group, advice.link
    asked = advice.policy.model_dump(mode="json", exclude_defaults=True, exclude=set(vars(link)))
    yield from _paragraphs(
        f"{group.label}: {len(advice.placed)} of {len(advice.placed) + len(advice.excluded)}"
        f" schemes are eligible. Link: {link.bandwidth_mbps:g} Mbit/s, round trip"
        f" {link.rtt_ms:g} ms, MTU {link.mtu_bytes}, initial window {link.initial_window_packets}.",
        f"Policy: {', '.join(_setting(*pair) for pair in asked.items()) or 'no requirements'}.",
    )
    if advice.placed:
        yield from ("", _ranking(advice), "")
        yield from _paragraphs(*_findings(advice))
    if advice.excluded:
        yield from ("", Heading("Not eligible"))
        for reasons, alike in grouped(advice.excluded, _reasons).items():
            yield Paragraph(f"  {', '.join(option.result.scheme.id for option in alike)}", 2)
            yield Paragraph(f"      {reasons}", 6)
    yield ""
    if advice.placed:
        figure = f"Times are converted from {group.measure()}."
        yield from _paragraphs(f"{_LEGEND} {figure}", *_tls_notes(advice.placed))
    runs = ", ".join(run.id for run in reversed(group.runs))
    yield from _paragraphs(f"Run {runs}.", *_messages(advice))


def _tls_notes(placed: Sequence[Placed]) -> list[str]:
    if not (runs := distinct(place.cost.tls_run for place in placed)):
        return []
    return [
        f"Costs are of whole TLS 1.3 handshakes, from TLS run {', '.join(runs)}. Where 'TLS' says"
        " estimated, they are the KEM's own plus what TLS added to the nearest measured one."
        " --no-tls ranks bare KEMs."
    ]


def _setting(key: str, value: object) -> str:
    if isinstance(value, list):
        return f"{key} {' '.join(value)}"
    return key if value is True else f"{key} {f'{value:g}' if isinstance(value, float) else value}"


def _paragraphs(*texts: str) -> list[Paragraph]:
    return [Paragraph(text, 4) for text in texts]


def _ranking(advice: Advice) -> Table:
    placed, link, of = advice.placed, advice.link, Columns(advice.placed)
    keys = [
        of.figure("rank", lambda p: f"{'=' if _is_tied(p, placed) else ''}{p.rank}"),
        of.text("implementation", lambda p: p.option.result.name),
    ]
    figures = [
        of.figure("handshake ms", lambda p: interval_cell(p.cost.handshake_ms(link))),
        of.figure("server ms", lambda p: interval_cell(p.cost.server_ms)),
        of.figure("bytes", lambda p: quantity("exchange_bytes").text(p.option.result)),
        of.figure("trips", lambda p: link.round_trips(p.cost.client_bytes, p.cost.server_bytes)),
        of.figure("Q", lambda p: whole_bits(p.option.result, "computed_quantum_bits")),
        of.figure("failure", lambda p: quantity("computed_log2_failure").text(p.option.result)),
    ]
    if any(place.cost.tls_run for place in placed):
        tls = of.figure("TLS", lambda p: "measured" if p.cost.basis == "tls" else "estimated")
        figures.append(tls)
    return Table(keys, figures)


def _findings(advice: Advice) -> list[str]:
    first = [
        f"{place.option.result.name} ({scheme.notion}, standing {scheme.standing.status},"
        f" constant time {constant_time.verdict(place.option.result.entry)})"
        for place in advice.placed
        if place.rank == 1 and (scheme := place.option.result.scheme)
    ]
    front = sorted((p for p in advice.placed if p.pareto), key=lambda p: p.cost.compute_ms.centre)
    goal = "server cost" if advice.policy.rank_by == "server" else "handshake time"
    opening, *later = advice.reigns
    turns = "".join(f", then {r.scheme} from {_figure(r.from_mbps)} Mbit/s" for r in later)
    span = f"from {opening.from_mbps:g} to {opening.to_mbps:g} Mbit/s"
    return [
        f"Best by {goal}{', tied' if first[1:] else ''}: {', '.join(first)}.",
        "Pareto front of computing time and bytes, from fastest to smallest:"
        f" {', '.join(place.option.result.scheme.id for place in front)}.",
        f"As bandwidth grows, the least median handshake time is that of {opening.scheme}{turns}."
        if turns
        else f"{opening.scheme} has the least median handshake time {span}.",
    ]
