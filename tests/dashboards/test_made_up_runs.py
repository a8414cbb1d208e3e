"""The dashboards on runs made to show one rule each."""

from dataclasses import fields, replace

import pytest

from harness.model.estimate import Estimate
from harness.model.run import Check, Environment, Revision
from harness.model.scheme import Claims, Sizes, Standing
from harness.reports.charts.names import name_of
from harness.reports.records import results_of
from harness.store.files import save
from harness.workflows.history import find_steps
from harness.workflows.publish import publish
from harness.workflows.stored import stored_results, stored_snapshots
from tests.dashboards.grafana import BOARDS, View
from tests.support.runs import made_up_run

pytestmark = pytest.mark.slow

HOSTILE = [
    "<script>alert(1)<\\script>",
    "x'); DROP TABLE harness.runs; --",
    'say "hi", =1+1 & 100%',
    "a_c",
    "abc",
    "$__timeFilter(x) ${source} %s \\N\t\\.\nÜ",
]


@pytest.fixture
def show(server, database, tmp_path):
    """Publishes the runs, and gives a function that opens a dashboard on them."""
    with server.connect(database, "grafana") as reader:

        def published(*runs):
            for run in runs:
                save(tmp_path, run)
            outcomes = publish(tmp_path, server.address(database))
            assert [outcome.status for outcome in outcomes] == ["added"] * len(runs)
            return lambda name, **choices: View(reader, name, **choices)

        yield published


def with_schemes(run, **changes):
    schemes = tuple(replace(scheme, **changes.get(scheme.id, {})) for scheme in run.schemes)
    return replace(run, schemes=schemes)


def with_entry(run, name, **changes):
    entries = (
        replace(e, **changes) if f"{e.scheme}/{e.backend}" == name else e for e in run.entries
    )
    return replace(run, entries=tuple(entries))


def estimate(bits=200, **changes):
    known = {
        "log2_failure": -100,
        "failure_kind": "estimate",
        "security_kind": "estimate",
        "quantum_bits": bits,
        **dict.fromkeys(["failure_method", "security_method", "leaves_out"], ""),
    }
    return Estimate(**{**dict.fromkeys(f.name for f in fields(Estimate)), **known, **changes})


def column(rows, title):
    return [row[title] for row in rows]


def test_an_empty_database_gives_empty_panels_and_no_errors(show):
    open_board = show()
    for name in BOARDS:
        view = open_board(name)
        assert not any(view.rows(target["rawSql"]) for _, target in view.targets())


def test_latest_and_best_are_what_harness_table_chooses(show, tmp_path):
    old = made_up_run({"fails/ref": 1, "skips/ref": 2, "again/ref": 3, "gone/ref": 4})
    new = made_up_run(
        {"fails/ref": "failed", "skips/ref": "skipped", "again/ref": 9, "again/clang": 7}, day=2
    )
    clang = replace(new.entries[3], backend="ref", compiler="clang")
    view = show(old, replace(new, entries=(*new.entries[:3], clang)))("overview")
    rows = view.rows("SELECT run, scheme, compiler, best FROM harness.latest")
    assert sorted(tuple(row.values()) for row in rows) == sorted(
        (r.run.id, r.scheme.id, r.entry.compiler, r.best)
        for r in stored_results(tmp_path, pytest.fail)
    )
    assert [(row["Implementation"], row["keypair"]) for row in view.panel("Every")] == [
        ("again/ref", 7),
        ("gone/ref", 4),
        ("skips/ref", 2),
    ]
    assert column(view.panel("Not measured"), "Implementation") == ["fails/ref"]


def test_unlike_units_statistics_and_tools_never_share_a_panel(show):
    kinds = {
        "lab: median ticks, by harness": {},
        "lab: median cycles, by harness": {"unit": "cycles"},
        "lab: mean ticks, by harness": {"statistic": "mean"},
        "lab: median ticks, by SUPERCOP": {"origin": "SUPERCOP"},
    }
    open_board = show(
        *(
            made_up_run({"a/ref": 100 * day, f"only{day}/ref": 100 * day}, day=day, **changes)
            for day, changes in enumerate(kinds.values(), 1)
        )
    )
    for day, source in enumerate(kinds, 1):
        history = open_board("history", source=source)
        assert column(history.panel("The chosen scheme: "), "value") == [300 * day]
        assert history.values["unit"] in source
        overview = open_board("overview", source=source)
        assert set(column(overview.panel("Every"), "exchange")) == {300 * day}
        assert set(column(overview.panel("The 30 fastest"), "Time")) == {300 * day}
    assert "only3" not in open_board("machines").options["scheme"]


def test_speed_ups_are_within_one_run_and_doubtful_runs_say_so(show):
    first = made_up_run({"a/ref": 100, "a/avx2": 25, "b/ref": 100}, quiet_share=0.5, partial=True)
    view = show(first, made_up_run({"b/avx2": 10}, day=2, quiet_share=1))("overview")
    assert view.panel("The 30 largest") == [{"Implementation": "a/avx2", "Speed-up": 4}]
    assert column(view.panel("Runs behind"), "Beware") == ["", "noisy, partial"]


def test_names_carry_the_same_warnings_as_in_the_report(show):
    run = with_schemes(
        made_up_run({f"{name}/ref": 100 for name in "abcd"}),
        a={"standing": Standing("broken"), "custom": True},
        b={"family": "classical"},
        c={"standing": Standing("withdrawn")},
    )
    run = with_entry(run, "a/ref", constant_time=False)
    run = with_entry(run, "d/ref", constant_time_checks=(Check("timing", "failed"),))
    labels = column(show(run)("overview").panel("The 30 fastest"), "Implementation")
    assert labels == [name_of(result).label for result in results_of(run)]
    assert labels[0] == "a/ref [broken, custom, variable time]"
    assert labels[3] == "d/ref [may leak]"


