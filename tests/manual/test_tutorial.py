"""The tutorial's commands run, and print what the page shows but for the timings."""

import re

import pytest

from tests.manual.tutorial import BLOCK, CUT, PAGE, STATUS, followed, shortened, steps
from tests.support.environment import needs_isa

TABLE = re.compile(r"^((?:.+\n)+?)-+(?:  -+)+\n((?:.*\S  +\S.*\n)+)", re.M)
DEPEND_ON_THE_MACHINE = {"undisturbed", "median", "cycles", "ticks", "ns", "note"}
"""A busy machine falls back on plain times, and its gate may leave a note."""
UNRANKED = re.compile(r"\d never\s+undisturbed")
"""A row that had no quiet core drops out of the rankings, and takes columns with it."""


def shape(output):
    """The words above the tables' rules, and each row's first word. Width decides what is split."""
    headings, rows = set(), set()
    for heading, body in TABLE.findall(output):
        headings |= set(re.findall(r"[^\s(),]+", heading)) - DEPEND_ON_THE_MACHINE
        rows |= set(re.findall(r"^[^a-z\n]*([a-z]\S*)", body, re.M))
    return {("heading", word) for word in headings} | {("row", name) for name in rows}


@pytest.mark.slow
def test_the_commands_give_what_the_page_shows(tmp_path):
    needs_isa("avx2")
    _, transcript = followed(PAGE.read_text(), tmp_path / "report.png")
    assert len(transcript) == PAGE.read_text().count("\n$ ")
    unranked = any(UNRANKED.search(real) for _, _, real in transcript)
    for command, shown, real in transcript:
        if command == STATUS:
            assert real == shown == "1\n"
        elif unranked:
            assert any(kind == "heading" for kind, _ in shape(shown) & shape(real)), command
        elif CUT in shown:
            assert shape(shown), command
            assert not shape(shown) - shape(real), command
        else:
            assert shape(real) == shape(shown) != set(), command
    assert (tmp_path / "report.png").read_bytes().startswith(b"\x89PNG")


def test_every_block_of_the_page_is_one_that_is_run():
    assert 2 * len(BLOCK.findall(PAGE.read_text())) == PAGE.read_text().count("```")


def test_a_shape_has_the_headings_and_rows_but_no_figure():
    table = "rank  name  time (ticks)\n----  ----  ------------\n   1  a/b   12k\n  =2  c     3M\n"
    assert shape(table) == shape(table.replace("12k", "9.1").replace("ticks", "cycles"))
    assert shape(table) != shape(table.replace("name", "code"))
    assert shape(table) != shape(table.replace("a/b", "a/x"))


def test_a_renewed_output_is_shortened_as_the_old_one_was():
    [(command, shown)] = steps("console", f"$ one \\\n  two\nold\n\n{CUT}\n\nend\n")
    assert command == "one \\\n  two"
    assert shortened("a\n\nb\n\nc\n\nd\n", shown) == f"a\n\n{CUT}\n\nd\n"
    assert shortened("a\n\nb\n", f"old\n\n{CUT}\n") == f"a\n\n{CUT}\n"
