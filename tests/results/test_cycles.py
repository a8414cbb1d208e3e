"""Undisturbed cycles in shaped tables, recommendations, the history and the lab's comparison."""

import json
import shlex
from dataclasses import replace

import pytest

from harness.model.policy import Policy
from harness.model.run import Series
from harness.reports import recommendation
from harness.reports.tables.grid import Shape
from harness.reports.tables.terminal import as_text
from harness.results.groups import results_of
from harness.results.recommend import advise
from harness.store import files
from harness.workflows.history import History
from harness.workflows.lab.run import across_machines
from harness.workflows.stored import stored_snapshots
from harness.workflows.table import Request, make_table
from tests.support.cli import harness
from tests.support.runs import made_up_run, with_cycles, with_entries

TIMES = {"a/ref": 1000, "b/ref": 2000, "c/ref": 10}
CYCLES = {"a/ref": 8000, "b/ref": 4000}
"""The opposite order to that of the plain figures, by which `c` would win."""


def run_with(cycles, times=TIMES, **changes):
    return with_cycles(made_up_run(times, **changes), cycles)


def table(store, output_format, warn=pytest.fail, **shape):
    request = Request(shape=Shape(**shape), shaped=bool(shape), output_format=output_format)
    text = make_table(store, request, warn, width=300).decode()
    return json.loads(text) if output_format == "json" else text


def test_people_see_cycles_and_records_keep_the_plain_figures_beside_them(tmp_path):
    files.save(tmp_path, run_with(CYCLES))
    shape = {"columns": ["exchange"], "baseline": "b"}
    a, _, c = table(tmp_path, "json", **shape)
    assert (a["exchange_median_ticks"], a["exchange_median_ticks_ci_low"]) == (3000, 2910)
    assert (a["exchange_cycles"], a["exchange_cycles_low"]) == (24000, 23760)
    assert (a["exchange_ratio"], a["exchange_cycles_ratio"]) == (0.5, 2)
    assert (c["exchange_median_ticks"], c["exchange_cycles"]) == (30, None)
    assert (a["figure"], a["cycles_basis"]) == ("undisturbed cycles", "calibrated")
    text = table(tmp_path, "table", **shape)
    assert ("calibrated against" in text, "not core cycles" in text) == (True, False)
    title, _, a, _, c = text.splitlines()[:5]
    assert ("undisturbed cycles" in title, "ticks" in title) == (True, False)
    assert a.split()[2:6] == ["24000", "±", "240", "2.00"]
    assert c.split() == ["c", "ref", "never", "undisturbed", "-"]


def test_a_unit_gives_the_real_time_of_the_cycles_and_the_set_up_stays_plain(tmp_path):
    run = run_with(CYCLES)
    files.save(tmp_path, replace(run, series=(*run.series, Series(0, "setup", 800, median_ns=400))))
    shape = {"columns": ["exchange", "setup"], "unit": "us"}
    a = table(tmp_path, "json", **shape)[0]
    assert (a["exchange_cycles_us"], a["exchange_median_us"]) == pytest.approx((6, 1.5))
    title, _, row = table(tmp_path, "table", **shape).splitlines()[:3]
    assert title.split("  ")[-1].strip() == "setup (us)"
    assert (row.split()[2], row.split()[-1]) == ("6.00", "0.400")


@pytest.mark.parametrize("shape", [{}, {"rows": "scheme"}])
@pytest.mark.parametrize("output_format", ["table", "markdown", "latex", "json", "csv"])
def test_every_format_warns_when_all_fall_back(tmp_path, output_format, shape):
    files.save(tmp_path, run_with({"a/ref": 8000}))
    told = []
    text = table(tmp_path, output_format, told.append, **shape)
    said = " ".join(told if output_format in ("json", "csv") else text.split())
    assert said.count("1 of 3 timed rows had an undisturbed core") == 1
    assert "24000" not in said


def test_a_table_of_schemes_falls_back_if_too_few_of_its_own_rows_have_cycles(tmp_path):
    times = {"a/ref": 10, "a/avx2": 5, "a/avx512": 4, "b/ref": 20}
    files.save(tmp_path, run_with({**times, "b/ref": None}, times))
    assert table(tmp_path, "json", rows="implementation")[0]["figure"] == "undisturbed cycles"
    assert table(tmp_path, "json", [].append, rows="scheme")[0]["figure"] == "median ticks"


def test_the_remake_command_gives_the_same_table_of_a_split_store(tmp_path):
    files.save(tmp_path, made_up_run({"a/ref": 5, "old/ref": 7}))
    files.save(tmp_path, run_with(CYCLES, day=2))
    first = harness("table", "--results", tmp_path, "--rows", "scheme", "--unit", "us").stdout
    assert all(part in first for part in ("lab (with cycles)", "lab (without cycles)", "two parts"))
    assert "changes order" not in first, "the parts have no row in common, so nothing has a rank"
    files.save(tmp_path, run_with(TIMES, day=3))
    command = shlex.split(first.partition("Remake with: ")[2])
    assert harness(*command[1:], "--results", tmp_path).stdout == first


