"""Reads data/<paper>.toml, which holds each table's values as they were printed."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from harness.model.errors import InputError, nearest

STEPS = ("keygen", "encaps", "decaps")
"""The quantities that a `total` is the sum of."""
_DATA = Path(__file__).with_name("data")
_EMPTY = "-"


@dataclass(frozen=True)
class Cell:
    paper: str
    table: str
    scheme: str
    variant: str
    quantity: str
    unit: str
    printed: str

    @property
    def row_key(self) -> tuple[str, str, str, str]:
        return self.paper, self.table, self.scheme, self.variant

    @property
    def value(self) -> float:
        return float(self.printed) if "." in self.printed else int(self.printed)

    @property
    def last_place(self) -> float:
        """What the last printed digit is worth."""
        return 10.0 ** -len(self.printed.partition(".")[2])


@dataclass(frozen=True)
class Table:
    paper: str
    id: str
    title: str
    source: str
    machine: str | None
    """What its times were measured on."""
    cells: tuple[Cell, ...]

    def row(self, scheme: str, variant: str | None = None) -> list[Cell]:
        """The scheme's cells, of any variant unless one is given."""
        return [c for c in self.cells if c.scheme == scheme and variant in (None, c.variant)]


def paper_ids() -> list[str]:
    return sorted(path.stem for path in _DATA.glob("*.toml"))


@cache
def tables_of(paper: str) -> dict[str, Table]:
    document = tomllib.loads((_DATA / f"{paper}.toml").read_text(encoding="utf-8"))
    source = document["source"]
    return {
        t["id"]: Table(paper, t["id"], t["title"], source, t.get("machine"), (*_cells(paper, t),))
        for t in document["table"]
    }


def claimed_divergence(scheme: str) -> tuple[float, float] | None:
    """The order and the Rényi divergence that the scheme's paper last printed, if it gives one."""
    claim = None
    for table in select_tables():
        row = {cell.quantity: cell for cell in table.row(scheme)}
        if cell := row.get("renyi_divergence"):
            order = row.get("renyi_order")
            claim = (order.value if order else int(cell.variant.removeprefix("order-")), cell.value)
    return claim


def select_tables(paper: str | None = None, table: str | None = None) -> list[Table]:
    """Names are read in any letter case, and may be cut short: `frodo 2`, `Singh "Figure 8"`."""
    papers = paper_ids() if paper is None else _papers_named(paper)
    tables = [found for name in papers for found in tables_of(name).values()]
    if table is None:
        return tables
    name = _folded(table)
    names = (name, f"table{name}", f"figure{name}", f"figure{name.removeprefix('fig')}")
    if chosen := [found for found in tables if _folded(found.id) in names]:
        return chosen
    known = ", ".join(dict.fromkeys(found.id for found in tables))
    raise InputError(f"{' or '.join(papers)} has no table {table[:60]!r}; choose from {known}")


def _papers_named(text: str) -> list[str]:
    """Those whose first words are the text's."""
    found = [
        paper
        for paper in paper_ids()
        if _folded(text) in {_folded(*paper.split("-")[:words]) for words in (1, 2, 3)}
    ]
    if not found:
        raise InputError(
            f"unknown paper {text[:60]!r}{nearest(text.lower(), paper_ids())};"
            " `harness reproduce --list` shows them all"
        )
    return found


def _folded(*words: str) -> str:
    return re.sub(r"[\W_]", "", "".join(words).lower())


def _cells(paper: str, entry: Mapping[str, Any]) -> Iterable[Cell]:
    for scheme, variant, values in entry["rows"]:
        for column, printed in zip(entry["columns"], values.split(), strict=True):
            if printed != _EMPTY:
                quantity, unit = column.split()
                yield Cell(paper, entry["id"], scheme, variant, quantity, unit, printed)
