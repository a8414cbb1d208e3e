import io
import subprocess
from dataclasses import replace

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from harness.reports.tables.latex import as_latex
from harness.reports.tables.markdown import as_markdown
from harness.reports.tables.model import Cell, Code, Column, Columns, Heading, Paragraph, Table
from harness.reports.tables.terminal import as_text
from harness.reports.tables.xlsx import as_xlsx
from harness.reports.text import printable
from tests.support.environment import program

HOSTILE = [
    "=1+1",
    "---",
    "-",
    "1.",
    "# a",
    "> a",
    "+ a",
    "[a](http://b)",
    "*a* _b_ ~~c~~ `d` ```",
    "a | b \\",
    "<script>&amp;",
    "<r>a</r>",
    r"\end{tabular} \input{x} $ % # ^ { &",
    "[3pt] é日µ≥",
    "a\x1b[2J\nb",
]


def everywhere(name):
    """A document with the name in every place that takes text."""
    cells = [Cell(name, name)]
    keys = [Column(name, cells, left=True)]
    return [
        Heading(name),
        name,
        Paragraph(f"    {name}", hang=4),
        Table(keys, [Column(name, cells, group=name)], [name], name),
        Code(name),
        Table(keys, keys, fit="list"),
    ]


def columns(**texts):
    return [Column(title, [Cell(text) for text in cells.split()]) for title, cells in texts.items()]


@pytest.mark.parametrize("name", HOSTILE)
def test_no_name_drives_a_terminal(name):
    lines = as_text(everywhere(name), 200)
    assert all(line.isprintable() for line in lines)
    assert "\n".join(lines).count(printable(name)) >= 13


def assert_text_in_markdown(name):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens, harmless = (parser.parse(as_markdown(everywhere(text))) for text in (name, "a"))
    assert [token.type for token in tokens] == [token.type for token in harmless]
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} == {"text"}
    shown = printable(name)
    texts = {child.content for child in inline}
    assert texts == {shown, f"{shown}: {shown}", "Remake with:"}
    assert [t.content for t in tokens if t.type in ("fence", "code_block")] == [f"{shown}\n"] * 2


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_names_stay_text_in_markdown(name):
    assert_text_in_markdown(name)


@given(st.text("-+*_=#>|`~[]()<&!\\.1a ", min_size=1, max_size=6).map(str.strip).filter(bool))
@example("-- -")
def test_any_punctuation_stays_text_in_markdown(name):
    assert_text_in_markdown(name)


def test_hostile_names_stay_text_in_a_workbook():
    of = Columns(HOSTILE)
    table = Table([of.text("=A1", str)], [of.figure("b", str)], HOSTILE, "=A2")
    book = openpyxl.load_workbook(io.BytesIO(as_xlsx(table, table.records())))
    assert "f" not in {cell.data_type for sheet in book for row in sheet.rows for cell in row}
    found = [name.strip() for name, _ in list(book["Table"].values)[1:] if name]
    assert found == [printable(name) for name in HOSTILE if name != "-"]


def test_latex_with_hostile_names_compiles(tmp_path):
    long = Table(columns(a="x " * 40), columns(b="1 " * 40), sections="a" * 20 + "b" * 20)
    text = as_latex([*(block for name in HOSTILE for block in everywhere(name)), long])
    assert r"\input" not in text
    assert r"$\mu$$\ge$" in text
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}"
        f"\n{text}\\end{{document}}",
        encoding="ascii",
    )
    command = [program("pdflatex"), "-no-shell-escape", "-halt-on-error", "paper"]
    done = subprocess.run(
        command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
    )
    assert done.returncode == 0, done.stdout[-2000:]


@st.composite
def tables(draw):
    """A key and any one column fit in 40 cells. Each cell ends in its own place, as in `<2,0>`."""
    rows, count = draw(st.integers(0, 3)), draw(st.integers(2, 9))
    text, margin = st.text("aé日\x1b", max_size=4), st.none() | st.just("9")

    def column(index):
        cells = [Cell(f"{draw(text)}<{index},{row}>", margin=draw(margin)) for row in range(rows)]
        return Column(draw(text), cells, draw(st.booleans()), group=draw(text))

    key, *others = map(column, range(count))
    notes = draw(st.lists(st.text("ab ", max_size=200), max_size=2))
    return Table([key], others, notes, indent=draw(st.integers(0, 2)))


@given(tables(), st.integers(40, 120))
def test_a_split_table_fits_the_width_and_loses_no_cell(table, width):
    lines = as_text([table], width)
    assert max(map(cell_len, lines)) <= width
    for column in table.columns:
        for key, cell in zip(table.keys[0].cells, column.cells, strict=True):
            [line] = [line for line in lines if printable(cell.text) in line]
            assert printable(key.text) in line


def test_each_fit_has_its_own_way_with_a_table_that_is_too_wide():
    table = Table(columns(name="first first"), columns(aaaa="1 2", bbbb="3 4"))

    def shown(fit, width=12):
        return as_text([replace(table, fit=fit)], width)

    left = [" name  aaaa", "-----  ----", "first     1", "first     2"]
    right = [" name  bbbb", "-----  ----", "first     3", "first     4"]
    assert shown("split") == [*left, "", *right]
    assert shown("drop") == left
    assert shown("fold") == [
        "  aaaa  bbbb",
        "  ----  ----",
        "first",
        "     1     3",
        "     2     4",
    ]
    assert shown("list") == ["first  1", "       3", "first  2", "       4"]
    assert shown("split", 17) == shown("drop", 17) == shown("fold", 17)


def test_only_a_terminal_shortens_names_and_repeats_titles():
    names = Column("name", [Cell("a/x"), Cell("b/y", terminal="/y", above="b")], left=True)
    table = Table([names], columns(t="1 2"), sections=["one", "two"])
    titles = ["name  t", "----  -"]
    assert as_text([table], 80) == [*titles, "a/x   1", "", *titles, "b", "/y    2"]
    assert as_markdown([table], aligned=False).endswith("| a/x | 1 |\n| b/y | 2 |\n")