def test_procurement_passes_no_unknown_figure_and_no_doubtful_scheme(show):
    estimates = {
        **dict.fromkeys(["fast", "small", "beaten", "broken", "mine", "sizeless"], estimate()),
        "flawless": estimate(log2_failure=None, failure_kind="zero"),
        "flaky": estimate(log2_failure=-10),
        "weak": estimate(99.9),
        "seen": estimate(),
        "bounded": estimate(security_kind="upper_bound"),
    }
    times = {f"{name}/ref": 100 for name in [*estimates, "unknown"]}
    run = with_schemes(
        made_up_run({**times, "fast/avx2": 50, "flawless/ref": 200}, estimates=estimates),
        small={"sizes": Sizes(1, 1, 1, 1), "notion": "cca"},
        fast={"standing": Standing("standardised")},
        broken={"standing": Standing("broken")},
        mine={"custom": True},
        sizeless={"sizes": None},
        unknown={"claims": Claims("its designers", 999, 999, -999)},
    )
    run = with_entry(run, "fast/ref", constant_time=True)
    open_board = show(with_entry(run, "seen/ref", trials=100, failed_exchanges=1))
    view = open_board("procurement")
    assert {row["Implementation"]: row["Reasons"] for row in view.panel("Not eligible")} == {
        "bounded/ref": "security not estimated",
        "broken/ref": "broken",
        "flaky/ref": "failure rate too high",
        "mine/ref": "custom",
        "seen/ref": "exchanges failed",
        "sizeless/ref": "sizes unknown",
        "weak/ref": "too few bits",
        "unknown/ref": "security not estimated; failure rate not computed",
    }
    front, others = (column(view.panel("Time of", group), "Implementation") for group in (0, 1))
    assert (front, others) == (["small/ref", "fast/avx2"], ["beaten/ref", "flawless/ref"])

    def eligible(**choices):
        return column(open_board("procurement", **choices).panel("Eligible"), "Implementation")

    assert eligible(notion="cca") == ["small/ref"]
    assert eligible(timing="claimed") == ["fast/ref"]
    assert eligible(standing="standardised") == ["fast/avx2"]
    assert len(eligible(bits="any", failure="any")) == 9


def test_history_shows_the_steps_that_harness_history_finds(show, tmp_path):
    open_board = show(
        *(
            made_up_run(
                {"a/ref": 100 if day < 7 else 150, "b/ref": 100},
                day=day,
                revision=Revision("0.1.0", f"c{day}", False),
                environment=Environment(kernel="6.1" if day < 7 else "6.2"),
            )
            for day in range(1, 13)
        )
    )
    (step,) = find_steps(stored_snapshots(tmp_path, pytest.fail, operations=["exchange"]))
    view = open_board("history")
    assert column(view.panel("The chosen scheme: "), "value") == [300] * 6 + [450] * 6
    (row,) = view.panel("Steps in")
    when, *rest = row.values()
    assert when.day == 7
    assert rest == ["a/ref", step.ratio, 300, 450, "c6..c7", False, step.environment_changes]
    marks = view.board["annotations"]["list"][0]["target"]["rawSql"]
    text = "Time x 1.50, in a changed environment"
    assert view.rows(marks) == [{"time": when, "text": text, "tags": "ref"}]
    assert open_board("history", scheme="b").rows(marks) == []

    early = open_board("history", span=("2026-01-02T00:00:00Z", "2026-01-04T00:00:00Z"))
    assert len(early.panel("The chosen scheme's runs")) == 3
    assert early.panel("Steps in") == []


def test_hostile_names_stay_text_and_select_only_themselves(show):
    runs = []
    for day, machine in enumerate(HOSTILE, 1):
        times = {f"{name}/{name}": 100 * day + number for number, name in enumerate(HOSTILE)}
        changes = {
            name: {"family": name, "parameters": {"method": name, "n": number // 2}}
            for number, name in enumerate(HOSTILE)
        }
        runs.append(with_schemes(made_up_run(times, day=day, machine=machine), **changes))
    open_board = show(*runs)
    for number, name in enumerate(HOSTILE):
        source, time = f"{name}: median ticks, by harness", 3 * (100 * (number + 1) + number)
        views = {
            "overview": open_board("overview", source=source, family=[name], backend=[name]),
            "history": open_board("history", source=source, scheme=name),
            "machines": open_board("machines", scheme=name, label=name),
            "failure_security": open_board("failure_security", family=[name]),
            "a_generation": open_board("a_generation", source=source),
            "procurement": open_board("procurement", source=source),
        }
        assert views["overview"].panel("The 30 fastest") == [
            {"Implementation": f"{name}/{name}", "Time": time}
        ]
        assert column(views["history"].panel("The chosen scheme: "), "value") == [time]
        assert set(column(views["machines"].panel("Against"), "Machine")) == set(HOSTILE) - {name}
        assert column(views["failure_security"].panel("Security, "), "Scheme") == [name]
        for view in views.values():
            # Only keys reach SQL, titles and URLs.
            assert not set("".join(view.values.values())) & set('<>"&%$;\\ =')
            for _, target in view.targets():
                view.execute(target["rawSql"])
