"""TLS runs with undisturbed cycles in records, tables, charts and advice."""

from dataclasses import replace

import pytest

from harness.analysis.link import Link
from harness.model.policy import Policy
from harness.reports.charts.evidence import Evidence
from harness.reports.charts.tls import handshake_figure, server_figure
from harness.reports.recommendation import messages
from harness.reports.tls import tls_table, tls_warnings
from harness.results.groups import results_of
from harness.results.recommend import advise
from harness.results.tls import TLS_QUANTITIES, tls_records, tls_results
from harness.workflows.recommend import tls_cost_model
from tests.support.runs import made_up_run, with_cycles
from tests.support.tls import OVERHEAD_UP, made_up_tls_run, with_tls_cycles

PLAIN = made_up_tls_run({"a/ref": (900, 700), "b/ref": (100, 100), "busy/ref": (1, 1)})
CYCLES = {
    "x25519": (600_000, 400_000),
    "ecdh-p256": (600_000, 800_000),
    "a/ref": (800_000, 400_000),
    "b/ref": (2_000_000, 1_000_000),
}
"""At 4 GHz. Their order is not that of the plain figures."""
COUNTED = with_tls_cycles(PLAIN, CYCLES)
TOO_FEW = with_tls_cycles(PLAIN, {"a/ref": CYCLES["a/ref"]})


def record(run, scheme, mode="in-process"):
    found = (r for result in tls_results(run) for r in tls_records(result, Link()))
    return next(r for r in found if (r["scheme"], r["mode"]) == (scheme, mode))


def rows(*runs):
    table = tls_table([result for run in runs for result in tls_results(run)], "", Link())
    return {
        name.text: {column.title: column.cells[row] for column in table.columns}
        for row, name in enumerate(table.keys[0].cells)
    }


def test_records_gain_cycles_and_keep_their_plain_figures():
    new, old = record(COUNTED, "a"), record(PLAIN, "a")
    gained = {name: value for name, value in new.items() if "cycles" in name}
    assert gained == {
        "cycles": 1_200_000,
        "cycles_low": 1_188_000,
        "cycles_high": 1_212_000,
        "cycles_ns": 300_000,
        "cycles_basis": "calibrated",
        "cycles_reason": None,
        "client_cycles": 800_000,
        "client_cycles_low": 792_000,
        "client_cycles_high": 808_000,
        "server_cycles": 400_000,
        "server_cycles_low": 396_000,
        "server_cycles_high": 404_000,
    }
    assert new == old | gained
    assert list(new) == [quantity.name for quantity in TLS_QUANTITIES]


@pytest.mark.parametrize(
    ("run", "scheme", "mode", "reason"),
    [
        (PLAIN, "a", "in-process", "its run did not measure cycles"),
        (COUNTED, "busy", "in-process", "never undisturbed"),
        (COUNTED, "a", "loaded", "nginx is timed by the wall clock"),
        (made_up_tls_run({"a/ref": "failed"}), "a", "in-process", None),
    ],
)
def test_a_record_without_cycles_says_why(run, scheme, mode, reason):
    found = record(run, scheme, mode)
    assert (found["cycles"], found["client_cycles"], found["cycles_reason"]) == (None, None, reason)


def test_the_table_and_its_ratio_are_of_cycles():
    found = rows(COUNTED)
    titles = ("client kcycles", "server kcycles", "both µs", "cycles ratio")
    assert [found["a/ref"][title].value for title in titles] == pytest.approx([800, 400, 300, 1.2])
    assert found["a/ref"]["cycles ratio"].margin == "0.025"
    assert [found["busy/ref"][title].value for title in titles] == [None] * 4
    assert found["busy/ref"]["client kcycles"].text == "never undisturbed"
    assert not {"client µs", "ratio"} & set(found["a/ref"])
    assert found["a/ref"]["1 B /s"] == rows(PLAIN)["a/ref"]["1 B /s"]


