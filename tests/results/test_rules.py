"""The rules of results, each on the least that shows it."""

from dataclasses import replace
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.model.errors import InputError
from harness.model.run import Check, Series
from harness.results.constant_time import KnownChecks
from harness.results.filter import Filter
from harness.results.groups import enough_cycles, groups_of, kind_of, results_of
from harness.results.latest import latest, latest_results
from harness.results.quantities import records_of
from tests.support.runs import made_up_run, with_cycles, with_entries, without

LEAK = (Check("valgrind", "failed", "a secret index"),)


def groups(*runs, **options):
    return groups_of([result for run in runs for result in results_of(run)], **options)


def ranking(group):
    return [result.name for result in sorted(group.ranked, key=group.order)]


def two_builds(run):
    """Makes the run's first two entries builds of one implementation."""
    first, second, *others = run.entries
    return replace(run, entries=(first, replace(first, cflags=second.backend), *others))


def test_three_operations_sum_to_an_exchange_without_an_interval():
    (result,) = results_of(without(made_up_run({"a/ref": 100}), "exchange"))
    assert (result.summed, result.exchange) == (True, Series(0, "exchange", 300, median_ns=150))
    summed = {record["operation"]: record["summed"] for record in records_of(result)}
    assert summed == {"keypair": False, "encaps": False, "decaps": False, "exchange": True}
    assert not results_of(made_up_run({"a/ref": 100}))[0].summed


def test_a_build_that_lacks_an_operation_has_no_exchange_and_is_not_the_best():
    run = two_builds(without(made_up_run({"a/ref": 100, "a/-O2": 120}), "exchange"))
    lacking, whole = results_of(replace(run, series=run.series[1:]))
    assert (lacking.exchange, lacking.best, whole.best) == (None, False, True)


@pytest.mark.parametrize(
    "change", [{"machine": "other"}, {"origin": "SUPERCOP"}, {"unit": "ns"}, {"statistic": "mean"}]
)
def test_runs_that_differ_in_how_they_measured_are_apart(change):
    first, second = groups(made_up_run({"a/ref": 1}), made_up_run({"b/ref": 2}, day=2, **change))
    assert first.label != second.label
    assert kind_of(made_up_run({"a/ref": 1})) == kind_of(made_up_run({"b/ref": 2}, day=2))


def test_cycles_rank_a_group_and_a_row_without_them_has_no_rank():
    run = made_up_run({"a/ref": 100, "b/ref": 200, "c/ref": 1})
    (group,) = groups(with_cycles(run, {"a/ref": 900, "b/ref": 400}))
    a, _, c = group.results
    assert (ranking(group), group.warnings) == (["b/ref", "a/ref"], [])
    assert (group.measure(), group.measure("setup")) == ("undisturbed cycles", "median ticks")
    assert (group.never_undisturbed(a), group.never_undisturbed(c)) == (False, True)
    assert group.time(a).centre == 2700
    real = group.time(a, "encaps", unit_ns=1e3)
    assert (real.centre, real.low, real.high) == pytest.approx((0.225, 0.22275, 0.22725))


@pytest.mark.parametrize(
    ("have", "timed", "enough"),
    [
        *[(0, 0, True), (1, 1, True), (2, 2, True), (2, 3, True), (2, 4, True), (3, 6, True)],
        *[(0, 1, False), (1, 2, False), (2, 5, False), (3, 7, False)],
    ],
)
def test_cycles_need_half_of_the_rows_and_two_of_several(have, timed, enough):
    assert enough_cycles(have, timed) is enough


def test_with_too_few_cycles_all_fall_back_with_a_warning():
    run = made_up_run({"a/ref": 300, "b/ref": 200, "c/ref": 100, "d/ref": "skipped"})
    (group,) = groups(with_cycles(run, {"a/ref": 5}))
    assert (ranking(group), group.measure()) == (["c/ref", "b/ref", "a/ref"], "median ticks")
    (warning,) = group.warnings
    assert "1 of 3 timed rows" in warning


def test_the_best_build_goes_by_the_groups_figure():
    times, cycles = {"a/ref": 100, "a/-O2": 200}, {"a/ref": 900, "a/-O2": 400}
    run = two_builds(with_cycles(made_up_run(times), cycles))
    assert [result.best for result in results_of(run)] == [False, True]
    disturbed = with_cycles(made_up_run({"b/ref": 1, "c/ref": 2}, day=2), {})
    (group,) = groups(run, disturbed)
    assert [result.best for result in group.results[:2]] == [True, False]


def test_with_every_build_shown_it_is_builds_that_need_cycles():
    run = two_builds(with_cycles(made_up_run({"a/ref": 100, "a/-O2": 200}), {"a/ref": 900}))
    assert [groups(run, matrix=matrix)[0].by_cycles for matrix in (False, True)] == [True, False]


