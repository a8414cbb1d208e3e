"""The text formats: records for programs, or a document for people. None depends on the locale."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence

from harness.reports.tables.latex import as_latex
from harness.reports.tables.markdown import as_markdown
from harness.reports.tables.model import Document
from harness.reports.tables.terminal import as_text

_FORMULA_START = ("=", "+", "-", "@", "\t", "\r")
_COMPILER_FLAGS = re.compile(r"-[A-Za-z-][\w =,.+/-]*")


def render(
    output_format: str, records: Sequence[Mapping[str, object]], document: Document, width: int
) -> str:
    """Only the `table` format, which is for a terminal, depends on `width`."""
    match output_format:
        case "json":
            return as_json(records)
        case "csv":
            return as_csv(records)
        case "markdown":
            return as_markdown(document)
        case "latex":
            return as_latex(document)
    return "".join(f"{line}\n" for line in as_text(document, width))


def as_json(records: Sequence[Mapping[str, object]]) -> str:
    lines = ",\n".join(json.dumps(record, allow_nan=False) for record in records)
    return f"[\n{lines}\n]\n" if records else "[]\n"


def as_csv(records: Sequence[Mapping[str, object]]) -> str:
    """Null is an empty cell. Text that a spreadsheet would run gets a leading apostrophe."""
    out = io.StringIO()
    writer = csv.DictWriter(out, list({key: 0 for record in records for key in record}))
    if records:
        writer.writerow({key: _cell(key) for key in writer.fieldnames})
    writer.writerows({key: _cell(value) for key, value in record.items()} for record in records)
    return out.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and value.startswith(_FORMULA_START):
        return value if _COMPILER_FLAGS.fullmatch(value) else f"'{value}"
    return value
