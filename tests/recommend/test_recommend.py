from dataclasses import fields, replace

import pytest

from harness.analysis.statistics import Interval
from harness.model.estimate import Estimate
from harness.model.policy import Policy
from harness.model.run import Footprint
from harness.model.scheme import Sizes, Standing
from harness.reports import recommendation as report
from harness.reports.tables.terminal import as_text
from harness.results.groups import results_of
from harness.results.recommend import Cost, advise
from harness.store import files
from tests.support.cli import harness
from tests.support.runs import made_up_run

SOUND = {
    "scheme": {"kind": "frodokem", "notion": "cca", "standing": Standing("standardised")},
    "entry": {"constant_time": True, "key_reuse": True, "resident_bytes": 0},
    "estimate": {
        **dict.fromkeys(part.name for part in fields(Estimate)),
        "log2_failure": -130.0,
        "failure_kind": "estimate",
        "security_kind": "estimate",
        **dict.fromkeys(["failure_method", "security_method", "leaves_out"], ""),
        "classical_bits": 150.0,
        "quantum_bits": 135.0,
    },
    "footprint": {"stack_bytes": 9000, "heap_bytes": 100},
}
STRICT = {
    **dict.fromkeys(["cca", "key_reuse", "standardised", "unstructured", "constant_time"], True),
    "min_classical_bits": 150,
    "min_quantum_bits": 135,
    "max_log2_failure": -130,
    "max_bytes": 2000,
    "max_packets": 2,
    "max_stack_bytes": 9000,
    "max_heap_bytes": 100,
}


def run_of(name, ms=1.0, size=1000, machine="lab", **changes):
    """Each operation takes `ms`, give or take 3%, and each message is of `size` bytes."""
    part = {key: SOUND[key] | (changes.get(key) or {}) for key in SOUND}
    run = made_up_run({name: ms if isinstance(ms, str) else 2e6 * ms}, machine=machine)
    scheme = replace(run.schemes[0], **{"sizes": Sizes(size, 1, size, 32), **part["scheme"]})
    return replace(
        run,
        id=f"{run.id}-{len(name)}",
        schemes=(scheme,),
        entries=(replace(run.entries[0], **part["entry"]),),
        series=tuple(replace(s, footprint=Footprint(**part["footprint"])) for s in run.series),
        estimates={scheme.id: Estimate(**part["estimate"])} if changes.get("estimate", 1) else {},
    )


def advice(runs, **policy):
    (found,) = advise([result for run in runs for result in results_of(run)], Policy(**policy))
    return found


def verdicts(runs, **policy):
    return {record["scheme"]: record for record in report.records([advice(runs, **policy)])}


def test_a_scheme_exactly_at_every_limit_passes():
    record = verdicts([run_of("a/ref")], **STRICT)["a"]
    assert (record["eligible"], record["rank"], record["reasons"]) == (True, 1, "")
    assert record["handshake_ms"] == pytest.approx(30 + 3 + 2 * 1040 * 8 / 1e5)
    assert (record["server_ms"], record["client_ms_high"]) == (1, 2.06)


@pytest.mark.parametrize(
    ("key", "changes"),
    [
        ("min_classical_bits", {"estimate": {"classical_bits": 149.99}}),
        ("min_classical_bits", {"estimate": {"security_kind": "upper_bound"}}),
        ("min_quantum_bits", {"estimate": {"quantum_bits": 134.99}}),
        ("min_quantum_bits", {"estimate": {"quantum_bits": None}}),
        ("min_quantum_bits", {"estimate": None}),
        ("max_log2_failure", {"estimate": {"log2_failure": -129.99}}),
        ("max_log2_failure", {"estimate": None}),
        ("max_log2_failure", {"entry": {"trials": 500, "failed_exchanges": 1}}),
        ("cca", {"scheme": {"notion": "cpa"}}),
        ("cca", {"scheme": {"notion": "unknown"}}),
        ("key_reuse", {"entry": {"key_reuse": False}}),
        ("key_reuse", {"entry": {"key_reuse": None}}),
        ("standardised", {"scheme": {"standing": Standing("recommended")}}),
        ("unstructured", {"scheme": {"kind": "newhope"}}),
        ("unstructured", {"scheme": {"kind": None}}),
        ("unstructured", {"scheme": {"parameters": {"method": 2}}}),
        ("constant_time", {"entry": {"constant_time": False}}),
        ("constant_time", {"entry": {"constant_time": None}}),
        ("max_bytes", {"size": 1001}),
        ("max_packets", {"size": 1461}),
        ("max_stack_bytes", {"footprint": {"stack_bytes": 9001}}),
        ("max_stack_bytes", {"footprint": {"stack_bytes": None}}),
        ("max_heap_bytes", {"entry": {"resident_bytes": 1}}),
        ("max_heap_bytes", {"entry": {"resident_bytes": None}}),
    ],
)
def test_a_figure_that_falls_short_or_is_unknown_never_passes(key, changes):
    runs = [run_of("a/ref", **changes)]
    record = verdicts(runs, **{key: STRICT[key]})["a"]
    assert (record["eligible"], record["rank"]) == (False, None)
    assert record["reasons"].startswith(key)
    assert verdicts(runs)["a"]["eligible"]


