"""A calibration as records and as a document."""

from collections.abc import Iterator
from dataclasses import asdict

from harness.analysis.statistics import failure_upper_bound
from harness.model.verdict import Calibration
from harness.reports.tables.model import Block, Columns, Table


def calibration_records(calibration: Calibration) -> list[dict[str, object]]:
    alarms, gates = calibration.count(0)
    shared = {
        "false_alarm_rate": alarms / gates,
        "false_alarm_upper_bound": failure_upper_bound(alarms, gates),
        "smallest_slowdown_seen": calibration.smallest_seen,
        "threshold": calibration.threshold,
        "implementations": " ".join(calibration.implementations),
        "clock": calibration.clock.name,
        "seed": calibration.seed,
    }
    return [{**asdict(tally), **shared} for tally in calibration.tallies]


def calibration_document(calibration: Calibration) -> Iterator[Block]:
    of = Columns(calibration.tallies)
    columns = [
        of.figure("planted", lambda t: f"{100 * t.slowdown:g}%" if t.slowdown else "none"),
        of.text("other core", lambda t: "busy" if t.busy else "left alone"),
        of.figure("gates", lambda t: t.gates),
        of.figure("regressed", lambda t: t.alarms),
        of.figure("inconclusive", lambda t: t.inconclusive),
        of.figure("measured", lambda t: f"{t.measured_slowdown:+.2%}"),
        of.figure("processes", lambda t: f"{t.processes:.0f}"),
        of.figure("seconds", lambda t: f"{t.seconds:.1f}"),
    ]
    yield from (Table([], columns), "")
    yield (
        f"Gates on {', '.join(calibration.implementations)} in turn, with a threshold of"
        f" {100 * calibration.threshold:g}%. Seed {calibration.seed}."
    )
    alarms, gates = calibration.count(0)
    bound = failure_upper_bound(alarms, gates)
    yield f"False alarms: {alarms} in {gates} gates (95% upper bound {bound:.1%})."
    if (seen := calibration.smallest_seen) is None:
        yield "No slowdown was caught in 95% of its gates; try --thorough or --slowdown."
    else:
        caught, gates = calibration.count(seen)
        yield f"Smallest slowdown seen: {100 * seen:g}%, caught in {caught} of {gates} gates."
