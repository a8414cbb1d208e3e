"""Turns what was observed of each trial into the cases of a TLS run."""

from collections.abc import Sequence
from dataclasses import replace

from harness.analysis.load import load_of, spread
from harness.measure.cycles import QuietCore
from harness.measure.tls.driver import PARTS
from harness.measure.tls.rounds import Trial
from harness.model.scheme import Problem, Scheme
from harness.model.tls import BASELINES, Case, Certificate, Handshake
from harness.system.machine import without_paths
from harness.workflows import summary
from harness.workflows.tls.setting import Offer

INTERRUPTED = Problem("skipped", "the run was interrupted before it was measured")


def schemes_of(offers: Sequence[Offer]) -> tuple[Scheme, ...]:
    ours = summary.schemes_of([offer.entry for offer in offers if offer.entry])
    return tuple({scheme.id: scheme for scheme in (*BASELINES.values(), *ours)}.values())


def case_of(
    offer: Offer,
    kind: Certificate,
    trial: Trial | None,
    openssl: str,
    absence: Problem | None,
    core: QuietCore,
) -> Case:
    """`absence` is why nginx has no figures, if it has none through no fault of the case."""
    case = _blank(offer, kind, openssl)
    if not trial:
        return replace(case, problem=_portable(offer.problem))
    if trial.fault:
        return replace(case, problem=_portable(Problem("failed", trial.fault)))
    if not trial.first or not trial.observations:
        return replace(case, problem=INTERRUPTED)
    client, server, total = (spread(seen.time(p) for seen in trial.observations) for p in PARTS)
    samples = sum(seen.trials for seen in trial.observations)
    cycles = core.all_cycles(trial.seen, PARTS).values()
    case = replace(case, handshake=Handshake(*trial.first, client, server, total, samples, *cycles))
    if trial.server_problem or not trial.windows:
        return replace(case, server_problem=_portable(trial.server_problem or absence))
    loads = (load_of(*key, [found[key] for found in trial.windows]) for key in trial.windows[0])
    return replace(case, loads=tuple(loads))


def _blank(offer: Offer, kind: Certificate, openssl: str) -> Case:
    group = offer.group
    if not offer.entry:
        return Case(group.name, BASELINES[group.name].id, f"libssl-{openssl}", "none", kind)
    candidate = offer.entry.candidate
    found = candidate.implementation
    build = (candidate.compiler, candidate.cflags, found.constant_time)
    return Case(group.name, found.scheme.id, found.backend, group.hybrid, kind, *build)


def _portable(problem: Problem | None) -> Problem | None:
    return problem and replace(problem, reason=without_paths(problem.reason))
