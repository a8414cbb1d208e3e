"""What was imported, published or exported, as records and as documents."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from harness.model.run import Run
from harness.model.scheme import Implementation, Problem
from harness.reports.tables.model import Block, Column, Paragraph, Table, plain
from harness.results.groups import results_of
from harness.results.quantities import records_of


@dataclass(frozen=True)
class Imported:
    source: Path
    host: str
    run: Run
    path: Path
    added: bool
    """False if the store had it already, at `path`."""


@dataclass(frozen=True)
class Published:
    topic: str
    machine: str | None
    id: str | None
    """Both are None for a file that could not be read."""
    status: Literal["added", "present", "failed"]
    reason: str | None = None


@dataclass(frozen=True)
class Exported:
    implementation: Implementation
    problem: Problem | None
    directory: Path | None = None
    """Its own, in the SUPERCOP tree."""
    symbol: str | None = None
    """Its descriptor in the library."""


def import_records(imported: Sequence[Imported]) -> list[dict[str, object]]:
    return [
        {**record, "file": str(found.source), "added": found.added}
        for found in imported
        for result in results_of(found.run)
        for record in records_of(result)
    ]


def import_document(imported: Sequence[Imported]) -> Iterator[Block]:
    for found in imported:
        run = found.run
        good = sum(entry.status == "ok" for entry in run.entries)
        state = "Stored" if found.added else "Nothing added: it is already"
        yield Paragraph(
            f"{found.source}: {run.origin} on {found.host or 'an unknown machine'};"
            f" {good} of {len(run.entries)} implementations have {run.statistic} times in"
            f" {run.clock.unit}. {state} in {found.path}",
            hang=2,
        )


def publish_document(outcomes: Sequence[Published], store: Path) -> list[Block]:
    if not outcomes:
        return [f"{store} holds nothing to publish; `harness run --all` makes a run."]
    counts = Counter((outcome.topic, outcome.status) for outcome in outcomes)
    topics = sorted({topic for topic, _ in counts})
    columns = [
        Column(status, [plain(counts[topic, status]) for topic in topics])
        for status in ("added", "present", "failed")
    ]
    return [Table([Column("", list(map(plain, topics)), left=True)], columns)]


def export_record(row: Exported) -> dict[str, str | None]:
    return {
        "scheme": row.implementation.scheme.id,
        "backend": row.implementation.backend,
        "status": row.problem.status if row.problem else "ok",
        "reason": row.problem.reason if row.problem else None,
        "directory": str(row.directory) if row.directory else None,
        "symbol": row.symbol,
    }


def export_table(exported: Sequence[Exported]) -> Table:
    records = list(map(export_record, exported))
    columns = [
        Column(name, [plain(record[name] or "") for record in records], left=True)
        for name in ("scheme", "backend", "status", "directory", "symbol", "reason")
    ]
    return Table([], [column for column in columns if not column.empty])