def test_a_failure_rate_of_zero_meets_any_limit():
    runs = [run_of("a/ref", estimate={"log2_failure": None, "failure_kind": "zero"})]
    assert verdicts(runs, max_log2_failure=-9999)["a"]["eligible"]


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        *(
            (s, {"scheme": {"standing": Standing(s)}})
            for s in ("broken", "withdrawn", "experimental")
        ),
        ("experimental", {"scheme": {"custom": True}}),
        ("classical", {"scheme": {"family": "classical"}}),
        ("weak", {"estimate": {"classical_bits": 80.0}}),
        ("weak", {"estimate": {"log2_failure": -10.0}}),
    ],
)
def test_unsafe_schemes_are_recommended_only_if_allowed_by_name(kind, changes):
    runs = [run_of("a/ref", **changes)]
    assert verdicts(runs)["a"]["reasons"].startswith(kind)
    assert not advice(runs).remedies
    assert verdicts(runs, allow=[kind])["a"]["eligible"]


def test_a_scheme_is_its_fastest_back_end_that_passes():
    runs = [
        run_of("a/ref", 9),
        run_of("a/avx2", 1, entry={"constant_time": False}),
        run_of("a/neon", "skipped"),
        run_of("b/ref", "failed"),
    ]
    assert verdicts(runs)["a"]["backend"] == "ref", "variable-time code does not stand for it"
    assert verdicts(runs[1:])["a"]["backend"] == "avx2", "unless no other was timed"
    assert verdicts([*runs, run_of("a/avx512", 2)])["a"]["backend"] == "avx512"
    found = verdicts(runs, constant_time=True)
    assert found["a"]["backend"] == "ref"
    assert (found["b"]["eligible"], found["b"]["reasons"]) == (False, "ref failed: on purpose")


def test_overlapping_intervals_tie_and_the_front_keeps_the_trade_offs():
    shapes = {"a": (1, 1000), "b": (1.02, 1000), "c": (2, 500), "d": (3, 1000)}
    found = verdicts([run_of(f"{name}/ref", *shape) for name, shape in shapes.items()])
    assert [(r["rank"], r["tied"], r["pareto"]) for r in found.values()] == [
        (1, True, True),
        (1, True, True),
        (3, False, True),
        (4, False, False),
    ]


def test_the_winner_changes_where_the_bytes_saved_pay_for_the_time():
    """1,000 bytes less, for 3 ms more: 8,000 bits in 3 ms is 2.67 Mbit/s."""
    runs = [run_of("fast/ref", 1, 1000), run_of("small/ref", 2, 500)]
    small, fast = advice(runs).reigns
    assert (small.scheme, fast.scheme) == ("small", "fast")
    assert small.to_mbps == fast.from_mbps == pytest.approx(8 / 3, rel=1e-4)
    assert "then fast from 2.67 Mbit/s" in " ".join(as_text(report.document([advice(runs)]), 200))
    assert next(iter(verdicts(runs, bandwidth_mbps=1))) == "small"
    assert next(iter(verdicts(runs, bandwidth_mbps=1, rank_by="server"))) == "fast"


def test_other_bytes_of_the_protocol_can_cost_a_round_trip():
    record = verdicts([run_of("a/ref")], server_extra_bytes=14000)["a"]
    assert (record["packets"], record["round_trips"], record["exchange_bytes"]) == (12, 2, 2000)


def test_each_advised_relaxation_is_least_and_works():
    runs = [
        run_of("huge/ref", size=5000),
        run_of("large/ref", size=2000),
        run_of("frail/ref", estimate={"quantum_bits": 120.06}),
        run_of("both/ref", size=1500, estimate={"quantum_bits": 130.0}),
    ]
    assert advice(runs, max_bytes=2000, min_quantum_bits=135).remedies == [
        "lower min_quantum_bits to 120, which admits frail",
        "raise max_bytes to 4000, which admits large",
    ]
    assert verdicts(runs, max_bytes=2000, min_quantum_bits=120)["frail"]["eligible"]
    assert verdicts(runs, max_bytes=4000, min_quantum_bits=135)["large"]["eligible"]


def test_the_ranking_takes_costs_from_elsewhere():
    def measured(result, policy, group):
        time = Interval({"a": 9, "b": 1}[result.scheme.id], None, None)
        return Cost(time, time, 100, 100, "tls")

    results = [*results_of(run_of("a/ref", 1)), *results_of(run_of("b/ref", 9))]
    first = report.records(advise(results, Policy(), measured))[0]
    assert (first["scheme"], first["cost_basis"]) == ("b", "tls")


def test_the_command_ranks_each_machine_apart_and_says_what_to_relax(tmp_path):
    files.save(tmp_path, run_of("=1+1/ref", machine="<script>\x1b"))
    files.save(tmp_path, run_of("a/ref", 5, size=20000))
    asked = ["recommend", "--results", tmp_path, "--policy", "web-server"]
    done = harness(*asked, "--format", "json")
    assert [(r["machine"], r["scheme"], r["rank"]) for r in done.records] == [
        ("<script>\x1b", "=1+1", 1),
        ("lab", "a", None),
    ]
    assert "raise max_packets to 32, which admits a" in done.stderr
    text = harness(*asked, "--max-packets", "32", "--no-cca", "--constant-time").stdout
    assert text.count("1 of 1 schemes are eligible") == 2
    assert "\x1b" not in text
    assert "claim, not a test" in " ".join(text.split())
    assert "rtt_ms" in harness(*asked, "--rtt-ms", "-1", status=2).stderr
