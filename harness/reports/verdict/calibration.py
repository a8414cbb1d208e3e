"""A calibration as records and as a terminal table."""

from dataclasses import asdict

from harness.analysis.statistics import failure_upper_bound
from harness.model.verdict import Calibration
from harness.reports.text import Column, paragraph, table_lines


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


def calibration_lines(calibration: Calibration, width: int) -> list[str]:
    tallies = calibration.tallies
    columns = [
        Column("planted", [f"{100 * t.slowdown:g}%" if t.slowdown else "none" for t in tallies]),
        Column("other core", ["busy" if t.busy else "left alone" for t in tallies], left=True),
        Column("gates", [str(t.gates) for t in tallies]),
        Column("regressed", [str(t.alarms) for t in tallies]),
        Column("inconclusive", [str(t.inconclusive) for t in tallies]),
        Column("measured", [f"{t.measured_slowdown:+.2%}" for t in tallies]),
        Column("processes", [f"{t.processes:.0f}" for t in tallies]),
        Column("seconds", [f"{t.seconds:.1f}" for t in tallies]),
    ]
    alarms, gates = calibration.count(0)
    notes = [
        f"Gates on {', '.join(calibration.implementations)} in turn, with a threshold of"
        f" {100 * calibration.threshold:g}%. Seed {calibration.seed}.",
        f"False alarms: {alarms} in {gates} gates"
        f" (95% upper bound {failure_upper_bound(alarms, gates):.1%}).",
    ]
    if (seen := calibration.smallest_seen) is None:
        notes.append("No slowdown was caught in 95% of its gates; try --thorough or --slowdown.")
    else:
        caught, gates = calibration.count(seen)
        notes.append(
            f"Smallest slowdown seen: {100 * seen:g}%, caught in {caught} of {gates} gates."
        )
    return [*table_lines(columns), "", *(line for n in notes for line in paragraph(n, width))]
