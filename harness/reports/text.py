"""Plain-text tables that fit a given width."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len

GAP = "  "
MISSING = "-"


@dataclass(frozen=True)
class Column:
    title: str
    cells: Sequence[str]
    left: bool = False

    @property
    def width(self) -> int:
        return max(cell_len(printable(text)) for text in (self.title, *self.cells))


def printable(text: str) -> str:
    """Names come from files and plug-ins, and must not be able to drive the terminal."""
    return "".join(c if c.isprintable() else "?" for c in text)


def table_lines(columns: Sequence[Column]) -> list[str]:
    """The titles, a rule, and then one line for each row."""
    widths = [column.width for column in columns]
    rows = [[column.title for column in columns], ["-" * width for width in widths]]
    rows += map(list, zip(*(column.cells for column in columns), strict=True))
    return [
        GAP.join(
            padded(printable(text), width, c.left)
            for text, width, c in zip(row, widths, columns, strict=True)
        ).rstrip()
        for row in rows
    ]


def split_to_fit(
    keys: Sequence[Column], others: Sequence[Column], width: int
) -> list[list[Column]]:
    """As many tables as the columns need, in order, each starting with the `keys`."""
    tables: list[list[Column]] = []
    for column in others:
        if not tables or sum(c.width + len(GAP) for c in tables[-1]) + column.width > width:
            tables.append(list(keys))
        tables[-1].append(column)
    return tables


def paragraph(text: str, width: int, indent: str = "") -> list[str]:
    return textwrap.wrap(printable(text), width, subsequent_indent=indent, break_on_hyphens=False)


def compact(value: float | None) -> str:
    """Three significant digits, with k, M or G for thousands, millions or billions."""
    if value is None:
        return MISSING
    rounded = float(f"{value:.3g}")
    scale = min(int(math.log10(rounded)) // 3, 3) if rounded >= 1000 else 0
    scaled = rounded / 1000**scale
    if not scale:
        return f"{scaled:g}"
    return f"{scaled:.{2 if scaled < 10 else 1 if scaled < 100 else 0}f}{'kMG'[scale - 1]}"


def exact(value: int | None) -> str:
    return MISSING if value is None else str(value)


def padded(text: str, width: int, left: bool) -> str:
    padding = " " * (width - cell_len(text))
    return text + padding if left else padding + text
