from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.reports.formats import as_csv
from harness.reports.summary import summary
from harness.reports.tables.terminal import as_text
from harness.reports.text import compact
from harness.results.groups import results_of
from tests.support.runs import made_up_run


@given(st.floats(0.1, 1e14))
def test_a_compact_number_reads_back_to_three_digits(value):
    text = compact(value)
    scale = {"k": 1e3, "M": 1e6, "G": 1e9}.get(text[-1], 1)
    assert float(text.rstrip("kMG")) * scale == pytest.approx(value, rel=0.00501)


def test_rounding_carries_into_the_next_prefix():
    assert [compact(v) for v in (0, 999.4, 999.6, 99_960, 999_600)] == [
        "0",
        "999",
        "1.00k",
        "100k",
        "1.00M",
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "@SUM(A1)", "-1+1", "-cmd|' /C calc'!A0"])
def test_formulas_stay_text_in_csv(text):
    assert as_csv([{"name": text}]).splitlines()[1] == f"'{text}"


def test_the_summary_puts_the_fastest_back_end_first_and_warns():
    times = {"a/ref": 900.0, "a/avx2": 100.0, "b/ref": 50.0, "b/\x1b[2J": "failed"}
    run = made_up_run(times, partial=True, quiet_share=0.4)
    lines = as_text(summary(results_of(run)), 80)
    assert [line.split()[0] for line in lines[4:7]] == ["a/avx2", "/ref", "b/ref"]
    text = " ".join(lines)
    assert "only 40% of the processes had a quiet core" in text
    assert "is partial" in text
    assert "FAILED b/?[2J" in text


def test_a_long_name_takes_two_lines_so_that_the_sizes_fit():
    name = "efrodokem-1344-shake"
    lines = as_text(
        summary(results_of(made_up_run({f"{name}/liboqs-0.13.0": 1e6, f"{name}/ref": 9e6}))), 80
    )
    assert [line.split()[0] for line in lines[4:7]] == [name, "/liboqs-0.13.0", "/ref"]
    assert "1460  1461" in lines[5]


def test_notes_name_exactly_the_rows_that_they_are_about():
    run = made_up_run({"a/fast": 1.0, "b/fast": 2.0, "a/leaky": 3.0, "b/leaky": 4.0})
    first, second, *leaky = run.entries
    entries = [replace(first, constant_time=False, libraries={"sort": "avx2"}), second]
    entries += [replace(entry, constant_time=False) for entry in leaky]
    lines = as_text(summary(results_of(replace(run, entries=tuple(entries)))), 100)
    assert lines[-2:] == ["No claim of constant time: a/fast, */leaky.", "a/fast: with sort avx2."]