def test_the_labs_comparison_ranks_by_cycles_against_a_baseline_that_has_them():
    runs = [
        run_with(CYCLES, {"c/ref": 1, **TIMES}, machine="one"),
        run_with({**CYCLES, "c/ref": 9}, machine="two"),
    ]
    results = [result for run in runs for result in results_of(run)]
    (found,) = across_machines(results, None, False, pytest.fail)
    ranks = {
        r["scheme"]: (r["one: rank"], r["one: exchange_cycles_ratio"]) for r in found.records()
    }
    assert ranks == {"a": (2, 1), "b": (1, 0.5), "c": (None, None)}


def recommended(run, **policy):
    advice = advise(results_of(run), Policy(**policy))
    return {record["scheme"]: record for record in recommendation.records(advice)}, advice


def test_recommend_ranks_by_the_real_time_of_cycles_and_excludes_a_row_without():
    found, advice = recommended(run_with(CYCLES), max_packets=3)
    assert [(name, r["rank"]) for name, r in found.items()] == [("b", 1), ("a", 2), ("c", None)]
    assert (found["b"]["server_ms"], found["b"]["cycles_basis"]) == (0.001, "calibrated")
    assert (
        found["c"]["reasons"] == "ref was never undisturbed, so it has no cycles; measure it again"
    )
    assert "undisturbed cycles" in " ".join(as_text(recommendation.document(advice), 999))


def test_recommend_falls_back_if_too_few_of_the_eligible_have_cycles():
    claims = {name: {"constant_time": True} for name in ("a/ref", "c/ref")}
    found, advice = recommended(with_entries(run_with(CYCLES), claims), constant_time=True)
    assert [(name, r["rank"]) for name, r in found.items()] == [("c", 1), ("a", 2), ("b", None)]
    assert (found["a"]["server_ms"], found["a"]["cycles_basis"]) == (0.0005, None)
    assert "1 of 2 timed rows" in recommendation.messages(advice)[0]


def history_of(store, runs, **options):
    for run in runs:
        files.save(store, run)
    history = History()
    for snapshot in stored_snapshots(store, pytest.fail, operations=["encaps"], **options):
        history.add(snapshot)
    return history


def test_the_change_to_cycles_is_no_step_and_a_change_in_them_is(tmp_path):
    slower = {**CYCLES, "a/ref": 12000}
    runs = [made_up_run(TIMES, day=day) for day in range(1, 7)]
    runs += [run_with(CYCLES if day < 13 else slower, day=day) for day in range(7, 19)]
    history = history_of(tmp_path, runs)
    (step,) = history.steps()
    assert (step.scheme, step.median_before, step.median_after) == ("a", 8000, 12000)
    assert (step.unit, step.cycles_basis, history.warnings) == ("cycles", "calibrated", [])


def test_disturbed_runs_form_a_plain_series_of_their_own_whatever_is_selected(tmp_path):
    runs = [run_with(CYCLES, day=day) for day in range(1, 7)]
    runs += [run_with({"a/ref": 16000}, day=day) for day in range(7, 13)]
    history = history_of(tmp_path, runs, selectors=["a"])
    assert history.steps() == []
    assert "6 of the runs had too few undisturbed rows" in history.warnings[0]


def test_slower_code_never_stands_for_a_scheme_without_a_warning(tmp_path):
    times = {"a/fast": 100, "a/ref": 1000, "b/ref": 2000, "b/slow": 9000, "c/ref": 10}
    run = run_with({**CYCLES, "c/ref": 1}, times)
    files.save(tmp_path, run)
    warning = "slower code is ranked in place of a/fast, which"
    assert warning in table(tmp_path, "table", rows="scheme")
    assert "slower code" not in table(tmp_path, "table", rows="implementation")
    (message,) = recommendation.messages(advise(results_of(run), Policy()))
    assert warning in message


def test_schemes_fall_back_if_only_their_slow_code_has_cycles(tmp_path):
    run = run_with(CYCLES, {"a/fast": 100, "a/ref": 1000, "b/fast": 200, "b/ref": 2000})
    files.save(tmp_path, run)
    assert "0 of 2 timed rows" in table(tmp_path, "table", rows="scheme")
    (advice,) = advise(results_of(run), Policy())
    assert [place.option.result.name for place in advice.placed] == ["a/fast", "b/fast"]


def test_advice_warns_of_a_scheme_that_only_a_busy_core_kept_out():
    run = run_with({**CYCLES, "e/ref": 1}, {**TIMES, "d/ref": 5, "e/ref": 1})
    run = with_entries(run, {"d/ref": {"key_reuse": False}})
    run = with_entries(run, {name: {"key_reuse": True} for name in TIMES})
    (message,) = recommendation.messages(advise(results_of(run), Policy(key_reuse=True)))
    assert "the ranking leaves out c, which met the policy" in message
