"""Results go to standard output; messages and progress to standard error."""

import contextlib
import shutil
import signal
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Annotated

import typer

from harness.reports.formats import render
from harness.reports.tables.model import Document
from harness.reports.text import printable

WIDTH_WITHOUT_TERMINAL = 100


class Format(StrEnum):
    TABLE = "table"
    MARKDOWN = "markdown"
    LATEX = "latex"
    JSON = "json"
    CSV = "csv"

    @property
    def is_data(self) -> bool:
        return self in (Format.JSON, Format.CSV)


OutputFormat = Annotated[
    Format,
    typer.Option(
        "--format",
        case_sensitive=False,
        metavar="FORMAT",
        help="table, markdown or latex; json and csv give flat records.",
    ),
]


def say(message: str) -> None:
    with contextlib.suppress(OSError):  # a closed terminal must not cost the run
        print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}")


def emit(
    output_format: str,
    records: Sequence[Mapping[str, object]],
    document: Document,
    warnings: Iterable[str] = (),
) -> None:
    """Prints the records or the document. `warnings` are those in the document that records have
    no place for, so with JSON and CSV they go to standard error."""
    write(render(output_format, records, document, terminal_width()))
    if Format(output_format).is_data:
        for warning in warnings:
            say(warning)


def terminal_width() -> int:
    return max(shutil.get_terminal_size((WIDTH_WITHOUT_TERMINAL, 24)).columns, 40)


def write(text: str | bytes) -> None:
    """Ends quietly if the reader has gone, as in `harness list | head`."""
    previous = signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        if isinstance(text, bytes):
            sys.stdout.buffer.write(text)
        else:
            sys.stdout.write(text)
        sys.stdout.flush()
    finally:
        signal.signal(signal.SIGPIPE, previous)