def test_too_few_cycles_give_plain_figures_for_all_with_a_warning():
    assert rows(TOO_FEW) == rows(PLAIN)
    assert "1 of 5 timed rows" in tls_warnings(tls_results(TOO_FEW))[0]
    evidence = Evidence([], tls=tls_results(TOO_FEW))
    assert "1 of 5 timed rows" in handshake_figure(evidence).caption
    assert "1 of 5 timed rows" not in server_figure(evidence).caption


def test_noise_is_a_warning_only_for_figures_that_it_distorts():
    def warned(run, *, nginx):
        cases = tuple(case if nginx else replace(case, loads=()) for case in run.cases)
        noisy = replace(run, quiet_share=0.3, cases=cases)
        return any("noisy" in text for text in tls_warnings(tls_results(noisy)))

    assert warned(PLAIN, nginx=False)
    assert warned(COUNTED, nginx=True)
    assert not warned(COUNTED, nginx=False)


def test_an_older_run_shares_neither_a_column_nor_an_axis_with_cycles():
    older = made_up_tls_run({"old/ref": (50, 60)}, day=2)
    found = rows(older, COUNTED)
    titles = ("client kcycles", "client µs", "cycles ratio", "ratio")
    values = {name: [found[name][title].value for title in titles] for name in found}
    assert values["a/ref"] == pytest.approx([800, None, 1.2, None])
    assert values["old/ref"] == pytest.approx([None, 50, None, 0.22])

    both = [*tls_results(older)[2:], *tls_results(COUNTED)]
    cycles, plain = handshake_figure(Evidence([], tls=both)).views
    assert {m["name"]: m["x"] for m in cycles.marks if m["series"] == "client"} == {
        name: client for name, (client, _) in CYCLES.items()
    }
    assert "not ranked: busy/ref" in cycles.note
    assert [m["x"] for m in plain.marks] == pytest.approx([50, 60])
    assert "undisturbed cycles" in cycles.signals["xTitle"]
    assert "median µs" in plain.signals["xTitle"]


KEMS = made_up_run({"a/ref": 20_000, "b/ref": 40_000, "busy/ref": 60_000})
COUNTED_KEMS = with_cycles(KEMS, {"a/ref": 200_000, "b/ref": 400_000, "busy/ref": 240_000})
"""0.05, 0.1 and 0.06 ms for each operation."""


def advice(kems, handshakes):
    policy = Policy(rank_by="server")
    [found] = advise(results_of(kems), policy, tls_cost_model(tls_results(handshakes)))
    costs = {place.option.result.scheme.id: place.cost for place in found.placed}
    return costs, " ".join(messages([found]))


def server_ms(costs):
    return {name: (cost.basis, round(cost.server_ms.centre, 6)) for name, cost in costs.items()}


def test_recommend_takes_undisturbed_handshakes_and_estimates_a_disturbed_one():
    costs, said = advice(COUNTED_KEMS, COUNTED)
    assert server_ms(costs) == {
        "a": ("tls", 0.1),
        "b": ("tls", 0.25),
        "busy": ("kem+tls-overhead", 0.11),
    }
    assert "TLS run" not in said


@pytest.mark.parametrize("handshakes", [PLAIN, TOO_FEW])
def test_beside_cycles_recommend_takes_only_the_bytes_of_plain_handshakes(handshakes):
    costs, said = advice(COUNTED_KEMS, handshakes)
    assert server_ms(costs) == {"a": ("kem", 0.05), "b": ("kem", 0.1), "busy": ("kem", 0.06)}
    assert {cost.client_bytes for cost in costs.values()} == {1460 + OVERHEAD_UP}
    assert f"TLS run {PLAIN.id} lacks undisturbed cycles" in said


def test_beside_plain_kems_recommend_takes_the_plain_handshakes():
    costs, _ = advice(KEMS, COUNTED)
    assert server_ms(costs) == {"a": ("tls", 0.7), "b": ("tls", 0.1), "busy": ("tls", 0.001)}
