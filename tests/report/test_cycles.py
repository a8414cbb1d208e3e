"""The report on runs with undisturbed cycles, alone and beside older ones."""

import re
from dataclasses import replace

import pytest

from harness.model.run import Check
from harness.reports.charts.topics import TOPICS
from harness.reports.html import results
from harness.results.quantities import QUANTITIES, Quantity, Type
from harness.store.files import save
from harness.workflows.report import Scope, gather, write_chart
from tests.report.stores import evidence_of, imported, run_of, scheme
from tests.report.test_figures import axis_titles, cells, figure, marks
from tests.report.test_report_command import page_of
from tests.support.runs import with_cycles

TIMES = {"a/ref": 900, "a/avx2": 100, "b/ref": 200, "busy/ref": 1}
CYCLES = {"a/ref": 4000, "a/avx2": 8000, "b/ref": 12_000}
"""Their order is not that of the plain figures, by which the disturbed row would win."""


def counted(cycles=CYCLES, **changes):
    return with_cycles(run_of(TIMES, **changes), cycles)


def test_cycles_choose_and_rank_and_a_row_without_them_is_named_but_not_drawn():
    found = figure("tradeoff", evidence_of(counted()))
    points = {m["name"]: (m["y"], m["front"]) for m in marks(found)}
    assert points == {"a/ref": (12_000, True), "b/ref": (36_000, False)}
    assert "12.0k cycles (11.9k to 12.1k, 3 µs)" in marks(found)[0]["tip"]
    assert "Exchange, undisturbed cycles" in axis_titles(found)
    assert "Never undisturbed, and so not ranked: busy/ref." in found.source
    cell = cells(found, "busy/ref")["exchange"]
    assert (cell.value, cell.detail) == (None, "never undisturbed")


def test_the_page_gives_cycles_with_real_time_and_lists_the_rows_without(tmp_path):
    text = page_of(tmp_path, counted(quiet_share=0.2))
    top, table = text.partition("<section")[0], text.partition('id="results"')[2]
    assert "undisturbed cycles" in top
    assert "not ranked: busy/ref" in top
    assert re.search(r'data-value="36000.0">36.0k <small>±1\.\d%, 9 µs', table)
    assert "Not ranked: 1" in table
    assert not re.search("median ticks|[Nn]oisy", text)


def test_too_few_cycles_give_plain_figures_for_all_with_a_warning(tmp_path):
    run = counted({"a/ref": 4000})
    found = figure("tradeoff", evidence_of(run))
    drawn = {m["name"]: m["y"] for m in marks(found)}
    assert drawn == {"a/avx2": 300, "b/ref": 600, "busy/ref": 3}
    assert "Exchange, median ticks" in axis_titles(found)
    assert "1 of 4 timed rows" in page_of(tmp_path, run).partition("<section")[0]
    chart = write_chart(Scope(tmp_path), "tradeoff", None, tmp_path / "c.svg", pytest.fail)
    assert "WARNING:" in chart.read_text(encoding="utf-8")


def test_the_trade_off_is_plain_if_its_page_is_though_every_scheme_has_some_cycles():
    times = {f"{s}/{b}": t for s in "ab" for b, t in (("ref", 900), ("avx2", 90), ("neon", 99))}
    evidence = evidence_of(with_cycles(run_of(times), {"a/ref": 4000, "b/ref": 5000}))
    assert "All figures are plain" in results.cautions(evidence.groups[0])[0]
    found = figure("tradeoff", evidence)
    assert {m["name"]: m["y"] for m in marks(found)} == {"a/avx2": 270, "b/avx2": 270}


def test_a_chart_says_by_itself_that_its_ranking_is_split_or_its_times_are_sums():
    split = evidence_of(run_of({"old/ref": 7}), counted(day=2))
    assert "ranked in two parts, since old/ref" in figure("tradeoff", split).source
    assert "sum of those" not in figure("tradeoff", split).source
    assert "sum of those" in figure("tradeoff", evidence_of(imported({"a/ref": 5}))).source


def test_leaky_code_does_not_stand_in_for_sound_code_that_was_never_undisturbed():
    leak = {"a/avx2": {"constant_time_checks": (Check("valgrind", "failed", "a branch"),)}}
    run = counted({"a/avx2": 1, "b/ref": 2, "busy/ref": 3}, entries=leak)
    assert {m["scheme"] for m in marks(figure("tradeoff", evidence_of(run)))} == {"b", "busy"}


