"""What machines have and lack, as records and as a document."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from harness.reports.tables.model import Block, Cell, Columns, Heading, Table


@dataclass(frozen=True)
class Finding:
    """The state of one thing on a machine.

    `failed` stops every run; `missing` costs a feature; `warning` costs precision.
    """

    item: str
    status: Literal["ok", "warning", "missing", "failed"]
    detail: str
    advice: str | None = None


def findings_table(findings: Sequence[Finding]) -> Table:
    """In a terminal the keys have fixed widths, so that several machines' tables line up."""
    of = Columns(findings)
    keys = [
        of.text("item", lambda f: Cell(f.item, terminal=f"{f.item:<13}")),
        of.text("status", lambda f: Cell(f.status, terminal=f"{f.status:<7}")),
    ]
    texts = [
        of.text("detail", lambda f: f.detail),
        of.text("advice", lambda f: Cell(f.advice, terminal=f"-> {f.advice}") if f.advice else ""),
    ]
    return Table(keys, texts, fit="list")


def lab_records(machines: Mapping[str, Sequence[Finding]]) -> list[dict[str, object]]:
    return [{"machine": label, **asdict(f)} for label, found in machines.items() for f in found]


def lab_document(machines: Mapping[str, Sequence[Finding]]) -> list[Block]:
    blocks: list[Block] = []
    for label, findings in machines.items():
        blocks += ["", Heading(f"{label}:"), findings_table(findings)]
    return blocks[1:]