@given(st.lists(st.tuples(st.integers(1, 99), st.none() | st.integers(1, 99)), min_size=2))
def test_keeping_only_the_best_builds_changes_neither_figure_nor_ranking(builds):
    names = [f"s{index // 2}/{index}" for index in range(len(builds))]
    times, cycles = (dict(zip(names, part, strict=True)) for part in zip(*builds, strict=True))
    run = with_cycles(made_up_run(times), cycles)
    (whole,) = groups(replace(run, entries=tuple(replace(e, backend="ref") for e in run.entries)))
    (best,) = groups_of(result for result in whole.results if result.best)
    assert (best.by_cycles, ranking(best)) == (whole.by_cycles, ranking(whole))


def test_an_older_run_is_ranked_apart_and_the_remedy_names_what_to_measure():
    new = with_cycles(made_up_run({"a/ref": 100}, day=2), {"a/ref": 400})
    plain, cycles = groups(made_up_run({"b/ref": 1}), new)
    assert (plain.label, cycles.label) == ("lab (without cycles)", "lab (with cycles)")
    assert (ranking(plain), ranking(cycles)) == (["b/ref"], ["a/ref"])
    assert plain.warnings == cycles.warnings
    assert all(part in plain.warnings[0] for part in ("b/ref", "`harness run`"))
    for other in (made_up_run({"a/ref": 1}), made_up_run({"b/ref": 1}, origin="SUPERCOP")):
        assert not any(group.warnings for group in groups(other, new))


@pytest.mark.parametrize("unsafe", [{"constant_time": False}, {"constant_time_checks": LEAK}])
def test_code_that_may_leak_stands_for_a_scheme_only_if_no_other_was_timed(unsafe):
    times = {"a/fast": 1, "a/ref": 9, "a/avx2": 5, "b/fast": 1, "b/ref": "failed"}
    times |= {"c/fast": 1, "c/ref": 9}
    run = with_entries(made_up_run(times), {f"{scheme}/fast": unsafe for scheme in "abc"})
    expected = ["a/avx2", "b/fast", "c/ref"]
    assert [result.name for result in groups(run)[0].stand_ins] == expected
    (group,) = groups(with_cycles(run, {**times, "b/ref": None, "c/ref": None}))
    assert [result.name for result in group.stand_ins] == expected
    assert group.never_undisturbed(group.stand_ins[-1])


def test_only_the_same_check_of_the_same_binary_clears_a_leak():
    known, passed = KnownChecks(), (Check("valgrind", "ok"),)
    elsewhere = (Check("valgrind", "skipped", "not installed"), Check("timing", "ok"))
    assert known.add("lab", "leaky", LEAK) == LEAK
    assert known.add("lab", "mended", passed) == passed
    assert known.add("lab", "leaky", ()) == LEAK
    assert known.add("lab", "leaky", elsewhere) == (*LEAK, elsewhere[1])
    assert known.add("lab", "leaky", passed) == (*passed, elsewhere[1])
    assert (known.add("lab", None, LEAK), known.add("lab", None, ())) == (LEAK, ())


@pytest.mark.parametrize(
    ("statuses", "current"),
    [("ok ok", 1), ("ok failed", 1), ("ok skipped", 0), ("skipped skipped", 1), ("skipped ok", 1)],
)
def test_a_later_failure_hides_a_figure_and_a_later_skip_does_not(statuses, current):
    items = list(enumerate(statuses.split()))
    assert latest(items, lambda _: "same", lambda item: item[1] != "skipped") == [items[current]]
    runs = [made_up_run({"a/ref": 1 if s == "ok" else s}, day=1 + day) for day, s in items]
    (found,) = latest_results([result for run in runs for result in results_of(run)])
    assert found.run is runs[current]


def test_the_filter_ignores_case_and_names_the_nearest_of_what_it_lacks():
    files = [
        SimpleNamespace(id=f"2026{n}-abc", machine=name) for n, name in enumerate(["Zen", "m1"])
    ]
    assert Filter(machines=["zen"]).files(files) == files[:1]
    assert Filter(run_ids=["20261-A"]).files(files) == files[1:]
    with pytest.raises(InputError, match="no machine 'zan'; nearest: Zen"):
        Filter(machines=["zan"]).files(files)
    with pytest.raises(InputError, match="no run '20261'"):
        Filter(machines=["zen"], run_ids=["20261"]).files(files)
    assert Filter(machines=["zan", "M1"], strict=False).files(files) == files[1:]

    results = results_of(made_up_run({"frodo/ref": 1, "bcns/ref": 2}))
    with pytest.raises(InputError, match="nothing matches 'frdo'; nearest: frodo"):
        Filter(["frdo"]).select(results, lambda result: result.names)
    assert Filter(["frdo", "B*"], strict=False).select(results, lambda r: r.names) == results[1:]