def test_a_speed_up_is_of_cycles_and_has_an_interval_across_runs():
    runs = [
        with_cycles(run_of({name: TIMES[name]}, day=day), CYCLES)
        for day, name in enumerate(["a/ref", "a/avx2"], 1)
    ]
    [mark] = marks(figure("speedups", evidence_of(*runs)))
    ends = [mark[end] for end in ("low", "x", "high")]
    assert ends == pytest.approx([0.5 * 0.99 / 1.01, 0.5, 0.5 * 1.01 / 0.99])


def test_a_component_without_cycles_has_no_share_and_the_set_up_stays_plain():
    sets = [scheme(f"x-a{method}", 10, parameters={"method": method}) for method in (0, 3)]
    run = with_cycles(run_of({"x-a0/ref": 9, "x-a3/ref": 1}, sets), {"x-a0/ref": 5, "x-a3/ref": 7})
    plain = [replace(run.series[0], operation=name, cycles=None) for name in ("gen_a", "setup")]
    evidence = evidence_of(replace(run, series=(*run.series, *plain)))
    shares = figure("components", evidence)
    assert {(m["part"], m["text"]) for m in marks(shares)} == {
        (part, "33") for part in ("keypair", "encaps", "decaps")
    }
    assert cells(shares, "x-a0/ref")["gen_a"].detail == "never undisturbed"
    methods = figure("methods-time", evidence)
    assert [m["x"] for m in marks(methods)] == [15, 21]
    assert cells(methods, "x-a0/ref")["setup"].value == 9
    units = {column.title: column.unit for column in methods.table.columns}
    assert (units["exchange"], units["setup"]) == ("undisturbed cycles", "median ticks")


def test_older_and_imported_runs_keep_their_figures_on_axes_of_their_own():
    evidence = evidence_of(run_of({"old/ref": 7}), imported({"other/ref": 5}), counted(day=2))
    drawn = {
        evidence.groups[index].label: {m["scheme"]: m["y"] for m in marks(found)}
        for index, found in TOPICS["tradeoff"].figures(evidence)
    }
    assert drawn == {
        "lab (with cycles)": {"a": 12_000, "b": 36_000},
        "lab (without cycles)": {"old": 21},
        "lab (imported from supercop 2025)": {"other": 15},
    }
    assert "ranked in two parts" in results.cautions(evidence.groups[0])[0]


def test_machines_with_and_without_cycles_are_in_separate_views():
    runs = (
        counted(),
        counted({"a/ref": 8000, "b/ref": 4}, machine="two"),
        run_of(TIMES, machine="old"),
    )
    found = figure("machines", evidence_of(*runs))

    def drawn(view):
        return {m["series"]: m["x"] for m in marks(found, view) if m["name"] == "a/ref"}

    assert drawn(None) == drawn("undisturbed") == pytest.approx({"lab": 3, "two": 6})
    assert drawn("median") == pytest.approx({"old": 1.35})
    assert found.views[0].note.endswith(": old.")
    assert cells(found, "a/avx2")["two"].detail == "never undisturbed"


def test_a_history_never_joins_cycles_to_plain_figures_and_keeps_the_older_series(tmp_path):
    for day in range(1, 9):
        run = run_of({"a/ref": 100 * day}, day=day)
        cycles = {} if day in (5, 7) else {"a/ref": 1000 * day}
        save(tmp_path, with_cycles(run, cycles) if day > 2 else run)
    found = figure("history", gather(Scope(tmp_path), pytest.fail))
    assert {view.key: [m["y"] for m in view.marks if "y" in m] for view in found.views} == {
        "a/ref": [9000, 12_000, 18_000, 24_000],
        "a/ref in median ticks": [300, 600],
        "a/ref in median ticks of disturbed runs": [1500, 2100],
    }
    opening = found.views[found.first_view]
    assert (opening.signals["measure"], opening.marks[0]["ns"]) == ("undisturbed cycles", 2250)


def test_one_entry_in_the_registry_gives_the_page_a_column(tmp_path, monkeypatch):
    new = Quantity("letters", "letters", Type.COUNT, "scheme", lambda s: 1000 * len(s.scheme.id))
    monkeypatch.setattr(results, "QUANTITIES", [*QUANTITIES, replace(new, detailed=True)])
    text = page_of(tmp_path, run_of({"four/ref": 5}))
    assert ">letters<small>" in text
    assert 'data-value="4000">4,000' in text
